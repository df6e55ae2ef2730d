#include "interp/stats.h"

#include <jansson.h>
#include <stdlib.h>
#include <unistr.h>

#include "fs/file.h"
#include "fs/path.h"

static const char *const counter_names[TR_COUNTER_COUNT] = {
    [TR_COUNT_FOLDERS_LISTED] = "folders_listed",   [TR_COUNT_FILES_LISTED] = "files_listed",
    [TR_COUNT_FILES_OPENED] = "files_opened",       [TR_COUNT_SPLITS] = "splits",
    [TR_COUNT_COMBINED_SPLITS] = "combined_splits", [TR_COUNT_BYTES_READ] = "bytes_read",
    [TR_COUNT_BATCHES_READ] = "batches_read",       [TR_COUNT_ROWS_READ] = "rows_read",
    [TR_COUNT_ROWS_WRITTEN] = "rows_written",       [TR_COUNT_BYTES_WRITTEN] = "bytes_written",
    [TR_COUNT_BYTES_SPILLED] = "bytes_spilled",
};

/* JSON must be UTF-8, which a key need not be. */
static json_t *text_of(tr_pool *pool, const char *bytes)
{
    tr_text valid = {0};
    for (size_t left = strlen(bytes); left > 0;) {
        ucs4_t character;
        uint8_t encoded[4];
        size_t length = (size_t)u8_mbtouc(&character, (const uint8_t *)bytes, left);
        tr_text_add(pool, &valid, (char *)encoded,
                    (size_t)u8_uctomb(encoded, character, sizeof encoded));
        bytes += length;
        left -= length;
    }
    return json_string(tr_text_get(&valid));
}

static json_t *describe_join(tr_pool *pool, const tr_skew_report *report)
{
    const char *plan = tr_pool_printf(pool, "{totalreducers=%u, partition.list=%s}",
                                      report->partition_count, report->partition_list);
    json_t *rows = report->partition_rows ? json_array() : json_null();
    for (uint32_t i = 0; report->partition_rows && i < report->partition_count; i++)
        json_array_append_new(rows, json_integer((json_int_t)report->partition_rows[i]));
    return json_pack("{s:i, s:i, s:o, s:o, s:o}", "line", (int)report->line, "totalreducers",
                     (int)report->partition_count, "partition.list",
                     text_of(pool, report->partition_list), "plan", text_of(pool, plan),
                     "partition.rows", rows);
}

tr_status tr_write_stats(trotter_session *session, const char *location)
{
    tr_task *task = &session->task;
    tr_pool *pool = &session->pool;
    const char *path;
    TR_TRY(tr_path_require_local(task, pool, location, &path));
    json_t *stats = json_object();
    for (int i = 0; i < TR_COUNTER_COUNT; i++)
        json_object_set_new(stats, counter_names[i], json_integer((json_int_t)task->counters[i]));
    json_t *joins = json_array();
    for (uint32_t i = 0; i < session->skew_reports.list.count; i++)
        json_array_append_new(joins, describe_join(pool, &session->skew_reports.list.items[i]));
    json_object_set_new(stats, "skewed_joins", joins);
    char *text = json_dumps(stats, JSON_INDENT(2));
    json_decref(stats);
    tr_pool_defer(pool, free, TR_NEED(text));
    return tr_file_write_text(task, path, tr_pool_printf(pool, "%s\n", text));
}
