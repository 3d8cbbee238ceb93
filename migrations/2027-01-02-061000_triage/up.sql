-- What a person made of a group of failures. Marks, quarantines and rollups outlive the runs that they came from.
CREATE TABLE marks (
    id bigserial PRIMARY KEY,
    cause text NOT NULL CHECK (cause IN ('product_bug', 'test_fault', 'environment')),
    assignee text,
    note text NOT NULL,
    jira text,
    marked_by text NOT NULL,
    marked_at timestamptz NOT NULL DEFAULT now()
);

-- The marks that carry forward: a case's next failure with this signature is known.
CREATE TABLE case_marks (
    case_key text NOT NULL,
    signature text NOT NULL,
    mark_id bigint NOT NULL REFERENCES marks ON DELETE CASCADE,
    -- A later pass in this environment ends it.
    environment text NOT NULL,
    since_run bigint NOT NULL,
    PRIMARY KEY (case_key, signature)
);
CREATE INDEX case_marks_by_mark ON case_marks (mark_id);

CREATE TABLE quarantines (
    case_id bigint PRIMARY KEY REFERENCES cases ON DELETE CASCADE,
    reason text NOT NULL,
    last_day date NOT NULL,
    set_by text NOT NULL
);

ALTER TABLE runs ADD assignee_id integer REFERENCES users;

ALTER TABLE run_cases
    DROP steps,
    -- The whole result as JSON. Not jsonb, which cannot hold a NUL that a page showed.
    ADD result text,
    -- The same from run to run: the file's identity and the id, which tells a file's examples apart.
    ADD case_key text NOT NULL DEFAULT '',
    ADD project text NOT NULL DEFAULT '',
    ADD section text NOT NULL DEFAULT '',
    ADD ended_on date,
    -- A hash of the failing step and its message. Only a case that needs a look has one.
    ADD signature text,
    ADD mark_id bigint REFERENCES marks ON DELETE SET NULL,
    -- The reason, if the case did not pass while it was in quarantine.
    ADD quarantine text;
CREATE INDEX run_cases_by_key ON run_cases (case_key, run_id);
CREATE INDEX run_cases_to_triage ON run_cases (run_id, position) WHERE signature IS NOT NULL;
CREATE INDEX run_cases_by_mark ON run_cases (mark_id) WHERE mark_id IS NOT NULL;

CREATE TABLE daily_results (
    day date NOT NULL,
    project text NOT NULL,
    section text NOT NULL,
    passed integer NOT NULL,
    -- Without the skipped.
    total integer NOT NULL,
    PRIMARY KEY (day, project, section)
);

CREATE TABLE case_stats (
    case_key text NOT NULL,
    environment text NOT NULL,
    case_id bigint NOT NULL REFERENCES cases ON DELETE CASCADE,
    last_run bigint NOT NULL,
    verdict text NOT NULL,
    duration_ms bigint NOT NULL,
    -- The latest passes and failures that no person judged, oldest first, as P and F.
    recent text NOT NULL,
    PRIMARY KEY (case_key, environment)
);
CREATE INDEX case_stats_by_case ON case_stats (case_id);
