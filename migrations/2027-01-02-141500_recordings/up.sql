-- A recording that has steps and has not been saved.
CREATE TABLE recordings (
    id text PRIMARY KEY,
    user_id integer NOT NULL REFERENCES users ON DELETE CASCADE,
    began_at timestamptz NOT NULL,
    environment text,
    -- The file that it goes on with, its bytes then unless it is new, and the number of the step that it replaces.
    file text NOT NULL,
    source bytea,
    step integer,
    -- Encrypted, since it holds what was typed.
    journey text NOT NULL
);

-- A plan's recipients are told that its file is invalid, even if they cannot be read from it any more.
ALTER TABLE schedules ADD COLUMN mail_to text[] NOT NULL DEFAULT '{}';
