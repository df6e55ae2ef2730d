-- Filter and aggregate CSV whose quoted fields hold commas and quotes.
tickets = LOAD '$DATA/tickets' USING org.apache.pig.piggybank.storage.CSVExcelStorage() AS (
    id:long, name:chararray, city:chararray, comment:chararray, status:chararray, amount:double);
live = FILTER tickets BY status != 'closed';
grouped = GROUP live BY city;
result = FOREACH grouped GENERATE group, COUNT(live), SUM(live.amount), MAX(live.name), MIN(live.comment);
STORE result INTO '$OUT/result';
