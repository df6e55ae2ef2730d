/* The operators of a plan. They form a graph: a node may feed several others.
 *
 * A column keeps its number for good. Rules add columns at the end and never remove one; what is
 * not needed is just never asked for. So a node never relies on how wide its input is. */
#pragma once

#include "format/format.h"
#include "fs/output.h"
#include "plan/expr.h"

typedef enum tr_node_kind {
    TR_NODE_SCAN,      /* `scan` */
    TR_NODE_PROJECT,   /* `exprs` */
    TR_NODE_UNNEST,    /* a row for each element of `exprs[0]`; `links` to the input (0) and element
                          (1) */
    TR_NODE_AGGREGATE, /* the edges' keys, then `aggregates`; null keys are equal */
    TR_NODE_JOIN,      /* `links` to the two inputs; null keys never match; `join` */
    TR_NODE_UNION,     /* the edges' keys are its columns */
    TR_NODE_RANK, /* `links` to the input (0) and the rank (1); neighbours tie if their `exprs` do
                   */

    /* These give the columns of their input. */
    TR_NODE_FILTER, /* rows for which all `exprs` are true */
    TR_NODE_SORT,   /* stable, by `exprs` and `descending`; with no key it only holds rows back */
    TR_NODE_LIMIT,  /* the first `exprs[0]` rows */
    TR_NODE_PRESELECT, /* may drop rows that are not among the first `row_limit` of those with
                          their edge's keys, by `exprs` and `descending` */

    TR_NODE_STORE,    /* writes the tuples or rows `exprs[0]`; `store` */
    TR_NODE_SCALAR,   /* keeps `exprs[0]` of its input's only row */
    TR_NODE_ELEMENTS, /* where the steps of a NESTED expression start; `exprs` give the types */
} tr_node_kind;

typedef struct tr_edge {
    tr_node *node;
    tr_exprs keys;

    /* Into an aggregate: the input of the script's GROUP whose rows these come from, and whether
     * each key of that input is sure to come along here too. */
    uint32_t origin;
    bool has_every_key;
} tr_edge;

typedef struct tr_aggregation {
    uint32_t input;
    const tr_call *call; /* NULL collects a bag of `args` */
    tr_exprs args;       /* a call has at most one */
    const tr_type *type;
} tr_aggregation;

/* Which rows of one side a join gives without a partner, with nulls for the other side. */
typedef enum tr_lone_rows { TR_LONE_NONE, TR_LONE_UNMATCHED, TR_LONE_MATCHED } tr_lone_rows;

/* What a JOIN or AGGREGATE relies on, if it merges its inputs as it reads them and holds no table.
 * Each input is then a scan and row-wise steps. */
typedef enum tr_merging { TR_MERGING_NONE, TR_MERGING_SORTED, TR_MERGING_CONTIGUOUS } tr_merging;

/* What is used of a column: nothing (0), or TR_USED with a bit for each field that is used of its
 * tuples. The last of those bits stands for all further fields. */
typedef uint64_t tr_use;
#define TR_USED ((tr_use)1 << 63)
#define TR_USED_WHOLE (~(tr_use)0)

TR_INLINE tr_use tr_use_of_field(uint32_t field)
{
    return (tr_use)1 << tr_min(field, 62);
}

/* Whether column `column` of the tuples of a bag or map is needed, given what is used of it. */
TR_INLINE bool tr_use_includes(tr_use use, const tr_type *list, uint32_t column)
{
    return use && (tr_type_element(list)->kind == TR_ROW || use & tr_use_of_field(column));
}

TR_INLINE bool tr_aggregation_keeps(const tr_aggregation *aggregation, tr_use use, uint32_t arg)
{
    return aggregation->call ? use != 0 : tr_use_includes(use, aggregation->type, arg);
}

typedef struct tr_consumer {
    tr_node *node;
    uint32_t input;
} tr_consumer;

struct tr_node {
    tr_node_kind kind;
    tr_position position;
    const char *alias; /* for messages; may be NULL */
    uint32_t depth;
    tr_node *maker; /* of its columns: itself, or the nearest input that does not pass columns on */
    TR_LIST(tr_edge) inputs;
    tr_exprs exprs;
    TR_LIST(bool) descending;
    TR_LIST(tr_link) links;
    TR_LIST(tr_aggregation) aggregates;
    uint32_t row_limit;
    tr_merging merging;
    bool is_dense;         /* a RANK that leaves no gap after a tie */
    bool is_only_if_small; /* a SORT that lets more than TR_SMALL_RESULT_ROWS pass unsorted */

