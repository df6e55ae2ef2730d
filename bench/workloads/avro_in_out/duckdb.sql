COPY (
    FROM read_csv('$DATA/orders_avro/_rows.txt',
        delim = '\t', quote = '', escape = '', header = false, auto_detect = false, hive_partitioning = false,
        columns = {'order_id': 'BIGINT', 'customer_id': 'BIGINT', 'store_id': 'INTEGER', 'day': 'VARCHAR',
        'channel': 'VARCHAR', 'note': 'VARCHAR', 'quantity': 'INTEGER', 'price': 'DOUBLE'})
    WHERE quantity > 2
) TO '$OUT/result' (FORMAT csv, DELIMITER '\t', HEADER false, QUOTE '');
