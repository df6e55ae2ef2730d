#include "interp/session.h"

#include <stdlib.h>

#include "data/zone.h"
#include "fs/file.h"
#include "fs/path.h"

trotter_session *trotter_open(void)
{
    trotter_session *session = aligned_alloc(alignof(trotter_session), sizeof *session);
    if (!session)
        return NULL;
    *session = (trotter_session){.settings = tr_settings_default()};
    tr_budget_init(SIZE_MAX / 2, &session->budget);
    tr_pool_init(&session->pool);
    session->task.budget = &session->budget;
    session->task.scratch = tr_arena_make(&session->budget);
    session->expander = (tr_expander){.task = &session->task, .pool = &session->pool};
    session->binder = (tr_binder){.task = &session->task, .pool = &session->pool};
    session->skew_reports.pool = &session->pool;
    session->settings.run.reports = &session->skew_reports;
    session->settings.properties = &session->binder.properties;
    return session;
}

void trotter_close(trotter_session *session)
{
    tr_pool_destroy(&session->pool);
    tr_arena_clear(&session->task.scratch);
    tr_budget_destroy(&session->budget);
    free(session);
}

tr_status tr_session_set_property(trotter_session *session, const char *name, const char *value)
{
    TR_TRY(tr_settings_set(&session->task, &session->pool, &session->settings, name, value));
    if (strcmp(name, "pig.datetime.default.tz") == 0 && *value)
        TR_TRY(tr_zone_set_default(&session->task, value));
    if (strcmp(name, "pig.import.search.path") == 0)
        session->expander.search_path = value;
    tr_name_map_set(&session->pool, &session->binder.properties, name, value);
    return TR_OK;
}

const char *tr_session_folder(trotter_session *session)
{
    return session->binder.folder ? session->binder.folder : tr_path_absolute(&session->pool, ".");
}

tr_status tr_session_resolve(trotter_session *session, const char *location, const char **out)
{
    tr_pool *pool = &session->pool;
    return tr_path_require_local(&session->task, pool,
                                 tr_path_resolve(pool, tr_session_folder(session), location), out);
}

tr_status tr_session_print(trotter_session *session, const char *text)
{
    return tr_file_add_text(&session->task, tr_file_standard_output(), text);
}