    struct {
        const char *location;
        tr_format_use loader;
        TR_LIST(tr_scan_column) columns;
        uint32_t declared_width;
        tr_file_entries files;
        tr_split_plan work;
        tr_merging reader; /* of the node that pulls its rows, if one does */
    } scan;
    struct {
        bool gives_pairs;
        tr_lone_rows lone_rows[2];
        bool keeps_left_order;
        bool is_skewed;           /* the script says so */
        uint32_t partition_count; /* after PARALLEL, or 0 */
        uint32_t build_side;
    } join;
    struct {
        const char *location; /* NULL for DUMP */
        const char *part_name;
        tr_format_use storer;
        const tr_name_map *properties;
        tr_output *output; /* this and `codec` are set when the store is prepared */
        tr_codec codec;
    } store;

    struct {
        const tr_vec *value; /* one row, set when the node has run */
        bool has_many_rows;
    } scalar;

    /* In a script's node: its copy in the latest plan. */
    tr_node *copy;

    /* In a plan's node. */
    const void *visited_by;
    uint32_t number;
    TR_LIST(tr_consumer) consumers;
    tr_use *uses;
    bool is_order_seen; /* whether the order of its rows can show in a result */
};

typedef TR_LIST(tr_node *) tr_nodes;

/* Results up to this size come in key order, as from Pig's single reducer. */
enum { TR_SMALL_RESULT_ROWS = 65536 };

/* `input` may be NULL. */
tr_node *tr_node_new(tr_pool *pool, tr_node_kind kind, tr_position position, tr_node *input);
void tr_node_add_input(tr_pool *pool, tr_node *node, tr_edge edge);

/* Sets `maker`, which must be done again after the first input has changed. */
void tr_node_find_maker(tr_node *node);

/* A copy with lists of its own, and the same inputs. */
tr_node *tr_node_clone(tr_pool *pool, const tr_node *node);

tr_node *tr_node_project(tr_pool *pool, tr_node *input, tr_exprs exprs, tr_position position);

/* Adds the parts of an AND one by one. */
void tr_node_add_condition(tr_pool *pool, tr_node *filter, const tr_expr *condition);

/* Adds links to the first `count` columns of one side. */
void tr_node_link_columns(tr_pool *pool, tr_node *node, uint32_t side, uint32_t count);

TR_INLINE tr_node *tr_node_input(const tr_node *node)
{
    return node->inputs.items[0].node;
}

TR_INLINE bool tr_node_passes_columns(const tr_node *node)
{
    return node->kind >= TR_NODE_FILTER && node->kind <= TR_NODE_PRESELECT;
}

/* Whether a join may put nulls in the place of this side's columns. */
TR_INLINE bool tr_node_pads_side(const tr_node *join, uint32_t side)
{
    return join->join.lone_rows[1 - side] != TR_LONE_NONE;
}

/* Whether a join gives rows of this side, rather than only testing the other side against it. */
TR_INLINE bool tr_node_gives_side(const tr_node *join, uint32_t side)
{
    return join->join.gives_pairs || join->join.lone_rows[side] != TR_LONE_NONE;
}

TR_INLINE uint32_t tr_node_key_count(const tr_node *node)
{
    return node->inputs.items[0].keys.count;
}

uint32_t tr_node_width(const tr_node *node);
const tr_type *tr_node_column_type(const tr_node *node, uint32_t column);

tr_types tr_node_column_types(tr_pool *pool, const tr_node *node);

/* An expression for one column, or for each of `count` from `first` on. */
const tr_expr *tr_node_column(tr_pool *pool, const tr_node *node, uint32_t column);
tr_exprs tr_node_columns(tr_pool *pool, const tr_node *node, uint32_t first, uint32_t count);

/* How many columns the elements of a bag or map have: a tuple's fields, or the one row. */
TR_INLINE uint32_t tr_element_width(const tr_type *list)
{
    return tr_type_element(list)->field_count;
}

TR_INLINE const tr_type *tr_element_column_type(const tr_type *list, uint32_t column)
{
    const tr_type *element = tr_type_element(list);
    return element->kind == TR_ROW ? element : element->fields[column].type;
}

/* Calls `visit` with the place of each of the node's expressions, or of those over one input. */
typedef void tr_expr_visitor(const tr_expr **slot, void *context);
void tr_node_visit_exprs(tr_node *node, tr_expr_visitor *visit, void *context);
void tr_node_visit_input_exprs(tr_node *node, uint32_t input, tr_expr_visitor *visit,
                               void *context);

bool tr_node_is_random(tr_node *node);

/* The number of such a column of a scan, which gets one if it has none. */
uint32_t tr_node_scan_column(tr_pool *pool, tr_node *scan, tr_scan_column wanted);

/* The scan that `node` is, or comes from by row-wise steps that can be repeated; or NULL. */
tr_node *tr_node_scan_below(tr_node *node);

/* The SCALAR nodes, as the script has them, that the node's expressions read. */
tr_nodes tr_node_scalars(tr_pool *pool, tr_node *node);
