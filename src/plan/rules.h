/* The rewrite rules, each in a file that states its identity and its guard, and what they share. */
#pragma once

#include "plan/plan.h"

void tr_rule_cogroup_join(tr_plan *plan);
void tr_rule_push_filters(tr_plan *plan);
void tr_rule_aggregates(tr_plan *plan);
void tr_rule_top_n(tr_plan *plan);
void tr_rule_joined_rows(tr_plan *plan);
void tr_rule_push_extraction(tr_plan *plan);
void tr_rule_skip_key_order(tr_plan *plan);
void tr_rule_join_sides(tr_plan *plan);
void tr_rule_late_parsing(tr_plan *plan);
void tr_rule_share_values(tr_plan *plan);
void tr_rule_prune(tr_plan *plan);

/* Works out `nodes`, and each node's number and consumers, after the graph has changed. */
void tr_plan_refresh(tr_plan *plan);

/* Makes the consumers of `node` read `replacement`. */
void tr_plan_replace(tr_node *node, tr_node *replacement);

/* Sets each node's `uses`: to what is really used, or to everything. */
void tr_plan_find_uses(tr_plan *plan);
void tr_plan_use_everything(tr_plan *plan);

/* Gives each input of a merging node a scan and steps of its own, which it reads at its own pace.
 */
void tr_plan_separate_merged_inputs(tr_plan *plan);

void tr_plan_schedule(tr_plan *plan);

tr_status tr_plan_list_inputs(tr_task *task, tr_plan *plan);
void tr_plan_split_inputs(const tr_task *task, tr_plan *plan, tr_split_settings settings);

/* A place at which a rule looks at expressions: they are over the columns of `input`. */
typedef struct tr_site {
    tr_plan *plan;
    tr_node *input;
    void *context;
} tr_site;

/* Rewrites every expression of the plan. The rewriter's context is a tr_site. */
void tr_plan_rewrite_exprs(tr_plan *plan, tr_expr_rewriter *rewriter, void *context);

/* A value computed from one column, that may be had more cheaply where the column is made. */
typedef struct tr_derivation {
    /* Adds the value to the node that makes `column`, if it can, and gives its column there. */
    bool (*add)(const tr_site *site, const tr_expr *value, tr_node *maker, uint32_t column,
                uint32_t *out);
    bool keeps_null; /* null gives null, so the value may be made below an outer join */
} tr_derivation;

/* Follows `column` of the site's input down to its maker, adds the value there, and carries it
 * back up. Returns the column that now holds it, or NULL. */
const tr_expr *tr_derive(const tr_site *site, const tr_derivation *how, const tr_expr *value,
                         uint32_t column);
