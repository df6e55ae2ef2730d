/* Piggybank's MultiStorage: delimited lines, in a folder for each value of some key fields. */
#include <stdlib.h>
#include <strings.h>

#include "data/list.h"
#include "data/text_print.h"
#include "format/delimited.h"
#include "fs/file_set.h"

enum { PARENT_PATH, KEY_FIELDS, COMPRESSION, DELIMITER, REMOVES_KEYS, MAX_OPTIONS };

typedef struct multi_storage {
    TR_LIST(uint32_t) keys;
    tr_delimited_style style;
    const char *ending; /* of the codec; folders have it too */
    bool removes_keys;
} multi_storage;

/* The printed fields of one row. */
typedef struct row_text {
    const tr_vec *values;
    uint32_t start;
    uint32_t count;
} row_text;

static tr_status read_keys(tr_task *task, const tr_format_setup *setup, multi_storage *storage)
{
    const char *list = setup->options.items[KEY_FIELDS];
    for (const char *at = list;; at++) {
        char *end;
        long field = strtol(at, &end, 10);
        const char *next = end + strspn(end, " ");
        if (end == at || field < 0 || field > INT32_MAX || (*next && *next != ',')) {
            return TR_FAIL(task, "MultiStorage needs field numbers such as '0' or '0,2', not '%s'",
                           list);
        }
        if (!tr_type_field(setup->schema, (uint32_t)field)) {
            return TR_FAIL(task, "MultiStorage's key is field %ld, but the last field is %u", field,
                           setup->schema->field_count - 1);
        }
        TR_APPEND(setup->pool, &storage->keys, (uint32_t)field);
        at = next;
        if (!*at)
            return TR_OK;
    }
}

/* As in Pig, a name that is not known means none, and then the properties count. */
static tr_status read_codec(tr_task *task, const tr_format_setup *setup, tr_codec *out)
{
    const char *name = setup->options.count > COMPRESSION ? setup->options.items[COMPRESSION] : "";
    if (strcasecmp(name, "gz") == 0)
        *out = TR_CODEC_GZIP;
    else if (strcasecmp(name, "bz2") == 0 || strcasecmp(name, "bz") == 0)
        *out = TR_CODEC_BZIP2;
    else
        return tr_codec_for_output(task, setup->properties, "", out);
    return TR_OK;
}

static tr_status configure(tr_task *task, const tr_format_setup *setup, tr_format_use *use)
{
    tr_strings options = setup->options;
    if (options.count <= KEY_FIELDS || options.count > MAX_OPTIONS) {
        return TR_FAIL(task, "MultiStorage takes a folder and key fields, and optionally a "
                             "compression, a delimiter and whether to remove the keys");
    }
    multi_storage *storage = TR_POOL_NEW(setup->pool, multi_storage, 1);
    TR_TRY(read_keys(task, setup, storage));
    TR_TRY(read_codec(task, setup, &use->codec));
    const char *delimiter = options.count > DELIMITER ? options.items[DELIMITER] : "\t";
    TR_TRY(tr_delimited_set_delimiter(task, "MultiStorage", delimiter, &storage->style));
    storage->ending = tr_codec_ending(use->codec);
    storage->removes_keys =
        options.count > REMOVES_KEYS && strcasecmp(options.items[REMOVES_KEYS], "true") == 0;
    use->settings = storage;
    use->has_own_codec = true;
    use->names_own_files = true;
    return TR_OK;
}

static tr_status append_text(tr_buffer *out, const char *text)
{
    return tr_buffer_append(out, text, strlen(text));
}

/* What stands for a key that cannot be the name of a folder in the output, or NULL. */
static const char *stand_in_for(const tr_str *key)
{
    static const char *const stand_ins[][2] = {
        {"", "null"}, {".", "%2E"}, {"..", "%2E%2E"}, {"_SUCCESS", "%5FSUCCESS"}};
    for (size_t i = 0; i < TR_LENGTH(stand_ins); i++) {
        if (key->length == strlen(stand_ins[i][0]) &&
            memcmp(tr_str_bytes(key), stand_ins[i][0], key->length) == 0)
            return stand_ins[i][1];
    }
    return NULL;
}

