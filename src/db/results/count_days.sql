INSERT INTO daily_results (day, project, section, passed, total)
SELECT ended_on, project, section, $3 * count(*) FILTER (WHERE signature IS NULL), $3 * count(*)
FROM run_cases
WHERE run_id = $1 AND position = ANY($2) AND verdict <> 'skipped' AND case_id IS NOT NULL
GROUP BY ended_on, project, section
ON CONFLICT (day, project, section) DO UPDATE
SET passed = daily_results.passed + excluded.passed, total = daily_results.total + excluded.total
