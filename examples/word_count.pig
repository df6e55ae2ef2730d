-- The ten most frequent words of a text, leaving out those that any text is full of.
--
--     build/trotter examples/word_count.pig
--     build/trotter -param text=README.md -param top=25 examples/word_count.pig

%default text 'examples/data/gettysburg.txt'
%default top 10

lines = LOAD '$text' USING TextLoader() AS (line:chararray);
words = FOREACH lines GENERATE FLATTEN(TOKENIZE(line, ' ,.;:-')) AS word;

stop_words = LOAD 'examples/data/stop_words.txt' AS (word:chararray);
marked = JOIN words BY word LEFT OUTER, stop_words BY word;
telling = FILTER marked BY stop_words::word IS NULL;

grouped = GROUP telling BY words::word;
counts = FOREACH grouped GENERATE group AS word, COUNT(telling) AS uses;

ranked = ORDER counts BY uses DESC, word;
most_used = LIMIT ranked $top;
DUMP most_used;
