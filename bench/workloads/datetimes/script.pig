-- Parse times, take them apart, and format them in another way.
moments = LOAD '$DATA/moments' AS (id:long, text:chararray);
parsed = FOREACH moments GENERATE id, ToDate(text, 'yyyy-MM-dd HH:mm:ss') AS moment;
result = FOREACH parsed GENERATE id, GetYear(moment), GetHour(moment), ToString(moment, 'dd/MM/yyyy HH:mm');
STORE result INTO '$OUT/result';
