#include "lang/expand.h"

#include "fs/file.h"
#include "fs/path.h"
#include "fs/tree.h"
#include "lang/mask.h"
#include "lang/parse.h"

typedef struct definition {
    const tr_statement *statement;
    uint32_t call_count;
    bool is_being_expanded;
} definition;

/* Definitions and imports */

static tr_status define(tr_expander *expander, const tr_statement *statement)
{
    const char *name = statement->macro.name;
    const definition *known = tr_name_map_get(&expander->macros.definitions, name);
    if (known && strcmp(known->statement->written, statement->written) != 0) {
        tr_position earlier = known->statement->position;
        return TR_FAIL_AT(expander->task, statement->position,
                          "the macro '%s' is already defined, at %s:%u", name, earlier.file,
                          earlier.line);
    }
    if (!known) {
        definition *added = TR_POOL_NEW(expander->pool, definition, 1);
        added->statement = statement;
        tr_name_map_set(expander->pool, &expander->macros.definitions, name, added);
    }
    return TR_OK;
}

/* Looks in the working folder, along the search path, and last beside the importing file. */
static const char *find_import(const tr_expander *expander, const tr_statement *import)
{
    tr_pool *pool = expander->pool;
    const char *path = tr_path_of_location(pool, import->path);
    if (!path || *path == '/' || tr_tree_exists(path))
        return import->path;
    for (const char *at = expander->search_path; at && *(at += strspn(at, ", "));) {
        int length = (int)strcspn(at, ",");
        const char *found = tr_pool_printf(pool, "%.*s/%s", length, at, path);
        if (tr_tree_exists(found))
            return found;
        at += length;
    }
    const char *beside =
        tr_path_join(pool, tr_path_parent(pool, import->position.file), path, strlen(path));
    return tr_tree_exists(beside) ? beside : import->path;
}

/* Gives no statements for a file that was imported before. */
static tr_status read_import(tr_expander *expander, tr_parameters *parameters,
                             const tr_statement *import, tr_statements *out)
{
    *out = (tr_statements){0};
    expander->task->position = import->position;
    const char *path;
    TR_TRY(tr_path_require_local(expander->task, expander->pool, find_import(expander, import),
                                 &path));
    const char *real = tr_path_real(expander->pool, path);
    if (tr_name_map_get(&expander->macros.imported, real))
        return TR_OK;
    tr_text text;
    TR_TRY(tr_file_read_text(expander->task, expander->pool, "the macro file", path, &text));
    tr_name_map_set(expander->pool, &expander->macros.imported, real, real);
    return tr_parse_script(expander->task, expander->pool, path, tr_text_get(&text), text.length,
                           parameters, out);
}

/* Takes in the definitions, also those of imported files, and adds the other statements. */
static tr_status gather(tr_expander *expander, tr_parameters *parameters, tr_statements statements,
                        tr_statements *out)
{
    for (uint32_t i = 0; i < statements.count; i++) {
        const tr_statement *statement = statements.items[i];
        tr_statements imported;
        if (statement->kind == TR_STATEMENT_MACRO) {
            TR_TRY(define(expander, statement));
        } else if (statement->kind == TR_STATEMENT_IMPORT) {
            TR_TRY(read_import(expander, parameters, statement, &imported));
            TR_TRY(gather(expander, parameters, imported, out));
        } else {
            TR_APPEND(expander->pool, out, statement);
        }
    }
    return TR_OK;
}

/* Calls */

static tr_status check_count(tr_expander *expander, const tr_statement *call, const char *verb,
                             const char *noun, uint32_t wanted, uint32_t given)
{
    if (wanted == given)
        return TR_OK;
    return TR_FAIL_AT(expander->task, call->position, "the macro '%s' %s %u %s%s, not %u",
                      call->macro.name, verb, wanted, noun, wanted == 1 ? "" : "s", given);
}

static tr_status check_call(tr_expander *expander, const tr_statement *call,
                            const definition *macro, uint32_t depth)
{
    tr_task *task = expander->task;
    const char *name = call->macro.name;
    if (!macro)
        return TR_FAIL_AT(task, call->position, "no macro called '%s' has been defined", name);
    if (macro->is_being_expanded)
        return TR_FAIL_AT(task, call->position, "the macro '%s' calls itself", name);
    if (depth >= TR_MAX_MACRO_DEPTH)
        return TR_FAIL_AT(task, call->position, "macros are nested more than %d levels deep",
                          TR_MAX_MACRO_DEPTH);
    if (++expander->macros.call_count > TR_MAX_MACRO_CALLS)
        return TR_FAIL_AT(task, call->position, "macros are called more than %d times",
                          TR_MAX_MACRO_CALLS);
    const tr_ast_macro *wanted = &macro->statement->macro;
    TR_TRY(check_count(expander, call, "takes", "argument", wanted->arguments.count,
                       call->macro.arguments.count));
    return check_count(expander, call, "returns", "relation", wanted->results.count,
                       call->macro.results.count);
}

