/* Puts a plan's nodes in running order. Rows are pushed, so before a stage starts, all that the
 * nodes along it wait for must be done: their scalars, and the build side of each join it probes.
 *
 * That is impossible where one source feeds both a node and what the node waits for, as in a
 * self-join. Then the waiting branch gets a scan of its own or, failing that, a buffer. */
#include "plan/rules.h"

bool tr_node_streams(const tr_node *node, uint32_t input)
{
    switch (node->kind) {
    case TR_NODE_AGGREGATE:
    case TR_NODE_STORE:
    case TR_NODE_SCALAR:
        return false;
    case TR_NODE_SORT:
        return node->is_only_if_small;
    case TR_NODE_JOIN:
        return input != node->join.build_side && node->merging == TR_MERGING_NONE;
    default:
        return true;
    }
}

bool tr_node_starts_stage(const tr_node *node)
{
    if (node->kind == TR_NODE_JOIN)
        return node->join.lone_rows[node->join.build_side] != TR_LONE_NONE ||
               node->merging != TR_MERGING_NONE;
    return node->kind == TR_NODE_SCAN || node->kind == TR_NODE_AGGREGATE ||
           node->kind == TR_NODE_SORT;
}

typedef struct scheduler {
    tr_plan *plan;
    bool *is_done;
    tr_nodes *scalars;
    tr_consumer breakable; /* a waiting edge whose rows also go elsewhere */
} scheduler;

static bool must_wait(const scheduler *state, tr_consumer edge)
{
    const tr_node *node = edge.node;
    tr_nodes scalars = state->scalars[node->number];
    for (uint32_t i = 0; i < scalars.count; i++) {
        if (!state->is_done[scalars.items[i]->copy->number])
            return true;
    }
    return node->kind == TR_NODE_JOIN && edge.input != node->join.build_side &&
           !state->is_done[node->inputs.items[node->join.build_side].node->number];
}

/* Whether rows from `node` would reach an edge that must wait. */
static bool is_blocked(scheduler *state, const void *pass, tr_node *node, bool has_forked)
{
    if (node->visited_by == pass)
        return false;
    node->visited_by = pass;
    has_forked |= node->consumers.count > 1;
    bool has_waiting_edge = false;
    for (uint32_t i = 0; i < node->consumers.count; i++) {
        tr_consumer edge = node->consumers.items[i];
        if (must_wait(state, edge)) {
            has_waiting_edge = true;
            if (has_forked && !state->breakable.node)
                state->breakable = edge;
        } else if (tr_node_streams(edge.node, edge.input)) {
            has_waiting_edge |= is_blocked(state, pass, edge.node, has_forked);
        }
    }
    return has_waiting_edge;
}

static bool is_ready(scheduler *state, tr_node *node)
{
    for (uint32_t i = 0; i < node->inputs.count; i++) {
        if (!state->is_done[node->inputs.items[i].node->number])
            return false;
    }
    return !tr_node_starts_stage(node) ||
           !is_blocked(state, tr_pool_take(state->plan->pool, 1), node, false);
}

/* Returns an edge to break, or none if every node was scheduled. */
static tr_consumer try_to_schedule(tr_plan *plan)
{
    scheduler state = {
        .plan = plan,
        .is_done = TR_POOL_NEW(plan->pool, bool, plan->nodes.count),
        .scalars = TR_POOL_NEW(plan->pool, tr_nodes, plan->nodes.count),
    };
    for (uint32_t n = 0; n < plan->nodes.count; n++)
        state.scalars[n] = tr_node_scalars(plan->pool, plan->nodes.items[n]);
    plan->schedule = (tr_nodes){0};
    uint32_t done_before;
    do {
        done_before = plan->schedule.count;
        state.breakable = (tr_consumer){0};
        for (uint32_t n = 0; n < plan->nodes.count; n++) {
            if (!state.is_done[n] && is_ready(&state, plan->nodes.items[n])) {
                state.is_done[n] = true;
                TR_APPEND(plan->pool, &plan->schedule, plan->nodes.items[n]);
            }
        }
    } while (plan->schedule.count > done_before);
    assert(state.breakable.node || plan->schedule.count == plan->nodes.count);
    return state.breakable;
}

/* A copy of a scan and the row-wise steps above it. */
static tr_node *repeat_scan(tr_pool *pool, const tr_node *node)
{
    tr_node *clone = tr_node_clone(pool, node);
    if (node->kind != TR_NODE_SCAN)
        clone->inputs.items[0].node = repeat_scan(pool, tr_node_input(node));
    return clone;
}

void tr_plan_separate_merged_inputs(tr_plan *plan)
{
    for (uint32_t n = 0; n < plan->nodes.count; n++) {
        tr_node *node = plan->nodes.items[n];
        for (uint32_t i = 0; node->merging != TR_MERGING_NONE && i < node->inputs.count; i++) {
            tr_edge *edge = &node->inputs.items[i];
            edge->node = repeat_scan(plan->pool, edge->node);
            tr_node_scan_below(edge->node)->scan.reader = node->merging;
        }
    }
    tr_plan_refresh(plan);
}

void tr_plan_schedule(tr_plan *plan)
{
    for (tr_consumer stuck = try_to_schedule(plan); stuck.node; stuck = try_to_schedule(plan)) {
        tr_edge *edge = &stuck.node->inputs.items[stuck.input];
        tr_node *source;
        if (tr_node_scan_below(edge->node)) {
            source = repeat_scan(plan->pool, edge->node);
        } else {
            source = tr_node_new(plan->pool, TR_NODE_SORT, edge->node->position, edge->node);
            source->uses = edge->node->uses;
        }
        edge->node = source;
        tr_plan_refresh(plan);
    }
}
