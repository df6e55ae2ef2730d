#include "func_fixture.h"

static argument pairs(fixture *f, const char *text)
{
    return typed_column(f, bag_of(f, TR_CHARARRAY, TR_INT), text);
}

static void size_depends_on_the_real_type(void **state)
{
    fixture *f = *state;
    assert_gives(f, "SIZE", ARGS(texts(f, "a🙂b|crème|~|")), "4|5|~|0");
    assert_gives(f, "SIZE", ARGS(column(f, TR_BYTEARRAY, "a🙂b")), "6");
    assert_gives(f, "SIZE", ARGS(column(f, TR_DOUBLE, "2.5|~")), "1|~");
    assert_gives(f, "SIZE", ARGS(column(f, TR_MAP, "[a#1,b#2]")), "2");
    assert_gives(f, "SIZE", ARGS(result_of(f, "TOTUPLE", ARGS(number(f, 1), number(f, 2)))), "2");
    assert_gives(f, "SIZE", ARGS(as_dynamic(f, texts(f, "crème|~"))), "5|~");
    assert_gives(f, "SIZE", ARGS(as_dynamic(f, pairs(f, "{(a,1),(b,2)}|{}"))), "2|0");
}

static void is_empty_takes_bags_and_maps(void **state)
{
    fixture *f = *state;
    assert_gives(f, "IsEmpty", ARGS(pairs(f, "{(a,1)}|{}|~")), "false|true|~");
    assert_warnings(f, 1);
    assert_gives(f, "IsEmpty", ARGS(as_dynamic(f, column(f, TR_MAP, "[]|[a#1]"))), "true|false");
    assert_gives(f, "IsEmpty", ARGS(column(f, TR_BYTEARRAY, "{}|{(1)}")), "true|false");
    assert_fails(f, try_call(f, "IsEmpty", ARGS(texts(f, "a"))), "takes (bag) or (map)");
}

static void empty_literals_have_untyped_content(void **state)
{
    fixture *f = *state;
    assert_gives(f, "TOTUPLE", NO_ARGS, "()");
    assert_gives(f, "TOBAG", NO_ARGS, "{}");
    assert_gives(f, "TOMAP", NO_ARGS, "[]");
    assert_has_type(f, "TOBAG", NO_ARGS, "{()}");
}

static void totuple_keeps_names_and_nulls(void **state)
{
    fixture *f = *state;
    argument words = texts(f, "a|~");
    words.name = "s";
    assert_gives(f, "TOTUPLE", ARGS(words, number(f, 1)), "(a,1)|(,1)");
    assert_has_type(f, "TOTUPLE", ARGS(words, number(f, 1)), "(s: chararray,int)");
}

static void tobag_wraps_all_but_tuples(void **state)
{
    fixture *f = *state;
    argument ints = column(f, TR_INT, "4|~");
    argument words = texts(f, "a|b");
    assert_gives(f, "TOBAG", ARGS(ints, number(f, 1)), "{(4),(1)}|{(),(1)}");
    assert_has_type(f, "TOBAG", ARGS(ints, number(f, 1)), "{(int)}");
    assert_gives(f, "TOBAG", ARGS(ints, words), "{(4),(a)}|{(),(b)}");
    assert_has_type(f, "TOBAG", ARGS(ints, words), "{(bytearray)}");

    argument counted = result_of(f, "TOTUPLE", ARGS(words, ints));
    argument doubled = result_of(f, "TOTUPLE", ARGS(words, words));
    assert_has_type(f, "TOBAG", ARGS(counted, counted), "{(chararray,int)}");
    assert_has_type(f, "TOBAG", ARGS(counted, doubled), "{(chararray,bytearray)}");
    assert_gives(f, "TOBAG", ARGS(counted, doubled), "{(a,4),(a,a)}|{(b,),(b,b)}");
    assert_gives(f, "TOBAG", ARGS(ints, doubled), "{(4),(a,a)}|{(),(b,b)}");
    assert_gives(f, "TOBAG", ARGS(column(f, TR_ROW, "(1,2)|~")), "{(1,2)}|{()}");
}

static void tomap_takes_pairs_in_either_form(void **state)
{
    fixture *f = *state;
    argument key = literal(f, "k");
    assert_gives(f, "TOMAP", ARGS(key, number(f, 1), key, column(f, TR_INT, "2|~")), "[k#2]|[k#]");
    assert_has_type(f, "TOMAP", ARGS(key, number(f, 1)), "map[int]");
    assert_has_type(f, "TOMAP", ARGS(key, number(f, 1), key, key), "map[]");
    assert_gives(f, "TOMAP", ARGS(pairs(f, "{(b,2),(a,1)}|{}|~")), "[a#1,b#2]|[]|~");
    assert_gives(f, "TOMAP", ARGS(column(f, TR_BAG, "{(a,1)}")), "[a#1]");
    assert_gives(f, "TOMAP", ARGS(texts(f, "a|~|c"), number(f, 1)), "[a#1]|~|[c#1]");
    assert_warnings(f, 1);
    assert_fails(f, try_call(f, "TOMAP", ARGS(key, key, key)), "has no value");
    assert_fails(f, try_call(f, "TOMAP", ARGS(number(f, 1), key)), "must be a chararray");
    assert_fails(f, try_call(f, "TOMAP", ARGS(column(f, TR_BAG, "{(a,1,2)}"))), "two fields");
}

static void a_bag_gives_up_all_its_fields(void **state)
{
    fixture *f = *state;
    argument bags = pairs(f, "{(é,1),(b,)}|{}|~|{(,2)}");
    assert_gives(f, "BagToTuple", ARGS(bags), "(é,1,b,)|()|~|(,2)");
    assert_gives(f, "BagToString", ARGS(bags), "é_1_b_null||~|2");
    argument ragged = column(f, TR_BAG, "{(a),(b,c,d)}");
    assert_gives(f, "BagToTuple", ARGS(ragged), "(a,b,c,d)");
    assert_gives(f, "BagToString", ARGS(ragged, literal(f, " > ")), "a > b > c > d");
    assert_gives(f, "BagToString", ARGS(column(f, TR_BAG, "{(\xff)}")), "\ufffd");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(size_depends_on_the_real_type),
        FIXTURE_TEST(is_empty_takes_bags_and_maps),
        FIXTURE_TEST(empty_literals_have_untyped_content),
        FIXTURE_TEST(totuple_keeps_names_and_nulls),
        FIXTURE_TEST(tobag_wraps_all_but_tuples),
        FIXTURE_TEST(tomap_takes_pairs_in_either_form),
        FIXTURE_TEST(a_bag_gives_up_all_its_fields),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
