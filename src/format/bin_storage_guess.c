#include "format/bin_storage_guess.h"

#include "format/bin_storage_layout.h"

/* A wider tuple gets no schema, since types are not charged to the budget. */
enum { MAX_GUESSED_WIDTH = 10000 };

/* All values at one place in the records. */
typedef struct sample {
    tr_bin_values values;
    uint32_t first_count; /* how many are the first record's */
} sample;

static tr_status guess(tr_task *task, tr_pool *pool, sample in, const tr_type **out);

/* The kind that the first record has here and no other contradicts, or else DYNAMIC. */
static tr_kind common_kind(sample in)
{
    uint32_t kinds = tr_bin_kinds(in.values);
    uint32_t first_kinds = tr_bin_kinds((tr_bin_values){in.values.starts, in.first_count});
    return first_kinds && __builtin_popcount(kinds) == 1 ? (tr_kind)__builtin_ctz(kinds)
                                                         : TR_DYNAMIC;
}

/* The width that all of the tuples have, or else 0. */
static size_t common_width(tr_bin_values tuples)
{
    size_t least = SIZE_MAX;
    size_t most = 0;
    for (uint32_t row = 0; row < tuples.count; row++) {
        if (*tuples.starts[row] == TR_BIN_NULL)
            continue;
        least = tr_min(least, tr_bin_size(tuples.starts[row]));
        most = tr_max(most, tr_bin_size(tuples.starts[row]));
    }
    return least == most ? most : 0;
}

static tr_status guess_tuple(tr_task *task, tr_pool *pool, sample in, const tr_type **out)
{
    *out = tr_type_of(TR_ROW);
    size_t width = common_kind(in) == TR_TUPLE ? common_width(in.values) : 0;
    if (width == 0 || width > MAX_GUESSED_WIDTH)
        return TR_OK;
    tr_bin_lists tuples;
    TR_TRY(tr_bin_open(task, in.values, false, &tuples));
    tr_field *fields = TR_SCRATCH_ZEROED(task, tr_field, width);
    for (uint32_t i = 0; i < width; i++) {
        sample field = {.first_count = in.first_count};
        TR_TRY(tr_bin_field(task, &tuples, i, tr_sel_all(in.values.count), &field.values));
        TR_TRY(guess(task, pool, field, &fields[i].type));
    }
    *out = tr_type_tuple(pool, fields, (uint32_t)width);
    return TR_OK;
}

static tr_status guess(tr_task *task, tr_pool *pool, sample in, const tr_type **out)
{
    tr_kind kind = common_kind(in);
    if (kind == TR_TUPLE)
        return guess_tuple(task, pool, in, out);
    *out = tr_type_of(kind);
    if (kind != TR_BAG)
        return TR_OK;
    tr_bin_lists bags;
    const tr_type *element;
    TR_TRY(tr_bin_open(task, in.values, false, &bags));
    TR_TRY(guess_tuple(task, pool, (sample){bags.values, bags.offsets[in.first_count]}, &element));
    *out = tr_type_bag(pool, NULL, element);
    return TR_OK;
}

tr_status tr_bin_guess_schema(tr_task *task, tr_pool *pool, tr_bin_values records,
                              const tr_type **out)
{
    return guess_tuple(task, pool, (sample){records, 1}, out);
}
