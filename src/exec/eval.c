#include "exec/eval.h"

#include "data/cast.h"
#include "data/list.h"
#include "data/map.h"
#include "data/pack.h"
#include "exec/eval_bag.h"
#include "exec/eval_large.h"
#include "exec/kernels.h"

/* The value of a shared expression; or, with no `expr`, the batch that this one selects from. */
struct tr_batch_memo {
    tr_batch_memo *earlier;
    const tr_expr *expr;
    const tr_vec *value;
    tr_large_bag *large_bag; /* in place of `value` */
    tr_batch *whole;
    tr_sel sel;
};

static tr_status remember(tr_task *task, tr_batch *batch, tr_batch_memo memo)
{
    memo.earlier = batch->memos;
    batch->memos = TR_SCRATCH(task, tr_batch_memo, 1);
    *batch->memos = memo;
    return TR_OK;
}

/* Gives NULL if the expression has not been evaluated on these rows. */
static tr_status recall(tr_task *task, const tr_batch *batch, const tr_expr *expr,
                        const tr_vec **out)
{
    *out = NULL;
    for (const tr_batch_memo *memo = batch->memos; memo && !*out; memo = memo->earlier) {
        if (memo->expr == expr) {
            *out = memo->value;
        } else if (!memo->expr) {
            TR_TRY(recall(task, memo->whole, expr, out));
            return *out ? tr_vec_take(task, *out, memo->sel, out) : TR_OK;
        }
    }
    return TR_OK;
}

tr_status tr_remember_large_bag(tr_task *task, tr_batch *batch, const tr_expr *expr,
                                tr_large_bag *bag)
{
    return remember(task, batch, (tr_batch_memo){.expr = expr, .large_bag = bag});
}

tr_large_bag *tr_recall_large_bag(const tr_batch *batch, const tr_expr *expr)
{
    for (const tr_batch_memo *memo = batch->memos; memo; memo = memo->earlier) {
        if (memo->expr == expr && memo->large_bag)
            return memo->large_bag;
        if (!memo->expr)
            return tr_recall_large_bag(memo->whole, expr);
    }
    return NULL;
}

/* Rows of a batch that are still undecided, as places and as a batch. */
typedef struct remainder {
    tr_batch *whole;
    tr_sel sel;
    tr_batch *batch;
} remainder;

static remainder all_rows(tr_batch *batch)
{
    return (remainder){batch, tr_sel_all(batch->row_count), batch};
}

/* Keeps those of the remaining rows whose flag equals `wanted`. */
static tr_status narrow(tr_task *task, const uint8_t *flags, bool wanted, remainder *rows)
{
    tr_sel kept;
    TR_TRY(tr_sel_where(task, flags, rows->sel.count, wanted, &kept));
    if (kept.count == rows->sel.count)
        return TR_OK;
    TR_TRY(tr_sel_compose(task, rows->sel, kept, &rows->sel));
    TR_TRY(tr_batch_select(task, rows->whole, rows->sel, &rows->batch));
    return remember(task, rows->batch, (tr_batch_memo){.whole = rows->whole, .sel = rows->sel});
}

tr_status tr_eval_conditions(tr_task *task, tr_exprs conditions, tr_batch *batch, tr_sel *out)
{
    remainder rows = all_rows(batch);
    for (uint32_t i = 0; i < conditions.count && rows.sel.count > 0; i++) {
        const tr_vec *holds;
        TR_TRY(tr_eval(task, conditions.items[i], rows.batch, &holds));
        TR_TRY(narrow(task, holds->booleans, true, &rows));
    }
    *out = rows.sel;
    return TR_OK;
}

/* Whether both compare one value with a constant, as the parts of IN do. The second then costs less
 * on all rows than selecting the undecided ones would, and cannot fail where the first did not. */
static bool test_same_value(const tr_expr *a, const tr_expr *b)
{
    if (a->kind != TR_EXPR_COMPARE || b->kind != TR_EXPR_COMPARE ||
        !b->args.items[1]->is_constant || b->args.items[1]->reads_scalar)
        return false;
    return tr_expr_is_same(a->args.items[0], b->args.items[0]);
}

