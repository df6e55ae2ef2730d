/* JsonLoader and JsonStorage: an object on each line.
 *
 * The loader has a scanner of its own rather than simdjson, which suits whole documents that are
 * sound. Here a damaged line keeps the fields before the damage and must not disturb its
 * neighbours, and numbers are wanted as text, since they may have any length. And simdjson would
 * index every token only for a second pass to match the keys, where one pass that expects the keys
 * of the line before does both. Values are then converted a column at a time, and only if used. */
#include "format/field_source.h"
#include "format/json_decode.h"
#include "format/json_encode.h"
#include "format/json_record.h"
#include "format/line_walk.h"
#include "format/schema_file.h"
#include "lang/schema_text.h"

/* Keeps a batch of a wide schema within the cache. */
enum { MOST_VALUES_PER_BATCH = 32768 };

typedef struct json_scan {
    const tr_type *schema;
    const tr_scan_request *request;
} json_scan;

static tr_status find_schema_file(tr_task *task, const tr_format_setup *setup, const tr_type **out)
{
    if (tr_schema_file_find(task, setup, true, out) == TR_OK)
        return TR_OK;
    const char *cause = tr_pool_printf(setup->pool, "%s", task->error.message);
    return TR_FAIL(task, "JsonLoader needs a schema, as in JsonLoader('id:int'): %s", cause);
}

static tr_status configure_loader(tr_task *task, const tr_format_setup *setup, tr_format_use *use)
{
    if (setup->options.count > 1)
        return TR_FAIL(task, "JsonLoader takes one argument, the schema, or none");
    if (setup->options.count == 1)
        TR_TRY(tr_parse_schema_text(task, setup->pool, setup->options.items[0], &use->schema));
    else
        TR_TRY(find_schema_file(task, setup, &use->schema));
    use->settings = use->schema;
    return TR_OK;
}

static tr_status decode_field(tr_task *task, void *records, uint32_t field, const tr_type *wanted,
                              tr_sel sel, const tr_vec **out)
{
    (void)wanted;
    return tr_json_decode_field(task, *(const tr_json_records *)records, field, sel, out);
}

/* Sends a batch of the first lines, and takes them off `text`. */
static tr_status send_lines(tr_task *task, const tr_type *schema, const tr_scan_request *request,
                            tr_lines *text)
{
    size_t most = tr_min(request->batch_rows, MOST_VALUES_PER_BATCH / schema->field_count + 1);
    const char **starts = TR_SCRATCH(task, const char *, most + 1);
    const char **cursors = TR_SCRATCH(task, const char *, most);
    char *next = text->text;
    const char *end = next + text->length;
    uint32_t count = 0;
    for (starts[0] = next; count < most && next < end; starts[++count] = next) {
        const char *brace = tr_json_skip_blanks(next);
        cursors[count] = *brace == '{' ? brace : NULL;
        next = (char *)memchr(next, '\n', (size_t)(end - next)) + 1;
    }
    *text = (tr_lines){next, (size_t)(end - next)};

    tr_json_records records;
    TR_TRY(tr_json_match(task, schema, cursors, count, &records));
    for (uint32_t row = 0; row < count; row++) {
        const char *line_end = starts[row + 1] - 1;
        if (TR_UNLIKELY(cursors[row] != line_end) &&
            (!cursors[row] || tr_json_skip_blanks(cursors[row]) != line_end))
            tr_task_warn(task, TR_WARN_MALFORMED_RECORD, starts[row],
                         (size_t)(line_end - starts[row]));
    }
    tr_field_source source = {&records, count, schema->field_count, .values = decode_field};
    return tr_scan_send(task, request, &source);
}

static tr_status send_chunk(tr_task *task, void *context, tr_lines lines)
{
    const json_scan *scan = context;
    if (memchr(lines.text, '\r', lines.length))
        tr_chunk_drop_carriage_returns(task, &lines);
    tr_arena_mark mark = tr_arena_here(&task->scratch);
    while (lines.length > 0) {
        TR_TRY(send_lines(task, scan->schema, scan->request, &lines));
        tr_arena_release(&task->scratch, mark);
    }
    return TR_OK;
}

static tr_status read_splits(tr_task *task, const void *schema, const tr_scan_request *request,
                             tr_splits splits)
{
    tr_line_options options = {.read_bytes = request->read_bytes};
    return tr_walk_lines(task, splits, options, send_chunk, &(json_scan){schema, request});
}

static tr_status configure_storer(tr_task *task, const tr_format_setup *setup, tr_format_use *use)
{
    if (setup->options.count > 0)
        return TR_FAIL(task, "JsonStorage takes no arguments");
    if (setup->schema->kind != TR_TUPLE)
        return TR_FAIL(task, "JsonStorage needs a schema for its keys; name the fields with AS");
    use->settings = setup->schema;
    return tr_schema_file_add(task, setup, (tr_bytes){"\t", 1}, use);
}

static tr_status write_rows(tr_task *task, const void *schema, const tr_vec *rows, tr_buffer *out)
{
    return tr_json_encode_lines(task, rows, schema, out);
}

const tr_format tr_json_formats[] = {
    {.name = "JsonLoader", .configure = configure_loader, .read_combined = read_splits},
    {.name = "JsonStorage", .configure = configure_storer, .write = write_rows},
    {0},
};
