-- Filter and aggregate JSON lines.
signals = LOAD '$DATA/signals' USING JsonLoader(
    'id:long, user:long, app:chararray, country:chararray, ok:boolean, millis:int, cost:double, note:chararray');
good = FILTER signals BY ok;
grouped = GROUP good BY (app, country);
result = FOREACH grouped GENERATE FLATTEN(group), COUNT(good), MAX(good.millis), SUM(good.cost);
STORE result INTO '$OUT/result';
