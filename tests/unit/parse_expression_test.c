/* The parsing of expressions, literals and types. */
#include "syntax_text.h"

/* Puts an item of GENERATE at line 2, column 1. */
static const char *in_foreach(fixture *f, const char *item)
{
    return tr_pool_printf(&f->pool, "FOREACH r GENERATE\n%s;", item);
}

static void check_items(fixture *f, const syntax_case *cases, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const char *tree = tr_pool_printf(&f->pool, "foreach r %s", cases[i].expected);
        check_scripts(f, &(syntax_case){in_foreach(f, cases[i].script), tree}, 1);
    }
}

static void check_item_errors(fixture *f, const syntax_case *cases, size_t count)
{
    for (size_t i = 0; i < count; i++)
        check_errors(f, &(syntax_case){in_foreach(f, cases[i].script), cases[i].expected}, 1);
}

static void operators_bind_as_in_pig(void **state)
{
    static const syntax_case cases[] = {
        {"a + b * c - d % e / f", "(- (+ a (* b c)) (/ (% d e) f))"},
        {"(a + b) * -c", "(* (+ a b) (negate c))"},
        {"a -1", "(- a 1)"},
        {"a OR b and NOT c == d AND e or f", "(or a (and b (not (== c d)) e) f)"},
        {"a != b, a <= b, a GTE b, a lt b", "(!= a b) (<= a b) (>= a b) (< a b)"},
        {"a IS NULL, a is not null", "(is-null a) (not (is-null a))"},
        {"NOT (x IN (1, 2)), NOT x IN (1)", "(not (in x 1 2)) (not (in x 1))"},
        {"s MATCHES 'a.*'", "(matches s 'a.*')"},
        {"F(a > b)", "(call:F (> a b))"},
        {"(a > b ? x::y : z)", "(case (> a b) x::y z)"},
        {"a ? b : c ? d : e", "(case a b (case c d e))"},
        {"CASE WHEN a THEN 1 WHEN b THEN 2 END", "(case a 1 b 2)"},
        {"CASE a % 2 WHEN 0 THEN x ELSE y END", "(case-of (% a 2) 0 x y)"},
    };
    check_items(*state, cases, TR_LENGTH(cases));
}

static void fields_calls_and_constructors(void **state)
{
    static const syntax_case cases[] = {
        {"a::b::c, $12, *", "a::b::c $12 *"},
        {"a.b.$0, a.(b, $1)", "(. (. a b) $0) (. a b $1)"},
        {"m#'k'#null.x", "(. (#null (#'k' m)) x)"},
        {"$0..$2, a .., .. b, c .. AS (x)",
         "(.. $0 $2) (.. a _) (.. _ b) (.. c _) as(x: bytearray)"},
        {"org.a.B\\$C(*, x..).y, F()", "(. (call:org.a.B$C * (.. x _)) y) call:F"},
        {"(a, 1), (*), (), {a, (b, c)}, {}", "(tuple a 1) (tuple *) tuple (bag a (tuple b c)) bag"},
        {"['k', v], ['k'#-1, 'l'#(2)], []", "(map 'k' v) (literal 'k' -1 'l' (tuple 2)) literal"},
        {"FLATTEN(a.b) AS (x, y:int)", "flatten:(. a b) as(x: bytearray,y: int)"},
    };
    check_items(*state, cases, TR_LENGTH(cases));
}

static void a_lone_literal_in_parentheses_is_a_tuple(void **state)
{
    static const syntax_case cases[] = {
        {"(1), ('a'), (null)", "(tuple 1) (tuple 'a') (tuple null)"},
        {"((1, 2)), ((a, 2))", "(tuple (tuple 1 2)) (tuple a 2)"},
        {"(a), (-1), (1 + 1)", "a -1 (+ 1 1)"},
        {"x * (2), (true) AND y", "(* x 2) (and true y)"},
    };
    check_items(*state, cases, TR_LENGTH(cases));
}

static void keywords_serve_as_names(void **state)
{
    static const syntax_case cases[] = {
        {"group, order, input, flatten, not, case AS c",
         "group order input flatten not case as(c: bytearray)"},
        {"end - in, t.group, (long) AS x", "(- end in) (. t group) long as(x: bytearray)"},
        {"CASE end WHEN 1 THEN then ELSE end END", "(case-of end 1 then end)"},
        {"x AS (map, long:double, int)", "x as(map: bytearray,long: double,int)"},
    };
    check_items(*state, cases, TR_LENGTH(cases));
}

static void literals(void **state)
{
    static const syntax_case cases[] = {
        {"0, 007, 2147483647, -2147483648", "0 7 2147483647 -2147483648"},
        {"2147483648, 1l, -9223372036854775808L", "2147483648L 1L -9223372036854775808L"},
        {"1.5, .5, 1e3, 2.5E-1f, 3F, -0.0", "1.5D 0.5D 1000D 0.25F 3F -0D"},
        {"TRUE, false, Null", "true false null"},
        {"'', 'a\\t\\\\\\'', '-- /* ;'", "'' 'a\t\\'' '-- /* ;'"},
        {"'\\u00e9\\u20AC\\ud83d\\ude00é'", "'é€😀é'"},
    };
    check_items(*state, cases, TR_LENGTH(cases));
}

static void a_string_may_hold_a_zero(void **state)
{
    fixture *f = *state;
    tr_statements statements;
    assert_ok(f, parse_text(f, in_foreach(f, "'a\\u0000b'"), &statements));
    const tr_str *str = statements.items[0]->items.items[0].value->constant->strs;
    assert_int_equal(str->length, 3);
    assert_memory_equal(tr_str_bytes(str), "a\0b", 3);
}

