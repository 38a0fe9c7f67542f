-- Every migration runs unchanged on SQLite and PostgreSQL, so columns are BIGINT, DOUBLE PRECISION, TEXT or BYTEA.
-- Times are milliseconds since the epoch, flags are 0 or 1, and JSON is TEXT.

CREATE TABLE settings (
    name  TEXT PRIMARY KEY,
    value TEXT NOT NULL
);

-- `seq` has no gaps, and rows commit in its order.
CREATE TABLE events (
    seq     BIGINT PRIMARY KEY,
    at      BIGINT NOT NULL,
    topic   TEXT NOT NULL,
    subject TEXT NOT NULL,
    agent   TEXT,
    data    TEXT NOT NULL
);
-- Outcomes alone quote customers, so an erasure must find them.
CREATE INDEX outcome_events ON events (subject) WHERE topic = 'outcome';

CREATE TABLE staff (
    username      TEXT PRIMARY KEY,
    folded_name   TEXT NOT NULL UNIQUE,
    roles         TEXT NOT NULL,
    -- NULL while an invite waits, and for the owner of a local workspace.
    password_hash TEXT,
    joined        BIGINT NOT NULL,
    disabled      BIGINT NOT NULL DEFAULT 0,
    created_at    BIGINT NOT NULL
);

CREATE TABLE sign_ins (
    token_hash TEXT PRIMARY KEY,
    id         TEXT NOT NULL,
    username   TEXT NOT NULL REFERENCES staff,
    device     TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    expires_at BIGINT NOT NULL
);

-- Only the last few minutes' are kept.
CREATE TABLE sign_in_failures (
    folded_name TEXT NOT NULL,
    source      TEXT NOT NULL,
    at          BIGINT NOT NULL
);

CREATE TABLE invites (
    secret_hash TEXT PRIMARY KEY,
    username    TEXT NOT NULL UNIQUE REFERENCES staff,
    expires_at  BIGINT NOT NULL
);

CREATE TABLE agent_keys (
    id         TEXT PRIMARY KEY,
    key_hash   TEXT NOT NULL UNIQUE,
    agent      TEXT NOT NULL,
    hint       TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    expires_at BIGINT
);

CREATE TABLE agent_contacts (
    agent    TEXT PRIMARY KEY,
    first_at BIGINT NOT NULL
);

-- A session with no row here is in turn 0.
CREATE TABLE turns (
    session_key TEXT PRIMARY KEY,
    number      BIGINT NOT NULL
);

CREATE TABLE steps (
    session_key TEXT NOT NULL,
    seq         BIGINT NOT NULL,
    turn        BIGINT NOT NULL,
    kind        TEXT NOT NULL,
    user_id     TEXT,
    at          BIGINT NOT NULL,
    body        TEXT NOT NULL,
    PRIMARY KEY (session_key, seq)
);
CREATE INDEX steps_by_age ON steps (at);
CREATE INDEX steps_by_user ON steps (user_id) WHERE user_id IS NOT NULL;

-- The sessions that have a run under way, and the engine that holds each until its lease runs out.
CREATE TABLE floors (
    session_key TEXT PRIMARY KEY,
    engine      TEXT NOT NULL,
    expires_at  BIGINT NOT NULL
);
