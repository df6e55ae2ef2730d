/* COR and COV of each pair of bags, by Pig's formulas so that the digits are the same. */
#include <math.h>

#include "data/cast.h"
#include "data/list.h"
#include "func/kernel.h"

/* The first fields of one argument's bags. */
typedef struct series {
    const uint32_t *offsets;
    const tr_vec *values;
} series;

typedef struct labels {
    const tr_vec *names; /* one for each argument */
    bool is_correlation;
} labels;

static double measure(bool is_correlation, const double *x, const double *y, uint32_t count)
{
    double sum_x = 0;
    double sum_y = 0;
    double sum_xx = 0;
    double sum_xy = 0;
    double sum_yy = 0;
    for (uint32_t i = 0; i < count; i++) {
        sum_x += x[i];
        sum_y += y[i];
        sum_xx += x[i] * x[i];
        sum_xy += x[i] * y[i];
        sum_yy += y[i] * y[i];
    }
    double n = count;
    double divisor =
        is_correlation ? sqrt((n * sum_xx - sum_x * sum_x) * (n * sum_yy - sum_y * sum_y)) : n * n;
    return (n * sum_xy - sum_x * sum_y) / divisor;
}

/* Whether a row's bags are equally long and hold no null. */
static bool is_complete(const series *all, uint32_t series_count, uint32_t row)
{
    uint32_t length = all[0].offsets[row + 1] - all[0].offsets[row];
    for (const series *s = all; s < all + series_count; s++) {
        if (s->offsets[row + 1] - s->offsets[row] != length ||
            (s->values->nulls && memchr(s->values->nulls + s->offsets[row], 1, length)))
            return false;
    }
    return true;
}

static tr_status open_series(tr_task *task, const tr_vec *bags, series *out)
{
    TR_TRY(tr_list_open(task, bags, &out->offsets, &out->values));
    TR_TRY(tr_tuple_field(task, out->values, 0, &out->values));
    return tr_cast(task, out->values, tr_type_of(TR_DOUBLE), &out->values);
}

static tr_status measure_pairs(tr_task *task, const tr_call *call, const tr_vec *const *args,
                               uint32_t count, const tr_vec **out)
{
    const labels *state = call->state;
    uint32_t width = call->argument_count;
    series *all = TR_SCRATCH(task, series, width);
    for (uint32_t i = 0; i < width; i++)
        TR_TRY(open_series(task, args[i], &all[i]));
    size_t pair_count = (size_t)width * (width - 1) / 2;
    TR_TRY(tr_vec_check_rows(task, pair_count * count));
    uint32_t *firsts = TR_SCRATCH(task, uint32_t, (pair_count * count));
    uint32_t *seconds = TR_SCRATCH(task, uint32_t, (pair_count * count));
    tr_vec *measures =
        TR_NEED(tr_vec_new(task, tr_type_of(TR_DOUBLE), (uint32_t)pair_count * count));
    tr_vec *result = TR_NEED(tr_vec_new(task, call->result.type, count));

    uint32_t total = 0;
    for (uint32_t row = 0; row < count; row++) {
        if (!is_complete(all, width, row)) {
            TR_TRY(tr_result_refuse(task, result, row, NULL));
            continue;
        }
        result->spans[row] = (tr_span){total, (uint32_t)pair_count};
        for (uint32_t i = 0; i < width; i++) {
            for (uint32_t j = i + 1; j < width; j++, total++) {
                firsts[total] = i;
                seconds[total] = j;
                measures->doubles[total] = measure(
                    state->is_correlation, all[i].values->doubles + all[i].offsets[row],
                    all[j].values->doubles + all[j].offsets[row], args[0]->spans[row].count);
            }
        }
    }
    measures->count = total;
    const tr_vec *fields[3] = {[2] = measures};
    TR_TRY(tr_vec_take(task, state->names, (tr_sel){firsts, total}, &fields[0]));
    TR_TRY(tr_vec_take(task, state->names, (tr_sel){seconds, total}, &fields[1]));
    TR_TRY(tr_tuple_make(task, tr_type_element(result->type), total, fields, NULL,
                         &result->children[0]));
    return tr_result_finish(task, call, args, result, out);
}

static tr_status bind_pairs(tr_task *task, tr_pool *pool, tr_call *call)
{
    const char *function = call->function->name;
    if (call->options.count > 0 && call->options.count < call->argument_count)
        return TR_FAIL_AT(task, call->position, "%s was given fewer names than bags", function);
    tr_vec *names = TR_POOL_NEW(pool, tr_vec, 1);
    *names = (tr_vec){.type = tr_type_of(TR_CHARARRAY),
                      .count = call->argument_count,
                      .strs = TR_POOL_NEW(pool, tr_str, call->argument_count)};
    for (uint32_t i = 0; i < call->argument_count; i++) {
        const tr_type *value = tr_type_field(tr_type_element(call->arguments[i].type), 0);
        if (!value || !tr_cast_exists(value, tr_type_of(TR_DOUBLE)))
            return TR_FAIL_AT(task, call->position, "%s takes bags of numbers, not %s", function,
                              tr_type_describe(pool, call->arguments[i].type));
        const char *name = call->options.count ? tr_pool_printf(pool, "%s", call->options.items[i])
                                               : tr_pool_printf(pool, "var%u", i);
        names->strs[i] = tr_str_view(name, (uint32_t)strlen(name));
    }
    labels state = {names, strcmp(function, "COR") == 0};
    call->state = tr_pool_copy(pool, &state, sizeof state);
    tr_field fields[] = {{NULL, names->type}, {NULL, names->type}, {NULL, tr_type_of(TR_DOUBLE)}};
    call->result.type = tr_type_bag(pool, NULL, tr_type_tuple(pool, fields, TR_LENGTH(fields)));
    call->hides_schema = true;
    return TR_OK;
}

const tr_function tr_covariance_functions[] = {
    {"COR", "A tuple of two names and the correlation for each pair of bags of numbers.",
     TR_TAKES(TR_BAG, TR_BAG), .is_variadic = true, .result = TR_BAG, .bind = bind_pairs,
     .evaluate = measure_pairs},
    {"COV", "A tuple of two names and the population covariance for each pair of bags of numbers.",
     TR_TAKES(TR_BAG, TR_BAG), .is_variadic = true, .result = TR_BAG, .bind = bind_pairs,
     .evaluate = measure_pairs},
    {0},
};