static void casts_and_schemas(void **state)
{
    static const syntax_case cases[] = {
        {"(int)a * b, (LONG)-a.b", "(* (cast:int a) b) (cast:long (negate (. a b)))"},
        {"(bag{tuple(int, chararray)})a", "(cast:{(int,chararray)} a)"},
        {"((map[])a)#'k', ([[int]])a", "(#'k' (cast:map[] a)) (cast:map[map[int]] a)"},
        {"([(chararray)k, v], x)", "(tuple (map (cast:chararray k) v) x)"},
        {"x AS t:tuple(a:int, (b))", "x as(t: (a: int,(b: bytearray)))"},
        {"x AS (t:(), b:bag{}, m:[])", "x as(t: (),b: {()},m: map[])"},
        {"x AS (b:{t:(a:float)}, {null:(boolean)})", "x as(b: {t: (a: float)},{(boolean)})"},
        {"x AS (a, t:(a))", "x as(a: bytearray,t: (a: bytearray))"},
    };
    check_items(*state, cases, TR_LENGTH(cases));
}

static void mistakes_are_located_and_explained(void **state)
{
    static const syntax_case cases[] = {
        {"a +", "2:4: expected an expression, found ';'"},
        {"F(a b)", "2:5: expected ',' or ')', found 'b'"},
        {"a = 1", "2:3: expected '==' to compare"},
        {"a + *", "2:5: expected an expression, found '*'"},
        {"m#k", "2:3: expected a string in single quotes, found 'k'"},
        {"['k'#x]", "2:6: expected a constant after '#'"},
        {"CASE WHEN a THEN b", "2:19: expected END, found ';'"},
        {"F(FLATTEN(a))", "2:3: FLATTEN can only be"},
        {"'é', ‘a’", "2:6: expected an expression, found the character U+2018"},
        {"12ab", "2:1: expected a number such as"},
        {"1.5L", "2:1: expected a number such as"},
        {"9223372036854775808L", "2:1: '9223372036854775808L' is out of range for a long"},
        {"1e39F", "2:1: '1e39F' is out of range for a float"},
        {"$99999999999", "2:1: '$99999999999' is out of range"},
        {"'a", "2:1: expected an expression, found a string that is not closed"},
        {"'a\n'", "2:1: expected a closing quote"},
        {"'\\d'", "2:1: expected an escape such as \\t or \\u00e9, found \\d"},
        {"'\\u12'", "2:1: expected four hexadecimal digits"},
        {"'\\ud83dx'", "2:1: expected a surrogate pair, found \\ud83d"},
        {"'\xe9'", "2:1: expected UTF-8"},
        {"x AS a:varchar", "2:8: expected a type"},
        {"x AS b:{a:int}", "2:11: expected the bag's tuple"},
        {"x AS (a, b, a:int)", "2:13: duplicate field name 'a'"},
        {"INVOKE(x)toString()", "2:1: INVOKE is not supported yet"},
    };
    check_item_errors(*state, cases, TR_LENGTH(cases));
}

static tr_status parse_nested(fixture *f, const char *before, const char *after, size_t count)
{
    const char *item =
        tr_pool_printf(&f->pool, "%sx%s", repeat(f, before, count), repeat(f, after, count));
    tr_statements statements;
    return parse_text(f, in_foreach(f, item), &statements);
}

static void nesting_is_bounded(void **state)
{
    static const char *const wrappers[][2] = {
        {"(", ")"},
        {"F(", ")"},
        {"{", "}"},
        {"- ", ""},
        {"NOT ", ""},
        {"(int)", ""},
        {"a ? b : ", ""},
        {"a ? ", " : b"},
        {"a IN (", ")"},
        {"['k', ", "]"},
        {"CASE WHEN a THEN ", " END"},
    };
    fixture *f = *state;
    for (size_t i = 0; i < TR_LENGTH(wrappers); i++) {
        assert_ok(f, parse_nested(f, wrappers[i][0], wrappers[i][1], 1000));
        assert_fails(f, parse_nested(f, wrappers[i][0], wrappers[i][1], 1001), "1000 levels");
    }
    tr_statements statements;
    const char *deep_type = tr_pool_printf(&f->pool, "x AS %s", repeat(f, "(", 100000));
    assert_fails(f, parse_text(f, in_foreach(f, deep_type), &statements), "1000 levels");
}

static void chains_may_be_longer(void **state)
{
    fixture *f = *state;
    assert_ok(f, parse_nested(f, "", " + 1", 10000));
    assert_fails(f, parse_nested(f, "", " + 1", 10001), "10000 operators");
    assert_fails(f, parse_nested(f, "", ".a", 10001), "10000 operators");
    const char *long_tail = tr_pool_printf(&f->pool, "%s)", repeat(f, " * 2", 6000));
    assert_fails(f, parse_nested(f, "(", long_tail, 2), "10000 operators");
    assert_ok(f, parse_nested(f, "", " OR x == 1", 50000));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(operators_bind_as_in_pig),
        FIXTURE_TEST(fields_calls_and_constructors),
        FIXTURE_TEST(a_lone_literal_in_parentheses_is_a_tuple),
        FIXTURE_TEST(keywords_serve_as_names),
        FIXTURE_TEST(literals),
        FIXTURE_TEST(a_string_may_hold_a_zero),
        FIXTURE_TEST(casts_and_schemas),
        FIXTURE_TEST(mistakes_are_located_and_explained),
        FIXTURE_TEST(nesting_is_bounded),
        FIXTURE_TEST(chains_may_be_longer),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
