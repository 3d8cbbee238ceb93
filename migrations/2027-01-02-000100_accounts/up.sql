-- An empty password_hash matches no password: the user is invited, or signs in at a proxy.
ALTER TABLE users
    ADD disabled boolean NOT NULL DEFAULT false,
    ADD signed_in_at timestamptz;

ALTER TABLE access_keys
    ADD name text NOT NULL DEFAULT '',
    ADD used_at timestamptz;

-- Each lets its user choose a password once.
CREATE TABLE password_links (
    token_hash bytea PRIMARY KEY,
    user_id integer NOT NULL REFERENCES users ON DELETE CASCADE,
    expires_at timestamptz NOT NULL
);

CREATE TABLE audit (
    id bigserial PRIMARY KEY,
    at timestamptz NOT NULL DEFAULT now(),
    -- Null for the command line, the server itself and someone who is not signed in.
    user_name text,
    action text NOT NULL,
    subject text NOT NULL
);
CREATE INDEX audit_by_action ON audit (action, id);
