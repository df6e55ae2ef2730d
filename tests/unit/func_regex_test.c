#include "func_fixture.h"

typedef struct example {
    const char *pattern;
    const char *matching; /* rows, each of which Java matches as a whole */
    const char *others;
} example;

static const example examples[] = {
    {"ab", "ab", "abc|a|"},
    {"a\\.b.*", "a.b|a.bé", "axb|a.b\n|a.b\u2028"},
    {".*\\Q(x\\E", "(x|a(x", "(xa|\r(x"},
    {".*needle.*", "needle|a rather long haystack, needle, hay", "needl|needle\xc2\x85"},
    {"a.c", "abc|a🙂c", "a\nc|a\u2029c"},
    {"(?s)a.c", "a\nc", "ac"},
    {"(?d)a.c", "a\rc", "a\nc"},
    {"a$\\s*", "a|a\n|a\r\n", "a\n\n"},
    {"(?m)a$\\s^b", "a\nb|a\rb", "a b"},
    {"\\w+\\d\\s", "a_1 ", "é1 |a٣ "},
    {"(?U)\\w+\\d", "é٣", "-1"},
    {"\\p{Alpha}\\p{IsAlphabetic}", "aé", "éa"},
    {"\\p{IsHan}\\p{InGreek}\\P{Lu}\\pN", "東αa1", "東αA1"},
    {"\\p{javaLowerCase}\\p{sc=Latin}", "éa", "Éa"},
    {"[a-z&&[^k]]+", "abc", "kettle|&"},
    {"[^a[b-c]]", "d|é", "a|b"},
    {"[[:alpha:]]", ":|p", "b"},
    {"[\\S\\p{Alnum}][^\\p{Ll}\\D]", "東1", "東東"},
    {"\\R+\\n", "\n\n", "\r\n"},
    {"[]a-]", "]|-", "b"},
    {"(?i)été k[x-z]", "éTé KY", "ÉTÉ KY|été \u212ay"},
    {"(?iu)été", "ÉTÉ", "ete"},
    {"a(?i)b|c", "aB|C", "AB"},
    {"(?:a(?i))b", "ab", "aB"},
    {"(?i)(.)\\1", "aA|éé", "éÉ"},
    {"(?<c>.)\\k<c>\\11", "aaa1", "aaa"},
    {"\\u00e9\\uD83D\\uDE42\\x{41}\\0101\\cA", "é🙂AA\x01", "é"},
    {"(?x) a b # comment\n [ c ] \\ ", "abc ", "a b c"},
    {".*(?<=a{1,3}b?)c", "ac|aabc", "bc|c"},
    {".*(?<!x(?:y|zz))c", "c|yc", "xyc|xzzc"},
    {"a{2}{3}", "aa", "aaaaaa"},
    {"[a-z]++e", NULL, "kettle"},
    {"\\Ra\\b.", "\r\na |\u2028a-", "\nab|\na\u0301"},
};

/* One row at a time, so that ASCII rows take their own path, and again with the pattern as data. */
static void check_rows(fixture *f, const char *pattern, const char *rows, const char *expected)
{
    const tr_vec *all = texts(f, rows).values;
    for (uint32_t row = 0; row < all->count; row++) {
        const tr_str *str = &all->strs[row];
        argument text = literal(f, tr_pool_copy(&f->pool, tr_str_bytes(str), str->length));
        for (int is_literal = 0; is_literal < 2; is_literal++) {
            argument regex = {literal(f, pattern).values, .is_literal = is_literal};
            if (strcmp(show(f, result_of(f, "MATCHES", ARGS(text, regex)).values), expected) != 0)
                fail_msg("%s on row %u of %s is not %s", pattern, row, rows, expected);
        }
    }
}