/* Appends one segment of a path, which cannot lead out of its folder. */
static tr_status append_key(row_text row, uint32_t field, tr_buffer *out)
{
    const tr_str *key = field < row.count ? &row.values->strs[row.start + field] : &(tr_str){0};
    const char *stand_in = stand_in_for(key);
    if (stand_in)
        return append_text(out, stand_in);
    TR_TRY(tr_buffer_append(out, tr_str_bytes(key), key->length));
    for (size_t i = out->length - key->length; i < out->length; i++) {
        if (out->bytes[i] == '/' || out->bytes[i] == '\0')
            out->bytes[i] = '-';
    }
    return TR_OK;
}

/* `a/b/a-b-0,000`: Pig prints the task's number with a thousands separator. */
static tr_status append_name(const multi_storage *storage, row_text row, tr_buffer *out)
{
    for (uint32_t i = 0; i < storage->keys.count; i++) {
        TR_TRY(append_key(row, storage->keys.items[i], out));
        TR_TRY(append_text(out, storage->ending));
        TR_TRY(append_text(out, "/"));
    }
    for (uint32_t i = 0; i < storage->keys.count; i++) {
        TR_TRY(append_key(row, storage->keys.items[i], out));
        TR_TRY(append_text(out, "-"));
    }
    TR_TRY(append_text(out, "0,000"));
    return append_text(out, storage->ending);
}

static bool is_removed(const multi_storage *storage, uint32_t field)
{
    for (uint32_t i = 0; storage->removes_keys && i < storage->keys.count; i++) {
        if (storage->keys.items[i] == field)
            return true;
    }
    return false;
}

/* As in Pig, the delimiter before a last field stays when that field is removed. */
static tr_status append_line(const multi_storage *storage, row_text row, tr_buffer *out)
{
    for (uint32_t field = 0; field < row.count; field++) {
        if (is_removed(storage, field))
            continue;
        const tr_str *text = &row.values->strs[row.start + field];
        TR_TRY(tr_buffer_append(out, tr_str_bytes(text), text->length));
        if (field + 1 < row.count)
            TR_TRY(
                tr_buffer_append(out, storage->style.delimiter, storage->style.delimiter_length));
    }
    return append_text(out, "\n");
}

static tr_status append_record(const multi_storage *storage, row_text row, tr_buffer *out)
{
    tr_file_record record = {0};
    TR_TRY(tr_buffer_append(out, &record, sizeof record));
    size_t start = out->length;
    TR_TRY(append_name(storage, row, out));
    record.name_length = out->length - start;
    TR_TRY(append_line(storage, row, out));
    record.length = out->length - start - record.name_length;
    memcpy(out->bytes + start - sizeof record, &record, sizeof record);
    return TR_OK;
}

/* The text of every field, row after row, and the offsets that part the rows. */
static tr_status print_fields(tr_task *task, const tr_vec *rows, const uint32_t **offsets,
                              const tr_vec **out)
{
    if (rows->type->kind == TR_ROW) {
        TR_TRY(tr_list_open(task, rows, offsets, out));
        return tr_print_values(task, *out, out);
    }
    uint32_t width = rows->type->field_count;
    const tr_vec **fields = TR_SCRATCH(task, const tr_vec *, width);
    for (uint32_t i = 0; i < width; i++)
        TR_TRY(tr_print_values(task, rows->children[i], &fields[i]));
    TR_TRY(tr_list_from_columns(task, tr_type_chararray_row(), rows->count, fields, width, &rows));
    return tr_list_open(task, rows, offsets, out);
}

static tr_status write_rows(tr_task *task, const void *settings, const tr_vec *rows, tr_buffer *out)
{
    const multi_storage *storage = settings;
    const uint32_t *offsets;
    const tr_vec *values;
    TR_TRY(print_fields(task, rows, &offsets, &values));
    size_t least_width = 0;
    for (uint32_t i = 0; i < storage->keys.count; i++)
        least_width = tr_max(least_width, storage->keys.items[i] + 1);
    for (uint32_t i = 0; i < rows->count; i++) {
        row_text row = {values, offsets[i], offsets[i + 1] - offsets[i]};
        if (row.count < least_width)
            tr_task_warn(task, TR_WARN_SHORT_ROW, NULL, 0);
        TR_TRY(append_record(storage, row, out));
    }
    return TR_OK;
}

const tr_format tr_multi_storage_formats[] = {
    {
        .name = "MultiStorage",
        .packages = TR_PIGGYBANK_PACKAGE,
        .configure = configure,
        .write = write_rows,
    },
    {0},
};
