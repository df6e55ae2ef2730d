/* The interpreter. A script is parsed whole, and then its statements take effect in order. STOREs
 * gather until DUMP, EXEC or the end of the script, so that they can share their work. */
#include <stdlib.h>

#include "base/workers.h"
#include "interp/launch.h"
#include "interp/report.h"
#include "lang/parse.h"
#include "plan/bind.h"
#include "trotter.h"

struct trotter_session {
    tr_task task;
    tr_budget budget;
    tr_pool pool;
    tr_settings settings;
    tr_name_map parameters;
    tr_binder binder;
};

trotter_session *trotter_open(void)
{
    trotter_session *session = aligned_alloc(_Alignof(trotter_session), sizeof *session);
    if (!session)
        return NULL;
    *session = (trotter_session){.settings = tr_settings_default()};
    tr_budget_init(SIZE_MAX / 2, &session->budget);
    tr_pool_init(&session->pool);
    session->task.budget = &session->budget;
    session->task.scratch = tr_arena_make(&session->budget);
    session->binder = (tr_binder){.task = &session->task, .pool = &session->pool};
    return session;
}

void trotter_close(trotter_session *session)
{
    tr_pool_destroy(&session->pool);
    tr_arena_clear(&session->task.scratch);
    tr_budget_destroy(&session->budget);
    free(session);
}

static const char *keep_text(trotter_session *session, const char *text)
{
    return tr_pool_copy(&session->pool, text, strlen(text));
}

static bool report(trotter_session *session, tr_status status)
{
    tr_report_warnings(&session->task);
    if (status != TR_OK)
        tr_report_failure(&session->task, status);
    return status == TR_OK;
}

static tr_status set_property(trotter_session *session, const char *name, const char *value)
{
    TR_TRY(tr_settings_set(&session->task, &session->settings, name, value));
    tr_name_map_set(&session->pool, &session->binder.properties, name, value);
    return TR_OK;
}

bool trotter_set_property(trotter_session *session, const char *name, const char *value)
{
    session->task.position = (tr_position){0};
    return report(session,
                  set_property(session, keep_text(session, name), keep_text(session, value)));
}

void trotter_set_parameter(trotter_session *session, const char *name, const char *value)
{
    tr_name_map_set(&session->pool, &session->parameters, keep_text(session, name),
                    keep_text(session, value));
}

void trotter_abandon_outputs(void)
{
    tr_output_abandon_all();
}

static tr_status run_waiting_stores(trotter_session *session)
{
    tr_nodes stores = session->binder.waiting_stores;
    session->binder.waiting_stores = (tr_nodes){0};
    return tr_launch(&session->task, &session->pool, &session->settings, stores);
}

static tr_status print(trotter_session *session, const char *text)
{
    return tr_output_write(&session->task, tr_output_standard(&session->pool), text, strlen(text));
}

static tr_status explain(trotter_session *session, const tr_statement *statement)
{
    tr_nodes stores = session->binder.waiting_stores;
    tr_node *dump;
    if (statement->inputs.count > 0) {
        TR_TRY(tr_bind_store(&session->binder, statement, &dump));
        stores = (tr_nodes){&dump, 1};
    }
    const char *text;
    TR_TRY(tr_launch_explain(&session->task, &session->pool, &session->settings, stores, &text));
    return print(session, text);
}

static tr_status run_statement(trotter_session *session, const tr_statement *statement)
{
    session->task.position = statement->position;
    switch (statement->kind) {
    case TR_STATEMENT_STORE:
    case TR_STATEMENT_DUMP: {
        tr_node *store;
        TR_TRY(tr_bind_store(&session->binder, statement, &store));
        TR_APPEND(&session->pool, &session->binder.waiting_stores, store);
        return statement->kind == TR_STATEMENT_DUMP ? run_waiting_stores(session) : TR_OK;
    }
    case TR_STATEMENT_DESCRIBE: {
        const char *text;
        TR_TRY(tr_bind_describe(&session->binder, &statement->inputs.items[0], &text));
        return print(session, text);
    }
    case TR_STATEMENT_EXPLAIN:
        return explain(session, statement);
    case TR_STATEMENT_SET:
        return set_property(session, statement->alias, statement->text);
    case TR_STATEMENT_EXEC:
        return run_waiting_stores(session);
    default:
        return tr_bind_definition(&session->binder, statement);
    }
}

typedef struct script_run {
    trotter_session *session;
    const char *name;
    const char *text;
    size_t length;
    tr_status status;
} script_run;

static tr_status run_script(const script_run *script)
{
    trotter_session *session = script->session;
    tr_statements statements;
    TR_TRY(tr_parse_script(&session->task, &session->pool, script->name, script->text,
                           script->length, &session->parameters, &statements));
    for (uint32_t i = 0; i < statements.count; i++)
        TR_TRY(run_statement(session, statements.items[i]));
    return run_waiting_stores(session);
}

static void *run_on_thread(void *context)
{
    script_run *script = context;
    script->status = run_script(script);
    return NULL;
}

bool trotter_run(trotter_session *session, const char *name, const char *text, size_t length)
{
    script_run script = {session, keep_text(session, name), text, length, TR_OK};
    session->binder.waiting_stores = (tr_nodes){0};
    if (!tr_run_on_large_stack(run_on_thread, &script))
        script.status =
            TR_FAIL_AT(&session->task, (tr_position){0}, "the system would not start a thread");
    return report(session, script.status);
}
