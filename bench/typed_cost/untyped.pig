-- As typed.pig, with the map and the bag as bytearrays until they are used.
visits = LOAD '$DATA/visits' AS (customer_id:long, seconds:int, attrs, items);
customers = LOAD '$DATA/customers' AS (customer_id:long, name:chararray, city:chararray, country:chararray);
sorted = ORDER (JOIN visits BY customer_id, customers BY customer_id) BY city, seconds;
typed = FOREACH sorted GENERATE city, (map[chararray])attrs, (bag{tuple(chararray, int)})items;
used = FOREACH typed GENERATE city, SIZE($1), $1#'device', SUM($2.$1);
STORE $RESULT INTO '$OUT';
