/* BagToTuple and BagToString: all fields of all tuples of a bag, in one sequence. */
#include "data/cast.h"
#include "data/list.h"
#include "data/pack.h"
#include "data/text_print.h"
#include "func/builder.h"
#include "func/kernel.h"

/* Brings fields of any type to one type. */
typedef tr_status field_conversion(tr_task *task, const tr_vec *fields, const tr_vec **out);

static tr_status open_tuples(tr_task *task, const tr_vec *tuples, field_conversion *convert,
                             const uint32_t **offsets, const tr_vec **fields)
{
    if (tuples->type->kind == TR_ROW) {
        TR_TRY(tr_list_open(task, tuples, offsets, fields));
        return convert(task, *fields, fields);
    }
    uint32_t width = tuples->type->field_count;
    TR_TRY(tr_vec_check_rows(task, (size_t)tuples->count * width));
    const tr_vec **columns = TR_SCRATCH(task, const tr_vec *, width);
    for (uint32_t i = 0; i < width; i++)
        TR_TRY(convert(task, tuples->children[i], &columns[i]));
    /* These rows are opened at once, so their declared element type does not matter. */
    const tr_vec *rows;
    TR_TRY(tr_list_from_columns(task, tr_type_of(TR_ROW), tuples->count, columns, width, &rows));
    return tr_list_open(task, rows, offsets, fields);
}

/* Bag `i` gets the fields from `offsets[i]` up to `offsets[i + 1]`. */
static tr_status open_bags(tr_task *task, const tr_vec *bags, field_conversion *convert,
                           const uint32_t **offsets, const tr_vec **fields)
{
    const uint32_t *tuple_offsets;
    const tr_vec *tuples;
    const uint32_t *field_offsets;
    TR_TRY(tr_list_open(task, bags, &tuple_offsets, &tuples));
    TR_TRY(open_tuples(task, tuples, convert, &field_offsets, fields));
    tr_sel composed;
    TR_TRY(tr_sel_compose(task, (tr_sel){field_offsets, tuples->count + 1},
                          (tr_sel){tuple_offsets, bags->count + 1}, &composed));
    *offsets = composed.rows;
    return TR_OK;
}

static tr_status bag_to_tuple(tr_task *task, const tr_call *call, const tr_vec *const *args,
                              uint32_t count, const tr_vec **out)
{
    const uint32_t *offsets;
    const tr_vec *fields;
    TR_TRY(open_bags(task, args[0], tr_pack, &offsets, &fields));
    return tr_list_make(task, call->result.type, count, offsets, fields, args[0]->nulls, out);
}

/* Pig's BagToString spells out nulls, and writes no delimiter while the result is still empty. */
static tr_status add_field(tr_builder *builder, const tr_str *delimiter, const tr_vec *texts,
                           uint32_t index)
{
    if (builder->length > 0)
        TR_TRY(delimiter ? tr_builder_add_str(builder, delimiter)
                         : tr_builder_add_literal(builder, "_"));
    if (tr_vec_is_null(texts, index))
        return tr_builder_add_literal(builder, "null");
    return tr_builder_add_str(builder, &texts->strs[index]);
}

static tr_status bag_to_string(tr_task *task, const tr_call *call, const tr_vec *const *args,
                               uint32_t count, const tr_vec **out)
{
    const tr_vec *delimiters = call->argument_count > 1 ? args[1] : NULL;
    if (delimiters)
        tr_warn_of_nulls(task, delimiters);
    const uint32_t *offsets;
    const tr_vec *texts;
    TR_TRY(open_bags(task, args[0], tr_print_values, &offsets, &texts));

    /* Bytes at first, because those of a bytearray field may not be UTF-8. */
    tr_vec *result = TR_NEED(tr_vec_new(task, tr_type_of(TR_BYTEARRAY), count));
    tr_builder builder = {.task = task};
    for (uint32_t row = 0; row < count; row++) {
        for (uint32_t i = offsets[row]; i < offsets[row + 1]; i++)
            TR_TRY(add_field(&builder, delimiters ? &delimiters->strs[row] : NULL, texts, i));
        result->strs[row] = tr_builder_take(&builder);
    }
    TR_TRY(tr_result_finish(task, call, args, result, out));
    return tr_cast(task, result, call->result.type, out);
}

const tr_function tr_bag_fields_functions[] = {
    {"BagToTuple", "One tuple of all the fields in a bag.", TR_TAKES(TR_BAG), .result = TR_ROW,
     .evaluate = bag_to_tuple},
    {"BagToString", "All the fields in a bag, joined by underscores.", TR_TAKES(TR_BAG),
     .result = TR_CHARARRAY, .evaluate = bag_to_string},
    {"BagToString", "All the fields in a bag, joined by a delimiter.",
     TR_TAKES(TR_BAG, TR_CHARARRAY), .result = TR_CHARARRAY, .evaluate = bag_to_string},
    {0},
};
