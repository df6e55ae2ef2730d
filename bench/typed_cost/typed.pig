-- Carries a typed map and bag across a join and an ORDER. RESULT is `used` or `sorted`.
visits = LOAD '$DATA/visits' AS (
    customer_id:long, seconds:int, attrs:map[chararray], items:bag{t:(sku:chararray, quantity:int)});
customers = LOAD '$DATA/customers' AS (customer_id:long, name:chararray, city:chararray, country:chararray);
sorted = ORDER (JOIN visits BY customer_id, customers BY customer_id) BY city, seconds;
used = FOREACH sorted GENERATE city, SIZE(attrs), attrs#'device', SUM(items.quantity);
STORE $RESULT INTO '$OUT';
