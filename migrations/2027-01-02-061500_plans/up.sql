-- How far the scheduler has come with each plan.
CREATE TABLE schedules (
    plan text PRIMARY KEY,
    -- The pattern and its zone. A plan whose schedule has changed starts afresh.
    schedule text NOT NULL,
    handled_at timestamptz NOT NULL,
    -- Why the last time started no run.
    fault text NOT NULL DEFAULT ''
);

-- The runs of whole plans, as opposed to a rerun of some of their cases.
CREATE TABLE plan_runs (
    run_id bigint PRIMARY KEY REFERENCES runs ON DELETE CASCADE,
    -- How many cases were left to people.
    manual integer NOT NULL
);
