/* Parameter substitution, seen through the parser. */
#include "syntax_text.h"

static void references(void **state)
{
    static const syntax_case cases[] = {
        {"a_$given = LOAD '${given}s/$given-$given';", "a_value=load 'values/value-value'"},
        {"LOAD '\\$given \\${given} $5 $ $_ ${} US$';", "load '$given ${given} $5 $ $_ ${} US$'"},
        {"LOAD '\\\\$ \\\\\\$';", "load '\\$ \\$'"},
        {"-- $x\n/* $y */ LOAD '-- $given /* $given';", "load '-- value /* value'"},
        {"-- it's\nDUMP $given -- $x", "dump value"},
    };
    check_scripts(*state, cases, TR_LENGTH(cases));
}

static void directives(void **state)
{
    static const syntax_case cases[] = {
        {"%default given $undefined\n%default p a\n%default p b\nLOAD '$given$p';",
         "load 'valuea'"},
        {"%declare given $given!\nLOAD '$given';\n%DECLARE given 2\nLOAD '$given';",
         "load 'value!'; load '2'"},
        {"%declare a 'x y';\r\n%declare b \"'z'\"\r\n%declare c ''\r\nLOAD '$a$c' USING F($b);",
         "load 'x y' using:F 'z'"},
        {"%declare c 'x == \\'a\\''\nFILTER r BY $c;", "filter r (== x 'a')"},
        {"%default rate 1.5;\nFOREACH r GENERATE x * $rate, y;", "foreach r (* x 1.5D) y"},
        {"%default p /a/*/b-- why\n%default f F(' '); LOAD '$p' USING $f;",
         "load '/a/*/b' using:F ' '"},
        {"%declare p '\\\\$x'\nLOAD '$p';", "load '$x'"},
        {"%declare p it's\nLOAD 'x';", "load 'x'"},
        {"%default given `date`\nLOAD '$given %declare';", "load 'value %declare'"},
        {"FOREACH r GENERATE x %defaults;", "foreach r (% x defaults)"},
    };
    check_scripts(*state, cases, TR_LENGTH(cases));
}

static void positions_count_in_the_text_as_written(void **state)
{
    static const syntax_case cases[] = {
        {"FOREACH r GENERATE $lines, !", "1:28: expected an expression"},
        {"%declare p 'a\nb'\nLOAD '\\$$given' !", "3:17: expected ';'"},
        {"%declare p 'x y'\nFILTER r BY $p;", "2:13: expected ';', found 'y'"},
        {"%declare p ''\nFILTER r BY $p", "2:15: expected an expression"},
    };
    check_errors(*state, cases, TR_LENGTH(cases));
}

static void mistakes(void **state)
{
    static const syntax_case cases[] = {
        {"\nLOAD 'a/$Given';", "2:9: undefined parameter 'Given'"},
        {"%declare p '$p'", "1:13: undefined parameter 'p'"},
        {"%declare 1 x", "1:10: expected a parameter name, found '1'"},
        {"%default p\nDUMP a;", "1:11: expected the parameter's value"},
        {"%default p 'x", "1:12: expected a closing '"},
        {"%declare p `exit 3`", "1:12: the command `exit 3` failed with status 3"},
    };
    check_errors(*state, cases, TR_LENGTH(cases));
}

static void expansion_is_bounded(void **state)
{
    fixture *f = *state;
    const char *script =
        tr_pool_printf(&f->pool, "%%declare p x\n%s", repeat(f, "%declare p $p$p\n", 60));
    tr_statements statements;
    assert_fails(f, parse_text(f, script, &statements), "more than 64 MB");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(references),
        FIXTURE_TEST(directives),
        FIXTURE_TEST(positions_count_in_the_text_as_written),
        FIXTURE_TEST(mistakes),
        FIXTURE_TEST(expansion_is_bounded),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