TR_KERNEL void note_decided(const tr_vec *part, uint8_t deciding, uint8_t *restrict is_decided)
{
    const tr_vec values = *part;
    for (size_t row = 0; row < values.count; row++)
        is_decided[row] |=
            (values.booleans[row] == deciding) & !(values.nulls && values.nulls[row]);
}

/* AND is decided by a false, and OR by a true. Short of that, any null gives null. */
static tr_status eval_connective(tr_task *task, const tr_expr *expr, tr_batch *batch,
                                 const tr_vec **out)
{
    const tr_expr *const *args = expr->args.items;
    uint8_t deciding = expr->kind == TR_EXPR_OR;
    uint32_t count = batch->row_count;
    uint8_t *saw_null = TR_SCRATCH_ZEROED(task, uint8_t, count);
    uint8_t *is_decided = TR_SCRATCH_ZEROED(task, uint8_t, count);
    remainder rows = all_rows(batch);
    for (uint32_t i = 0; i < expr->args.count && rows.sel.count > 0; i++) {
        const tr_vec *part;
        TR_TRY(tr_eval(task, args[i], rows.batch, &part));
        note_decided(part, deciding, is_decided);
        for (uint32_t row = 0; part->nulls && row < part->count; row++)
            saw_null[tr_sel_row(rows.sel, row)] |= part->nulls[row];
        if (i + 1 < expr->args.count && test_same_value(args[i], args[i + 1]))
            continue;
        TR_TRY(narrow(task, is_decided, false, &rows));
        memset(is_decided, 0, rows.sel.count);
    }
    tr_vec *result = TR_NEED(tr_vec_new(task, expr->type, count));
    uint8_t *nulls = memset(is_decided, 0, count);
    memset(result->booleans, deciding, count);
    for (uint32_t i = 0; i < rows.sel.count; i++) {
        uint32_t row = tr_sel_row(rows.sel, i);
        result->booleans[row] = !deciding;
        nulls[row] = saw_null[row];
    }
    *out = result;
    return tr_vec_add_nulls(task, result, nulls);
}

/* Whether its value on all rows costs next to nothing, and can neither warn nor fail. */
static bool is_at_hand(const tr_expr *expr, const tr_batch *batch)
{
    if (expr->kind == TR_EXPR_COLUMN)
        return batch->columns[expr->index];
    for (const tr_batch_memo *memo = batch->memos; memo; memo = memo->earlier) {
        if (memo->expr == expr)
            return memo->value;
    }
    return expr->kind == TR_EXPR_CONSTANT;
}

static tr_status choose(tr_task *task, const tr_expr *expr, tr_batch *batch, const tr_vec *holds,
                        const tr_vec **out)
{
    const tr_vec *if_true;
    const tr_vec *if_false;
    TR_TRY(tr_eval(task, expr->args.items[1], batch, &if_true));
    TR_TRY(tr_eval(task, expr->args.items[2], batch, &if_false));
    return tr_vec_choose(task, expr->type, holds, if_true, if_false, out);
}