static void patterns_mean_what_they_do_in_java(void **state)
{
    for (size_t i = 0; i < TR_LENGTH(examples); i++) {
        if (examples[i].matching)
            check_rows(*state, examples[i].pattern, examples[i].matching, "true");
        check_rows(*state, examples[i].pattern, examples[i].others, "false");
    }
}

static tr_status bind_pattern(fixture *f, const char *pattern)
{
    return resolve(f, "MATCHES", ARGS(texts(f, "a"), literal(f, pattern)), &(tr_call){0});
}

static void bad_literals_fail_when_bound(void **state)
{
    fixture *f = *state;
    const char *malformed[] = {"(ket+le", "a)",      "[a",     "[b-a]",   "*a",
                               "a**",     "a{",      "a{2,1}", "\\",      "\\y",
                               "\\x4",    "(?P<a>)", "(?R)",   "(*FAIL)", "\\k<a>"};
    for (size_t i = 0; i < TR_LENGTH(malformed); i++)
        assert_fails(f, bind_pattern(f, malformed[i]), "is malformed");
    const char *unsupported[] = {"(?<=a*)b", "(?<=(a?))b", "\\N{DASH}", "\\p{Nope}", "a{70000}"};
    for (size_t i = 0; i < TR_LENGTH(unsupported); i++)
        assert_fails(f, bind_pattern(f, unsupported[i]), "is not supported");
    char *deep = memset(tr_pool_take(&f->pool, 10001), '(', 10000);
    assert_fails(f, bind_pattern(f, deep), "nested too deeply");
}

static void patterns_may_come_from_a_field(void **state)
{
    fixture *f = *state;
    argument words = texts(f, "harbour|arb|~|quay|a");
    assert_gives(f, "MATCHES", ARGS(words, texts(f, "h.*r|h.*r|(|~|")), "true|false|~|~|false");
    assert_fails(f, try_call(f, "MATCHES", ARGS(texts(f, "a"), texts(f, "("))), "is malformed");
    assert_gives(f, "REPLACE", ARGS(texts(f, "a|a"), texts(f, "(|a"), literal(f, "b")), "~|b");
    assert_gives(f, "STRSPLIT", ARGS(texts(f, "a"), texts(f, "(")), "~");
    assert_warnings(f, 2);
}

static void deep_backtracking_gets_a_larger_stack(void **state)
{
    fixture *f = *state;
    argument zeros = texts(f, tr_pool_printf(&f->pool, "%0200000d", 0));
    assert_gives(f, "MATCHES", ARGS(zeros, literal(f, "(0|1)*")), "true");
}

static void endless_backtracking_is_an_error(void **state)
{
    fixture *f = *state;
    argument zeros = texts(f, tr_pool_printf(&f->pool, "%060d", 1));
    assert_fails(f, try_call(f, "MATCHES", ARGS(zeros, literal(f, "(0+)+"))),
                 "too much backtracking");
}

static void extract_gives_one_group(void **state)
{
    fixture *f = *state;
    argument lines = texts(f, "x id=17 id=9|id=5|none|~");
    argument pattern = literal(f, "id=(\\d+)(x)?");
    assert_gives(f, "REGEX_EXTRACT", ARGS(lines, pattern, number(f, 1)), "17|5|~|~");
    assert_gives(f, "REGEX_EXTRACT", ARGS(lines, pattern, number(f, 0)), "id=17|id=5|~|~");
    assert_gives(f, "REGEX_EXTRACT", ARGS(lines, pattern, number(f, 2)), "~|~|~|~");
    assert_gives(f, "REGEX_EXTRACT", ARGS(lines, pattern, number(f, 3)), "~|~|~|~");

    tr_call whole = {.options = {(const char *[]){"true"}, 1}};
    const tr_vec *result = NULL;
    assert_ok(f, run_call(f, "REGEX_EXTRACT", ARGS(lines, pattern, number(f, 1)), &whole, &result));
    assert_string_equal(show(f, result), "~|5|~|~");
}

