-- What a job has come to so far, so that a list of jobs reads none of their entries.
ALTER TABLE jobs ADD COLUMN summary jsonb NOT NULL DEFAULT '{}';

-- What became of each case in a TestRail job.
CREATE TABLE testrail_entries (
    id bigserial PRIMARY KEY,
    job_id bigint NOT NULL REFERENCES jobs ON DELETE CASCADE,
    test_id text NOT NULL,
    -- Those that need a look are the lowest.
    rank integer NOT NULL,
    -- JSON. Not jsonb, which cannot hold a NUL.
    entry text NOT NULL
);
CREATE INDEX testrail_entries_by_job ON testrail_entries (job_id, rank, id);

-- Each case's latest validation, and the revision that it was of.
CREATE TABLE testrail_scores (
    case_id bigint PRIMARY KEY REFERENCES cases ON DELETE CASCADE,
    revision bytea NOT NULL,
    score integer NOT NULL,
    has_drifted boolean NOT NULL,
    report text NOT NULL
);

-- Results to post once their run has ended.
CREATE TABLE testrail_posts (
    id bigserial PRIMARY KEY,
    run_id bigint NOT NULL REFERENCES runs ON DELETE CASCADE,
    -- NULL for a new one.
    testrail_run bigint,
    name text NOT NULL,
    status text NOT NULL DEFAULT 'queued' CHECK (status IN ('queued', 'running', 'done')),
    report text NOT NULL DEFAULT '{}',
    error text NOT NULL DEFAULT ''
);
CREATE INDEX testrail_posts_by_run ON testrail_posts (run_id);
CREATE INDEX testrail_posts_waiting ON testrail_posts (id) WHERE status <> 'done';