/* A null condition gives null, and no later branch is tried (POBinCond). */
static tr_status eval_case(tr_task *task, const tr_expr *expr, tr_batch *batch, const tr_vec **out)
{
    uint32_t branch_count = expr->args.count / 2 + 1;
    const tr_vec **results = TR_SCRATCH(task, const tr_vec *, branch_count);
    tr_sel *places = TR_SCRATCH(task, tr_sel, branch_count);
    uint32_t taken_count = 0;
    remainder rows = all_rows(batch);
    for (uint32_t i = 0; i < expr->args.count && rows.sel.count > 0; i += 2) {
        bool is_else = i + 1 == expr->args.count;
        remainder taking = rows;
        if (!is_else) {
            const tr_vec *holds;
            TR_TRY(tr_eval(task, expr->args.items[i], rows.batch, &holds));
            if (branch_count == 2 && !tr_kind_is_nested(expr->type->kind) &&
                is_at_hand(expr->args.items[1], batch) && is_at_hand(expr->args.items[2], batch))
                return choose(task, expr, batch, holds, out);
            TR_TRY(narrow(task, holds->booleans, true, &taking));
            uint8_t *is_settled =
                holds->nulls ? TR_SCRATCH(task, uint8_t, holds->count) : holds->booleans;
            for (uint32_t row = 0; holds->nulls && row < holds->count; row++)
                is_settled[row] = holds->booleans[row] | holds->nulls[row];
            TR_TRY(narrow(task, is_settled, false, &rows));
        }
        if (taking.sel.count > 0) {
            places[taken_count] = taking.sel;
            TR_TRY(tr_eval(task, expr->args.items[is_else ? i : i + 1], taking.batch,
                           &results[taken_count++]));
        }
    }
    return tr_vec_merge(task, expr->type, batch->row_count, results, places, taken_count, out);
}

static tr_status eval_compare(tr_task *task, const tr_expr *expr, tr_batch *batch,
                              const tr_vec **out)
{
    tr_batch one_row = {.row_count = 1};
    const tr_expr *right = expr->args.items[1];
    const tr_vec *a;
    const tr_vec *b;
    TR_TRY(tr_eval(task, expr->args.items[0], batch, &a));
    TR_TRY(tr_eval(task, right, right->is_constant ? &one_row : batch, &b));
    return tr_compare(task, expr->op, a, b, out);
}

static tr_status eval_flags(tr_task *task, const tr_expr *expr, const tr_vec *arg,
                            const tr_vec **out)
{
    const tr_vec values = *arg;
    tr_vec *result = TR_NEED(tr_vec_new(task, expr->type, values.count));
    uint8_t *flags = result->booleans;
    *out = result;
    if (expr->kind == TR_EXPR_NOT) {
        for (size_t row = 0; row < values.count; row++)
            flags[row] = values.booleans[row] ^ 1;
        return tr_vec_add_nulls(task, result, values.nulls);
    }
    if (expr->kind == TR_EXPR_PRESENCE)
        result->nulls = values.nulls;
    if (values.nulls && expr->kind == TR_EXPR_IS_NULL)
        memcpy(flags, values.nulls, values.count);
    else
        memset(flags, 0, values.count);
    return TR_OK;
}

static tr_status row_tail(tr_task *task, const tr_vec *rows, uint32_t first, const tr_vec **out)
{
    tr_vec *tails = TR_NEED(tr_vec_share(task, rows));
    tails->spans = TR_SCRATCH(task, tr_span, rows->count);
    for (uint32_t row = 0; row < rows->count; row++) {
        tr_span span = rows->spans[row];
        uint32_t dropped = (uint32_t)tr_min(first, span.count);
        tails->spans[row] = (tr_span){span.start + dropped, span.count - dropped};
    }
    *out = tails;
    return TR_OK;
}

static tr_status join_rows(tr_task *task, const tr_vec **parts, uint32_t part_count,
                           const tr_vec **out)
{
    for (uint32_t i = 0; i < part_count; i++)
        TR_TRY(tr_list_fill_nulls(task, parts[i], &parts[i]));
    return tr_list_splice(task, parts, part_count, out);
}

static tr_status eval_scalar(tr_task *task, const tr_expr *expr, const tr_vec **out)
{
    const tr_node *scalar = expr->node->copy;
    if (scalar->scalar.has_many_rows)
        return TR_FAIL(task, "'%s' is used as a scalar here, but has more than one row",
                       scalar->alias);
    *out = scalar->scalar.value;
    return TR_OK;
}

static tr_status cast(tr_task *task, const tr_expr *expr, const tr_vec *values, const tr_vec **out)
{
    task->warning_flag = expr->warning_flag;
    tr_status status = tr_cast(task, values, expr->type, out);
    task->warning_flag = NULL;
    return status;
}

