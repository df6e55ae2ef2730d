/* The parsing of operators and commands. */
#include "syntax_text.h"

static void operators(void **state)
{
    static const syntax_case cases[] = {
        {"a = load 'in' using PigStorage(',', 'x\ny') as (n:int);",
         "a=load 'in' using:PigStorage ',' 'x\ny' as(n: int)"},
        {"a = LOAD 'in' USING my.Loader AS line; b = LOAD 'in' AS ();",
         "a=load 'in' using:my.Loader as(line: bytearray); b=load 'in'"},
        {"STORE a INTO 'out' USING S();", "store a 'out' using:S"},
        {"b = FILTER a BY (true);", "b=filter a true"},
        {"g = GROUP a ALL; g = GROUP a BY (x, y) PARALLEL 3;", "g=group a; g=group a by:x by:y"},
        {"g = COGROUP a BY (x) INNER, b BY * OUTER USING 'Merge';",
         "g=group a by:x inner b by:* using:merge"},
        {"g = GROUP a BY (x > 1 ? 1 : 0, y ..);", "g=group a by:(case (> x 1) 1 0) by:(.. y _)"},
        {"j = JOIN a BY x, b BY y, c BY z;", "j=join a by:x b by:y c by:z"},
        {"j = JOIN a BY x LEFT, b BY y USING 'replicated';",
         "j=join a by:x b by:y using:replicated left"},
        {"j = JOIN a BY x .. RIGHT OUTER, b BY y;", "j=join a by:(.. x _) b by:y right"},
        {"j = JOIN a BY x FULL OUTER, b BY y;", "j=join a by:x b by:y left right"},
        {"o = ORDER a BY x DESC, ($1 ASC), y .. DESC;", "o=order a desc:x asc:$1 desc:(.. y _)"},
        {"c = CROSS a, b; d = DISTINCT c; l = LIMIT d (n.x / 2);",
         "c=cross a b; d=distinct c; l=limit d (/ (. n x) 2)"},
        {"u = UNION ONSCHEMA a, b; u = UNION onschema, b;",
         "u=union a b by-name; u=union onschema b"},
        {"SPLIT a INTO b IF x, c IF y > 1, d OTHERWISE;", "split a b:x c:(> y 1) d:_"},
        {"SPLIT a INTO b IF x, d OTHERWISE ALL;", "split a b:x d:all"},
        {"r = RANK a; r = RANK a BY x DESC, $1 DENSE;", "r=rank a; r=rank a dense desc:x asc:$1"},
        {"c = CUBE a BY CUBE(x, y), ROLLUP(z) PARALLEL 2;", "c=cube a cube: x y rollup: z"},
        {"s = SAMPLE a 1 / n.x;", "s=sample a (/ 1 (. n x))"},
        {"ASSERT a BY x > 0, 'no'; ASSERT a BY y;", "assert a 'no' (> x 0); assert a y"},
        {"b = a; c = @; => LIMIT @ 1;", "b=alias a; c=alias @; @=limit @ 1"},
        {"b = (FOREACH (GROUP (LOAD 'in') ALL PARALLEL 1) GENERATE $1);",
         "b=foreach <group <load 'in'>> $1"},
        {"order = filter; split = ORDER order BY by; DUMP dump;",
         "order=alias filter; split=order order asc:by; dump dump"},
    };
    check_scripts(*state, cases, TR_LENGTH(cases));
}

static void foreach_blocks(void **state)
{
    static const syntax_case cases[] = {
        {"r = FOREACH g { f = FILTER a BY x; d = DISTINCT f.(x, y); GENERATE COUNT(d); };",
         "r=foreach g {f=filter bag:a x; d=distinct bag:(. f x y)} (call:COUNT d)"},
        {"r = FOREACH g { o = ORDER $1 BY x; l = LIMIT o (n); c = CROSS l, a; GENERATE c }",
         "r=foreach g {o=order bag:$1 asc:x; l=limit bag:o n; c=cross bag:l bag:a} c"},
        {"r = FOREACH g { p = FOREACH a GENERATE x, y; v = limit + 1; GENERATE p; } DUMP r;",
         "r=foreach g {p=foreach bag:a x y; v=value (+ limit 1)} p; dump r"},
        {"r = FOREACH g { GENERATE x; } parallel = r;", "r=foreach g x; parallel=alias r"},
        {"r = LIMIT (FOREACH g { GENERATE x; }) 1;", "r=limit <foreach g x> 1"},
    };
    check_scripts(*state, cases, TR_LENGTH(cases));
}

