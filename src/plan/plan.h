/* One run's plan: a copy of all that some STOREs depend on, rewritten and put in running order. */
#pragma once

#include "plan/node.h"

typedef struct tr_plan {
    tr_pool *pool;
    tr_pool *input_pool; /* for what grows with the number of files, and ends with the run */
    tr_nodes stores;
    tr_nodes nodes; /* inputs before their consumers; a node's `number` is its place here */

    /* Every node, in the order in which they finish. A node that holds rows, or reads them, sends
     * them out as it finishes: that is one stage, and ends at the next nodes that hold rows. */
    tr_nodes schedule;
} tr_plan;

/* Copies the script's nodes that `stores` need. */
void tr_plan_copy(tr_pool *pool, tr_nodes stores, tr_plan *out);

typedef struct tr_plan_settings {
    const char *rules_off; /* "all", or a comma-separated list of rule names */
    tr_split_settings splits;
} tr_plan_settings;

/* Lists the input files, applies the rules, schedules, and splits the inputs among the task's
 * workers. */
tr_status tr_plan_prepare(tr_task *task, tr_pool *input_pool, tr_plan *plan,
                          tr_plan_settings settings);

/* Fails if `rules_off` names a rule that does not exist. */
tr_status tr_plan_check_rule_names(tr_task *task, const char *rules_off);

const char *tr_plan_explain(const tr_plan *plan);

/* Whether rows that come in by this input go straight on to the node's consumers. */
bool tr_node_streams(const tr_node *node, uint32_t input);

/* Whether the node sends out rows as it finishes. */
bool tr_node_starts_stage(const tr_node *node);
