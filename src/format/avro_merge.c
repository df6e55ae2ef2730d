#include "format/avro_merge.h"

typedef struct schema_merger {
    tr_task *task;
    tr_pool *pool;
    const char *path;
    uint32_t depth;
    uint32_t type_count;
    /* The pairs of records being merged, so that recursion in both gives recursion. */
    struct open_pair {
        const tr_avro_schema *a;
        const tr_avro_schema *b;
        const tr_avro_schema *merged;
    } open[TR_AVRO_MAX_DEPTH];
} schema_merger;

static tr_status merge(schema_merger *merger, const tr_avro_schema *a, const tr_avro_schema *b,
                       const tr_avro_schema **out);

static tr_status refuse(schema_merger *merger, const char *problem)
{
    return TR_FAIL(merger->task, "cannot merge the Avro schema of '%s' with those before it: %s",
                   merger->path, problem);
}

static tr_status merge_field(schema_merger *merger, tr_avro_member *field,
                             const tr_avro_member *other)
{
    const json_t *own_default = json_object_get(field->json, "default");
    const json_t *other_default = json_object_get(other->json, "default");
    if (own_default && other_default && !json_equal(own_default, other_default))
        return refuse(merger, tr_pool_printf(merger->pool, "'%s' has two defaults", field->name));
    if (!own_default)
        field->json = other->json;
    return merge(merger, field->schema, other->schema, &field->schema);
}

static tr_status merge_fields(schema_merger *merger, const tr_avro_schema *a,
                              const tr_avro_schema *b, tr_avro_schema *merged)
{
    TR_UNSHARE(merger->pool, &merged->members);
    for (uint32_t i = 0; i < b->members.count; i++) {
        const tr_avro_member *field = &b->members.items[i];
        const tr_avro_member *known = tr_avro_member_named(a, field->name);
        if (known)
            TR_TRY(merge_field(merger, &merged->members.items[known - a->members.items], field));
        else
            TR_APPEND(merger->pool, &merged->members, *field);
    }
    merged->members_by_name = (tr_name_map){0};
    tr_avro_schema_index(merger->pool, merged);
    return TR_OK;
}

static tr_status merge_nested(schema_merger *merger, const tr_avro_schema *a,
                              const tr_avro_schema *b, const tr_avro_schema **out)
{
    for (uint32_t i = 0; i < merger->depth; i++) {
        *out = merger->open[i].merged;
        if (merger->open[i].a == a && merger->open[i].b == b)
            return TR_OK;
    }
    if (merger->depth == TR_AVRO_MAX_DEPTH)
        return refuse(merger, "the result nests too deep");
    tr_avro_schema *merged = tr_pool_copy(merger->pool, a, sizeof *a);
    merger->open[merger->depth++] = (struct open_pair){a, b, merged};
    if (a->kind == TR_AVRO_RECORD)
        TR_TRY(merge_fields(merger, a, b, merged));
    else
        TR_TRY(merge(merger, a->element, b->element, &merged->element));
    merger->depth--;
    *out = merged;
    return TR_OK;
}

static tr_status add_branch(schema_merger *merger, tr_avro_schema *merged,
                            const tr_avro_schema *branch)
{
    for (uint32_t i = 0; i < merged->members.count; i++) {
        const tr_avro_schema **known = &merged->members.items[i].schema;
        if ((*known)->kind == branch->kind && strcmp((*known)->name, branch->name) == 0)
            return merge(merger, *known, branch, known);
    }
    TR_APPEND(merger->pool, &merged->members, (tr_avro_member){.schema = branch});
    return TR_OK;
}

static tr_status add_branches(schema_merger *merger, tr_avro_schema *merged,
                              const tr_avro_schema *schema)
{
    if (schema->kind != TR_AVRO_UNION)
        return add_branch(merger, merged, schema);
    for (uint32_t i = 0; i < schema->members.count; i++)
        TR_TRY(add_branch(merger, merged, schema->members.items[i].schema));
    return TR_OK;
}

static tr_status merge_unions(schema_merger *merger, const tr_avro_schema *a,
                              const tr_avro_schema *b, const tr_avro_schema **out)
{
    tr_avro_schema *merged = TR_POOL_NEW(merger->pool, tr_avro_schema, 1);
    *merged = (tr_avro_schema){.kind = TR_AVRO_UNION, .name = tr_avro_kind_name(TR_AVRO_UNION)};
    *out = merged;
    const tr_avro_schema *x = tr_avro_without_null(a);
    const tr_avro_schema *y = tr_avro_without_null(b);
    if (x->kind == TR_AVRO_UNION || y->kind == TR_AVRO_UNION) {
        TR_TRY(add_branches(merger, merged, a));
        return add_branches(merger, merged, b);
    }
    TR_TRY(merge(merger, x, y, &x));
    TR_TRY(add_branch(merger, merged, tr_avro_primitive(TR_AVRO_NULL)));
    return add_branch(merger, merged, x);
}

static bool prints_as_string(tr_avro_kind kind)
{
    return tr_avro_kind_is_number(kind) || kind == TR_AVRO_ENUM || kind == TR_AVRO_STRING;
}

static tr_status merge(schema_merger *merger, const tr_avro_schema *a, const tr_avro_schema *b,
                       const tr_avro_schema **out)
{
    if (++merger->type_count > TR_AVRO_MAX_TYPES)
        return refuse(merger, "the result has too many types");
    if (a->kind == TR_AVRO_UNION || b->kind == TR_AVRO_UNION)
        return merge_unions(merger, a, b, out);
    if (a->kind == b->kind && a->kind >= TR_AVRO_RECORD)
        return merge_nested(merger, a, b, out);
    if (b->kind == TR_AVRO_NULL || (a->kind == b->kind && a->fixed_bytes == b->fixed_bytes))
        *out = a;
    else if (a->kind == TR_AVRO_NULL)
        *out = b;
    else if (tr_avro_kind_is_number(a->kind) && tr_avro_kind_is_number(b->kind))
        *out = a->kind > b->kind ? a : b;
    else if (prints_as_string(a->kind) && prints_as_string(b->kind))
        *out = tr_avro_primitive(TR_AVRO_STRING);
    else
        return refuse(
            merger, tr_pool_printf(merger->pool, "it has %s where they have %s", b->name, a->name));
    return TR_OK;
}

tr_status tr_avro_merge(tr_task *task, tr_pool *pool, const tr_avro_schema *so_far,
                        const tr_avro_schema *next, const char *path, const tr_avro_schema **out)
{
    schema_merger merger = {.task = task, .pool = pool, .path = path};
    return merge(&merger, so_far, next, out);
}
