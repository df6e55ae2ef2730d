#include "interp/script.h"

#include "fs/file.h"
#include "fs/path.h"
#include "fs/tree.h"
#include "interp/commands.h"
#include "interp/import_list.h"
#include "lang/parse.h"

/* Ends a script that runs itself. */
enum { DEEPEST_SCRIPT = 64 };

/* Pig's exit code tells a fault in files, parameters or commands from one in Pig Latin. */
static tr_status blame_surroundings(trotter_session *session, tr_status status)
{
    if (status != TR_OK)
        session->failure = TROTTER_IO_ERROR;
    return status;
}

/* Reading */

tr_status tr_script_add_text(trotter_session *session, tr_script *script, const char *name,
                             const char *text, size_t length)
{
    tr_task *task = &session->task;
    tr_pool *pool = &session->pool;
    tr_source source;
    tr_statements statements;
    TR_TRY(blame_surroundings(
        session, tr_prepare_source(task, pool, name, text, length, &script->parameters, &source)));
    TR_TRY(tr_parse_source(task, pool, &source, &statements));
    TR_APPEND(pool, &script->texts, tr_text_get(&source.text));
    for (uint32_t i = 0; i < statements.count; i++)
        TR_APPEND(pool, &script->statements, statements.items[i]);
    return TR_OK;
}

tr_status tr_script_add_file(trotter_session *session, tr_script *script, const char *path)
{
    tr_text text;
    TR_TRY(blame_surroundings(
        session, tr_file_read_text(&session->task, &session->pool, "the script", path, &text)));
    return tr_script_add_text(session, script, path ? path : "<stdin>", tr_text_get(&text),
                              text.length);
}

/* Other scripts */

/* After `cd`, Pig looks in the new folder in local mode, and in the process's own on a cluster. */
static const char *find_file(trotter_session *session, const char *location)
{
    const char *path;
    bool is_in_folder = session->binder.folder &&
                        tr_session_resolve(session, location, &path) == TR_OK &&
                        tr_tree_exists(path);
    return is_in_folder ? path : location;
}

static tr_status read_parameters(trotter_session *session, const tr_script_call *call,
                                 tr_parameters *parameters)
{
    tr_task *task = &session->task;
    for (uint32_t i = 0; i < call->parameter_files.count; i++)
        TR_TRY(tr_parameters_load(task, &session->pool, parameters,
                                  find_file(session, call->parameter_files.items[i])));
    for (uint32_t i = 0; i < call->assignments.count; i++)
        TR_TRY(tr_parameters_assign(task, &session->pool, parameters, call->assignments.items[i]));
    return TR_OK;
}

static tr_status run_called_script(trotter_session *session, const tr_script *caller,
                                   const tr_statement *statement)
{
    if (session->script_depth >= DEEPEST_SCRIPT)
        return TR_FAIL(&session->task, "scripts run scripts more than %d levels deep",
                       DEEPEST_SCRIPT);
    tr_script script = {.parameters.outer = &caller->parameters};
    TR_TRY(blame_surroundings(session,
                              read_parameters(session, &statement->script, &script.parameters)));
    TR_TRY(tr_script_add_file(session, &script, find_file(session, statement->script.path)));
    session->script_depth++;
    tr_status status = tr_script_run(session, &script);
    session->script_depth--;
    return status;
}

static tr_status explain(trotter_session *session, const tr_statement *statement)
{
    tr_pool *pool = &session->pool;
    session->task.position = statement->position;
    tr_nodes stores = session->binder.waiting_stores;
    tr_node *dump;
    if (statement->inputs.count > 0) {
        TR_TRY(tr_bind_store(&session->binder, statement, &dump));
        stores = (tr_nodes){&dump, 1};
    }
    const char *text;
    TR_TRY(tr_launch_explain(&session->task, pool, &session->settings, stores, &text));
    if (!statement->path)
        return tr_session_print(session, text);
    const char *path;
    TR_TRY(tr_session_resolve(session, statement->path, &path));
    if (tr_tree_is_folder(path))
        path = tr_pool_printf(pool, "%s/plan.txt", path);
    return tr_file_write_text(&session->task, path, text);
}

/* EXEC and EXPLAIN -script. The script has its own aliases, macros and STOREs; the caller's STOREs
 * go on waiting (GruntParser). */
static tr_status run_apart(trotter_session *session, const tr_script *caller,
                           const tr_statement *statement)
{
    tr_binder *binder = &session->binder;
    const tr_binder outer = *binder;
    const tr_macros outer_macros = session->expander.macros;
    const tr_statements outer_history = session->history;
    bool explains = statement->kind == TR_STATEMENT_EXPLAIN;
    binder->relations = (tr_name_map){0};
    binder->latest = NULL;
    binder->waiting_stores = (tr_nodes){0};
    session->expander.macros = (tr_macros){0};
    session->history = (tr_statements){0};
    session->is_checking = explains;

    tr_status status = run_called_script(session, caller, statement);
    if (status == TR_OK)
        status = explains ? explain(session, statement) : tr_run_waiting_stores(session);

    binder->relations = outer.relations;
    binder->latest = outer.latest;
    binder->waiting_stores = outer.waiting_stores;
    session->expander.macros = outer_macros;
    session->history = outer_history;
    session->is_checking = false;
    return status;
}

