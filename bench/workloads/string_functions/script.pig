-- Clean and cut strings with several functions.
customers = LOAD '$DATA/customers' AS (customer_id:long, name:chararray, city:chararray, country:chararray);
result = FOREACH customers GENERATE
    CONCAT(UPPER(SUBSTRING(name, 0, 1)), SUBSTRING(name, 1, 100)), REPLACE(TRIM(city), 'a', 'aa'),
    CONCAT(LOWER(country), '-', city), INDEXOF(name, 'e'), SIZE(name);
STORE result INTO '$OUT/result';
