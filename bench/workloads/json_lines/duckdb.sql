COPY (
    SELECT app, country, count(*), max(millis), sum(cost)
    FROM read_json('$DATA/signals/*', format = 'newline_delimited', hive_partitioning = false,
        columns = {'id': 'BIGINT', 'user': 'BIGINT', 'app': 'VARCHAR', 'country': 'VARCHAR', 'ok': 'BOOLEAN',
        'millis': 'INTEGER', 'cost': 'DOUBLE', 'note': 'VARCHAR'})
    WHERE ok GROUP BY ALL
) TO '$OUT/result' (FORMAT csv, DELIMITER '\t', HEADER false, QUOTE '');
