-- A mark reaches each case's same failure from this run on, until the case passes.
WITH marked AS MATERIALIZED (
    SELECT own.case_key, own.environment, later.*
    FROM (
        SELECT DISTINCT case_key, coalesce(environment, '') AS environment
        FROM run_cases JOIN runs ON runs.id = run_id WHERE run_id = $1 AND signature = $2
    ) own, LATERAL (
        SELECT run_id, position, signature, min(run_id) FILTER (
            WHERE run_id > $1 AND verdict IN ('passed', 'warning')
                AND own.environment = (SELECT coalesce(environment, '') FROM runs WHERE id = run_id)
        ) OVER () AS passed_in
        -- Postgres takes a new run for tiny, and would read all of it for each case if it could search by run alone.
        FROM run_cases WHERE case_key = own.case_key AND (case_key, run_id) >= (own.case_key, $1)
    ) later
), past AS (
    UPDATE run_cases SET mark_id = $3 FROM marked
    WHERE (run_cases.run_id, run_cases.position) = (marked.run_id, marked.position)
        AND marked.signature = $2 AND (passed_in IS NULL OR marked.run_id < passed_in)
)
INSERT INTO case_marks (case_key, signature, mark_id, environment, since_run)
SELECT DISTINCT case_key, $2, $3, environment, $1 FROM marked WHERE passed_in IS NULL
ON CONFLICT (case_key, signature) DO UPDATE SET mark_id = excluded.mark_id
