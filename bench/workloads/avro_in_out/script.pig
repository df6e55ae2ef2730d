-- Read Avro, filter it, and write Avro.
orders = LOAD '$DATA/orders_avro' USING AvroStorage();
result = FILTER orders BY quantity > 2;
STORE result INTO '$OUT/result' USING AvroStorage();
