/* REPLACE, which is Java's Matcher.replaceAll: `$1` and `${name}` in the replacement stand for
 * groups, and a backslash quotes the next character. */
#include "func/builder.h"
#include "func/kernel.h"
#include "func/regex_call.h"
#include "func/regex_translate.h"
#include "func/text.h"

#define NO_GROUP UINT32_MAX

typedef struct replacing {
    const tr_vec *const *args;
    tr_vec *result;
    tr_builder builder;
} replacing;

/* Reads what follows a dollar sign. Further digits count only while there is such a group. */
static uint32_t take_group_number(tr_strings names, const char **at, const char *end)
{
    if (*at < end && **at == '{') {
        const char *name = *at + 1;
        const char *closer = memchr(name, '}', (size_t)(end - name));
        if (!closer)
            return NO_GROUP;
        *at = closer + 1;
        uint32_t number = tr_regex_group_number(names, name, (size_t)(closer - name));
        return number ? number : NO_GROUP;
    }
    uint32_t number = NO_GROUP;
    for (; *at < end && tr_is_digit(**at); ++*at) {
        uint32_t longer = (number == NO_GROUP ? 0 : number * 10) + (uint32_t)(**at - '0');
        if (longer > names.count)
            break;
        number = longer;
    }
    return number;
}

static tr_status add_group(tr_builder *builder, const tr_str *text, tr_group group)
{
    if (group.start == TR_NOT_FOUND)
        return TR_OK;
    return tr_builder_add(builder, tr_str_bytes(text) + group.start, group.end - group.start);
}

static tr_status add_replacement(tr_builder *builder, const tr_matcher *matcher, const tr_str *text,
                                 const tr_str *replacement, bool *is_valid)
{
    const char *at = tr_str_bytes(replacement);
    const char *end = at + replacement->length;
    *is_valid = false;
    while (at < end) {
        if (*at == '$') {
            at++;
            tr_strings names = tr_regex_group_names(tr_matcher_regex(matcher));
            uint32_t number = take_group_number(names, &at, end);
            if (number == NO_GROUP)
                return TR_OK;
            TR_TRY(add_group(builder, text, tr_matcher_group(matcher, number)));
            continue;
        }
        if (*at == '\\' && ++at == end)
            return TR_OK;
        const char *plain = at++;
        while (at < end && *at != '$' && *at != '\\')
            at++;
        TR_TRY(tr_builder_add(builder, plain, (size_t)(at - plain)));
    }
    *is_valid = true;
    return TR_OK;
}

static tr_status replace_in_row(tr_task *task, tr_matcher *matcher, uint32_t row, void *context)
{
    replacing *r = context;
    const tr_str *text = &r->args[0]->strs[row];
    const tr_str *replacement = &r->args[2]->strs[row];
    if (!matcher)
        return tr_result_refuse(task, r->result, row, &r->args[1]->strs[row]);
    bool found;
    TR_TRY(tr_matcher_next(task, matcher, &found));
    if (!found) {
        r->result->strs[row] = *text;
        return TR_OK;
    }
    size_t done = 0;
    while (found) {
        tr_group match = tr_matcher_group(matcher, 0);
        TR_TRY(add_group(&r->builder, text, (tr_group){done, match.start}));
        bool is_valid;
        TR_TRY(add_replacement(&r->builder, matcher, text, replacement, &is_valid));
        if (!is_valid || tr_vec_is_null(r->args[2], row)) {
            r->builder.length = 0;
            return tr_result_refuse(task, r->result, row, replacement);
        }
        done = match.end;
        TR_TRY(tr_matcher_next(task, matcher, &found));
    }
    TR_TRY(add_group(&r->builder, text, (tr_group){done, text->length}));
    r->result->strs[row] = tr_builder_take(&r->builder);
    return TR_OK;
}

static tr_status replace(tr_task *task, const tr_call *call, const tr_vec *const *args,
                         uint32_t count, const tr_vec **out)
{
    replacing r = {args, TR_NEED(tr_vec_new(task, call->result.type, count)), {.task = task}};
    /* Java looks at the replacement only after a match, so without one a null does no harm. */
    tr_call strict = *call;
    strict.argument_count = 2;
    TR_TRY(tr_regex_call_run(task, &strict, args, count, replace_in_row, &r));
    TR_TRY(tr_result_finish(task, &strict, args, r.result, out));
    r.result->is_ascii &= args[2]->is_ascii;
    return TR_OK;
}

static tr_status bind_replace(tr_task *task, tr_pool *pool, tr_call *call)
{
    tr_regex_call settings = {.forgives_malformed = true};
    return tr_regex_call_bind(task, pool, settings, tr_call_literal(call, 1), call);
}

const tr_function tr_replace_functions[] = {
    {"REPLACE", "The text with each match of a pattern replaced.",
     TR_TAKES(TR_CHARARRAY, TR_CHARARRAY, TR_CHARARRAY), .result = TR_CHARARRAY,
     .bind = bind_replace, .evaluate = replace},
    {0},
};
