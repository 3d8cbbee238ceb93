-- A rule that does not hold on a page, or a check of a script that fails. It outlives the runs that saw it.
CREATE TABLE findings (
    id bigserial PRIMARY KEY,
    key text NOT NULL,
    environment text NOT NULL,
    checker text NOT NULL,
    name text NOT NULL,
    title text NOT NULL,
    place text NOT NULL,
    -- Its words sort gravest first.
    severity text NOT NULL,
    evidence text[] NOT NULL,
    first_seen timestamptz NOT NULL DEFAULT now(),
    last_seen timestamptz NOT NULL,
    times_seen integer NOT NULL DEFAULT 1,
    last_run bigint REFERENCES runs ON DELETE SET NULL,
    -- The latest run that saw or closed it. An older run that ends later changes nothing.
    checked_run bigint NOT NULL,
    closed_at timestamptz,
    mute_reason text,
    UNIQUE (key, environment)
);
CREATE INDEX findings_by_run ON findings (last_run);

CREATE TABLE finding_events (
    id bigserial PRIMARY KEY,
    finding_id bigint NOT NULL REFERENCES findings ON DELETE CASCADE,
    at timestamptz NOT NULL DEFAULT now(),
    change text NOT NULL,
    run_id bigint REFERENCES runs ON DELETE SET NULL,
    user_name text,
    reason text
);
CREATE INDEX finding_events_by_finding ON finding_events (finding_id, id);
CREATE INDEX finding_events_by_run ON finding_events (run_id);

-- What a run has seen of a finding. They take effect when the run ends, since one failure outweighs any passes.
CREATE TABLE sightings (
    run_id bigint NOT NULL REFERENCES runs ON DELETE CASCADE,
    key text NOT NULL,
    passed boolean NOT NULL,
    observation jsonb NOT NULL,
    position integer NOT NULL,
    picture text,
    finding_id bigint REFERENCES findings ON DELETE CASCADE,
    change text,
    PRIMARY KEY (run_id, key)
);

-- A run with captures is a build.
CREATE TABLE captures (
    id bigserial PRIMARY KEY,
    run_id bigint NOT NULL REFERENCES runs ON DELETE CASCADE,
    position integer NOT NULL,
    case_title text NOT NULL,
    -- Its words sort as a reviewer needs them: changed, new, same.
    likeness text NOT NULL,
    capture jsonb NOT NULL,
    review text CHECK (review IN ('accepted', 'rejected')),
    reviewer text,
    note text NOT NULL DEFAULT ''
);
CREATE INDEX captures_by_run ON captures (run_id);
