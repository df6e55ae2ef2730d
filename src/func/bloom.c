/* BuildBloom and Bloom. A key is the text of one value, or of a tuple of several. */
#include <math.h>
#include <stdlib.h>

#include "data/list.h"
#include "data/text_print.h"
#include "fs/input.h"
#include "func/bloom_filter.h"
#include "func/kernel.h"

typedef struct lookup {
    const tr_str *stored;    /* NULL if the filter is the first argument */
    const tr_type *key_type; /* a tuple of the other arguments */
} lookup;

static tr_status print_keys(tr_task *task, const tr_vec *tuples, const tr_vec **out)
{
    if (tuples->type->kind == TR_TUPLE)
        return tr_print_values(task, tuples->type->field_count == 1 ? tuples->children[0] : tuples,
                               out);
    const tr_vec *texts[2];
    TR_TRY(tr_tuple_field(task, tuples, 0, &texts[0]));
    TR_TRY(tr_print_values(task, texts[0], &texts[0]));
    TR_TRY(tr_print_values(task, tuples, &texts[1]));
    uint32_t *places = TR_SCRATCH(task, uint32_t, tuples->count);
    for (uint32_t row = 0; row < tuples->count; row++)
        places[row] = tuples->spans[row].count == 1 ? row : tuples->count + row;
    TR_TRY(tr_vec_concat(task, texts, 2, out));
    return tr_vec_take(task, *out, (tr_sel){places, tuples->count}, out);
}

static tr_status build(tr_task *task, const tr_call *call, const tr_vec *const *args,
                       uint32_t count, const tr_vec **out)
{
    const tr_bloom_shape *shape = call->state;
    const uint32_t *offsets;
    const tr_vec *keys;
    TR_TRY(tr_list_open(task, args[0], &offsets, &keys));
    TR_TRY(print_keys(task, keys, &keys));
    tr_warn_of_nulls(task, keys);
    tr_vec *result = TR_NEED(tr_vec_new(task, call->result.type, count));
    for (uint32_t row = 0; row < count; row++) {
        char *filter = TR_SCRATCH(task, char, tr_bloom_bytes(*shape));
        tr_bloom_init(*shape, filter);
        for (uint32_t i = offsets[row]; i < offsets[row + 1]; i++) {
            if (!tr_vec_is_null(keys, i))
                tr_bloom_add(*shape, &keys->strs[i], filter);
        }
        result->strs[row] = tr_str_view(filter, (uint32_t)tr_bloom_bytes(*shape));
    }
    return tr_result_finish(task, call, args, result, out);
}

static tr_status size_for_rate(tr_task *task, const tr_call *call, int64_t *bits, int64_t *hashes)
{
    int64_t keys;
    TR_TRY(tr_call_integer_option(task, call, 1, 1, INT32_MAX, &keys));
    double rate = strtof(call->options.items[2], NULL);
    if (!(rate > 0 && rate < 1))
        return TR_FAIL_AT(task, call->position, "the rate of BuildBloom must lie between 0 and 1");
    *bits = (int64_t)fmin(fmax(-((double)keys * log(rate)) / (M_LN2 * M_LN2), 1), INT32_MAX);
    *hashes = (int64_t)fmax(0.7 * (double)*bits / (double)keys, 1);
    return TR_OK;
}

static tr_status bind_build(tr_task *task, tr_pool *pool, tr_call *call)
{
    uint32_t option_count = call->options.count;
    const char *hash = option_count == 3 || option_count == 4 ? call->options.items[0] : "";
    bool is_jenkins = strcasestr(hash, "jenkins");
    if (!is_jenkins && !strcasestr(hash, "murmur")) {
        return TR_FAIL_AT(task, call->position,
                          "BuildBloom must be defined with 'jenkins' or 'murmur', and then with "
                          "(keys, rate of false positives) or ('fixed', bits, hashes)");
    }
    int64_t bits;
    int64_t hashes;
    if (option_count == 3) {
        TR_TRY(size_for_rate(task, call, &bits, &hashes));
    } else {
        TR_TRY(tr_call_integer_option(task, call, 2, 1, INT32_MAX, &bits));
        TR_TRY(tr_call_integer_option(task, call, 3, 1, TR_BLOOM_MOST_HASHES, &hashes));
    }
    tr_bloom_shape shape = {is_jenkins ? TR_BLOOM_JENKINS : TR_BLOOM_MURMUR, (int32_t)hashes,
                            (int32_t)bits};
    call->state = tr_pool_copy(pool, &shape, sizeof shape);
    return TR_OK;
}

