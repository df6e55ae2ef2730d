/* EXPLAIN: each stage as a tree, from the node that sends rows to the nodes that keep them. */
#include "data/number_print.h"
#include "plan/plan.h"

enum { DEEPEST_SHOWN = 12, DEEPEST_INDENT = 40 };

typedef struct writer {
    tr_pool *pool;
    tr_text text;
} writer;

#define PUT(out, ...) tr_text_printf((out)->pool, &(out)->text, __VA_ARGS__)

static void put_expr(writer *out, const tr_expr *expr, int depth);
static void put_operator(writer *out, const tr_node *node, int depth);

static void put_list(writer *out, tr_exprs exprs, const char *separator, int depth)
{
    PUT(out, "(");
    for (uint32_t i = 0; i < exprs.count; i++) {
        PUT(out, "%s", i ? separator : "");
        put_expr(out, exprs.items[i], depth + 1);
    }
    PUT(out, ")");
}

static void put_constant(writer *out, const tr_vec *value)
{
    tr_kind kind = value->type->kind;
    char number[TR_NUMBER_BYTES + 1] = "";
    if (tr_vec_is_null(value, 0))
        PUT(out, "null");
    else if (kind == TR_BOOLEAN)
        PUT(out, "%s", value->booleans[0] ? "true" : "false");
    else if (tr_kind_is_nested(kind))
        PUT(out, "a constant %s", tr_kind_name(kind));
    else if (kind == TR_CHARARRAY)
        PUT(out, "'%.*s'", (int)value->strs[0].length, tr_str_bytes(value->strs));
    else
        *tr_print_number(kind, value->data, 0, number) = '\0';
    PUT(out, "%s", number);
}

static void put_steps(writer *out, const tr_node *step, int depth)
{
    if (step->kind == TR_NODE_ELEMENTS)
        return;
    put_steps(out, tr_node_input(step), depth);
    PUT(out, ".{");
    put_operator(out, step, depth + 1);
    PUT(out, "}");
}

static void put_expr(writer *out, const tr_expr *expr, int depth)
{
    static const char *const operators[] = {
        " + ", " - ", " * ", " / ", " % ", " == ", " != ", " < ", " <= ", " > ", " >= "};
    static const char *const prefixes[TR_EXPR_NESTED + 1] = {
        [TR_EXPR_NEGATE] = "-",      [TR_EXPR_IS_NULL] = "is_null", [TR_EXPR_PRESENCE] = "presence",
        [TR_EXPR_NOT] = "not",       [TR_EXPR_AND] = "all",         [TR_EXPR_OR] = "any",
        [TR_EXPR_CASE] = "case",     [TR_EXPR_TUPLE] = "",          [TR_EXPR_ROW_JOIN] = "row",
        [TR_EXPR_AS_BAG] = "bag",    [TR_EXPR_BAG_CROSS] = "cross", [TR_EXPR_ROW_WIDTH] = "width",
        [TR_EXPR_ROW_PICK] = "pick",
    };
    if (depth > DEEPEST_SHOWN) {
        PUT(out, "...");
        return;
    }
    switch (expr->kind) {
    case TR_EXPR_COLUMN:
        PUT(out, "$%u", expr->index);
        break;
    case TR_EXPR_CONSTANT:
        put_constant(out, expr->constant);
        break;
    case TR_EXPR_SCALAR:
        PUT(out, "scalar #%u", expr->node->copy->number);
        break;
    case TR_EXPR_CAST:
        PUT(out, "(%s)", tr_type_describe(out->pool, expr->type));
        put_expr(out, expr->args.items[0], depth + 1);
        break;
    case TR_EXPR_ARITHMETIC:
    case TR_EXPR_COMPARE:
        put_list(out, expr->args, operators[expr->op], depth);
        break;
    case TR_EXPR_FIELD:
    case TR_EXPR_ROW_TAIL:
        put_expr(out, expr->args.items[0], depth + 1);
        PUT(out, ".$%u%s", expr->index, expr->kind == TR_EXPR_ROW_TAIL ? ".." : "");
        break;
    case TR_EXPR_LOOKUP:
        put_expr(out, expr->args.items[0], depth + 1);
        PUT(out, "#");
        put_constant(out, expr->constant);
        break;
    case TR_EXPR_NESTED:
        put_expr(out, expr->args.items[0], depth + 1);
        put_steps(out, expr->node, depth);
        break;
    default:
        PUT(out, "%s", expr->call ? expr->call->function->name : prefixes[expr->kind]);
        put_list(out, expr->args, ", ", depth);
    }
}