static void commands_end_with_their_line(void **state)
{
    static const syntax_case cases[] = {
        {"DUMP a\nDESCRIBE a::b -- why\nEXPLAIN a\nEXPLAIN\nexec\ndump\nDUMP @",
         "dump a; describe a::b; explain a; explain; command; dump @; dump @"},
        {"SET job.name 'a b; c'\nset a-b /x/y:1; SET 'k' 2.5g",
         "job.name=set 'a b; c'; a-b=set '/x/y:1'; k=set '2.5g'"},
        {"rmf a/* 'b c' -- it's\nLS\nfs -cat $given/*/x;cat = rm;",
         "command <a/*> <b c>; command; command <-cat> <value/*/x>; cat=alias rm"},
        {"sh a 'b; \\'c' \"it's\" | d; DUMP $given",
         "command 'a 'b; '\\''c' \"it's\" | d'; dump value"},
        {"DEFINE Up org.x.Upper('en'); DEFINE C COUNT",
         "Up=define using:org.x.Upper 'en'; C=define using:COUNT"},
    };
    check_scripts(*state, cases, TR_LENGTH(cases));
}

static void macros(void **state)
{
    static const syntax_case cases[] = {
        {"DEFINE m(a, b) RETURNS c { $c = '}' /* } */ {} } DUMP $given",
         "macro in<a> in<b> out<c>; dump value"},
        {"define m\n() returns void {};", "macro"},
        {"cat(); a, b = m(c, -1.5, $0, 'x == \\'\\t\\'');",
         "call; call in<c> in<-1.5> in<$0> in<x == '\\t'> out<a> out<b>"},
        {"IMPORT 'x.macro';", "import 'x.macro'"},
    };
    check_scripts(*state, cases, TR_LENGTH(cases));
}

static void layout_does_not_matter(void **state)
{
    static const syntax_case cases[] = {
        {"", ""},
        {";; -- nothing", ""},
        {"\xef\xbb\xbf#!/usr/bin/pig\r\na /* it's\r\n \xe9 */ =\fb;\r\nDUMP a\r\nDUMP b",
         "a=alias b; dump a; dump b"},
    };
    check_scripts(*state, cases, TR_LENGTH(cases));
}

static void mistakes_are_located_and_explained(void **state)
{
    static const syntax_case cases[] = {
        {"a = LOAD 'in'\nDUMP a;", "2:1: expected ';', found 'DUMP'"},
        {"\xef\xbb\xbf!", "1:1: expected 'alias = ...' or a statement"},
        {"a = b;\r\n\ra = FLITER b BY x;",
         "3:5: expected an operator such as LOAD, FILTER or FOREACH, found 'FLITER'"},
        {"a = LOAD in;", "1:10: expected a path in single quotes, found 'in'"},
        {"a = LOAD 'in' USING F(1);", "1:23: expected an argument in single quotes, found '1'"},
        {"a = FILTER b 'x';", "1:14: expected BY, found the string 'x'"},
        {"a = GROUP b", "1:12: expected BY or ALL, found the end of the script"},
        {"a = GROUP b BY ();", "1:16: expected a key"},
        {"a = JOIN b BY x;", "1:16: expected ',' and a second input"},
        {"a = JOIN b BY x LEFT, c BY x, d BY x;", "1:31: expected two inputs for an outer JOIN"},
        {"a = ORDER b BY x * 2;", "1:18: expected ';', found '*'"},
        {"a = DISTINCT b PARALLEL x;", "1:25: expected a number"},
        {"a = DISTINCT (STORE b INTO 'x');", "1:15: expected a relation, found a STORE"},
        {"a = FOREACH b { c = d; };", "1:24: expected 'alias = ...' or GENERATE, found '}'"},
        {"a = FOREACH b { c = FOREACH d { GENERATE x; }; }", "1:31: expected GENERATE"},
        {"SPLIT a INTO b OTHERWISE;", "1:16: expected IF, found 'OTHERWISE'"},
        {"SPLIT a INTO b IF x, c OTHERWISE, d IF y;", "1:33: expected ';', found ','"},
        {"DUMP a b;", "1:8: expected ';', found 'b'"},
        {"DUMP a; /* b", "1:9: expected 'alias = ...' or a statement such as STORE or DUMP, found "
                         "a comment that is not closed"},
    };
    check_errors(*state, cases, TR_LENGTH(cases));
}

