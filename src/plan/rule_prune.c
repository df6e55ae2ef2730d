/* prune: a column, or a field of the tuples in a bag, that no result depends on is not computed or
 * held. Where it is asked for all the same, as part of a tuple, it is null. An input of a group
 * that feeds nothing is dropped.
 *
 * Guard: COUNT uses the first field. DISTINCT and keys use all of a value. Some input with every
 * key must stay for each input of the script's GROUP, or groups would go missing. */
#include "plan/rules.h"

/* What is used of the columns that some expressions are over. */
typedef struct user {
    tr_pool *pool;
    tr_use *uses;
} user;

static void use_inputs(tr_pool *pool, const tr_node *node, const tr_use *uses,
                       tr_use *const *input_uses);
static void use_expr(user by, const tr_expr *expr, tr_use use);

static tr_use use_of_tuples(const tr_use *column_uses, const tr_type *bag)
{
    tr_use use = TR_USED;
    for (uint32_t i = 0; i < tr_element_width(bag); i++)
        use |= column_uses[i] ? tr_use_of_field(i) : 0;
    return tr_type_element(bag)->kind == TR_ROW ? TR_USED_WHOLE : use;
}

static void use_nested(user by, const tr_expr *nested, tr_use use)
{
    const tr_node *step = nested->node;
    tr_use *uses = TR_POOL_NEW(by.pool, tr_use, tr_node_width(step));
    for (uint32_t i = 0; i < tr_element_width(nested->type); i++)
        uses[i] = tr_use_includes(use, nested->type, i) ? TR_USED_WHOLE : 0;
    for (; step->inputs.count; step = tr_node_input(step)) {
        tr_use *input_uses = TR_POOL_NEW(by.pool, tr_use, tr_node_width(tr_node_input(step)));
        use_inputs(by.pool, step, uses, &input_uses);
        uses = input_uses;
    }
    use_expr(by, nested->args.items[0], use_of_tuples(uses, nested->args.items[0]->type));
    for (uint32_t i = 1; i < nested->args.count; i++)
        use_expr(by, nested->args.items[i], TR_USED_WHOLE);
}

/* So that a shared expression is not walked once for each path to it. */
static bool is_first_visit(user by, const tr_expr *expr, tr_use *use)
{
    tr_expr *marked = (tr_expr *)expr;
    if (marked->used_in == by.uses && (marked->use | *use) == marked->use)
        return false;
    *use |= marked->used_in == by.uses ? marked->use : 0;
    marked->used_in = by.uses;
    marked->use = *use;
    return true;
}

static void use_expr(user by, const tr_expr *expr, tr_use use)
{
    if (!use || !is_first_visit(by, expr, &use))
        return;
    const tr_expr *const *args = expr->args.items;
    switch (expr->kind) {
    case TR_EXPR_COLUMN:
        by.uses[expr->index] |= use;
        break;
    case TR_EXPR_FIELD:
        use_expr(by, args[0],
                 args[0]->type->kind == TR_ROW ? TR_USED_WHOLE
                                               : TR_USED | tr_use_of_field(expr->index));
        break;
    case TR_EXPR_TUPLE:
        for (uint32_t i = 0; i < expr->args.count; i++)
            use_expr(by, args[i], use & tr_use_of_field(i) ? TR_USED_WHOLE : 0);
        break;
    case TR_EXPR_AS_BAG:
        use_expr(by, args[0], args[0]->type->kind == TR_TUPLE ? use : TR_USED_WHOLE);
        break;
    case TR_EXPR_AGGREGATE:
        use_expr(by, args[0],
                 TR_USED |
                     (expr->call->function->aggregate->counts_rows_only ? 0 : tr_use_of_field(0)));
        break;
    case TR_EXPR_NESTED:
        use_nested(by, expr, use);
        break;
    default:
        for (uint32_t i = 0; i < expr->args.count; i++)
            use_expr(by, args[i], TR_USED_WHOLE);
    }
}

static void use_all(user by, tr_exprs exprs)
{
    for (uint32_t i = 0; i < exprs.count; i++)
        use_expr(by, exprs.items[i], TR_USED_WHOLE);
}

static void use_each(user by, tr_exprs exprs, const tr_use *uses)
{
    for (uint32_t i = 0; i < exprs.count; i++)
        use_expr(by, exprs.items[i], uses[i]);
}

static void use_aggregations(tr_pool *pool, const tr_node *node, const tr_use *uses,
                             tr_use *const *input_uses)
{
    for (uint32_t i = 0; i < node->aggregates.count; i++) {
        const tr_aggregation *aggregation = &node->aggregates.items[i];
        tr_use use = uses[tr_node_key_count(node) + i];
        for (uint32_t a = 0; use && a < aggregation->args.count; a++) {
            use_expr((user){pool, input_uses[aggregation->input]}, aggregation->args.items[a],
                     tr_aggregation_keeps(aggregation, use, a) ? TR_USED_WHOLE : 0);
        }
    }
}

