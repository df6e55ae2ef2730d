/* The MATCHES operator, and the functions that give the groups of a match. */
#include <strings.h>

#include "data/cast.h"
#include "func/kernel.h"
#include "func/regex_call.h"
#include "func/row_builder.h"
#include "func/text.h"

static tr_status match_row(tr_task *task, tr_matcher *matcher, uint32_t row, void *context)
{
    tr_vec *result = context;
    bool found;
    TR_TRY(tr_matcher_next(task, matcher, &found));
    result->booleans[row] = found;
    return TR_OK;
}

static tr_status matches(tr_task *task, const tr_call *call, const tr_vec *const *args,
                         uint32_t count, const tr_vec **out)
{
    tr_vec *result = TR_NEED(tr_vec_new(task, tr_type_of(TR_BOOLEAN), count));
    TR_TRY(tr_regex_call_run(task, call, args, count, match_row, result));
    TR_TRY(tr_result_finish(task, call, args, result, out));
    return tr_cast(task, result, call->result.type, out);
}

static tr_status bind_matches(tr_task *task, tr_pool *pool, tr_call *call)
{
    tr_regex_call settings = {.is_whole = true};
    return tr_regex_call_bind(task, pool, settings, tr_call_literal(call, 1), call);
}

typedef struct extraction {
    const tr_vec *const *args;
    tr_vec *result;
    tr_vec **columns;     /* the fields, when the result has a fixed width */
    tr_row_builder *rows; /* when it has not */
} extraction;

static uint32_t group_count(const tr_regex *regex)
{
    return tr_regex_group_names(regex).count;
}

static tr_status set_to_group(tr_task *task, const tr_str *text, tr_group group, uint32_t row,
                              tr_vec *column)
{
    if (group.start == TR_NOT_FOUND)
        return tr_vec_set_null(task, column, row);
    column->strs[row] = tr_str_slice(text, group.start, group.end);
    return TR_OK;
}

static tr_status extract_row(tr_task *task, tr_matcher *matcher, uint32_t row, void *context)
{
    const extraction *e = context;
    int32_t number = e->args[2]->ints[row];
    bool found;
    TR_TRY(tr_matcher_next(task, matcher, &found));
    if (found && number < 0)
        return tr_result_refuse(task, e->result, row, NULL);
    if (!found || (uint32_t)number > group_count(tr_matcher_regex(matcher)))
        return tr_vec_set_null(task, e->result, row);
    tr_group group = tr_matcher_group(matcher, (uint32_t)number);
    return set_to_group(task, &e->args[0]->strs[row], group, row, e->result);
}

static tr_status extract(tr_task *task, const tr_call *call, const tr_vec *const *args,
                         uint32_t count, const tr_vec **out)
{
    tr_warn_of_nulls(task, args[1]);
    tr_warn_of_nulls(task, args[2]);
    extraction e = {args, .result = TR_NEED(tr_vec_new(task, call->result.type, count))};
    TR_TRY(tr_regex_call_run(task, call, args, count, extract_row, &e));
    return tr_result_finish(task, call, args, e.result, out);
}

/* A constructor argument says whether the pattern must match the whole text. */
static tr_status bind_extraction(tr_task *task, tr_pool *pool, bool is_whole, tr_call *call)
{
    if (call->options.count > 1) {
        return TR_FAIL_AT(task, call->position, "%s takes one constructor argument at most",
                          call->function->name);
    }
    if (call->options.count == 1)
        is_whole = strcasecmp(call->options.items[0], "true") == 0;
    tr_regex_call settings = {.is_whole = is_whole};
    return tr_regex_call_bind(task, pool, settings, tr_call_literal(call, 1), call);
}

static tr_status bind_extract(tr_task *task, tr_pool *pool, tr_call *call)
{
    return bind_extraction(task, pool, false, call);
}

static tr_status extract_to_columns(tr_task *task, tr_matcher *matcher, uint32_t row, void *context)
{
    const extraction *e = context;
    bool found;
    TR_TRY(tr_matcher_next(task, matcher, &found));
    e->result->nulls[row] = !found;
    for (uint32_t i = 0; found && i < e->result->type->field_count; i++) {
        tr_group group = tr_matcher_group(matcher, i + 1);
        TR_TRY(set_to_group(task, &e->args[0]->strs[row], group, row, e->columns[i]));
    }
    return TR_OK;
}

static tr_status extract_tuples(tr_task *task, const tr_call *call, const tr_vec *const *args,
                                uint32_t count, const tr_vec **out)
{
    uint32_t width = call->result.type->field_count;
    tr_vec *tuples = TR_NEED(tr_vec_new(task, call->result.type, count));
    tuples->nulls = memset(TR_SCRATCH(task, uint8_t, count), 1, count);
    extraction e = {args, tuples, .columns = TR_SCRATCH(task, tr_vec *, width)};
    for (uint32_t i = 0; i < width; i++) {
        e.columns[i] = TR_NEED(tr_vec_new(task, args[0]->type, count));
        e.columns[i]->is_ascii = args[0]->is_ascii;
        tuples->children[i] = e.columns[i];
    }
    TR_TRY(tr_regex_call_run(task, call, args, count, extract_to_columns, &e));
    for (uint32_t i = 0; i < width; i++)
        TR_TRY(tr_vec_add_nulls(task, e.columns[i], tuples->nulls));
    if (!memchr(tuples->nulls, 1, count))
        tuples->nulls = NULL;
    *out = tuples;
    return TR_OK;
}