static tr_status look_up(tr_task *task, const tr_call *call, const tr_vec *const *args,
                         uint32_t count, const tr_vec **out)
{
    const lookup *state = call->state;
    const tr_vec *keys;
    TR_TRY(tr_tuple_make(task, state->key_type, count, args + !state->stored, NULL, &keys));
    TR_TRY(print_keys(task, keys, &keys));
    tr_warn_of_nulls(task, keys);
    tr_vec *result = TR_NEED(tr_vec_new(task, call->result.type, count));
    for (uint32_t row = 0; row < count; row++) {
        const tr_str *filter = state->stored ? state->stored : &args[0]->strs[row];
        tr_bloom_shape shape;
        if (!tr_bloom_read_shape(tr_str_bytes(filter), filter->length, &shape))
            return TR_FAIL_AT(task, call->position, "Bloom was given no filter from BuildBloom");
        result->booleans[row] = tr_bloom_may_hold(shape, &keys->strs[row], tr_str_bytes(filter));
    }
    *out = result;
    return tr_vec_add_nulls(task, result, keys->nulls);
}

/* The filter stands at the start of the first file that is not empty. */
static tr_status read_filter(tr_task *task, tr_pool *pool, const tr_call *call, tr_str *out)
{
    const char *location = call->options.items[0];
    tr_file_entries files = {0};
    TR_TRY(tr_list_files(task, pool, location, &files));
    uint32_t i = 0;
    while (i < files.count && files.items[i].bytes == 0)
        i++;
    if (i == files.count || files.items[i].bytes > TR_MAX_STRING_BYTES)
        return TR_FAIL_AT(task, call->position, "'%s' holds no filter from BuildBloom", location);
    size_t length = files.items[i].bytes;
    char *bytes = TR_POOL_NEW(pool, char, length);
    tr_input input;
    TR_TRY(tr_input_open(task, &files.items[i], &input));
    tr_status status = tr_input_read(task, &input, 0, length, bytes);
    tr_input_close(&input);
    *out = tr_str_view(bytes, (uint32_t)length);
    return status;
}

static tr_status bind_look_up(tr_task *task, tr_pool *pool, tr_call *call)
{
    lookup *state = TR_POOL_NEW(pool, lookup, 1);
    uint32_t first_key = call->options.count == 0;
    if (call->options.count > 0) {
        tr_str *stored = TR_POOL_NEW(pool, tr_str, 1);
        TR_TRY(read_filter(task, pool, call, stored));
        state->stored = stored;
    } else if (call->argument_count > 1 && tr_kind_is_untyped(call->arguments[0].type->kind)) {
        call->arguments[0].type = tr_type_of(TR_BYTEARRAY);
    } else {
        return TR_FAIL_AT(task, call->position,
                          "Bloom needs a filter: as its first argument, or as a path in DEFINE");
    }
    state->key_type =
        tr_type_tuple(pool, call->arguments + first_key, call->argument_count - first_key);
    call->state = state;
    return TR_OK;
}

const tr_function tr_bloom_functions[] = {
    {"BuildBloom",
     "A Bloom filter of the tuples. Constructor arguments: 'jenkins' or 'murmur', then (keys, rate "
     "of false positives) or ('fixed', bits, hashes).",
     TR_TAKES(TR_BAG), .result = TR_BYTEARRAY, .bind = bind_build, .evaluate = build},
    {"Bloom",
     "Whether a filter may hold the key. The filter is the first argument, unless a constructor "
     "argument says where it is stored.",
     TR_TAKES(TR_DYNAMIC), .is_variadic = true, .result = TR_BOOLEAN, .bind = bind_look_up,
     .evaluate = look_up},
    {0},
};
