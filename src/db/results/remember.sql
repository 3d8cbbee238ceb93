WITH ended AS (
    SELECT DISTINCT ON (case_key) case_key, coalesce(environment, '') AS environment, case_id, member, verdict, duration_ms,
        signature IS NULL AS has_passed
    FROM run_cases JOIN runs ON runs.id = run_id
    WHERE run_id = $1 AND position = ANY($2) AND verdict <> 'skipped'
    ORDER BY case_key, has_passed
), lapsed AS (
    DELETE FROM case_marks USING ended
    WHERE has_passed AND since_run <= $1
        AND (case_marks.case_key, case_marks.environment) = (ended.case_key, ended.environment)
)
INSERT INTO case_stats AS known (case_key, environment, case_id, member, last_run, verdict, duration_ms, recent)
SELECT case_key, environment, case_id, member, $1, verdict, duration_ms,
    CASE WHEN $3 THEN '' WHEN has_passed THEN 'P' WHEN verdict = 'failed' THEN 'F' ELSE '' END
FROM ended WHERE case_id IS NOT NULL
ON CONFLICT (case_key, environment) DO UPDATE
SET member = excluded.member, last_run = greatest(known.last_run, $1),
    -- A step that is settled in an old run is not the case's latest word.
    verdict = CASE WHEN $3 AND known.last_run > $1 THEN known.verdict ELSE excluded.verdict END,
    duration_ms = CASE WHEN $3 THEN known.duration_ms ELSE excluded.duration_ms END,
    recent = right(known.recent || excluded.recent, 20)
