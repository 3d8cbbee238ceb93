-- The key of one of several cases in a file, and empty for a file's only case.
ALTER TABLE run_cases ADD member text NOT NULL DEFAULT '';
CREATE INDEX run_cases_by_member ON run_cases (case_id, member, run_id DESC) WHERE member <> '';

ALTER TABLE case_stats ADD member text NOT NULL DEFAULT '';

ALTER TABLE quarantines
    ADD member text NOT NULL DEFAULT '',
    DROP CONSTRAINT quarantines_pkey,
    ADD PRIMARY KEY (case_id, member);
