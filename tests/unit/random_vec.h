/* Seeded random types and vectors. Each vector draws its own style, so that all the cases that a
 * kernel may treat apart turn up: no nulls or all, narrow ranges, runs, repeats and odd spans. */
#pragma once

#include <stdio.h>

#include "data/big_text.h"
#include "data/datetime.h"
#include "data/pack.h"
#include "fixture.h"

typedef struct generator {
    fixture *f;
    uint64_t state;
} generator;

/* SplitMix64. */
static inline uint64_t random_word(generator *g)
{
    uint64_t word = g->state += 0x9e3779b97f4a7c15ULL;
    word = (word ^ word >> 30) * 0xbf58476d1ce4e5b9ULL;
    word = (word ^ word >> 27) * 0x94d049bb133111ebULL;
    return word ^ word >> 31;
}

static inline uint32_t random_below(generator *g, size_t limit)
{
    return (uint32_t)(random_word(g) % limit);
}

static inline uint64_t random_bits(generator *g, uint32_t bits)
{
    return bits ? random_word(g) >> (64 - bits) : 0;
}

static inline void *random_room(generator *g, size_t bytes)
{
    void *room = tr_arena_take_zeroed(&g->f->task.scratch, bytes);
    assert_non_null(room);
    return room;
}

static inline const tr_type *random_type(generator *g, uint32_t depth);

static inline const tr_type *random_tuple_type(generator *g, uint32_t depth)
{
    tr_field fields[4] = {0};
    uint32_t count = random_below(g, TR_LENGTH(fields) + 1);
    for (uint32_t i = 0; i < count; i++)
        fields[i].type = random_type(g, depth);
    return tr_type_tuple(&g->f->pool, fields, count);
}

static inline const tr_type *random_type(generator *g, uint32_t depth)
{
    tr_pool *pool = &g->f->pool;
    bool is_flat = depth == 0 || random_below(g, 2);
    if (is_flat)
        return tr_type_of((tr_kind)random_below(g, TR_MAP));
    switch (random_below(g, 7)) {
    case 0:
        return random_tuple_type(g, depth - 1);
    case 1:
        return tr_type_bag(pool, NULL, random_tuple_type(g, depth - 1));
    case 2:
        return tr_type_map(pool, random_type(g, depth - 1));
    case 3:
        return tr_type_text_row();
    case 4:
        return tr_type_of((tr_kind)(TR_MAP + random_below(g, 3)));
    default:
        return tr_type_of(TR_DYNAMIC);
    }
}

static inline void fill_numbers(generator *g, tr_vec *vec)
{
    size_t width = tr_kind_bytes(vec->type->kind);
    uint32_t bits = random_below(g, 8 * width + 1);
    uint64_t base = random_bits(g, random_below(g, 65)) * (random_below(g, 2) ? 1 : UINT64_MAX);
    bool is_walk = random_below(g, 3) == 0;
    for (uint32_t row = 0; row < vec->count; row++) {
        uint64_t value = base + random_bits(g, bits);
        base = is_walk ? value : base;
        memcpy((char *)vec->data + row * width, &value, width);
    }
}

static inline void fill_decimals(generator *g, tr_vec *vec)
{
    const double oddities[] = {-0.0, 1e300, 0x1p51, -0x1p53, 1.0 / 3, __builtin_inf(), 5e-324};
    const double powers[] = {1, 10, 100, 1e4, 1e6, 1e9};
    double power = powers[random_below(g, TR_LENGTH(powers))];
    uint32_t bits = random_below(g, 56);
    for (uint32_t row = 0; row < vec->count; row++)
        vec->doubles[row] = ((double)random_bits(g, bits) - 1000) / power;
    if (vec->count > 0 && random_below(g, 3) == 0)
        vec->doubles[random_below(g, vec->count)] = oddities[random_below(g, TR_LENGTH(oddities))];
}

static inline void fill_datetimes(generator *g, tr_vec *vec)
{
    const char *names[] = {"UTC", "+05:30", "Asia/Tokyo", "-23:59", "America/New_York"};
    uint32_t zone_count = 1 + random_below(g, TR_LENGTH(names));
    fill_numbers(g, vec);
    for (uint32_t row = 0; row < vec->count; row++) {
        const char *name = names[random_below(g, zone_count)];
        tr_zone zone;
        assert_ok(g->f, tr_zone_find(&g->f->task, name, strlen(name), &zone));
        vec->longs[row] = tr_datetime_make(vec->longs[row], zone);
    }
}

static inline tr_str random_string(generator *g, tr_kind kind, uint32_t longest, bool is_ascii)
{
    uint32_t length = random_below(g, longest + 1);
    char *bytes = random_room(g, length);
    for (uint32_t i = 0; i < length; i++)
        bytes[i] = (char)random_bits(g, kind == TR_BYTEARRAY ? 8 : 7);
    if (!is_ascii && length >= 2) {
        bytes[length - 2] = (char)0xc3;
        bytes[length - 1] = (char)0xa9;
    }
    return tr_str_view(bytes, length);
}