static void extract_all_is_typed_for_a_literal(void **state)
{
    fixture *f = *state;
    argument lines = texts(f, "é=1|b|=|~");
    argument pattern = literal(f, "(\\pL)(?:=(\\d))?");
    assert_gives(f, "REGEX_EXTRACT_ALL", ARGS(lines, pattern), "(é,1)|(b,)|~|~");
    assert_has_type(f, "REGEX_EXTRACT_ALL", ARGS(lines, pattern), "(chararray,chararray)");
    assert_gives(f, "REGEX_EXTRACT_ALL", ARGS(lines, literal(f, ".*")), "()|()|()|~");
    argument patterns = texts(f, "(.)=(.)|(a)?(b)|x|x");
    assert_gives(f, "REGEX_EXTRACT_ALL", ARGS(lines, patterns), "(é,1)|(,b)|~|~");
}

static void replace_expands_groups(void **state)
{
    fixture *f = *state;
    argument forms = texts(f, "$2:${k}|$11|\\$\\\\|é|$3|${x}|\\|~");
    assert_gives(f, "REPLACE", ARGS(literal(f, "a=1 b=2"), literal(f, "(?<k>\\w)=(\\d)"), forms),
                 "1:a 2:b|a1 b1|$\\ $\\|é é|~|~|~|~");
    assert_warnings(f, 4);
    assert_gives(f, "REPLACE", ARGS(texts(f, "a"), literal(f, "x"), texts(f, "~")), "a");
}

static void replace_moves_on_after_an_empty_match(void **state)
{
    fixture *f = *state;
    argument words = texts(f, "baaac|né|");
    assert_gives(f, "REPLACE", ARGS(words, literal(f, ""), literal(f, "-")), "-b-a-a-a-c-|-n-é-|-");
    assert_gives(f, "REPLACE", ARGS(words, literal(f, "a*"), literal(f, "X")), "XbXXcX|XnXéX|X");
    assert_gives(f, "REPLACE", ARGS(words, literal(f, "\\Ga*"), literal(f, "X")), "Xbaaac|Xné|X");
}

static void split_follows_its_limit(void **state)
{
    fixture *f = *state;
    argument lists = texts(f, ",red,,blue,,|,,,|red|~");
    argument comma = literal(f, ",");
    assert_gives(f, "STRSPLIT", ARGS(lists, comma), "(,red,,blue)|()|(red)|~");
    assert_gives(f, "STRSPLIT", ARGS(lists, comma, number(f, -1)), "(,red,,blue,,)|(,,,)|(red)|~");
    assert_gives(f, "SIZE", ARGS(result_of(f, "STRSPLIT", ARGS(lists, comma, number(f, 2)))),
                 "2|2|1|~");
    assert_gives(f, "SIZE", ARGS(result_of(f, "STRSPLIT", ARGS(texts(f, ""), comma))), "1");
    assert_gives(f, "STRSPLIT", ARGS(texts(f, "one two  three")), "(one,two,,three)");
    assert_gives(f, "STRSPLIT", ARGS(texts(f, "grün"), literal(f, "")), "(g,r,ü,n)");
    assert_gives(f, "STRSPLIT", ARGS(texts(f, "abcde"), literal(f, "(?<=\\G..)")), "(ab,cd,e)");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(patterns_mean_what_they_do_in_java),
        FIXTURE_TEST(bad_literals_fail_when_bound),
        FIXTURE_TEST(patterns_may_come_from_a_field),
        FIXTURE_TEST(deep_backtracking_gets_a_larger_stack),
        FIXTURE_TEST(endless_backtracking_is_an_error),
        FIXTURE_TEST(extract_gives_one_group),
        FIXTURE_TEST(extract_all_is_typed_for_a_literal),
        FIXTURE_TEST(replace_expands_groups),
        FIXTURE_TEST(replace_moves_on_after_an_empty_match),
        FIXTURE_TEST(split_follows_its_limit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
