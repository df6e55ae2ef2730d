#include "interp/import_list.h"

#include "func/registry.h"
#include "lang/walk.h"

static const char *packages_of(const tr_binder *binder)
{
    return tr_name_map_get(&binder->properties, "udf.import.list");
}

/* As in PigContext, the listed packages come before the built-in one. */
static tr_status complete_name(void *context, tr_name_role role, tr_position position,
                               const char **name)
{
    (void)position;
    tr_binder *binder = context;
    if (role != TR_NAME_FUNCTION || tr_name_map_get(&binder->definitions, *name))
        return TR_OK;
    for (const char *at = packages_of(binder); *(at += strspn(at, ": "));) {
        int length = (int)strcspn(at, ": ");
        const char *dot = at[length - 1] == '.' ? "" : ".";
        const char *full_name = tr_pool_printf(binder->pool, "%.*s%s%s", length, at, dot, *name);
        if (tr_registry_find(binder->pool, full_name).count > 0) {
            *name = full_name;
            break;
        }
        at += length;
    }
    return TR_OK;
}

tr_status tr_apply_import_list(tr_binder *binder, const tr_statement *statement)
{
    return packages_of(binder) ? tr_walk_names(statement, complete_name, binder) : TR_OK;
}
