#include "func_fixture.h"

#include "data/big_number.h"

#define BYTES(literal) literal, sizeof(literal) - 1

static tr_vec *one_decimal(fixture *f)
{
    return tr_vec_new(&f->task, tr_type_of(TR_BIGDECIMAL), 1);
}

static void check_both_ways(fixture *f, const char *text, const char *bytes, size_t length,
                            int32_t scale)
{
    const tr_str *parsed = column(f, TR_BIGDECIMAL, text).values->strs;
    tr_str written;
    assert_ok(f, tr_big_get_bytes(&f->task, parsed, &written));
    assert_int_equal(tr_big_scale(parsed), scale);
    assert_int_equal(written.length, length);
    assert_memory_equal(tr_str_bytes(&written), bytes, length);

    /* Formats with a fixed width repeat the sign. */
    char widened[64];
    memset(widened, *text == '-' ? 0xff : 0, sizeof widened);
    memcpy(widened + sizeof widened - length, bytes, length);
    tr_vec *read = one_decimal(f);
    assert_ok(f, tr_big_set_bytes(&f->task, widened, sizeof widened, scale, read, 0));
    assert_true(tr_str_equal(read->strs, parsed));
}

static void twos_complement_has_the_fewest_bytes(void **state)
{
    fixture *f = *state;
    check_both_ways(f, "0.00", BYTES("\0"), 2);
    check_both_ways(f, "-1", BYTES("\xff"), 0);
    check_both_ways(f, "1.28", BYTES("\0\x80"), 2);
    check_both_ways(f, "-128E3", BYTES("\x80"), -3);
    check_both_ways(f, "-9223372036854775808", BYTES("\x80\0\0\0\0\0\0\0"), 0);
    check_both_ways(f, "9223372036854775808", BYTES("\0\x80\0\0\0\0\0\0\0"), 0);
    check_both_ways(f, "-18446744073709551616", BYTES("\xff\0\0\0\0\0\0\0\0"), 0);
    check_both_ways(f, "-170141183460469231731687303715884105728",
                    BYTES("\x80\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0"), 0);
    check_both_ways(f, "340282366920938463463374607431768211457",
                    BYTES("\1\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\1"), 0);
    check_both_ways(f, "-340282366920938463463374607431768211455",
                    BYTES("\xff\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\1"), 0);
}

static void bytes_beyond_the_limits_are_null(void **state)
{
    fixture *f = *state;
    static const char long_number[TR_BIG_MOST_DIGITS] = {1};
    const struct {
        size_t length;
        int64_t scale;
    } cases[] = {{sizeof long_number, 0}, {4200, 0}, {1, INT64_MAX}, {1, -TR_BIG_MOST_DIGITS - 1}};
    for (size_t i = 0; i < TR_LENGTH(cases); i++) {
        tr_vec *read = one_decimal(f);
        assert_ok(
            f, tr_big_set_bytes(&f->task, long_number, cases[i].length, cases[i].scale, read, 0));
        assert_true(tr_vec_is_null(read, 0));
    }
    assert_int_equal(f->task.warnings[TR_WARN_OUT_OF_RANGE].count, TR_LENGTH(cases));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(twos_complement_has_the_fewest_bytes),
        FIXTURE_TEST(bytes_beyond_the_limits_are_null),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
