-- A mark reaches each case's same failure from this run on, until the case passes.
WITH marked AS (
    SELECT DISTINCT own.case_key, coalesce(runs.environment, '') AS environment, (
        SELECT min(later.run_id) FROM run_cases later JOIN runs passing ON passing.id = later.run_id
        WHERE later.case_key = own.case_key AND later.run_id > $1 AND later.verdict IN ('passed', 'warning')
            AND passing.environment IS NOT DISTINCT FROM runs.environment
    ) AS passed_in
    FROM run_cases own JOIN runs ON runs.id = own.run_id
    WHERE own.run_id = $1 AND own.signature = $2
), past AS (
    UPDATE run_cases SET mark_id = $3 FROM marked
    WHERE run_cases.case_key = marked.case_key AND signature = $2
        AND run_id >= $1 AND (passed_in IS NULL OR run_id < passed_in)
)
INSERT INTO case_marks (case_key, signature, mark_id, environment, since_run)
SELECT case_key, $2, $3, environment, $1 FROM marked WHERE passed_in IS NULL
ON CONFLICT (case_key, signature) DO UPDATE SET mark_id = excluded.mark_id
