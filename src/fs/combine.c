#include "fs/combine.h"

#include <stdlib.h>

enum { NO_UNIT = 0 };

/* A split by its bytes, or a host by its number of splits. */
typedef struct ranked {
    uint64_t size;
    uint32_t number;
    uint32_t next_free; /* in a host's sorted splits: no place from here up to that one is free */
} ranked;

typedef struct filling {
    uint64_t bytes;
    uint64_t cost;
} filling;

typedef struct combiner {
    tr_pool scratch;
    const tr_split_site *splits;
    uint32_t count;
    tr_combining_rules rules;
    uint32_t *unit_of; /* by split; units count from 1 */
    uint32_t unit_count;
} combiner;

static void add_bytes(const combiner *state, uint64_t bytes, filling *unit)
{
    unit->bytes += bytes;
    unit->cost += bytes + state->rules.opening_cost;
}

/* The size of the largest split that would still fit. */
static uint64_t room_in(const combiner *state, filling unit)
{
    const tr_combining_rules *rules = &state->rules;
    uint64_t cost = unit.cost + rules->opening_cost;
    return tr_min(rules->most_bytes - tr_min(unit.bytes, rules->most_bytes),
                  rules->most_cost - tr_min(cost, rules->most_cost));
}

static bool is_waiting(const combiner *state, uint32_t split)
{
    return state->unit_of[split] == NO_UNIT && state->splits[split].bytes > 0;
}

static int compare_numbers(uint64_t a, uint64_t b)
{
    return (a > b) - (a < b);
}

static int smallest_first(const void *a, const void *b)
{
    const ranked *x = a;
    const ranked *y = b;
    return x->size != y->size ? compare_numbers(x->size, y->size)
                              : compare_numbers(x->number, y->number);
}

static int largest_first(const void *a, const void *b)
{
    const ranked *x = a;
    const ranked *y = b;
    return x->size != y->size ? compare_numbers(y->size, x->size)
                              : compare_numbers(x->number, y->number);
}

/* The place of the largest free split of at most `room` bytes, or `count`. */
static uint32_t find_largest(ranked *sorted, uint32_t count, uint64_t room)
{
    uint32_t place = 0;
    for (uint32_t end = count; place < end;) {
        uint32_t middle = place + (end - place) / 2;
        if (sorted[middle].size > room)
            place = middle + 1;
        else
            end = middle;
    }
    while (sorted[place].next_free != place) {
        sorted[place].next_free = sorted[sorted[place].next_free].next_free;
        place = sorted[place].next_free;
    }
    return place;
}

/* `sorted` has room for one more than `count`. */
static void fill_units_of_host(combiner *state, ranked *sorted, uint32_t count)
{
    for (uint32_t i = 0; i <= count; i++)
        sorted[i].next_free = i;
    filling unit = {0};
    for (uint32_t place; (place = find_largest(sorted, count, UINT64_MAX)) < count;) {
        unit = (filling){0};
        state->unit_count++;
        for (; place < count; place = find_largest(sorted, count, room_in(state, unit))) {
            sorted[place].next_free = place + 1;
            state->unit_of[sorted[place].number] = state->unit_count;
            add_bytes(state, sorted[place].size, &unit);
        }
    }
    /* Only the last can be half empty. Its splits may yet find company on their other hosts. */
    if (unit.bytes > state->rules.most_bytes / 2 || unit.cost > state->rules.most_cost / 2)
        return;
    for (uint32_t i = 0; i < count; i++) {
        if (state->unit_of[sorted[i].number] == state->unit_count)
            state->unit_of[sorted[i].number] = NO_UNIT;
    }
}

/* Lists the splits of each host, end to end. `hosts` gets how many each has. */
static uint32_t *list_by_host(combiner *state, ranked *hosts, size_t *starts)
{
    for (uint32_t s = 0; s < state->count; s++) {
        for (uint32_t h = 0; is_waiting(state, s) && h < state->splits[s].host_count; h++)
            hosts[state->splits[s].hosts[h]].size++;
    }
    size_t total = 0;
    for (uint32_t host = 0; host < state->rules.host_count; host++) {
        hosts[host].number = host;
        starts[host] = total += hosts[host].size;
    }
    uint32_t *listed = TR_POOL_NEW(&state->scratch, uint32_t, total);
    for (uint32_t s = state->count; s-- > 0;) {
        for (uint32_t h = 0; is_waiting(state, s) && h < state->splits[s].host_count; h++)
            listed[--starts[state->splits[s].hosts[h]]] = s;
    }
    return listed;
}

