/* The entry points of trotter.h that do work, and so may have something to report. */
#include <stdio.h>

#include "base/workers.h"
#include "fs/file.h"
#include "fs/output.h"
#include "interp/configuration.h"
#include "interp/dry_run.h"
#include "interp/report.h"
#include "interp/script.h"
#include "interp/stats.h"

/* What tr_run_on_large_stack hands to its thread. */
typedef struct script_run {
    trotter_session *session;
    trotter_mode mode;
    const char *name;
    const char *text; /* NULL if it is to be read from `path` */
    size_t length;
    const char *path;
    tr_status status;
} script_run;

static const char *keep_text(trotter_session *session, const char *text)
{
    return tr_pool_copy(&session->pool, text, strlen(text));
}

/* Also leaves no position behind for the next call's messages. */
static bool report(trotter_session *session, tr_status status)
{
    tr_report_warnings(&session->task, &session->expander);
    if (status != TR_OK)
        tr_report_failure(&session->task, &session->expander, status);
    session->task.position = (tr_position){0};
    return status == TR_OK;
}

bool trotter_set_property(trotter_session *session, const char *name, const char *value)
{
    return report(session, tr_session_set_property(session, keep_text(session, name),
                                                   keep_text(session, value)));
}

bool trotter_load_properties(trotter_session *session, const char *path)
{
    return report(session, tr_load_properties(session, keep_text(session, path)));
}

bool trotter_load_configuration(trotter_session *session)
{
    return report(session, tr_load_configuration(session));
}

void trotter_set_parameter(trotter_session *session, const char *name, const char *value)
{
    tr_name_map_set(&session->pool, &session->parameters.values, keep_text(session, name),
                    keep_text(session, value));
}

bool trotter_assign_parameter(trotter_session *session, const char *assignment)
{
    return report(session, tr_parameters_assign(&session->task, &session->pool,
                                                &session->parameters, assignment));
}

bool trotter_load_parameters(trotter_session *session, const char *path)
{
    return report(session,
                  tr_parameters_load(&session->task, &session->pool, &session->parameters, path));
}

bool trotter_write_stats(trotter_session *session, const char *path)
{
    return report(session, tr_write_stats(session, path));
}

void trotter_abandon_outputs(void)
{
    tr_output_abandon_all();
}

static tr_status read_script(const script_run *run, tr_script *script)
{
    trotter_session *session = run->session;
    if (run->text)
        return tr_script_add_text(session, script, run->name, run->text, run->length);
    const char *bootup = tr_find_bootup_script(session);
    if (bootup)
        TR_TRY(tr_script_add_file(session, script, bootup));
    return tr_script_add_file(session, script, run->path);
}

static tr_status run_script(const script_run *run)
{
    trotter_session *session = run->session;
    tr_script script = {.parameters.outer = &session->parameters};
    TR_TRY(read_script(run, &script));
    if (run->mode == TROTTER_DRY_RUN)
        return tr_dry_run(session, &script, run->path);
    TR_TRY(tr_script_run(session, &script));
    if (run->mode == TROTTER_RUN)
        return tr_run_waiting_stores(session);
    fprintf(stderr, "%s syntax OK\n", run->name);
    return TR_OK;
}

static void *run_on_thread(void *context)
{
    script_run *run = context;
    run->status = run_script(run);
    return NULL;
}

static trotter_result run_and_report(script_run run)
{
    trotter_session *session = run.session;
    session->binder.waiting_stores = (tr_nodes){0};
    session->stores = (tr_store_counts){0};
    session->failure = TROTTER_SCRIPT_ERROR;
    session->is_checking = run.mode != TROTTER_RUN;
    if (!tr_run_on_large_stack(run_on_thread, &run))
        run.status = TR_FAIL(&session->task, "the system would not start a thread");
    if (!report(session, run.status))
        return session->failure;
    if (session->stores.failed == 0)
        return TROTTER_SUCCESS;
    return session->stores.succeeded ? TROTTER_SOME_STORES_FAILED : TROTTER_ALL_STORES_FAILED;
}

trotter_result trotter_run(trotter_session *session, const char *name, const char *text,
                           size_t length)
{
    return run_and_report((script_run){.session = session,
                                       .name = keep_text(session, name),
                                       .text = text ? text : "",
                                       .length = length});
}

trotter_result trotter_run_file(trotter_session *session, const char *path, trotter_mode mode)
{
    const char *kept = path ? keep_text(session, path) : NULL;
    return run_and_report((script_run){
        .session = session, .mode = mode, .name = kept ? kept : "<stdin>", .path = kept});
}