/* The kinds that need every argument on every row. */
static tr_status apply(tr_task *task, const tr_expr *expr, const tr_vec **args, uint32_t count,
                       const tr_vec **out)
{
    switch (expr->kind) {
    case TR_EXPR_SCALAR:
        return eval_scalar(task, expr, out);
    case TR_EXPR_CAST:
        return cast(task, expr, args[0], out);
    case TR_EXPR_NEGATE:
        return tr_negate(task, args[0], out);
    case TR_EXPR_ARITHMETIC:
        return tr_arithmetic(task, expr->op, args[0], args[1], out);
    case TR_EXPR_IS_NULL:
    case TR_EXPR_PRESENCE:
    case TR_EXPR_NOT:
        return eval_flags(task, expr, args[0], out);
    case TR_EXPR_CALL:
        return expr->call->function->evaluate(task, expr->call, args, count, out);
    case TR_EXPR_TUPLE:
        return tr_tuple_make(task, expr->type, count, args, NULL, out);
    case TR_EXPR_FIELD:
        return tr_tuple_field(task, args[0], expr->index, out);
    case TR_EXPR_LOOKUP:
        return tr_map_lookup(task, args[0], expr->constant->strs, out);
    case TR_EXPR_ROW_TAIL:
        return row_tail(task, args[0], expr->index, out);
    case TR_EXPR_ROW_WIDTH:
        return tr_row_widths(task, args[0], out);
    case TR_EXPR_ROW_PICK:
        return tr_row_pick(task, args[0], args[1]->ints, out);
    case TR_EXPR_ROW_JOIN:
        return join_rows(task, args, expr->args.count, out);
    case TR_EXPR_AS_BAG:
        return tr_as_bag(task, args[0], expr->type, out);
    default:
        assert(expr->kind == TR_EXPR_BAG_CROSS);
        return tr_cross_bags(task, args[0], args[1], expr->type, out);
    }
}

static tr_status compute(tr_task *task, const tr_expr *expr, tr_batch *batch, const tr_vec **out)
{
    switch (expr->kind) {
    case TR_EXPR_CONSTANT:
        *out = expr->constant;
        return TR_OK;
    case TR_EXPR_AND:
    case TR_EXPR_OR:
        return eval_connective(task, expr, batch, out);
    case TR_EXPR_CASE:
        return eval_case(task, expr, batch, out);
    case TR_EXPR_COMPARE:
        return eval_compare(task, expr, batch, out);
    case TR_EXPR_AGGREGATE:
        return tr_eval_aggregate(task, expr, batch, out);
    case TR_EXPR_NESTED:
        return tr_eval_nested(task, expr, batch, out);
    default: {
        if (tr_picks_from_large_bag(expr, batch))
            return tr_eval_best_of_large_bag(task, expr, batch, out);
        const tr_vec **args;
        TR_TRY(tr_eval_all(task, expr->args, batch, &args));
        task->position = expr->position;
        return apply(task, expr, args, batch->row_count, out);
    }
    }
}

tr_status tr_eval(tr_task *task, const tr_expr *expr, tr_batch *batch, const tr_vec **out)
{
    if (batch->row_count == 0)
        return tr_vec_all_null(task, expr->type, 0, out);
    if (expr->kind == TR_EXPR_COLUMN)
        return tr_batch_column(task, batch, expr->index, out);
    if (expr->is_constant && batch->row_count > 1) {
        TR_TRY(tr_eval(task, expr, &(tr_batch){.row_count = 1}, out));
        return tr_vec_repeat(task, *out, batch->row_count, out);
    }
    if (!expr->is_shared)
        return compute(task, expr, batch, out);
    TR_TRY(recall(task, batch, expr, out));
    if (*out)
        return TR_OK;
    TR_TRY(compute(task, expr, batch, out));
    return remember(task, batch, (tr_batch_memo){.expr = expr, .value = *out});
}

