#include "func_fixture.h"

/* States do not start a record: the key comes first. */
enum { OFFSET = 8, RECORD_BYTES = 64 };

static tr_call resolve_aggregate(fixture *f, const char *name, tr_kind kind)
{
    tr_call call = {0};
    argument bags = typed_column(f, bag_of(f, kind, TR_KIND_COUNT), "{}");
    assert_ok(f, resolve(f, name, ARGS(bags), &call));
    return call;
}

static void update(fixture *f, const tr_call *call, char *record, const tr_vec *values)
{
    const tr_aggregate *aggregate = call->function->aggregate;
    char **records = TR_POOL_NEW(&f->pool, char *, values->count);
    for (uint32_t i = 0; i < values->count; i++)
        records[i] = record;
    assert_ok(f, aggregate->update(&f->pool.arena, records, OFFSET, values->count,
                                   aggregate->counts_rows_only ? NULL : values));
}

static const char *finish(fixture *f, const tr_call *call, char *record)
{
    tr_vec *result = tr_vec_new(&f->task, call->result.type, 1);
    assert_ok(f, call->function->aggregate->finish(&f->task, &record, OFFSET, result));
    return show(f, result);
}

/* Folds the values in one state, and again in a state for each that are then merged. */
static const char *fold(fixture *f, const char *name, tr_kind kind, const char *text)
{
    tr_call call = resolve_aggregate(f, name, kind);
    const tr_vec *values = column(f, kind, text).values;
    char *whole = tr_pool_take(&f->pool, RECORD_BYTES);
    update(f, &call, whole, values);

    char *merged = tr_pool_take(&f->pool, RECORD_BYTES);
    for (uint32_t row = 0; row < values->count; row++) {
        char *part = tr_pool_take(&f->pool, RECORD_BYTES);
        const tr_vec *one;
        assert_ok(f, tr_vec_take_or_null(&f->task, values, (tr_sel){&row, 1}, &one));
        update(f, &call, part, one);
        assert_ok(f, call.function->aggregate->merge(&f->pool.arena, &merged, &part, OFFSET, 1));
    }
    assert_string_equal(finish(f, &call, whole), finish(f, &call, merged));
    return finish(f, &call, whole);
}

static void count_skips_nulls_and_count_star_does_not(void **state)
{
    fixture *f = *state;
    assert_string_equal(fold(f, "COUNT", TR_CHARARRAY, "a|~|b"), "2");
    assert_string_equal(fold(f, "COUNT", TR_INT, "1|2|3|4|5"), "5");
    assert_string_equal(fold(f, "COUNT", TR_INT, "~"), "0");
    assert_string_equal(fold(f, "COUNT_STAR", TR_INT, "1|~"), "2");
}

static void sums_widen_and_wrap(void **state)
{
    fixture *f = *state;
    assert_string_equal(fold(f, "SUM", TR_INT, "2147483647|2147483647|~|-1"), "4294967293");
    assert_string_equal(fold(f, "SUM", TR_LONG, "9223372036854775807|1"), "-9223372036854775808");
    assert_string_equal(fold(f, "SUM", TR_FLOAT, "0.1"), "0.10000000149011612");
    assert_string_equal(fold(f, "SUM", TR_DOUBLE, "Infinity|-Infinity"), "NaN");
    assert_string_equal(fold(f, "SUM", TR_DOUBLE, "1.5|-1.5|~"), "0.0");
    assert_string_equal(fold(f, "AVG", TR_INT, "4|-9|~|-2|1"), "-1.5");
    assert_string_equal(fold(f, "AVG", TR_FLOAT, "1.5|-0.25|8|~"), "3.0833333333333335");
}

static void no_value_gives_null(void **state)
{
    fixture *f = *state;
    const char *names[] = {"SUM", "AVG", "MIN", "MAX"};
    for (size_t i = 0; i < TR_LENGTH(names); i++) {
        for (tr_kind kind = TR_INT; kind <= TR_DOUBLE; kind++)
            assert_string_equal(fold(f, names[i], kind, "~|~"), "~");
    }
    assert_string_equal(fold(f, "MIN", TR_CHARARRAY, "~"), "~");
}

static void extremes_reach_the_ends_of_the_range(void **state)
{
    fixture *f = *state;
    assert_string_equal(fold(f, "MIN", TR_INT, "3|~|7"), "3");
    assert_string_equal(fold(f, "MAX", TR_INT, "-2147483648|~"), "-2147483648");
    assert_string_equal(fold(f, "MIN", TR_LONG, "9223372036854775807|~"), "9223372036854775807");
    assert_string_equal(fold(f, "MAX", TR_LONG, "-9223372036854775808"), "-9223372036854775808");
    assert_string_equal(fold(f, "MAX", TR_LONG, "-5|~|-7"), "-5");
    assert_string_equal(fold(f, "MAX", TR_FLOAT, "-3.5|-0.1"), "-0.1");
    assert_string_equal(fold(f, "MIN", TR_DOUBLE, "Infinity"), "Infinity");
    assert_string_equal(fold(f, "MAX", TR_DOUBLE, "-Infinity"), "-Infinity");
}

static void extremes_follow_java_on_nan_and_zero(void **state)
{
    fixture *f = *state;
    assert_string_equal(fold(f, "MIN", TR_DOUBLE, "1|NaN|-Infinity"), "NaN");
    assert_string_equal(fold(f, "MAX", TR_FLOAT, "1|NaN|Infinity"), "NaN");
    assert_string_equal(fold(f, "MIN", TR_DOUBLE, "0.0|-0.0"), "-0.0");
    assert_string_equal(fold(f, "MAX", TR_DOUBLE, "-0.0|0.0"), "0.0");
}

static void strings_compare_by_code_point(void **state)
{
    fixture *f = *state;
    assert_string_equal(fold(f, "MIN", TR_CHARARRAY, "pear|~|Quince|apple"), "Quince");
    assert_string_equal(fold(f, "MAX", TR_CHARARRAY, "～|🙂|z"), "🙂");
    assert_string_equal(fold(f, "MAX", TR_CHARARRAY, "~|"), "");
    assert_string_equal(
        fold(f, "MAX", TR_CHARARRAY, "a rather long one|b|c, which is longer still"),
        "c, which is longer still");
}

static void better_strings_reuse_the_storage(void **state)
{
    fixture *f = *state;
    tr_call call = resolve_aggregate(f, "MAX", TR_CHARARRAY);
    char *record = tr_pool_take(&f->pool, RECORD_BYTES);
    tr_arena keep = tr_arena_make(&f->budget);
    for (int i = 0; i < 5000; i++) {
        const tr_vec *value = texts(f, tr_pool_printf(&f->pool, "%020d", i)).values;
        assert_ok(f, call.function->aggregate->update(&keep, &record, OFFSET, 1, value));
    }
    assert_string_equal(finish(f, &call, record), "00000000000000004999");
    assert_true(keep.held_bytes <= 4 * TR_KIB);
    tr_arena_clear(&keep);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(count_skips_nulls_and_count_star_does_not),
        FIXTURE_TEST(sums_widen_and_wrap),
        FIXTURE_TEST(no_value_gives_null),
        FIXTURE_TEST(extremes_reach_the_ends_of_the_range),
        FIXTURE_TEST(extremes_follow_java_on_nan_and_zero),
        FIXTURE_TEST(strings_compare_by_code_point),
        FIXTURE_TEST(better_strings_reuse_the_storage),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
