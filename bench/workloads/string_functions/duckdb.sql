COPY (
    SELECT upper(name[1:1]) || name[2:100], replace(trim(city), 'a', 'aa'), lower(country) || '-' || city,
        instr(name, 'e') - 1, length(name)
    FROM read_csv('$DATA/customers/*',
        delim = '\t', quote = '', escape = '', header = false, auto_detect = false, hive_partitioning = false,
        columns = {'customer_id': 'BIGINT', 'name': 'VARCHAR', 'city': 'VARCHAR', 'country': 'VARCHAR'})
) TO '$OUT/result' (FORMAT csv, DELIMITER '\t', HEADER false, QUOTE '');
