WITH new AS (
    SELECT * FROM unnest($1, $2, $3, $4, $5, $6, $7, $8)
        AS given (file, revision, content, action, author, bug, git_commit, job_id)
), counted AS (
    INSERT INTO cases (file, revision, version)
    SELECT file, revision, 1 FROM new
    ON CONFLICT (file) WHERE trashed_at IS NULL
    DO UPDATE SET revision = excluded.revision, version = cases.version + 1, missing = false
    RETURNING id, file, version
)
INSERT INTO versions (case_id, version, file, revision, content, action, author, bug, git_commit, job_id)
SELECT counted.id, counted.version, file, revision, content, action, author, bug, git_commit, job_id
FROM new JOIN counted USING (file)
RETURNING id, case_id, file
