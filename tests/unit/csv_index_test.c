/* The SIMD indexer of CSV must agree with the plain parser, at every instruction set. */
#include <stdlib.h>

#include "fixture.h"
#include "format/csv_index.h"
#include "format/line_reader.h"

enum { MOST_BYTES = 1024, ROOM = MOST_BYTES + 2 * TR_TEXT_INDEX_SLACK };

typedef struct indexed {
    char text[ROOM];
    uint32_t separators[ROOM];
    uint32_t line_starts[ROOM];
    tr_csv_records records;
} indexed;

static tr_csv_records *records_in(indexed *room)
{
    room->records =
        (tr_csv_records){room->text, .index = {room->separators, .line_starts = room->line_starts}};
    return &room->records;
}

static size_t make_text(unsigned *seed, bool is_regular, char *text)
{
    static const char *const fields[] = {
        "",
        "a",
        "bolt",
        "\"\"",
        "\"a,b\"",
        "\"\"\"\"",
        "\"x \"\"y\"\",\"",
        "\xc3\xa9",
        /* These need the plain parser, at least in some dialects. */
        "\"two\nlines\"",
        "\"cr\r\nlf\"",
        "5\"",
        "\"a\"b",
        " \"a\"",
        "\"",
    };
    static const char *const ends[] = {",", ",", ",", "\n", "\r\n", "\r"};
    size_t field_count = is_regular ? 8 : 9 + (size_t)rand_r(seed) % (TR_LENGTH(fields) - 8);
    char *out = text;
    for (int left = rand_r(seed) % (is_regular ? 70 : 20); left > 0; left--) {
        out = stpcpy(out, fields[(size_t)rand_r(seed) % field_count]);
        out = stpcpy(out, ends[(size_t)rand_r(seed) % TR_LENGTH(ends)]);
    }
    *out++ = '\n';
    memset(out, "\",\n"[rand_r(seed) % 3], TR_PADDING_BYTES);
    return (size_t)(out - text);
}

static void assert_same_records(const indexed *a, const indexed *b)
{
    uint32_t count = a->records.index.line_count;
    assert_int_equal(count, b->records.index.line_count);
    assert_memory_equal(a->line_starts, b->line_starts, (count + 1) * sizeof(uint32_t));
    for (uint32_t i = 0; i < a->line_starts[count]; i++) {
        uint32_t start = a->separators[i] + 1;
        assert_int_equal(a->separators[i + 1], b->separators[i + 1]);
        assert_memory_equal(a->text + start, b->text + start, a->separators[i + 1] - start);
    }
}

static void every_level_agrees_with_the_parser(void **state)
{
    (void)state;
    static indexed fast;
    static indexed slow;
    unsigned seed = 1;
    for (unsigned round = 0; round < 20000; round++) {
        tr_csv_dialect dialect = {",", 1, round & 1, round & 2};
        bool is_regular = round & 4;
        char text[ROOM] = {0};
        char plain[ROOM];
        size_t length = make_text(&seed, is_regular, text);
        tr_lines lines = {memcpy(plain, text, ROOM), length};
        tr_lines_drop_carriage_returns(&lines);
        tr_csv_parse(&dialect, lines.text, lines.length, records_in(&slow));
        for (tr_simd_level level = 0; level <= tr_simd_best_level(); level++) {
            bool is_indexed = tr_csv_index(level, &dialect, text, length, records_in(&fast));
            assert_true(is_indexed || !is_regular);
            if (!is_indexed)
                continue;
            assert_same_records(&slow, &fast);
            assert_int_equal(length - fast.records.used_bytes,
                             lines.length - slow.records.used_bytes);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_level_agrees_with_the_parser)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
