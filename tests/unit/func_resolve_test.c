#include "func_fixture.h"

static argument bags(fixture *f, tr_kind kind)
{
    return typed_column(f, bag_of(f, kind, TR_CHARARRAY), "{}");
}

static void names_may_have_the_package_or_a_type(void **state)
{
    fixture *f = *state;
    assert_gives(f, "org.apache.pig.builtin.UPPER", ARGS(texts(f, "a")), "A");
    assert_has_type(f, "DoubleSum", ARGS(bags(f, TR_INT)), "double");
    assert_has_type(f, "IntMax", ARGS(bags(f, TR_INT)), "int");
    assert_gives(f, "BagSize", ARGS(bags(f, TR_INT)), "0");
    assert_fails(f, try_call(f, "upper", ARGS(texts(f, "a"))),
                 "function upper is unknown; did you mean UPPER?");
}

static void the_cheapest_widening_wins(void **state)
{
    fixture *f = *state;
    assert_has_type(f, "ABS", ARGS(column(f, TR_LONG, "1")), "long");
    assert_has_type(f, "ROUND", ARGS(column(f, TR_INT, "1")), "int");
    assert_gives(f, "SQRT", ARGS(column(f, TR_INT, "16")), "4.0");
}

static void a_bytearray_fits_any_parameter(void **state)
{
    fixture *f = *state;
    argument raw = column(f, TR_BYTEARRAY, "-1");
    assert_gives(f, "ABS", ARGS(raw), "1.0");
    assert_has_type(f, "ROUND", ARGS(as_dynamic(f, raw)), "long");
    assert_has_type(f, "CONCAT", ARGS(raw, raw, raw), "bytearray");
    assert_has_type(f, "CONCAT", ARGS(raw, raw, literal(f, "!")), "chararray");
}

static void aggregates_ask_for_the_first_field(void **state)
{
    fixture *f = *state;
    tr_call call = {0};
    assert_ok(f, resolve(f, "MIN", ARGS(bags(f, TR_BYTEARRAY)), &call));
    assert_int_equal(call.arguments[0].type->kind, TR_DOUBLE);
    assert_ok(f, resolve(f, "SUM", ARGS(column(f, TR_BAG, "{}")), &call));
    assert_int_equal(call.arguments[0].type->kind, TR_DOUBLE);
    assert_ok(f, resolve(f, "COUNT", ARGS(bags(f, TR_BOOLEAN)), &call));
    assert_int_equal(call.arguments[0].type->kind, TR_BOOLEAN);
}

static void errors_say_what_is_accepted(void **state)
{
    fixture *f = *state;
    assert_fails(f, try_call(f, "CONCAT", ARGS(texts(f, "a"), number(f, 1))),
                 "CONCAT was given (chararray, int), but takes (chararray, chararray, ...) or");
    assert_fails(f, try_call(f, "SUM", ARGS(bags(f, TR_CHARARRAY))), "(bag of int), (bag of long)");
    assert_fails(f, try_call(f, "COUNT", ARGS(number(f, 1))), "but takes (bag of any type)");
    assert_fails(f, try_call(f, "TRIM", NO_ARGS), "TRIM was given ()");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(names_may_have_the_package_or_a_type),
        FIXTURE_TEST(the_cheapest_widening_wins),
        FIXTURE_TEST(a_bytearray_fits_any_parameter),
        FIXTURE_TEST(aggregates_ask_for_the_first_field),
        FIXTURE_TEST(errors_say_what_is_accepted),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