static void combine_by_host(combiner *state)
{
    uint32_t host_count = state->rules.host_count;
    ranked *hosts = TR_POOL_NEW(&state->scratch, ranked, host_count);
    size_t *starts = TR_POOL_NEW(&state->scratch, size_t, host_count);
    const uint32_t *listed = list_by_host(state, hosts, starts);
    qsort(hosts, host_count, sizeof *hosts, smallest_first);
    ranked *sorted = TR_POOL_NEW(&state->scratch, ranked, hosts[host_count - 1].size + 1);
    for (uint32_t h = 0; h < host_count; h++) {
        const uint32_t *own = listed + starts[hosts[h].number];
        uint32_t count = 0;
        for (uint32_t i = 0; i < hosts[h].size; i++) {
            if (state->unit_of[own[i]] == NO_UNIT)
                sorted[count++] = (ranked){.size = state->splits[own[i]].bytes, .number = own[i]};
        }
        qsort(sorted, count, sizeof *sorted, largest_first);
        fill_units_of_host(state, sorted, count);
    }
}

static void combine_leftovers(combiner *state)
{
    filling unit = {0};
    for (uint32_t s = 0; s < state->count; s++) {
        if (!is_waiting(state, s))
            continue;
        if (unit.bytes == 0 || state->splits[s].bytes > room_in(state, unit)) {
            unit = (filling){0};
            state->unit_count++;
        }
        state->unit_of[s] = state->unit_count;
        add_bytes(state, state->splits[s].bytes, &unit);
    }
}

static tr_combined_splits gather_units(tr_pool *pool, combiner *state)
{
    uint32_t *sizes = TR_POOL_NEW(&state->scratch, uint32_t, (size_t)state->unit_count + 1);
    tr_combined_split **made =
        TR_POOL_NEW(&state->scratch, tr_combined_split *, (size_t)state->unit_count + 1);
    for (uint32_t s = 0; s < state->count; s++)
        sizes[state->unit_of[s]]++;
    tr_combined_splits units = {TR_POOL_NEW(pool, tr_combined_split, state->unit_count), 0};
    for (uint32_t s = 0; s < state->count; s++) {
        uint32_t number = state->unit_of[s];
        if (number == NO_UNIT)
            continue;
        if (!made[number]) {
            made[number] = &units.items[units.count++];
            made[number]->members = TR_POOL_NEW(pool, uint32_t, sizes[number]);
        }
        made[number]->members[made[number]->member_count++] = s;
        made[number]->bytes += state->splits[s].bytes;
    }
    return units;
}

static void offer_host(const uint64_t *bytes_on, uint32_t host, tr_combined_split *unit)
{
    uint32_t place = unit->host_count;
    unit->host_count += place < TR_BEST_HOST_COUNT;
    for (; place > 0 && bytes_on[unit->hosts[place - 1]] < bytes_on[host]; place--) {
        if (place < TR_BEST_HOST_COUNT)
            unit->hosts[place] = unit->hosts[place - 1];
    }
    if (place < TR_BEST_HOST_COUNT)
        unit->hosts[place] = host;
}

static void choose_hosts(combiner *state, tr_combined_splits units)
{
    uint64_t *bytes_on = TR_POOL_NEW(&state->scratch, uint64_t, state->rules.host_count);
    uint32_t *seen = TR_POOL_NEW(&state->scratch, uint32_t, state->rules.host_count);
    for (tr_combined_split *unit = units.items; unit < units.items + units.count; unit++) {
        uint32_t seen_count = 0;
        for (uint32_t m = 0; m < unit->member_count; m++) {
            const tr_split_site *split = &state->splits[unit->members[m]];
            for (uint32_t h = 0; h < split->host_count; h++) {
                if (bytes_on[split->hosts[h]] == 0)
                    seen[seen_count++] = split->hosts[h];
                bytes_on[split->hosts[h]] += split->bytes;
            }
        }
        for (uint32_t i = 0; i < seen_count; i++)
            offer_host(bytes_on, seen[i], unit);
        for (uint32_t i = 0; i < seen_count; i++)
            bytes_on[seen[i]] = 0;
    }
}

tr_combined_splits tr_combine_splits(tr_pool *pool, const tr_split_site *splits, uint32_t count,
                                     tr_combining_rules rules)
{
    combiner state = {.splits = splits, .count = count, .rules = rules};
    tr_pool_init(&state.scratch);
    state.unit_of = TR_POOL_NEW(&state.scratch, uint32_t, count);
    if (rules.host_count > 0)
        combine_by_host(&state);
    combine_leftovers(&state);
    tr_combined_splits units = gather_units(pool, &state);
    if (rules.host_count > 0)
        choose_hosts(&state, units);
    tr_pool_destroy(&state.scratch);
    return units;
}