static void use_links(const tr_node *node, const tr_use *uses, tr_use *const *side_uses)
{
    for (uint32_t i = 0; i < node->links.count; i++)
        side_uses[node->links.items[i].side][node->links.items[i].column] |= uses[i];
}

/* Adds to `input_uses` what the node needs in order to give `uses`. */
static void use_inputs(tr_pool *pool, const tr_node *node, const tr_use *uses,
                       tr_use *const *input_uses)
{
    for (uint32_t i = 0; i < node->inputs.count; i++) {
        if (node->kind == TR_NODE_UNION)
            use_each((user){pool, input_uses[i]}, node->inputs.items[i].keys, uses);
        else
            use_all((user){pool, input_uses[i]}, node->inputs.items[i].keys);
    }
    user by = {pool, input_uses[0]};
    if (node->kind == TR_NODE_PROJECT) {
        use_each(by, node->exprs, uses);
    } else if (node->kind == TR_NODE_UNNEST) {
        const tr_expr *list = node->exprs.items[0];
        tr_use *element_uses = TR_POOL_NEW(pool, tr_use, tr_element_width(list->type));
        use_links(node, uses, (tr_use *[]){by.uses, element_uses});
        use_expr(by, list, use_of_tuples(element_uses, list->type));
    } else if (node->kind == TR_NODE_RANK) {
        use_all(by, node->exprs);
        use_links(node, uses, (tr_use *[]){by.uses, &(tr_use){0}});
    } else {
        use_all(by, node->exprs);
        use_links(node, uses, input_uses);
        use_aggregations(pool, node, uses, input_uses);
    }
    for (uint32_t i = 0, width = tr_node_passes_columns(node) ? tr_node_width(node) : 0; i < width;
         i++)
        by.uses[i] |= uses[i];
}

static void drop_idle_inputs(tr_pool *pool, tr_node *group)
{
    uint32_t count = group->inputs.count;
    tr_edge *edges = group->inputs.items;
    bool *is_fed = TR_POOL_NEW(pool, bool, count);
    bool *is_covered = TR_POOL_NEW(pool, bool, count);
    for (uint32_t i = 0; i < group->aggregates.count; i++) {
        uint32_t input = group->aggregates.items[i].input;
        if (group->uses[tr_node_key_count(group) + i]) {
            is_fed[input] = true;
            is_covered[edges[input].origin] |= edges[input].has_every_key;
        }
    }
    uint32_t *new_numbers = TR_POOL_NEW(pool, uint32_t, count);
    group->inputs.count = 0;
    for (uint32_t i = 0; i < count; i++) {
        bool stays = is_fed[i] || (edges[i].origin == i && !is_covered[i]);
        new_numbers[i] = stays ? group->inputs.count : UINT32_MAX;
        if (stays)
            edges[group->inputs.count++] = edges[i];
    }
    for (uint32_t i = 0; i < group->aggregates.count; i++)
        group->aggregates.items[i].input = new_numbers[group->aggregates.items[i].input];
}

static void reset_uses(tr_plan *plan, int byte)
{
    for (uint32_t n = 0; n < plan->nodes.count; n++) {
        tr_node *node = plan->nodes.items[n];
        uint32_t width = tr_node_width(node);
        node->uses = memset(TR_POOL_NEW(plan->pool, tr_use, width), byte, width * sizeof(tr_use));
    }
}

void tr_plan_use_everything(tr_plan *plan)
{
    reset_uses(plan, 0xff);
}

static void find_uses(tr_plan *plan, bool drops_inputs)
{
    reset_uses(plan, 0);
    bool *is_read = TR_POOL_NEW(plan->pool, bool, plan->nodes.count);
    for (uint32_t n = plan->nodes.count; n-- > 0;) {
        tr_node *node = plan->nodes.items[n];
        if (node->inputs.count == 0 || (node->consumers.count > 0 && !is_read[n]))
            continue;
        if (drops_inputs && node->kind == TR_NODE_AGGREGATE)
            drop_idle_inputs(plan->pool, node);
        tr_use **input_uses = TR_POOL_NEW(plan->pool, tr_use *, node->inputs.count);
        for (uint32_t i = 0; i < node->inputs.count; i++) {
            input_uses[i] = node->inputs.items[i].node->uses;
            is_read[node->inputs.items[i].node->number] = true;
        }
        use_inputs(plan->pool, node, node->uses, input_uses);
    }
}

void tr_plan_find_uses(tr_plan *plan)
{
    find_uses(plan, false);
}

void tr_rule_prune(tr_plan *plan)
{
    find_uses(plan, true);
}
