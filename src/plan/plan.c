#include "plan/rules.h"

static const struct {
    const char *name;
    void (*apply)(tr_plan *plan);
} rules[] = {
    {"cogroup-join", tr_rule_cogroup_join},
    {"push-filters", tr_rule_push_filters},
    {"aggregates", tr_rule_aggregates},
    {"top-n", tr_rule_top_n},
    {"joined-rows", tr_rule_joined_rows},
    {"push-extraction", tr_rule_push_extraction},
    {"skip-key-order", tr_rule_skip_key_order},
    {"join-sides", tr_rule_join_sides},
    {"late-parsing", tr_rule_late_parsing},
    {"share-values", tr_rule_share_values},
    {"prune", tr_rule_prune},
};

/* `pass` is an address that marks the nodes seen. */
static tr_node *copy_node(tr_pool *pool, const void *pass, tr_node *node)
{
    if (node->visited_by == pass)
        return node->copy;
    tr_node *copy = tr_node_clone(pool, node);
    for (uint32_t i = 0; i < copy->inputs.count; i++)
        copy->inputs.items[i].node = copy_node(pool, pass, copy->inputs.items[i].node);
    tr_nodes scalars = tr_node_scalars(pool, copy);
    for (uint32_t i = 0; i < scalars.count; i++)
        copy_node(pool, pass, scalars.items[i]);
    node->visited_by = pass;
    node->copy = copy;
    return copy;
}

void tr_plan_copy(tr_pool *pool, tr_nodes stores, tr_plan *out)
{
    *out = (tr_plan){.pool = pool};
    const void *pass = tr_pool_take(pool, 1);
    for (uint32_t i = 0; i < stores.count; i++)
        TR_APPEND(pool, &out->stores, copy_node(pool, pass, stores.items[i]));
    tr_plan_refresh(out);
}

/* What a node waits for comes first: its scalars, and a join's build side. */
static void list_node(tr_plan *plan, const void *pass, tr_node *node)
{
    if (node->visited_by == pass)
        return;
    node->visited_by = pass;
    node->consumers.count = 0;
    node->consumers.items = NULL;
    tr_nodes scalars = tr_node_scalars(plan->pool, node);
    for (uint32_t i = 0; i < scalars.count; i++)
        list_node(plan, pass, scalars.items[i]->copy);
    if (node->kind == TR_NODE_JOIN)
        list_node(plan, pass, node->inputs.items[node->join.build_side].node);
    for (uint32_t i = 0; i < node->inputs.count; i++) {
        tr_node *input = node->inputs.items[i].node;
        list_node(plan, pass, input);
        TR_APPEND(plan->pool, &input->consumers, (tr_consumer){node, i});
    }
    tr_node_find_maker(node);
    node->number = plan->nodes.count;
    TR_APPEND(plan->pool, &plan->nodes, node);
}

void tr_plan_refresh(tr_plan *plan)
{
    plan->nodes = (tr_nodes){0};
    const void *pass = tr_pool_take(plan->pool, 1);
    for (uint32_t i = 0; i < plan->stores.count; i++)
        list_node(plan, pass, plan->stores.items[i]);
}

void tr_plan_replace(tr_node *node, tr_node *replacement)
{
    for (uint32_t i = 0; i < node->consumers.count; i++) {
        tr_consumer consumer = node->consumers.items[i];
        consumer.node->inputs.items[consumer.input].node = replacement;
    }
}

static bool is_word(const char *text, size_t length, const char *word)
{
    return length == strlen(word) && strncmp(text, word, length) == 0;
}

/* Sets a bit for each rule that the list names. */
static tr_status read_rule_names(tr_task *task, const char *list, uint32_t *named)
{
    *named = 0;
    for (list += strspn(list, ", "); *list; list += strspn(list, ", ")) {
        size_t length = strcspn(list, ", ");
        uint32_t matched = is_word(list, length, "all") ? UINT32_MAX : 0;
        for (size_t i = 0; i < TR_LENGTH(rules); i++)
            matched |= (uint32_t)is_word(list, length, rules[i].name) << i;
        if (!matched)
            return TR_FAIL(task, "there is no rule called '%.*s'", (int)length, list);
        *named |= matched;
        list += length;
    }
    return TR_OK;
}

tr_status tr_plan_check_rule_names(tr_task *task, const char *rules_off)
{
    uint32_t named;
    return read_rule_names(task, rules_off, &named);
}

tr_status tr_plan_prepare(tr_task *task, tr_pool *input_pool, tr_plan *plan,
                          tr_plan_settings settings)
{
    uint32_t switched_off;
    plan->input_pool = input_pool;
    TR_TRY(read_rule_names(task, settings.rules_off, &switched_off));
    tr_plan_separate_merged_inputs(plan);
    TR_TRY(tr_plan_list_inputs(task, plan));
    for (uint32_t i = 0; i < plan->nodes.count; i++)
        plan->nodes.items[i]->is_order_seen = true;
    for (size_t i = 0; i < TR_LENGTH(rules); i++) {
        /* Pruning comes last, and narrows this. */
        if (rules[i].apply == tr_rule_prune)
            tr_plan_use_everything(plan);
        if (switched_off & 1U << i)
            continue;
        rules[i].apply(plan);
        tr_plan_refresh(plan);
    }
    tr_plan_schedule(plan);
    tr_plan_split_inputs(task, plan, settings.splits);
    return TR_OK;
}
