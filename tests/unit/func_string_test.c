#include "func_fixture.h"

static void tokenize_parts_at_the_default_delimiters(void **state)
{
    fixture *f = *state;
    assert_gives(f, "TOKENIZE", ARGS(texts(f, "\"a\",(b)*c|  x;y  満潮 |, *|~|")),
                 "{(a),(b),(c)}|{(x;y),(満潮)}|{}|~|{}");
    argument lines = texts(f, "a");
    lines.name = "line";
    tr_call call = {0};
    assert_ok(f, resolve(f, "TOKENIZE", ARGS(lines), &call));
    assert_string_equal(call.result.name, "bag_of_tokenTuples_from_line");
    assert_has_type(f, "TOKENIZE", ARGS(lines), "{tuple_of_tokens: (token: chararray)}");
}

static void tokenize_takes_a_set_of_characters(void **state)
{
    fixture *f = *state;
    assert_gives(f, "TOKENIZE", ARGS(texts(f, "a;b c|aébèc🙂d|a b|a b"), texts(f, ";|é🙂||~")),
                 "{(a),(b c)}|{(a),(bèc),(d)}|{(a b)}|~");
    assert_warnings(f, 1);
}

static void tokens_and_delimiters_may_cross_blocks(void **state)
{
    fixture *f = *state;
    for (int first = 1; first < 135; first++) {
        for (int second = 1; second < 135; second += 1 + second % 3) {
            const char *expected = tr_pool_printf(&f->pool, "{(%0*d),(%0*d)}", first, 1, second, 2);
            const char *plain = tr_pool_printf(&f->pool, "%0*d %0*d", first, 1, second, 2);
            const char *wide = tr_pool_printf(&f->pool, "%0*d🙂%0*d", first, 1, second, 2);
            assert_gives(f, "TOKENIZE", ARGS(texts(f, plain)), expected);
            assert_gives(f, "TOKENIZE", ARGS(texts(f, wide), literal(f, "🙂")), expected);
        }
    }
}

static void concat_is_null_if_any_part_is(void **state)
{
    fixture *f = *state;
    assert_gives(f, "CONCAT",
                 ARGS(texts(f, "a|~|smörgås and more|"), literal(f, "-"), texts(f, "b|c|🙂|")),
                 "a-b|~|smörgås and more-🙂|-");
    const char *large = tr_pool_printf(&f->pool, "%040000d", 7);
    assert_gives(f, "CONCAT", ARGS(literal(f, "x"), texts(f, large), literal(f, large)),
                 tr_pool_printf(&f->pool, "x%s%s", large, large));
}

static void case_changes_by_full_mappings(void **state)
{
    fixture *f = *state;
    assert_gives(f, "UPPER", ARGS(texts(f, "@az[`AZ{|longer than sixteen bytes|~")),
                 "@AZ[`AZ{|LONGER THAN SIXTEEN BYTES|~");
    assert_gives(f, "UPPER", ARGS(texts(f, "straße|ﬁn|ascii|ΐΐ")),
                 "STRASSE|FIN|ASCII|"
                 "\u0399\u0308\u0301\u0399\u0308\u0301");
    assert_gives(f, "LOWER", ARGS(texts(f, "@AZ[|ΟΔΟΣ ΟΔΟΣ|İ")), "@az[|οδος οδος|i\u0307");
}

static void trim_removes_controls_but_no_wide_space(void **state)
{
    fixture *f = *state;
    assert_gives(f, "TRIM", ARGS(texts(f, " \ta b\x01|   |\u3000a|~")), "a b||\u3000a|~");
}

static void substring_counts_utf16_units(void **state)
{
    fixture *f = *state;
    argument from = column(f, TR_INT, "0|0|6|7|-1|4|~|5");
    argument to = column(f, TR_INT, "0|7|9|9|3|2|3|6");
    assert_gives(f, "SUBSTRING", ARGS(literal(f, "pépite"), from, to), "|pépite||~|~|~|~|e");
    assert_gives(f, "SUBSTRING", ARGS(literal(f, "pepite"), from, to), "|pepite||~|~|~|~|e");
    assert_warnings(f, 6);
    assert_gives(
        f, "SUBSTRING",
        ARGS(literal(f, "a🙂🙂b"), column(f, TR_INT, "1|0|2|2|2"), column(f, TR_INT, "3|2|9|4|2")),
        "🙂|a?|?🙂b|??|");
}

static void searches_find_their_place(void **state)
{
    fixture *f = *state;
    argument all = texts(f, "banana|ban|🙂x🙂xy|~|a text of more than sixteen bytes");
    argument parts = texts(f, "ba|banana|xy|a|than sixteen bytes");
    assert_gives(f, "STARTSWITH", ARGS(all, parts), "true|false|false|~|false");
    assert_gives(f, "ENDSWITH", ARGS(all, parts), "false|false|true|~|true");
    assert_gives(f, "INDEXOF", ARGS(all, parts), "0|-1|5|~|15");
    assert_gives(f, "INDEXOF",
                 ARGS(literal(f, "banana"), texts(f, "an|an|an|"), column(f, TR_INT, "-3|2|4|99")),
                 "1|3|-1|6");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(tokenize_parts_at_the_default_delimiters),
        FIXTURE_TEST(tokenize_takes_a_set_of_characters),
        FIXTURE_TEST(tokens_and_delimiters_may_cross_blocks),
        FIXTURE_TEST(concat_is_null_if_any_part_is),
        FIXTURE_TEST(case_changes_by_full_mappings),
        FIXTURE_TEST(trim_removes_controls_but_no_wide_space),
        FIXTURE_TEST(substring_counts_utf16_units),
        FIXTURE_TEST(searches_find_their_place),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
