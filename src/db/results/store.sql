UPDATE run_cases
SET verdict = given.verdict, duration_ms = given.duration_ms, message = given.message, result = given.result,
    signature = given.signature,
    ended_on = coalesce(ended_on, CASE WHEN given.verdict IS NOT NULL THEN (now() AT TIME ZONE 'UTC')::date END),
    mark_id = (SELECT mark_id FROM case_marks WHERE case_key = run_cases.case_key AND signature = given.signature),
    quarantine = (
        SELECT reason FROM quarantines
        WHERE case_id = run_cases.case_id AND given.signature IS NOT NULL AND last_day >= (now() AT TIME ZONE 'UTC')::date
    )
FROM unnest($2, $3, $4, $5, $6, $7) AS given (position, verdict, duration_ms, message, result, signature)
WHERE run_id = $1 AND run_cases.position = given.position
