ALTER TABLE runs
    -- A schedule starts runs as nobody.
    ALTER user_id DROP NOT NULL,
    ADD plan text,
    ADD kind text NOT NULL DEFAULT 'automatic' CHECK (kind IN ('automatic', 'manual', 'uploaded'));
CREATE INDEX runs_by_plan ON runs (plan, id) WHERE plan IS NOT NULL;
