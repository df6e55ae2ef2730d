/* TOP and its kin on a large bag: the best of the best of each batch are the best of all. */
#include "data/list.h"
#include "data/pack.h"
#include "exec/eval.h"
#include "exec/eval_large.h"

typedef struct contest {
    const tr_call *call;
    const tr_vec **args; /* the last is set anew for each round */
    uint32_t last_arg;
    const tr_type *bag_type;

    /* The winners of the rounds so far, as packed bags end to end, and the length of each. */
    tr_buffer winners;
    tr_buffer lengths;
    size_t most_bytes;
} contest;

static tr_status as_one_bag(tr_task *task, const contest *job, const tr_vec *tuples,
                            const tr_vec **out)
{
    return tr_list_make(task, job->bag_type, 1, (uint32_t[]){0, tuples->count}, tuples, NULL, out);
}

static tr_status find_best(tr_task *task, const contest *job, const tr_vec *tuples,
                           const tr_vec **out)
{
    TR_TRY(as_one_bag(task, job, tuples, &job->args[job->last_arg]));
    task->position = job->call->position;
    return job->call->function->evaluate(task, job->call, job->args, 1, out);
}

static tr_status keep_best(tr_task *task, contest *job, const tr_vec *tuples)
{
    const tr_vec *best;
    TR_TRY(find_best(task, job, tuples, &best));
    if (tr_vec_is_null(best, 0))
        return TR_OK;
    if (best->type->kind != TR_BAG)
        TR_TRY(as_one_bag(task, job, best, &best));
    TR_TRY(tr_pack(task, best, &best));
    uint32_t length = best->strs->length;
    TR_TRY(tr_buffer_append(&job->lengths, &length, sizeof length));
    return tr_buffer_append(&job->winners, tr_str_bytes(best->strs), length);
}

/* Moves the winners' tuples to scratch memory. */
static tr_status take_winners(tr_task *task, contest *job, const tr_vec **out)
{
    uint32_t count = (uint32_t)(job->lengths.length / sizeof(uint32_t));
    const uint32_t *lengths = (const uint32_t *)job->lengths.bytes;
    tr_vec *packed = TR_NEED(tr_vec_new(task, tr_type_of(TR_DYNAMIC), count));
    char *copy = TR_SCRATCH(task, char, job->winners.length);
    if (count > 0)
        memcpy(copy, job->winners.bytes, job->winners.length);
    for (uint32_t i = 0; i < count; copy += lengths[i++])
        packed->strs[i] = tr_str_view(copy, lengths[i]);
    job->winners.length = job->lengths.length = 0;
    const tr_vec *bags;
    const uint32_t *offsets;
    TR_TRY(tr_unpack(task, packed, job->bag_type, &bags));
    return tr_list_open(task, bags, &offsets, out);
}

/* The winners meet whenever they have doubled, so that the work stays linear. */
static tr_status enter_batch(tr_task *task, void *context, tr_batch *batch)
{
    contest *job = context;
    const tr_vec *tuples;
    TR_TRY(tr_batch_as_tuples(task, batch, tr_type_element(job->bag_type), &tuples));
    TR_TRY(keep_best(task, job, tuples));
    if (job->winners.length <= job->most_bytes)
        return TR_OK;
    TR_TRY(take_winners(task, job, &tuples));
    TR_TRY(keep_best(task, job, tuples));
    job->most_bytes = 2 * job->winners.length;
    return TR_OK;
}

static tr_status run_contest(tr_task *task, contest *job, const tr_large_bag *bag,
                             const tr_vec **out)
{
    const tr_vec *tuples;
    TR_TRY(bag->read(task, bag->source, (tr_batch_sink){enter_batch, job}));
    TR_TRY(take_winners(task, job, &tuples));
    return find_best(task, job, tuples, out);
}

bool tr_picks_from_large_bag(const tr_expr *expr, const tr_batch *batch)
{
    return expr->kind == TR_EXPR_CALL && expr->call->function->picks_best_tuples &&
           batch->row_count == 1 && tr_is_large_bag(expr->args.items[expr->args.count - 1], batch);
}

tr_status tr_eval_best_of_large_bag(tr_task *task, const tr_expr *call, tr_batch *batch,
                                    const tr_vec **out)
{
    uint32_t last_arg = call->args.count - 1;
    const tr_vec **args = TR_SCRATCH(task, const tr_vec *, call->args.count);
    for (uint32_t i = 0; i < last_arg; i++)
        TR_TRY(tr_eval(task, call->args.items[i], batch, &args[i]));
    tr_large_bag *bag;
    TR_TRY(tr_eval_large_bag(task, call->args.items[last_arg], batch, &bag));
    contest job = {
        .call = call->call,
        .args = args,
        .last_arg = last_arg,
        .bag_type = call->args.items[last_arg]->type,
        .winners = tr_buffer_make(task->budget),
        .lengths = tr_buffer_make(task->budget),
    };
    tr_status status = run_contest(task, &job, bag, out);
    tr_buffer_clear(&job.winners);
    tr_buffer_clear(&job.lengths);
    return status;
}