tr_status tr_eval_all(tr_task *task, tr_exprs exprs, tr_batch *batch, const tr_vec ***out)
{
    const tr_vec **values = TR_SCRATCH(task, const tr_vec *, exprs.count);
    for (uint32_t i = 0; i < exprs.count; i++)
        TR_TRY(tr_eval(task, exprs.items[i], batch, &values[i]));
    *out = values;
    return TR_OK;
}

typedef struct projected_batch {
    tr_batch batch;
    tr_batch *input;
    const tr_expr *const *exprs;
    const tr_use *uses;
} projected_batch;

static tr_status fetch_projected(tr_task *task, tr_batch *batch, uint32_t column, tr_sel sel,
                                 const tr_vec **out)
{
    const projected_batch *projected = (const projected_batch *)batch;
    const tr_expr *expr = projected->exprs[column];
    if (projected->uses && !projected->uses[column])
        return tr_vec_all_null(task, expr->type, sel.count, out);
    return tr_batch_take(task, projected->input, expr->index, sel, out);
}

tr_status tr_eval_projection(tr_task *task, tr_exprs exprs, const tr_use *uses, tr_batch *batch,
                             tr_batch **out)
{
    projected_batch *projected = TR_SCRATCH(task, projected_batch, 1);
    *projected = (projected_batch){.input = batch, .exprs = exprs.items, .uses = uses};
    TR_TRY(tr_batch_init(task, batch->row_count, exprs.count, fetch_projected, &projected->batch));
    for (uint32_t i = 0; i < exprs.count; i++) {
        if (exprs.items[i]->kind != TR_EXPR_COLUMN && (!uses || uses[i]) &&
            !tr_is_large_bag(exprs.items[i], batch))
            TR_TRY(tr_eval(task, exprs.items[i], batch, &projected->batch.columns[i]));
    }
    *out = &projected->batch;
    return batch->large_bags ? tr_project_large_bags(task, exprs, uses, batch, out) : TR_OK;
}

tr_status tr_eval_sort_keys(tr_task *task, const tr_node *sort, uint32_t key_count, tr_batch *batch,
                            const tr_str **out)
{
    tr_sort_column *columns = TR_SCRATCH(task, tr_sort_column, key_count);
    for (uint32_t i = 0; i < key_count; i++) {
        columns[i].is_descending = sort->descending.items[i];
        TR_TRY(tr_eval(task, sort->exprs.items[i], batch, &columns[i].values));
    }
    return tr_pack_sort_keys(task, columns, key_count, batch->row_count, out);
}

tr_status tr_eval_packed_keys(tr_task *task, tr_exprs exprs, tr_batch *batch, const tr_str **out)
{
    tr_sort_column *columns = TR_SCRATCH_ZEROED(task, tr_sort_column, exprs.count);
    for (uint32_t i = 0; i < exprs.count; i++)
        TR_TRY(tr_eval(task, exprs.items[i], batch, &columns[i].values));
    return tr_pack_sort_keys(task, columns, exprs.count, batch->row_count, out);
}

tr_status tr_eval_limit(tr_task *task, const tr_node *limit, tr_batch *batch, const int64_t **out)
{
    const tr_vec *counts;
    TR_TRY(tr_eval(task, limit->exprs.items[0], batch, &counts));
    for (uint32_t row = 0; row < counts->count; row++) {
        if (tr_vec_is_null(counts, row) || counts->longs[row] < 0)
            return TR_FAIL_AT(task, limit->position, "LIMIT's count is %s",
                              counts->longs[row] ? "negative" : "null");
    }
    *out = counts->longs;
    return TR_OK;
}

tr_status tr_fetch_linked_columns(tr_task *task, const tr_node *node, uint32_t side,
                                  tr_batch *batch)
{
    for (uint32_t i = 0; !batch->large_bags && i < node->links.count; i++) {
        const tr_vec *kept;
        if (node->uses[i] && node->links.items[i].side == side)
            TR_TRY(tr_batch_column(task, batch, node->links.items[i].column, &kept));
    }
    return TR_OK;
}
