/* ARITY and PluckTuple, which look at a call's arguments as the fields of one tuple. */
#include <strings.h>

#include "data/list.h"
#include "func/kernel.h"
#include "func/regex_call.h"

static tr_status arity(tr_task *task, const tr_call *call, const tr_vec *const *args,
                       uint32_t count, const tr_vec **out)
{
    (void)args;
    tr_vec *result = TR_NEED(tr_vec_new(task, call->result.type, count));
    for (uint32_t row = 0; row < count; row++)
        result->ints[row] = (int32_t)call->argument_count;
    *out = result;
    return TR_OK;
}

static tr_status arity_of_rows(tr_task *task, const tr_call *call, const tr_vec *const *args,
                               uint32_t count, const tr_vec **out)
{
    tr_vec *result = TR_NEED(tr_vec_new(task, call->result.type, count));
    for (uint32_t row = 0; row < count; row++)
        result->ints[row] = (int32_t)args[0]->spans[row].count;
    return tr_result_finish(task, call, args, result, out);
}

static tr_status pluck(tr_task *task, const tr_call *call, const tr_vec *const *args,
                       uint32_t count, const tr_vec **out)
{
    const uint32_t *chosen = call->state;
    tr_vec *tuples = TR_NEED(tr_vec_new(task, call->result.type, count));
    for (uint32_t i = 0; i < tuples->type->field_count; i++)
        tuples->children[i] = args[chosen[i]];
    *out = tuples;
    return TR_OK;
}

static tr_status matches_name(tr_task *task, tr_pool *pool, const tr_regex *regex, const char *name,
                              bool *found)
{
    const tr_vec *text = tr_vec_constant_string(pool, name, strlen(name));
    tr_matcher *matcher = TR_NEED(tr_matcher_open(regex, false));
    tr_matcher_start(matcher, text->strs);
    tr_status status = tr_matcher_next(task, matcher, found);
    tr_matcher_close(matcher);
    return status;
}

static tr_status bind_pluck(tr_task *task, tr_pool *pool, tr_call *call)
{
    if (call->options.count == 0)
        return TR_FAIL_AT(task, call->position, "PluckTuple needs a prefix, given with DEFINE");
    const char *prefix = call->options.items[0];
    bool keeps_matches = call->options.count < 2 || strcasecmp(call->options.items[1], "true") == 0;
    const tr_vec *pattern = tr_vec_constant_string(pool, prefix, strlen(prefix));
    TR_TRY(tr_regex_call_bind(task, pool, (tr_regex_call){.is_whole = true}, pattern->strs, call));
    const tr_regex *regex = ((const tr_regex_call *)call->state)->literal;

    uint32_t *chosen = TR_POOL_NEW(pool, uint32_t, call->argument_count);
    tr_fields fields = {0};
    for (uint32_t i = 0; i < call->argument_count; i++) {
        const char *name = call->arguments[i].name;
        bool found = name && strncmp(name, prefix, strlen(prefix)) == 0;
        if (name && !found)
            TR_TRY(matches_name(task, pool, regex, name, &found));
        if (found == keeps_matches) {
            chosen[fields.count] = i;
            TR_APPEND(pool, &fields, call->arguments[i]);
        }
    }
    call->state = chosen;
    call->result = (tr_field){"plucked", tr_type_tuple(pool, fields.items, fields.count)};
    return TR_OK;
}

static const char arity_help[] = "The number of arguments.";

const tr_function tr_fields_functions[] = {
    {"ARITY", arity_help, TR_TAKES(TR_DYNAMIC), .is_variadic = true, .result = TR_INT,
     .evaluate = arity},
    {"ARITY" TR_OF_ROW, arity_help, TR_TAKES(TR_ROW), .result = TR_INT, .evaluate = arity_of_rows},
    {"PluckTuple",
     "A tuple of the arguments whose names start with or match the constructor argument; of the "
     "others if a second one is 'false'.",
     TR_TAKES(TR_DYNAMIC), .is_variadic = true, .result = TR_TUPLE, .bind = bind_pluck,
     .evaluate = pluck},
    {0},
};