/* Statements */

tr_status tr_run_waiting_stores(trotter_session *session)
{
    tr_nodes stores = session->binder.waiting_stores;
    session->binder.waiting_stores = (tr_nodes){0};
    return tr_launch(&session->task, &session->pool, &session->settings, &session->expander, stores,
                     &session->stores);
}

static tr_status run_command(trotter_session *session, const tr_script *script,
                             const tr_statement *statement)
{
    if (statement->script.path && statement->command == TR_COMMAND_EXEC)
        return run_apart(session, script, statement);
    if (statement->script.path)
        return run_called_script(session, script, statement);
    if (tr_command_needs_stores(statement->command))
        TR_TRY(tr_run_waiting_stores(session));
    session->task.position = statement->position;
    return blame_surroundings(session, tr_run_command(session, statement));
}

static tr_status store(trotter_session *session, const tr_statement *statement)
{
    tr_node *node;
    TR_TRY(tr_bind_store(&session->binder, statement, &node));
    TR_APPEND(&session->pool, &session->binder.waiting_stores, node);
    bool waits = session->settings.shares_runs || session->is_checking;
    return waits ? TR_OK : tr_run_waiting_stores(session);
}

/* Printed rows cannot be taken back, so a DUMP never shares a run that may have to be repeated. */
static tr_status dump(trotter_session *session, const tr_statement *statement)
{
    tr_node *node;
    TR_TRY(tr_bind_store(&session->binder, statement, &node));
    if (session->is_checking)
        return TR_OK;
    TR_TRY(tr_run_waiting_stores(session));
    return tr_launch_dump(&session->task, &session->pool, &session->settings, node);
}

static tr_status describe(trotter_session *session, const tr_statement *statement)
{
    const char *text;
    TR_TRY(tr_bind_describe(&session->binder, &statement->inputs.items[0], &text));
    return session->is_checking ? TR_OK : tr_session_print(session, text);
}

static tr_status run_statement(trotter_session *session, const tr_script *script,
                               const tr_statement *statement)
{
    session->task.position = statement->position;
    TR_TRY(tr_apply_import_list(&session->binder, statement));
    switch (statement->kind) {
    case TR_STATEMENT_DUMP:
        return dump(session, statement);
    case TR_STATEMENT_DESCRIBE:
        return describe(session, statement);
    case TR_STATEMENT_EXPLAIN:
        if (session->is_checking)
            return TR_OK;
        return statement->script.path ? run_apart(session, script, statement)
                                      : explain(session, statement);
    case TR_STATEMENT_SET:
        return tr_session_set_property(session, statement->alias, statement->text);
    case TR_STATEMENT_COMMAND:
        return session->is_checking ? TR_OK : run_command(session, script, statement);
    default:
        TR_APPEND(&session->pool, &session->history, statement);
        return statement->kind == TR_STATEMENT_STORE
                   ? store(session, statement)
                   : tr_bind_definition(&session->binder, statement);
    }
}

/* Batches */

static bool ends_batch(const trotter_session *session, const tr_statement *statement)
{
    if (statement->kind != TR_STATEMENT_COMMAND)
        return statement->kind == TR_STATEMENT_DUMP ||
               (statement->kind == TR_STATEMENT_STORE && !session->settings.shares_runs);
    return statement->command != TR_COMMAND_REGISTER && statement->command != TR_COMMAND_KILL;
}

/* Takes the statements from `*next` up to the first that runs STOREs. Pig acts on a SET as it reads
 * it, but resolves Pig Latin only when a batch ends, so a SET also affects what stands before it.
 */
static tr_status read_batch(trotter_session *session, tr_statements statements, uint32_t *next,
                            tr_statements *out)
{
    *out = (tr_statements){0};
    while (*next < statements.count) {
        const tr_statement *statement = statements.items[(*next)++];
        session->task.position = statement->position;
        if (statement->kind == TR_STATEMENT_SET)
            TR_TRY(tr_session_set_property(session, statement->alias, statement->text));
        else
            TR_APPEND(&session->pool, out, statement);
        if (ends_batch(session, statement))
            break;
    }
    return TR_OK;
}

tr_status tr_script_run(trotter_session *session, tr_script *script)
{
    for (uint32_t next = 0; next < script->statements.count;) {
        tr_statements batch;
        TR_TRY(read_batch(session, script->statements, &next, &batch));
        TR_TRY(tr_expand(&session->expander, &script->parameters, batch, &batch));
        for (uint32_t i = 0; i < batch.count; i++) {
            const tr_statement *statement = batch.items[i];
            if (statement->kind == TR_STATEMENT_COMMAND && statement->command == TR_COMMAND_QUIT)
                return TR_OK;
            TR_TRY(run_statement(session, script, statement));
        }
    }
    return TR_OK;
}
