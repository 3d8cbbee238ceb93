INSERT INTO run_cases (run_id, position, case_id, version, file, test_id, title, case_key, project, section, member)
SELECT $1, given.number - 1, cases.id,
    (SELECT max(version) FROM versions WHERE case_id = cases.id AND revision = given.revision),
    given.file, given.test_id, given.title,
    -- Cut to what an index can hold.
    coalesce(cases.id, 0) || ':' || left(given.test_id, 500), left(given.project, 200), left(given.section, 400),
    given.member
FROM unnest($2, $3, $4, $5, $6, $7, $8)
    WITH ORDINALITY AS given (file, test_id, title, revision, project, section, member, number)
LEFT JOIN cases ON cases.file = given.file AND cases.trashed_at IS NULL
ON CONFLICT (run_id, position) DO UPDATE
SET case_id = excluded.case_id, version = excluded.version, file = excluded.file,
    test_id = excluded.test_id, title = excluded.title,
    case_key = excluded.case_key, project = excluded.project, section = excluded.section, member = excluded.member
