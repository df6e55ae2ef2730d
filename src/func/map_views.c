/* KEYSET, VALUELIST, VALUESET and INVERSEMAP. */
#include "data/cast.h"
#include "data/list.h"
#include "data/map.h"
#include "func/bag_runs.h"
#include "func/kernel.h"
#include "func/row_builder.h"

enum { KEY, VALUE };

/* Bags of each map's keys or values. They share the maps' spans. */
static tr_status project(tr_task *task, const tr_type *type, const tr_vec *maps, uint32_t part,
                         const tr_vec **out)
{
    const tr_vec *entries = maps->children[0];
    tr_vec *bags = TR_NEED(tr_vec_share(task, maps));
    bags->type = type;
    *out = bags;
    return tr_tuple_make(task, tr_type_element(type), entries->count, &entries->children[part],
                         NULL, &bags->children[0]);
}

static tr_status key_set(tr_task *task, const tr_call *call, const tr_vec *const *args,
                         uint32_t count, const tr_vec **out)
{
    (void)count;
    return project(task, call->result.type, args[0], KEY, out);
}

static tr_status value_list(tr_task *task, const tr_call *call, const tr_vec *const *args,
                            uint32_t count, const tr_vec **out)
{
    (void)count;
    return project(task, call->result.type, args[0], VALUE, out);
}

static tr_status value_set(tr_task *task, const tr_call *call, const tr_vec *const *args,
                           uint32_t count, const tr_vec **out)
{
    TR_TRY(value_list(task, call, args, count, out));
    return tr_bags_distinct(task, *out, out);
}

static tr_status bind_keys(tr_task *task, tr_pool *pool, tr_call *call)
{
    (void)task;
    call->result.type = tr_type_chararray_bag(pool, NULL);
    return TR_OK;
}

static tr_status bind_values(tr_task *task, tr_pool *pool, tr_call *call)
{
    (void)task;
    tr_field value = {NULL, tr_type_map_value(call->arguments[0].type)};
    call->result.type = tr_type_bag(pool, NULL, tr_type_tuple(pool, &value, 1));
    return TR_OK;
}

/* A null value cannot become a key, so a map that has one becomes null. */
static tr_status refuse_null_values(tr_task *task, const tr_vec *maps, const tr_vec **out)
{
    const uint8_t *nulls = maps->children[0]->children[VALUE]->nulls;
    *out = maps;
    if (!nulls)
        return TR_OK;
    tr_vec *sound = TR_NEED(tr_vec_new(task, maps->type, maps->count));
    sound->children[0] = maps->children[0];
    for (uint32_t row = 0; row < maps->count; row++) {
        sound->spans[row] = maps->spans[row];
        if (memchr(nulls + maps->spans[row].start, 1, maps->spans[row].count))
            TR_TRY(tr_result_refuse(task, sound, row, NULL));
    }
    *out = sound;
    return tr_vec_add_nulls(task, sound, maps->nulls);
}

static tr_status invert(tr_task *task, const tr_call *call, const tr_vec *const *args,
                        uint32_t count, const tr_vec **out)
{
    const tr_vec *maps;
    const uint32_t *offsets;
    const tr_vec *entries;
    const tr_vec *texts;
    tr_runs runs;
    TR_TRY(refuse_null_values(task, args[0], &maps));
    TR_TRY(tr_list_open(task, maps, &offsets, &entries));
    TR_TRY(tr_text_of(task, entries->children[VALUE], &texts));
    TR_TRY(tr_runs_find(task, offsets, count, texts, &runs));
    TR_TRY(tr_runs_take_first(task, &runs, texts, &texts));

    const tr_type *bag_type = call->state;
    const tr_vec *keys;
    const tr_vec *tuples;
    const tr_vec *bags;
    TR_TRY(tr_vec_take(task, entries->children[KEY], (tr_sel){runs.order, entries->count}, &keys));
    TR_TRY(tr_tuple_make(task, tr_type_element(bag_type), keys->count, &keys, NULL, &tuples));
    TR_TRY(tr_list_make(task, bag_type, runs.count, runs.starts, tuples, NULL, &bags));
    TR_TRY(tr_cast(task, bags, tr_type_of(TR_DYNAMIC), &bags));
    return tr_map_make(task, call->result.type, count, runs.offsets, texts, bags, maps->nulls, out);
}

static tr_status bind_inverse(tr_task *task, tr_pool *pool, tr_call *call)
{
    tr_kind kind = tr_type_map_value(call->arguments[0].type)->kind;
    if (kind == TR_BAG || tr_kind_is_tuple(kind))
        return TR_FAIL_AT(task, call->position, "INVERSEMAP cannot make a key of a %s",
                          tr_kind_name(kind));
    call->state = tr_type_chararray_bag(pool, NULL);
    return TR_OK;
}

const tr_function tr_map_views_functions[] = {
    {"KEYSET", "A bag of the keys.", TR_TAKES(TR_MAP), .result = TR_BAG, .bind = bind_keys,
     .evaluate = key_set},
    {"VALUELIST", "A bag of the values.", TR_TAKES(TR_MAP), .result = TR_BAG, .bind = bind_values,
     .evaluate = value_list},
    {"VALUESET", "A bag of the distinct values.", TR_TAKES(TR_MAP), .result = TR_BAG,
     .bind = bind_values, .evaluate = value_set},
    {"INVERSEMAP", "A map from each value's text to a bag of its keys.", TR_TAKES(TR_MAP),
     .result = TR_MAP, .bind = bind_inverse, .evaluate = invert},
    {0},
};
