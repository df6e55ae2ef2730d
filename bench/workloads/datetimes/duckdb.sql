COPY (
    SELECT id, year(moment), hour(moment), strftime(moment, '%d/%m/%Y %H:%M')
    FROM (SELECT id, strptime(text, '%Y-%m-%d %H:%M:%S') AS moment FROM read_csv('$DATA/moments/*',
        delim = '\t', quote = '', escape = '', header = false, auto_detect = false, hive_partitioning = false,
        columns = {'id': 'BIGINT', 'text': 'VARCHAR'}))
) TO '$OUT/result' (FORMAT csv, DELIMITER '\t', HEADER false, QUOTE '');
