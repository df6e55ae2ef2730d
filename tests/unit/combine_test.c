/* The split combiner: fixed cases, random ones, and a simulated cluster. */
#include <stdlib.h>
#include <time.h>

#include "fixture.h"
#include "fs/combine.h"

#define NO_LIMIT (UINT64_MAX / 2)
#define ON(...) (const uint32_t[]){__VA_ARGS__}, TR_LENGTH(((const uint32_t[]){__VA_ARGS__}))

/* Each combined split as its members and its hosts, as in "0+2@1". */
static const char *combine(fixture *f, const tr_split_site *splits, uint32_t count,
                           tr_combining_rules rules)
{
    tr_combined_splits units = tr_combine_splits(&f->pool, splits, count, rules);
    tr_text text = {0};
    for (const tr_combined_split *unit = units.items; unit < units.items + units.count; unit++) {
        for (uint32_t m = 0; m < unit->member_count; m++)
            tr_text_printf(&f->pool, &text, "%s%u", m ? "+" : " ", unit->members[m]);
        for (uint32_t h = 0; h < unit->host_count; h++)
            tr_text_printf(&f->pool, &text, "%s%u", h ? "," : "@", unit->hosts[h]);
    }
    return text.length ? text.chars + 1 : "";
}

static void splits_without_hosts_keep_their_order(void **state)
{
    const tr_split_site splits[] = {{.bytes = 60}, {.bytes = 50},  {.bytes = 0}, {.bytes = 50},
                                    {.bytes = 1},  {.bytes = 500}, {.bytes = 1}};
    tr_combining_rules rules = {.most_bytes = 100, .most_cost = NO_LIMIT};
    assert_string_equal(combine(*state, splits, 7, rules), "0 1+3 4 5 6");
    assert_string_equal(combine(*state, splits, 0, rules), "");
}

static void opening_a_file_has_a_cost(void **state)
{
    const tr_split_site splits[] = {{.bytes = 1}, {.bytes = 1}, {.bytes = 1}, {.bytes = 1}};
    tr_combining_rules rules = {.most_bytes = 100, .most_cost = 33, .opening_cost = 10};
    assert_string_equal(combine(*state, splits, 4, rules), "0+1+2 3");
}

static void a_host_takes_its_largest_and_then_the_largest_that_fits(void **state)
{
    const tr_split_site splits[] = {{10, ON(0)}, {45, ON(0)}, {70, ON(0)},
                                    {25, ON(0)}, {40, ON(0)}, {5, ON(0)}};
    tr_combining_rules rules = {.most_bytes = 100, .most_cost = NO_LIMIT, .host_count = 1};
    assert_string_equal(combine(*state, splits, 6, rules), "0+1+4@0 2+3+5@0");
}

static void the_host_with_fewer_splits_chooses_first(void **state)
{
    const tr_split_site splits[] = {{50, ON(0, 1)}, {50, ON(0)}, {50, ON(0)}, {40, ON(1)}};
    tr_combining_rules rules = {.most_bytes = 100, .most_cost = NO_LIMIT, .host_count = 2};
    assert_string_equal(combine(*state, splits, 4, rules), "0+3@1,0 1+2@0");
}

static void leftovers_are_merged_across_hosts(void **state)
{
    const tr_split_site splits[] = {
        {20, ON(0)}, {90, ON(3)}, {30, ON(1)}, {.bytes = 5}, {25, ON(2)}};
    tr_combining_rules rules = {.most_bytes = 100, .most_cost = NO_LIMIT, .host_count = 4};
    assert_string_equal(combine(*state, splits, 5, rules), "0+2+3+4@1,2,0 1@3");
}

static uint64_t draw(uint64_t *seed, uint64_t bound)
{
    *seed = *seed * 6364136223846793005ULL + 1442695040888963407ULL;
    return (*seed >> 24) % bound;
}

static bool is_on(const tr_split_site *split, uint32_t host)
{
    for (uint32_t h = 0; h < split->host_count; h++) {
        if (split->hosts[h] == host)
            return true;
    }
    return false;
}

static void place(fixture *f, uint64_t *seed, uint32_t host_count, uint32_t replicas,
                  tr_split_site *split)
{
    uint32_t *hosts = TR_POOL_NEW(&f->pool, uint32_t, replicas);
    split->hosts = hosts;
    while (split->host_count < replicas) {
        hosts[split->host_count] = (uint32_t)draw(seed, host_count);
        split->host_count += !is_on(split, hosts[split->host_count]);
    }
}

static uint64_t bytes_on(const tr_split_site *splits, const tr_combined_split *unit, uint32_t host)
{
    uint64_t bytes = 0;
    for (uint32_t m = 0; m < unit->member_count; m++)
        bytes += is_on(&splits[unit->members[m]], host) ? splits[unit->members[m]].bytes : 0;
    return bytes;
}

