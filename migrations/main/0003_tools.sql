-- The ledger: a row commits before its write leaves.
CREATE TABLE writes (
    id         TEXT PRIMARY KEY,
    -- A fingerprint of the action and the scope.
    series     TEXT NOT NULL,
    -- The order within the series in which writes were asked for, and then sent.
    turn       BIGINT NOT NULL,
    -- Fingerprints of the arguments as asked for and as sent, which differ if a person edited them.
    asked      TEXT NOT NULL,
    sent       TEXT NOT NULL,
    -- A fingerprint of the arguments before repair, if that changed them.
    wording    TEXT,
    -- A fingerprint of the agent, the scope and the idempotency key.
    key        TEXT,
    state      TEXT NOT NULL,
    changed_at BIGINT NOT NULL,
    -- When an approval expires, or a sender's lease runs out.
    due_at     BIGINT,
    user_id    TEXT,
    body       TEXT NOT NULL
);
CREATE INDEX writes_in_turn ON writes (series, turn);
CREATE INDEX writes_as_asked ON writes (asked, turn);
CREATE INDEX writes_as_sent ON writes (sent, turn);
CREATE INDEX writes_as_worded ON writes (wording, turn) WHERE wording IS NOT NULL;
CREATE INDEX writes_by_key ON writes (key, turn) WHERE key IS NOT NULL;
CREATE INDEX writes_due ON writes (due_at) WHERE due_at IS NOT NULL;
CREATE INDEX writes_by_age ON writes (changed_at);
CREATE INDEX writes_by_user ON writes (user_id) WHERE user_id IS NOT NULL;

-- Writes with an outcome whose audit line has not yet been seen on disk.
CREATE TABLE awaited_audit_lines (
    write_id TEXT PRIMARY KEY,
    span_id  TEXT NOT NULL,
    status   TEXT NOT NULL,
    at       BIGINT NOT NULL
);

-- Results that were cut to fit their cap, in full.
CREATE TABLE results (
    handle  TEXT PRIMARY KEY,
    -- A fingerprint of the agent and the scope.
    owner   TEXT NOT NULL,
    user_id TEXT,
    at      BIGINT NOT NULL,
    body    TEXT NOT NULL
);
CREATE INDEX results_by_age ON results (at);
CREATE INDEX results_by_user ON results (user_id) WHERE user_id IS NOT NULL;
