CREATE TABLE tasks (
    -- A fingerprint of the customer and the task's id.
    key        TEXT PRIMARY KEY,
    -- NULL for a session's own task.
    task_id    TEXT,
    scope      TEXT,
    user_id    TEXT,
    agent      TEXT NOT NULL,
    state      TEXT NOT NULL,
    last_note  BIGINT NOT NULL,
    -- Whether it has ever had more than turns and results, which most sessions' tasks never do.
    had_board  BIGINT NOT NULL DEFAULT 0,
    changed_at BIGINT NOT NULL
);
CREATE INDEX tasks_by_age ON tasks (changed_at, key);
CREATE INDEX boards_by_age ON tasks (changed_at, key) WHERE had_board = 1;
CREATE INDEX tasks_by_user ON tasks (user_id) WHERE user_id IS NOT NULL;

-- The task that a session is on, or that a ticket shows.
CREATE TABLE task_seats (
    seat     TEXT PRIMARY KEY,
    task_key TEXT NOT NULL
);
CREATE INDEX task_seats_by_task ON task_seats (task_key);

-- A declined topic outlasts its task, so each note names its customer itself.
CREATE TABLE task_notes (
    task_key TEXT NOT NULL,
    seq      BIGINT NOT NULL,
    kind     TEXT NOT NULL,
    parent   BIGINT,
    agent    TEXT NOT NULL,
    scope    TEXT,
    user_id  TEXT,
    at       BIGINT NOT NULL,
    words    TEXT NOT NULL,
    -- The whole text, where `words` holds a summary.
    whole    TEXT,
    PRIMARY KEY (task_key, seq)
);
CREATE INDEX task_notes_by_user ON task_notes (user_id) WHERE user_id IS NOT NULL;
CREATE INDEX task_notes_declined ON task_notes (scope) WHERE kind = 'declined';
CREATE INDEX task_turns_by_age ON task_notes (at) WHERE kind = 'turn';

-- Messages that passed review, and wait for their action's next free slot.
CREATE TABLE sends (
    seq         BIGINT PRIMARY KEY,
    -- Of the action, the customer, the arguments and the idempotency key.
    fingerprint TEXT NOT NULL,
    -- The same, with the arguments before repair.
    wording     TEXT,
    action      TEXT NOT NULL,
    state       TEXT NOT NULL,
    user_id     TEXT,
    queued_at   BIGINT NOT NULL,
    -- NULL once it has an outcome.
    due_at      BIGINT,
    body        TEXT NOT NULL
);
CREATE INDEX sends_by_fingerprint ON sends (fingerprint, seq);
CREATE INDEX sends_as_worded ON sends (wording, seq);
CREATE INDEX sends_by_user ON sends (user_id) WHERE user_id IS NOT NULL;
CREATE INDEX sends_waiting ON sends (action, seq) WHERE due_at IS NOT NULL;

-- When each throttled action last took a message.
CREATE TABLE send_slots (
    action   TEXT PRIMARY KEY,
    taken_at BIGINT NOT NULL
);