static void missing_features_are_refused_by_name(void **state)
{
    static const syntax_case cases[] = {
        {"a = STREAM b THROUGH `cat`;", "1:5: STREAM is not supported yet"},
        {"REGISTER f.py USING jython AS f", "1:1: REGISTER ... USING is not supported yet"},
        {"a = MAPREDUCE 'j.jar' STORE b;", "1:5: MAPREDUCE or NATIVE is not supported,"},
        {"EXPLAIN -dot a", "1:1: EXPLAIN -dot is not supported"},
        {"DEFINE c `cat`;", "1:10: DEFINE of a command in back-ticks is not supported yet"},
        {"a = CROSS b, c PARTITION BY p;", "1:16: PARTITION BY is not supported yet"},
        {"a = ORDER b BY x USING F;", "1:18: ORDER ... USING is not supported yet"},
        {"a = LOAD 'x' USING F('\\u0000');",
         "1:22: \\u0000 outside an expression is not supported"},
    };
    check_errors(*state, cases, TR_LENGTH(cases));
}

static void inline_operators_are_bounded(void **state)
{
    fixture *f = *state;
    tr_statements statements;
    const char *script =
        tr_pool_printf(&f->pool, "a = %sb%s;", repeat(f, "(DISTINCT ", 1000), repeat(f, ")", 1000));
    assert_ok(f, parse_text(f, script, &statements));
    assert_fails(f, parse_text(f, repeat(f, "(DISTINCT ", 100000), &statements), "1000 levels");
}

/* Each prefix gets a copy of its own size, so a sanitizer sees any read past the end. */
static void a_script_may_be_cut_anywhere(void **state)
{
    static const char script[] =
        "%declare p 'a\\'b' -- c\n/* d */ SET k 'v'\n"
        "DEFINE m(a) RETURNS b { $b = `}` '}'; } x, y = m('\\'', -1); sh a \\; \"b\"\n"
        "a = LOAD '${given}\\u00e9é' USING F('\\$') AS (b:{t:(m:[int])});\n"
        "c = FOREACH a { d = LIMIT b 1e+3F; GENERATE ([])x#'k', $0 .., a::b ? -1 : .5; }";
    fixture *f = *state;
    for (size_t length = 0; length < sizeof script; length++) {
        tr_statements statements;
        tr_status status = parse_text(f, tr_pool_copy(&f->pool, script, length), &statements);
        assert_true(status == TR_OK || f->task.error.position.line > 0);
        assert_true(status == TR_OK || length + 1 < sizeof script);
    }
}

static void a_zero_byte_is_an_error(void **state)
{
    fixture *f = *state;
    tr_statements statements;
    tr_status status = tr_parse_script(&f->task, &f->pool, "test.pig", "a\0 ", 3,
                                       &(tr_parameters){0}, &statements);
    assert_fails(f, status, "zero byte");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(operators),
        FIXTURE_TEST(foreach_blocks),
        FIXTURE_TEST(commands_end_with_their_line),
        FIXTURE_TEST(macros),
        FIXTURE_TEST(layout_does_not_matter),
        FIXTURE_TEST(mistakes_are_located_and_explained),
        FIXTURE_TEST(missing_features_are_refused_by_name),
        FIXTURE_TEST(inline_operators_are_bounded),
        FIXTURE_TEST(a_script_may_be_cut_anywhere),
        FIXTURE_TEST(a_zero_byte_is_an_error),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
