/* STRSPLIT, which is Java's String.split. A positive limit is the most fields; a limit of zero
 * drops empty fields at the end; a negative one keeps all. */
#include "func/kernel.h"
#include "func/regex_call.h"
#include "func/row_builder.h"
#include "func/text.h"

typedef struct splitting {
    const tr_vec *const *args;
    const int32_t *limits; /* NULL for zero */
    tr_row_builder builder;
} splitting;

static tr_status split_row(tr_task *task, tr_matcher *matcher, uint32_t row, void *context)
{
    splitting *s = context;
    if (!matcher)
        return tr_result_refuse(task, s->builder.rows, row, &s->args[1]->strs[row]);
    const tr_str *text = &s->args[0]->strs[row];
    int32_t limit = s->limits ? s->limits[row] : 0;

    size_t start = 0;
    while (limit <= 0 || s->builder.rows->spans[row].count + 1 < (uint32_t)limit) {
        bool found;
        TR_TRY(tr_matcher_next(task, matcher, &found));
        if (!found)
            break;
        tr_group match = tr_matcher_group(matcher, 0);
        /* An empty match at the very start makes no empty first field. */
        if (match.end == 0)
            continue;
        tr_str field = tr_str_slice(text, start, match.start);
        TR_TRY(tr_row_builder_add(task, &s->builder, row, &field));
        start = match.end;
    }
    tr_str rest = tr_str_slice(text, start, text->length);
    TR_TRY(tr_row_builder_add(task, &s->builder, row, &rest));
    /* A text that was not split stays, even if it is empty. */
    if (limit == 0 && start > 0)
        tr_row_builder_trim(&s->builder, row);
    return TR_OK;
}

static tr_status split(tr_task *task, const tr_call *call, const tr_vec *const *args,
                       uint32_t count, const tr_vec **out)
{
    splitting s = {.args = args};
    if (call->argument_count > 2) {
        tr_warn_of_nulls(task, args[2]);
        s.limits = args[2]->ints;
    }
    TR_TRY(tr_row_builder_init(task, args[0], &s.builder));
    TR_TRY(tr_regex_call_run(task, call, args, count, split_row, &s));
    tr_row_builder_finish(&s.builder);
    return tr_result_finish(task, call, args, s.builder.rows, out);
}

static tr_status bind_split(tr_task *task, tr_pool *pool, tr_call *call)
{
    static const tr_str white_space = {.length = 2, .inlined = "\\s"};
    const tr_str *pattern = call->argument_count > 1 ? tr_call_literal(call, 1) : &white_space;
    tr_regex_call settings = {.forgives_malformed = true};
    call->result.type = tr_type_chararray_row();
    call->hides_schema = true;
    return tr_regex_call_bind(task, pool, settings, pattern, call);
}

const tr_function tr_split_functions[] = {
    {"STRSPLIT", "A tuple of the parts between white space characters.", TR_TAKES(TR_CHARARRAY),
     .result = TR_ROW, .bind = bind_split, .evaluate = split},
    {"STRSPLIT", "A tuple of the parts between the matches of a pattern.",
     TR_TAKES(TR_CHARARRAY, TR_CHARARRAY), .result = TR_ROW, .bind = bind_split, .evaluate = split},
    {"STRSPLIT", "A tuple of the parts between the matches of a pattern, up to a limit.",
     TR_TAKES(TR_CHARARRAY, TR_CHARARRAY, TR_INT), .result = TR_ROW, .bind = bind_split,
     .evaluate = split},
    {0},
};
