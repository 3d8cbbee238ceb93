UPDATE run_cases
SET verdict = given.verdict, duration_ms = given.duration_ms, message = given.message, result = given.result,
    signature = given.signature,
    ended_on = coalesce(ended_on, CASE WHEN given.verdict IS NOT NULL THEN (now() AT TIME ZONE 'UTC')::date END),
    mark_id = (SELECT mark_id FROM case_marks WHERE case_key = run_cases.case_key AND signature = given.signature),
    quarantine = (
        SELECT reason FROM quarantines
        WHERE case_id = run_cases.case_id AND given.signature IS NOT NULL AND last_day >= (now() AT TIME ZONE 'UTC')::date
            AND member IN ('', run_cases.member)
        ORDER BY member DESC LIMIT 1
    )
FROM (
    -- OFFSET hides the run from the planner, which takes a new run for tiny and would compare all pairs of rows.
    SELECT $1 AS run_id, *
    FROM unnest($2, $3, $4, $5, $6, $7) AS results (position, verdict, duration_ms, message, result, signature) OFFSET 0
) given
WHERE (run_cases.run_id, run_cases.position) = (given.run_id, given.position)
