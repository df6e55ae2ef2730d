#include "interp/stats.h"

#include "fs/file.h"
#include "fs/path.h"

static const char *const counter_names[TR_COUNTER_COUNT] = {
    [TR_COUNT_FOLDERS_LISTED] = "folders_listed",   [TR_COUNT_FILES_LISTED] = "files_listed",
    [TR_COUNT_FILES_OPENED] = "files_opened",       [TR_COUNT_SPLITS] = "splits",
    [TR_COUNT_COMBINED_SPLITS] = "combined_splits", [TR_COUNT_BYTES_READ] = "bytes_read",
    [TR_COUNT_BATCHES_READ] = "batches_read",       [TR_COUNT_ROWS_READ] = "rows_read",
    [TR_COUNT_ROWS_WRITTEN] = "rows_written",       [TR_COUNT_BYTES_WRITTEN] = "bytes_written",
};

tr_status tr_write_stats(trotter_session *session, const char *location)
{
    tr_task *task = &session->task;
    tr_pool *pool = &session->pool;
    const char *path;
    TR_TRY(tr_path_require_local(task, pool, location, &path));
    tr_text json = {0};
    for (int i = 0; i < TR_COUNTER_COUNT; i++)
        tr_text_printf(pool, &json, "%s\n  \"%s\": %llu", i ? "," : "{", counter_names[i],
                       (unsigned long long)task->counters[i]);
    tr_text_printf(pool, &json, "\n}\n");
    return tr_file_write_text(task, path, json.chars);
}