/* The steps of a block have no `uses`. */
static bool is_used(const tr_node *node, uint32_t column)
{
    return !node->uses || node->uses[column];
}

static void put_scan(writer *out, const tr_node *scan)
{
    const tr_split_plan *work = &scan->scan.work;
    PUT(out, "load '%s' with %s (%u files, %llu bytes, %u splits, %u combined splits):",
        scan->scan.location, scan->scan.loader.format->name, scan->scan.files.count,
        (unsigned long long)tr_splits_bytes(work->splits), work->splits.count, work->units.count);
    for (uint32_t i = 0; i < scan->scan.columns.count; i++) {
        const tr_scan_column *column = &scan->scan.columns.items[i];
        if (!is_used(scan, i))
            continue;
        if (column->field == TR_WHOLE_ROW || column->field == TR_ROW_WIDTH) {
            PUT(out, " $%u=%s", i, column->field == TR_WHOLE_ROW ? "whole row" : "width");
            continue;
        }
        PUT(out, " $%u=(%s)field %u", i, tr_type_describe(out->pool, column->type), column->field);
        if (column->map_key)
            PUT(out, "#'%.*s'", (int)column->map_key->length, tr_str_bytes(column->map_key));
    }
}

static void put_columns(writer *out, const tr_node *node, tr_exprs exprs, int depth)
{
    for (uint32_t i = 0; i < exprs.count; i++) {
        if (is_used(node, i)) {
            PUT(out, " $%u=", i);
            put_expr(out, exprs.items[i], depth);
        }
    }
}

static void put_aggregations(writer *out, const tr_node *group, uint32_t input)
{
    for (uint32_t i = 0; i < group->aggregates.count; i++) {
        const tr_aggregation *aggregation = &group->aggregates.items[i];
        uint32_t column = tr_node_key_count(group) + i;
        if (aggregation->input != input || !is_used(group, column))
            continue;
        tr_exprs kept = {0};
        for (uint32_t a = 0; a < aggregation->args.count; a++) {
            if (tr_aggregation_keeps(aggregation, group->uses[column], a))
                TR_APPEND(out->pool, &kept, aggregation->args.items[a]);
        }
        PUT(out, " $%u=%s", column, aggregation->call ? aggregation->call->function->name : "bag");
        put_list(out, kept, ", ", 0);
    }
}

static const char *join_name(const tr_node *join)
{
    const tr_lone_rows *lone = join->join.lone_rows;
    if (!join->join.gives_pairs)
        return lone[0] == TR_LONE_MATCHED || lone[1] == TR_LONE_MATCHED ? "semi-join" : "anti-join";
    static const char *const names[2][2] = {{"join", "right join"}, {"left join", "full join"}};
    return tr_node_key_count(join) ? names[lone[0] != TR_LONE_NONE][lone[1] != TR_LONE_NONE]
                                   : "cross";
}

static void put_sort_keys(writer *out, const tr_node *node, int depth)
{
    for (uint32_t i = 0; i < node->exprs.count; i++) {
        PUT(out, "%s", i ? ", " : " by ");
        put_expr(out, node->exprs.items[i], depth);
        PUT(out, "%s", node->descending.items[i] ? " desc" : "");
    }
}