static void check_units(fixture *f, const tr_split_site *splits, uint32_t count,
                        tr_combining_rules rules, tr_combined_splits units)
{
    uint32_t *uses = TR_POOL_NEW(&f->pool, uint32_t, count);
    for (const tr_combined_split *unit = units.items; unit < units.items + units.count; unit++) {
        uint64_t bytes = 0;
        for (uint32_t m = 0; m < unit->member_count; m++) {
            assert_true(m == 0 || unit->members[m - 1] < unit->members[m]);
            uses[unit->members[m]]++;
            bytes += splits[unit->members[m]].bytes;
        }
        uint64_t cost = bytes + unit->member_count * rules.opening_cost;
        assert_int_equal(unit->bytes, bytes);
        assert_true(unit->member_count == 1 ||
                    (bytes <= rules.most_bytes && cost <= rules.most_cost));
    }
    for (uint32_t s = 0; s < count; s++)
        assert_int_equal(uses[s], splits[s].bytes > 0);
}

static void random_splits_appear_once_and_within_the_limits(void **state)
{
    fixture *f = *state;
    for (uint64_t round = 0, seed = 1; round < 400; round++) {
        uint32_t count = (uint32_t)draw(&seed, 300);
        tr_combining_rules rules = {draw(&seed, 3000), draw(&seed, 5000), draw(&seed, 100),
                                    (uint32_t)draw(&seed, 12)};
        tr_split_site *splits = TR_POOL_NEW(&f->pool, tr_split_site, count);
        for (uint32_t s = 0; s < count; s++) {
            splits[s].bytes = draw(&seed, (uint64_t)1 << draw(&seed, 13));
            place(f, &seed, rules.host_count, (uint32_t)tr_min(draw(&seed, 4), rules.host_count),
                  &splits[s]);
        }
        tr_combined_splits units = tr_combine_splits(&f->pool, splits, count, rules);
        check_units(f, splits, count, rules, units);
        for (uint32_t u = 0; u < units.count; u++) {
            const tr_combined_split *unit = &units.items[u];
            for (uint32_t host = 0; host < rules.host_count; host++)
                assert_true(bytes_on(splits, unit, host) <= bytes_on(splits, unit, unit->hosts[0]));
        }
    }
}

static int compare_sizes(const void *a, const void *b)
{
    uint64_t x = ((const tr_split_site *)a)->bytes;
    uint64_t y = ((const tr_split_site *)b)->bytes;
    return (x > y) - (x < y);
}

static double seconds_since(clock_t start)
{
    return (double)(clock() - start) / CLOCKS_PER_SEC;
}

/* Sizes run from bytes to megabytes. The times are only shown. */
static void a_large_cluster_reads_nearly_all_locally(void **state)
{
    enum { SPLITS = 1000000, HOSTS = 1000, REPLICAS = 3 };
    fixture *f = *state;
    uint64_t seed = 2;
    uint64_t total = 0;
    tr_split_site *splits = TR_POOL_NEW(&f->pool, tr_split_site, SPLITS);
    for (uint32_t s = 0; s < SPLITS; s++) {
        total += splits[s].bytes = 1 + draw(&seed, TR_KIB << draw(&seed, 15));
        place(f, &seed, HOSTS, REPLICAS, &splits[s]);
    }
    tr_combining_rules rules = {128 * TR_MIB, 256 * TR_MIB, 8 * TR_KIB, HOSTS};
    clock_t start = clock();
    tr_combined_splits units = tr_combine_splits(&f->pool, splits, SPLITS, rules);
    double planning = seconds_since(start);
    check_units(f, splits, SPLITS, rules, units);
    uint64_t remote = total;
    for (uint32_t u = 0; u < units.count; u++)
        remote -= bytes_on(splits, &units.items[u], units.items[u].hosts[0]);

    start = clock();
    qsort(splits, SPLITS, sizeof *splits, compare_sizes);
    print_message(
        "%u combined splits, %.2f%% of bytes not local; planning %.3f s, sorting %.3f s\n",
        units.count, 100.0 * (double)remote / (double)total, planning, seconds_since(start));
    assert_true(remote <= total / 20);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(splits_without_hosts_keep_their_order),
        FIXTURE_TEST(opening_a_file_has_a_cost),
        FIXTURE_TEST(a_host_takes_its_largest_and_then_the_largest_that_fits),
        FIXTURE_TEST(the_host_with_fewer_splits_chooses_first),
        FIXTURE_TEST(leftovers_are_merged_across_hosts),
        FIXTURE_TEST(random_splits_appear_once_and_within_the_limits),
        FIXTURE_TEST(a_large_cluster_reads_nearly_all_locally),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
