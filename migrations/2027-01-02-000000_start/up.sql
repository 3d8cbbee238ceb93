CREATE TABLE settings (
    name text PRIMARY KEY,
    value jsonb NOT NULL
);

CREATE TABLE users (
    id serial PRIMARY KEY,
    name text NOT NULL,
    -- The name in lower case, folded by Casebook so that the database's locale does not matter.
    name_key text NOT NULL UNIQUE,
    email text NOT NULL,
    role text NOT NULL CHECK (role IN ('viewer', 'editor', 'admin')),
    password_hash text NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now()
);

CREATE TABLE logins (
    token_hash bytea PRIMARY KEY,
    user_id integer NOT NULL REFERENCES users ON DELETE CASCADE,
    expires_at timestamptz NOT NULL
);

CREATE TABLE access_keys (
    id serial PRIMARY KEY,
    token_hash bytea NOT NULL UNIQUE,
    user_id integer NOT NULL REFERENCES users ON DELETE CASCADE,
    created_at timestamptz NOT NULL DEFAULT now()
);

CREATE TABLE jobs (
    id bigserial PRIMARY KEY,
    lane text NOT NULL,
    title text NOT NULL,
    task jsonb NOT NULL,
    user_id integer NOT NULL REFERENCES users,
    status text NOT NULL DEFAULT 'queued' CHECK (status IN ('queued', 'running', 'done')),
    cancelled boolean NOT NULL DEFAULT false,
    total integer NOT NULL,
    done integer NOT NULL DEFAULT 0,
    changed integer NOT NULL DEFAULT 0,
    faults text[] NOT NULL DEFAULT '{}',
    undone_by bigint REFERENCES jobs,
    created_at timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX jobs_waiting ON jobs (lane, id) WHERE status <> 'done';

-- The identity of a file, which outlives its renames, its absences and its time in the trash.
CREATE TABLE cases (
    id bigserial PRIMARY KEY,
    file text NOT NULL,
    -- The hash and number of the latest version.
    revision bytea NOT NULL,
    version integer NOT NULL,
    missing boolean NOT NULL DEFAULT false,
    trashed_at timestamptz,
    trashed_by text
);
CREATE UNIQUE INDEX cases_by_file ON cases (file) WHERE trashed_at IS NULL;
CREATE INDEX cases_missing ON cases (revision) WHERE missing AND trashed_at IS NULL;
CREATE INDEX cases_in_trash ON cases (trashed_at) WHERE trashed_at IS NOT NULL;

-- Small files stay uncompressed in their row, which makes the first start of a large project several times faster.
CREATE TABLE versions (
    id bigserial PRIMARY KEY,
    case_id bigint NOT NULL REFERENCES cases ON DELETE CASCADE,
    -- A delete is logged without a number.
    version integer,
    action text NOT NULL,
    author text,
    created_at timestamptz NOT NULL DEFAULT now(),
    file text NOT NULL,
    revision bytea NOT NULL,
    content bytea NOT NULL,
    bug text,
    build text,
    git_commit text,
    job_id bigint REFERENCES jobs ON DELETE SET NULL,
    UNIQUE (case_id, version)
) WITH (toast_tuple_target = 8160);
CREATE INDEX versions_by_revision ON versions USING hash (revision);
CREATE INDEX versions_by_job ON versions (job_id) WHERE job_id IS NOT NULL;

CREATE TABLE attachments (
    case_id bigint NOT NULL REFERENCES cases ON DELETE CASCADE,
    name text NOT NULL,
    -- The name of its file in the data folder. A duplicated case shares it.
    blob text NOT NULL,
    size bigint NOT NULL,
    uploaded_by text NOT NULL,
    uploaded_at timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (case_id, name)
);
CREATE INDEX attachments_by_blob ON attachments (blob);

CREATE TABLE runs (
    id bigserial PRIMARY KEY,
    title text NOT NULL,
    environment text,
    status text NOT NULL DEFAULT 'queued' CHECK (status IN ('queued', 'running', 'done')),
    user_id integer NOT NULL REFERENCES users,
    total integer NOT NULL,
    -- Cases by verdict, kept here so that a list of runs reads no cases.
    counts jsonb NOT NULL DEFAULT '{}',
    created_at timestamptz NOT NULL DEFAULT now(),
    started_at timestamptz,
    finished_at timestamptz
);
CREATE INDEX runs_waiting ON runs (id) WHERE status <> 'done';

CREATE TABLE run_cases (
    run_id bigint NOT NULL REFERENCES runs ON DELETE CASCADE,
    position integer NOT NULL,
    case_id bigint REFERENCES cases ON DELETE SET NULL,
    version integer,
    -- The file, id and title that the case had then.
    file text NOT NULL,
    test_id text NOT NULL,
    title text NOT NULL,
    verdict text,
    duration_ms bigint NOT NULL DEFAULT 0,
    message text NOT NULL DEFAULT '',
    -- The steps' results as JSON. Not jsonb, which cannot hold a NUL that a page showed.
    steps text NOT NULL DEFAULT '[]',
    PRIMARY KEY (run_id, position)
);
CREATE INDEX run_cases_by_case ON run_cases (case_id, run_id DESC);