static void put_operator(writer *out, const tr_node *node, int depth)
{
    static const char *const names[] = {
        [TR_NODE_UNNEST] = "flatten", [TR_NODE_UNION] = "union",   [TR_NODE_FILTER] = "filter",
        [TR_NODE_LIMIT] = "limit",    [TR_NODE_SCALAR] = "scalar",
    };
    if (node->merging != TR_MERGING_NONE)
        PUT(out, "%s ", node->merging == TR_MERGING_SORTED ? "merge" : "collected");
    switch (node->kind) {
    case TR_NODE_SCAN:
        put_scan(out, node);
        break;
    case TR_NODE_PROJECT:
        PUT(out, "project");
        put_columns(out, node, node->exprs, depth);
        break;
    case TR_NODE_AGGREGATE:
        PUT(out, "%s", node->aggregates.count ? "group" : "distinct");
        break;
    case TR_NODE_JOIN:
        PUT(out, "%s", join_name(node));
        break;
    case TR_NODE_SORT:
        PUT(out, "%s%s", node->exprs.count ? "sort" : "buffer",
            node->is_only_if_small ? " if small" : "");
        put_sort_keys(out, node, depth);
        break;
    case TR_NODE_RANK:
        PUT(out, "%srank", node->is_dense ? "dense " : "");
        put_sort_keys(out, node, depth);
        break;
    case TR_NODE_PRESELECT:
        PUT(out, "preselect %u", node->row_limit);
        put_sort_keys(out, node, depth);
        break;
    case TR_NODE_STORE:
        if (node->store.location)
            PUT(out, "store into '%s' with %s", node->store.location,
                node->store.storer.format->name);
        else
            PUT(out, "dump");
        break;
    default:
        PUT(out, "%s ", names[node->kind]);
        put_list(out, node->exprs, " and ", depth);
    }
}

/* What the node does with the rows of one input. */
static void put_input(writer *out, const tr_node *node, uint32_t input)
{
    tr_exprs keys = node->inputs.items[input].keys;
    bool is_held = input == node->join.build_side && node->merging == TR_MERGING_NONE;
    if (node->kind == TR_NODE_JOIN)
        PUT(out, ", %s %s", is_held ? "holding" : "streaming", input ? "right" : "left");
    if (node->kind == TR_NODE_UNION) {
        put_columns(out, node, keys, 0);
    } else if (keys.count) {
        PUT(out, " on ");
        put_list(out, keys, ", ", 0);
    }
    put_aggregations(out, node, input);
}

static void put_line(writer *out, const tr_node *node, const tr_consumer *edge, int indent)
{
    PUT(out, "%*s#%u ", 2 * (int)tr_min((size_t)indent, DEEPEST_INDENT), "", node->number);
    put_operator(out, node, 0);
    if (edge)
        put_input(out, node, edge->input);
    PUT(out, "  -- %s%sline %u\n", node->alias ? node->alias : "", node->alias ? ", " : "",
        node->position.line);
}

/* `is_shown` keeps what follows a union from being listed once for each way into it. */
static void put_consumers(writer *out, const tr_node *node, bool *is_shown, int indent)
{
    if (is_shown[node->number])
        return;
    is_shown[node->number] = true;
    indent += node->consumers.count > 1;
    for (uint32_t i = 0; i < node->consumers.count; i++) {
        const tr_consumer *edge = &node->consumers.items[i];
        put_line(out, edge->node, edge, indent);
        if (tr_node_streams(edge->node, edge->input))
            put_consumers(out, edge->node, is_shown, indent + (node->consumers.count > 1));
    }
}

const char *tr_plan_explain(const tr_plan *plan)
{
    writer out = {.pool = plan->pool};
    bool *is_shown = TR_POOL_NEW(plan->pool, bool, plan->nodes.count);
    uint32_t stage = 0;
    for (uint32_t i = 0; i < plan->schedule.count; i++) {
        const tr_node *node = plan->schedule.items[i];
        if (!tr_node_starts_stage(node))
            continue;
        if (node->scan.reader == TR_MERGING_NONE)
            PUT(&out, "stage %u\n", ++stage);
        else
            PUT(&out, "read on demand\n");
        put_line(&out, node, NULL, 1);
        put_consumers(&out, node, is_shown, 1);
    }
    return tr_text_get(&out.text);
}
