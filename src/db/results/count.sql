UPDATE runs SET counts = (
    SELECT coalesce(jsonb_object_agg(key, total), '{}') FROM (
        SELECT key, sum(more) AS total FROM (
            SELECT key, value::integer AS more FROM jsonb_each_text(counts)
            UNION ALL
            SELECT CASE WHEN quarantine IS NULL THEN verdict ELSE 'quarantined' END, $3
            FROM run_cases WHERE run_id = $1 AND position = ANY($2) AND verdict IS NOT NULL
        ) parts
        GROUP BY key HAVING sum(more) > 0
    ) totals
)
WHERE id = $1
