COPY (
    SELECT city, count(*), sum(amount), max(name), min(comment)
    FROM read_csv('$DATA/tickets/*',
        delim = ',', quote = '"', escape = '"', header = false, auto_detect = false, hive_partitioning = false,
        columns = {'id': 'BIGINT', 'name': 'VARCHAR', 'city': 'VARCHAR', 'comment': 'VARCHAR',
        'status': 'VARCHAR', 'amount': 'DOUBLE'})
    WHERE status != 'closed' GROUP BY city
) TO '$OUT/result' (FORMAT csv, DELIMITER '\t', HEADER false, QUOTE '');