static inline tr_str random_big_number(generator *g, tr_kind kind, uint32_t most_digits)
{
    char *text = random_room(g, most_digits + 16);
    size_t length = 0;
    text[length++] = random_below(g, 2) ? '-' : '+';
    for (uint32_t digits = 1 + random_below(g, most_digits); digits > 0; digits--)
        text[length++] = (char)('0' + random_below(g, 10));
    if (kind == TR_BIGDECIMAL)
        length += (size_t)snprintf(text + length, 8, "e%d", (int)random_below(g, 9) - 6);
    tr_big_room room;
    tr_str number;
    assert_true(tr_big_parse(kind, text, length, &room, &number));
    assert_ok(g->f, tr_str_keep(&g->f->task.scratch, &number));
    return number;
}

static inline void fill_views(generator *g, tr_vec *vec)
{
    const uint32_t longest_choices[] = {1, 12, 18, 40, 100};
    uint32_t longest = longest_choices[random_below(g, TR_LENGTH(longest_choices))];
    uint32_t distinct = 1 + random_below(g, 1 + vec->count * 2 / (1 + random_below(g, 8)));
    bool is_ascii = random_below(g, 2);
    tr_kind kind = vec->type->kind;
    for (uint32_t row = 0; row < vec->count; row++) {
        uint32_t earlier = random_below(g, distinct);
        if (earlier < row)
            vec->strs[row] = vec->strs[earlier];
        else if (tr_kind_is_big(kind))
            vec->strs[row] = random_big_number(g, kind, longest);
        else
            vec->strs[row] = random_string(g, kind, longest, is_ascii);
    }
}

static inline const tr_vec *random_vec(generator *g, const tr_type *type, uint32_t count,
                                       uint32_t depth);

static inline void fill_dynamic(generator *g, uint32_t depth, tr_vec *vec)
{
    const tr_vec *parts[3];
    uint32_t part_count = 1 + random_below(g, TR_LENGTH(parts));
    for (uint32_t i = 0; i < part_count; i++) {
        const tr_vec *typed = random_vec(g, random_type(g, depth), vec->count, depth - (depth > 0));
        assert_ok(g->f, tr_pack(&g->f->task, typed, &parts[i]));
    }
    vec->nulls = random_room(g, vec->count);
    for (uint32_t row = 0; row < vec->count; row++) {
        const tr_vec *part = parts[random_below(g, part_count)];
        vec->strs[row] = part->strs[row];
        vec->nulls[row] = tr_vec_is_null(part, row);
    }
}

/* The spans lie end to end, or anywhere. */
static inline void fill_lists(generator *g, uint32_t depth, tr_vec *vec)
{
    uint32_t longest = random_below(g, 4);
    uint32_t element_count = vec->count * longest;
    bool is_in_order = random_below(g, 2);
    for (uint32_t row = 0, next = 0; row < vec->count; row++) {
        uint32_t count = random_below(g, longest + 1);
        uint32_t start = is_in_order ? next : random_below(g, element_count - count + 1);
        vec->spans[row] = (tr_span){start, count};
        next += count;
    }
    vec->children[0] = random_vec(g, tr_type_element(vec->type), element_count, depth);
}

/* `depth` limits the nesting within dynamic values. */
static inline const tr_vec *random_vec(generator *g, const tr_type *type, uint32_t count,
                                       uint32_t depth)
{
    tr_vec *vec = tr_vec_new(&g->f->task, type, count);
    assert_non_null(vec);
    tr_kind kind = type->kind;
    if (kind == TR_TUPLE) {
        for (uint32_t i = 0; i < type->field_count; i++)
            vec->children[i] = random_vec(g, type->fields[i].type, count, depth);
    } else if (tr_kind_is_list(kind)) {
        fill_lists(g, depth, vec);
    } else if (kind == TR_DYNAMIC) {
        fill_dynamic(g, depth, vec);
    } else if (tr_kind_is_view(kind)) {
        fill_views(g, vec);
    } else if (kind == TR_DATETIME) {
        fill_datetimes(g, vec);
    } else if (kind == TR_BOOLEAN) {
        for (uint32_t row = 0; row < count; row++)
            vec->booleans[row] = (uint8_t)random_bits(g, 1);
    } else if (kind == TR_DOUBLE && random_below(g, 3)) {
        fill_decimals(g, vec);
    } else {
        fill_numbers(g, vec);
    }

    const uint32_t null_percents[] = {0, 0, 0, 0, 2, 2, 30, 30, 90, 100};
    uint32_t null_percent = null_percents[random_below(g, TR_LENGTH(null_percents))];
    uint8_t *nulls = random_room(g, count);
    for (uint32_t row = 0; row < count; row++)
        nulls[row] = random_below(g, 100) < null_percent;
    assert_ok(g->f, tr_vec_add_nulls(&g->f->task, vec, nulls));
    return vec;
}
