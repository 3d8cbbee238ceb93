-- A mail for one recipient. The rows of a batch go out as one message.
CREATE TABLE outbox (
    id bigserial PRIMARY KEY,
    batch bigint NOT NULL,
    recipient text NOT NULL,
    -- A report waits for its run to end, and is written when it is sent.
    run_id bigint REFERENCES runs ON DELETE CASCADE,
    occasion text NOT NULL DEFAULT 'always',
    -- Any other message. It may hold a one-time link, so it is erased when the row stops waiting.
    content text,
    state text NOT NULL DEFAULT 'waiting' CHECK (state IN ('waiting', 'sent', 'failed', 'unneeded')),
    attempts integer NOT NULL DEFAULT 0,
    error text NOT NULL DEFAULT '',
    -- When to try next, or when the last try was.
    due_at timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX outbox_waiting ON outbox (due_at) WHERE state = 'waiting';
CREATE INDEX outbox_by_run ON outbox (run_id) WHERE run_id IS NOT NULL;
