CREATE TABLE secrets (
    -- Empty for a project that has no environments.
    environment text NOT NULL,
    name text NOT NULL,
    -- Encrypted with the key in the data folder.
    sealed text NOT NULL,
    set_by text NOT NULL,
    set_at timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (environment, name)
);