static tr_status count_bytes(tr_expander *expander, const tr_statement *call, size_t bytes)
{
    expander->macros.expanded_bytes += bytes;
    if (expander->macros.expanded_bytes > TR_MAX_MACRO_BYTES)
        return TR_FAIL_AT(expander->task, call->position, "the macros expand to more than %zu MB",
                          TR_MAX_MACRO_BYTES / TR_MIB);
    return TR_OK;
}

static tr_status bind_names(tr_expander *expander, const tr_statement *call, tr_parameters *scope,
                            tr_strings names, tr_strings values)
{
    for (uint32_t i = 0; i < names.count; i++) {
        const char *earlier = tr_name_map_get(&scope->values, names.items[i]);
        if (earlier && strcmp(earlier, values.items[i]) != 0)
            return TR_FAIL_AT(expander->task, call->position,
                              "the macro '%s' uses the name '%s' twice, and gets two values for it",
                              call->macro.name, names.items[i]);
        tr_name_map_set(expander->pool, &scope->values, names.items[i], values.items[i]);
    }
    return TR_OK;
}

static tr_status parse_body(tr_expander *expander, const tr_parameters *parameters,
                            const tr_ast_macro *macro, const tr_statement *call, tr_statements *out)
{
    tr_pool *pool = expander->pool;
    tr_parameters scope = {.outer = parameters};
    TR_TRY(bind_names(expander, call, &scope, macro->arguments, call->macro.arguments));
    TR_TRY(bind_names(expander, call, &scope, macro->results, call->macro.results));

    tr_position start = macro->body_position;
    start.file = tr_pool_copy(pool, start.file, strlen(start.file));
    TR_APPEND(pool, &expander->expansions, (tr_expansion){start.file, call});
    tr_source source;
    TR_TRY(tr_substitute_parameters(expander->task, pool, macro->body, start, &scope, &source));
    TR_TRY(count_bytes(expander, call, tr_max(source.text.length, strlen(macro->body))));
    TR_TRY(tr_parse_source(expander->task, pool, &source, out));
    for (uint32_t i = 0; i < out->count; i++) {
        if (out->items[i]->kind == TR_STATEMENT_MACRO)
            return TR_FAIL_AT(expander->task, out->items[i]->position,
                              "a macro cannot be defined within a macro");
    }
    return TR_OK;
}

static tr_status expand_statements(tr_expander *expander, tr_parameters *parameters,
                                   tr_statements statements, uint32_t depth, tr_statements *out);

static tr_status expand_call(tr_expander *expander, tr_parameters *parameters,
                             const tr_statement *call, uint32_t depth, tr_statements *out)
{
    definition *macro =
        (definition *)tr_name_map_get(&expander->macros.definitions, call->macro.name);
    TR_TRY(check_call(expander, call, macro, depth));
    tr_statements body;
    TR_TRY(parse_body(expander, parameters, &macro->statement->macro, call, &body));

    uint32_t first = out->count;
    macro->is_being_expanded = true;
    tr_status status = expand_statements(expander, parameters, body, depth + 1, out);
    macro->is_being_expanded = false;
    TR_TRY(status);

    tr_mask mask = {.task = expander->task,
                    .pool = expander->pool,
                    .call = call,
                    .call_number = macro->call_count++,
                    .rewrites_text = expander->rewrites_text};
    tr_statements added = {out->count > first ? out->items + first : NULL, out->count - first};
    TR_TRY(tr_mask_aliases(&mask, added));
    return count_bytes(expander, call, mask.name_bytes);
}

static tr_status expand_statements(tr_expander *expander, tr_parameters *parameters,
                                   tr_statements statements, uint32_t depth, tr_statements *out)
{
    tr_statements gathered = {0};
    TR_TRY(gather(expander, parameters, statements, &gathered));
    for (uint32_t i = 0; i < gathered.count; i++) {
        if (gathered.items[i]->kind == TR_STATEMENT_MACRO_CALL)
            TR_TRY(expand_call(expander, parameters, gathered.items[i], depth, out));
        else
            TR_APPEND(expander->pool, out, gathered.items[i]);
    }
    return TR_OK;
}

tr_status tr_expand(tr_expander *expander, tr_parameters *parameters, tr_statements statements,
                    tr_statements *out)
{
    *out = (tr_statements){0};
    return expand_statements(expander, parameters, statements, 0, out);
}

const tr_statement *tr_expander_find_call(const tr_expander *expander, tr_position position)
{
    for (uint32_t i = 0; i < expander->expansions.count; i++) {
        if (expander->expansions.items[i].file == position.file)
            return expander->expansions.items[i].call;
    }
    return NULL;
}