static tr_status add_group(tr_task *task, const extraction *e, tr_group group, uint32_t row)
{
    if (group.start == TR_NOT_FOUND)
        return tr_row_builder_add(task, e->rows, row, NULL);
    tr_str field = tr_str_slice(&e->args[0]->strs[row], group.start, group.end);
    return tr_row_builder_add(task, e->rows, row, &field);
}

static tr_status extract_to_row(tr_task *task, tr_matcher *matcher, uint32_t row, void *context)
{
    const extraction *e = context;
    bool found;
    TR_TRY(tr_matcher_next(task, matcher, &found));
    if (!found)
        return tr_vec_set_null(task, e->result, row);
    for (uint32_t number = 1; number <= group_count(tr_matcher_regex(matcher)); number++)
        TR_TRY(add_group(task, e, tr_matcher_group(matcher, number), row));
    return TR_OK;
}

/* Pig dies on a pattern without a group; here the whole match stands in. */
static tr_status search_row(tr_task *task, tr_matcher *matcher, uint32_t row, void *context)
{
    const extraction *e = context;
    uint32_t number = group_count(tr_matcher_regex(matcher)) > 0;
    for (;;) {
        bool found;
        TR_TRY(tr_matcher_next(task, matcher, &found));
        if (!found)
            return e->result->spans[row].count ? TR_OK : tr_vec_set_null(task, e->result, row);
        TR_TRY(add_group(task, e, tr_matcher_group(matcher, number), row));
    }
}

static tr_status extract_all(tr_task *task, const tr_call *call, const tr_vec *const *args,
                             uint32_t count, const tr_vec **out)
{
    if (call->result.type->kind == TR_TUPLE)
        return extract_tuples(task, call, args, count, out);
    tr_warn_of_nulls(task, args[1]);
    tr_row_builder builder;
    TR_TRY(tr_row_builder_init(task, args[0], &builder));
    extraction e = {args, builder.rows, .rows = &builder};
    bool is_search = call->result.type->kind == TR_BAG;
    TR_TRY(tr_regex_call_run(task, call, args, count, is_search ? search_row : extract_to_row, &e));
    tr_row_builder_finish(&builder);
    if (is_search)
        TR_TRY(tr_rows_to_bags(task, call->result.type, builder.rows));
    return tr_result_finish(task, call, args, builder.rows, out);
}

/* Pig declares no schema. A literal pattern fixes one, and typed columns are much faster. */
static tr_status bind_extract_all(tr_task *task, tr_pool *pool, tr_call *call)
{
    TR_TRY(bind_extraction(task, pool, true, call));
    const tr_regex_call *state = call->state;
    call->result.type = tr_type_chararray_row();
    call->hides_schema = true;
    if (!state->literal)
        return TR_OK;
    uint32_t width = group_count(state->literal);
    tr_field *fields = TR_POOL_NEW(pool, tr_field, width);
    for (uint32_t i = 0; i < width; i++)
        fields[i].type = tr_type_of(TR_CHARARRAY);
    call->result.type = tr_type_tuple(pool, fields, width);
    return TR_OK;
}

static tr_status bind_search(tr_task *task, tr_pool *pool, tr_call *call)
{
    call->result.type = tr_type_chararray_bag(pool, "match");
    return tr_regex_call_bind(task, pool, (tr_regex_call){0}, tr_call_literal(call, 1), call);
}

const tr_function tr_match_functions[] = {
    {"MATCHES", "Whether a pattern matches the whole text.", TR_TAKES(TR_CHARARRAY, TR_CHARARRAY),
     .result = TR_BOOLEAN, .bind = bind_matches, .evaluate = matches},
    {"REGEX_EXTRACT", "One group of a pattern's first match; null if there is none.",
     TR_TAKES(TR_CHARARRAY, TR_CHARARRAY, TR_INT), .result = TR_CHARARRAY, .bind = bind_extract,
     .evaluate = extract},
    {"REGEX_EXTRACT_ALL",
     "A tuple of the groups of a pattern; null unless it matches the whole text.",
     TR_TAKES(TR_CHARARRAY, TR_CHARARRAY), .result = TR_ROW, .bind = bind_extract_all,
     .evaluate = extract_all},
    {"REGEX_SEARCH", "A bag of the first group of each match; null if there is none.",
     TR_TAKES(TR_CHARARRAY, TR_CHARARRAY), .result = TR_BAG, .bind = bind_search,
     .evaluate = extract_all},
    {TR_EVALUATION "string.RegexMatch", "1 if a pattern matches the whole text, else 0.",
     TR_TAKES(TR_CHARARRAY, TR_CHARARRAY), .result = TR_INT, .bind = bind_matches,
     .evaluate = matches},
    {0},
};
