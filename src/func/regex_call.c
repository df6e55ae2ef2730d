#include "func/regex_call.h"

#include "func/kernel.h"

/* How many rows in a run must share a pattern before it is worth machine code. */
enum { ROWS_BEFORE_ACCELERATING = 32 };

static tr_status fail_on_pattern(tr_task *task, const tr_call *call, const tr_str *pattern,
                                 tr_regex_problem problem)
{
    return TR_FAIL_AT(task, call->position, "the regular expression '%.*s' is %s: %s",
                      (int)tr_min(pattern->length, TR_KIB), tr_str_bytes(pattern),
                      problem.is_unsupported ? "not supported" : "malformed", problem.message);
}

tr_status tr_regex_call_bind(tr_task *task, tr_pool *pool, tr_regex_call settings,
                             const tr_str *pattern, tr_call *call)
{
    if (pattern) {
        tr_regex_problem problem;
        tr_regex *regex = tr_regex_compile(pool, pattern, settings.is_whole, &problem);
        if (!regex)
            return fail_on_pattern(task, call, pattern, problem);
        tr_regex_accelerate(pool, regex);
        settings.literal = regex;
    }
    call->state = tr_pool_copy(pool, &settings, sizeof settings);
    return TR_OK;
}

typedef struct regex_run {
    const tr_call *call;
    const tr_vec *const *args;
    tr_regex_visit *visit;
    void *context;
} regex_run;

/* Visits the rows from `start` up to `end` with one regex, which may be NULL. */
static tr_status visit_rows(tr_task *task, const regex_run *run, const tr_regex *regex,
                            uint32_t start, uint32_t end)
{
    const tr_vec *texts = run->args[0];
    tr_matcher *matcher = regex ? TR_NEED(tr_matcher_open(regex, texts->is_ascii)) : NULL;
    tr_status status = TR_OK;
    for (uint32_t row = start; row < end && status == TR_OK; row++) {
        if (tr_any_argument_is_null(run->call, run->args, row))
            continue;
        if (matcher)
            tr_matcher_start(matcher, &texts->strs[row]);
        status = run->visit(task, matcher, row, run->context);
    }
    tr_matcher_close(matcher);
    return status;
}

static tr_status compile_and_visit(tr_task *task, tr_pool *pool, const regex_run *run,
                                   uint32_t start, uint32_t end)
{
    const tr_regex_call *settings = run->call->state;
    const tr_str *pattern = &run->args[1]->strs[start];
    tr_regex_problem problem;
    tr_regex *regex = tr_regex_compile(pool, pattern, settings->is_whole, &problem);
    if (!regex && (problem.is_unsupported || !settings->forgives_malformed))
        return fail_on_pattern(task, run->call, pattern, problem);
    if (regex && end - start >= ROWS_BEFORE_ACCELERATING)
        tr_regex_accelerate(pool, regex);
    return visit_rows(task, run, regex, start, end);
}

tr_status tr_regex_call_run(tr_task *task, const tr_call *call, const tr_vec *const *args,
                            uint32_t count, tr_regex_visit *visit, void *context)
{
    const tr_regex_call *settings = call->state;
    regex_run run = {call, args, visit, context};
    if (settings->literal)
        return visit_rows(task, &run, settings->literal, 0, count);

    const tr_str *patterns = args[1]->strs;
    for (uint32_t start = 0, end = 1; start < count; start = end++) {
        if (tr_any_argument_is_null(call, args, start))
            continue;
        while (end < count && tr_str_equal(&patterns[end], &patterns[start]))
            end++;
        tr_pool pool;
        tr_pool_init(&pool);
        tr_status status = compile_and_visit(task, &pool, &run, start, end);
        tr_pool_destroy(&pool);
        TR_TRY(status);
    }
    return TR_OK;
}
