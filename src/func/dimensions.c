/* CubeDimensions and RollupDimensions: a tuple of the arguments for each grouping, with a marker
 * for "all" in the places that it leaves out. Since that is null unless a constructor argument
 * names another, a null argument becomes 'unknown'. */
#include "data/cast.h"
#include "data/list.h"
#include "func/kernel.h"

enum { MOST_CUBE_DIMENSIONS = 16 };

static bool is_cube(const tr_call *call)
{
    return strcmp(call->function->name, "CubeDimensions") == 0;
}

static bool is_left_out(const tr_call *call, uint32_t grouping, uint32_t dimension)
{
    uint32_t from_end = call->argument_count - 1 - dimension;
    return is_cube(call) ? grouping >> from_end & 1 : from_end < grouping;
}

/* `word` in each row of a column like `model`; null if it is NULL or the column holds no text. */
static tr_status fill_with(tr_task *task, const tr_vec *word, const tr_vec *model,
                           const tr_vec **out)
{
    if (!word || !tr_kind_is_string(model->type->kind))
        return tr_vec_all_null(task, model->type, model->count, out);
    TR_TRY(tr_cast(task, word, model->type, out));
    return tr_vec_repeat(task, *out, model->count, out);
}

typedef struct words {
    const tr_vec *unknown;
    const tr_vec *all;
} words;

static tr_status expand(tr_task *task, const tr_call *call, const tr_vec *const *args,
                        uint32_t count, const tr_vec **out)
{
    const words *state = call->state;
    uint32_t width = call->argument_count;
    uint32_t grouping_count = is_cube(call) ? 1U << width : width + 1;
    TR_TRY(tr_vec_check_rows(task, (size_t)count * grouping_count));
    tr_vec **tuples = TR_SCRATCH(task, tr_vec *, grouping_count);
    for (uint32_t g = 0; g < grouping_count; g++)
        tuples[g] = TR_NEED(tr_vec_new(task, tr_type_element(call->result.type), count));
    for (uint32_t i = 0; i < width; i++) {
        const tr_vec *known;
        const tr_vec *all;
        TR_TRY(fill_with(task, state->unknown, args[i], &known));
        TR_TRY(tr_fill_nulls(task, args[i], known, &known));
        TR_TRY(fill_with(task, state->all, args[i], &all));
        for (uint32_t g = 0; g < grouping_count; g++)
            tuples[g]->children[i] = is_left_out(call, g, i) ? all : known;
    }
    return tr_list_from_columns(task, call->result.type, count, (const tr_vec *const *)tuples,
                                grouping_count, out);
}

static tr_status bind_dimensions(tr_task *task, tr_pool *pool, tr_call *call)
{
    if (is_cube(call) && call->argument_count > MOST_CUBE_DIMENSIONS) {
        return TR_FAIL_AT(task, call->position, "CubeDimensions takes at most %d arguments",
                          MOST_CUBE_DIMENSIONS);
    }
    words *state = TR_POOL_NEW(pool, words, 1);
    state->unknown = tr_vec_constant_string(pool, "unknown", strlen("unknown"));
    if (call->options.count > 0) {
        const char *marker = call->options.items[0];
        state->all = tr_vec_constant_string(pool, marker, strlen(marker));
        /* The marker is text, whatever stands beside it. */
        for (uint32_t i = 0; i < call->argument_count; i++) {
            if (!tr_kind_is_string(call->arguments[i].type->kind))
                call->arguments[i].type = tr_type_of(TR_DYNAMIC);
        }
    }
    call->state = state;
    const tr_type *tuple = tr_type_tuple(pool, call->arguments, call->argument_count);
    call->result = (tr_field){"dimensions", tr_type_bag(pool, NULL, tuple)};
    return TR_OK;
}

const tr_function tr_dimensions_functions[] = {
    {"CubeDimensions", "A tuple for each subset of the arguments, with null for the others.",
     TR_TAKES(TR_DYNAMIC), .is_variadic = true, .result = TR_BAG, .bind = bind_dimensions,
     .evaluate = expand},
    {"RollupDimensions", "A tuple for each prefix of the arguments, with null for the others.",
     TR_TAKES(TR_DYNAMIC), .is_variadic = true, .result = TR_BAG, .bind = bind_dimensions,
     .evaluate = expand},
    {0},
};
