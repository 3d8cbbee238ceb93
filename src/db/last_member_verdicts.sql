SELECT given.file || '#' || given.member AS file, cases.version, last.verdict, last.version AS version_that_ran
FROM unnest($1, $2) AS given (file, member)
JOIN cases ON cases.file = given.file AND cases.trashed_at IS NULL
CROSS JOIN LATERAL (
    SELECT verdict, version FROM run_cases
    WHERE case_id = cases.id AND member = given.member AND member <> '' AND verdict IS NOT NULL
    ORDER BY run_id DESC LIMIT 1
) last
