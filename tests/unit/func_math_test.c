#include "func_fixture.h"

static void abs_keeps_the_type_and_wraps(void **state)
{
    fixture *f = *state;
    assert_gives(f, "ABS", ARGS(column(f, TR_INT, "-9|-2147483648|~")), "9|-2147483648|~");
    assert_gives(f, "ABS", ARGS(column(f, TR_LONG, "-9223372036854775808")),
                 "-9223372036854775808");
    assert_gives(f, "ABS", ARGS(column(f, TR_FLOAT, "-0.0|-2.25")), "0.0|2.25");
    assert_gives(f, "ABS", ARGS(column(f, TR_DOUBLE, "-6.25|~")), "6.25|~");
    assert_warnings(f, 1);
}

static void halves_round_up(void **state)
{
    fixture *f = *state;
    const char *values = "0.5|-0.5|-2.5|-2.6|0.49999999999999994|3e9|-1e20|NaN|Infinity|~";
    assert_gives(f, "ROUND", ARGS(column(f, TR_DOUBLE, values)),
                 "1|0|-2|-3|0|3000000000|-9223372036854775808|0|9223372036854775807|~");
    assert_gives(f, "ROUND", ARGS(column(f, TR_FLOAT, values)),
                 "1|0|-2|-3|1|2147483647|-2147483648|0|2147483647|~");
}

static void functions_of_doubles_keep_signs_and_nulls(void **state)
{
    fixture *f = *state;
    argument values = column(f, TR_DOUBLE, "2.25|-0.5|~");
    assert_gives(f, "FLOOR", ARGS(values), "2.0|-1.0|~");
    assert_gives(f, "CEIL", ARGS(values), "3.0|-0.0|~");
    assert_gives(f, "SQRT", ARGS(values), "1.5|NaN|~");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(abs_keeps_the_type_and_wraps),
        FIXTURE_TEST(halves_round_up),
        FIXTURE_TEST(functions_of_doubles_keep_signs_and_nulls),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
