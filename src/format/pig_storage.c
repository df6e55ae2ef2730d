/* PigStorage: lines of fields between delimiters, with no quoting. An empty field is null. */
#include <stdlib.h>
#include <strings.h>
#include <unistd.h>
#include <unistr.h>

#include "data/text_print.h"
#include "format/delimited.h"

typedef struct pig_storage {
    tr_delimited_style style;
    bool ignores_schema_file;
} pig_storage;

/* The escapes that StorageUtil reads: `\t`, `\x` with a hexadecimal byte, `\u` with a decimal one.
 */
static bool read_escaped_delimiter(const char *escape, char *out)
{
    if (escape[1] == 't') {
        *out = '\t';
        return true;
    }
    if (escape[1] != 'x' && escape[1] != 'u')
        return false;
    char *end;
    long byte = strtol(escape + 2, &end, escape[1] == 'x' ? 16 : 10);
    *out = (char)byte;
    return end > escape + 2 && *end == '\0' && byte >= 0 && byte <= UINT8_MAX;
}

static tr_status read_delimiter(tr_task *task, const char *text, tr_delimited_style *style)
{
    size_t length = strlen(text);
    if (length > 1 && text[0] == '\\' && read_escaped_delimiter(text, style->delimiter)) {
        style->delimiter_length = 1;
    } else if (length > 0 && (size_t)u8_mblen((const uint8_t *)text, length) == length) {
        memcpy(style->delimiter, text, length);
        style->delimiter_length = length;
    } else {
        return TR_FAIL(task, "PigStorage's delimiter must be a single character, not '%s'", text);
    }
    return TR_OK;
}

static tr_status read_flags(tr_task *task, const char *flags, pig_storage *storage)
{
    for (flags += strspn(flags, " "); *flags; flags += strspn(flags, " ")) {
        size_t length = strcspn(flags, " ");
        if (length != strlen("-noschema") || strncasecmp(flags, "-noschema", length) != 0)
            return TR_FAIL(task, "PigStorage's option %.*s is not supported yet", (int)length,
                           flags);
        storage->ignores_schema_file = true;
        flags += length;
    }
    return TR_OK;
}

static tr_status configure(tr_task *task, const tr_format_setup *setup, tr_format_use *use)
{
    tr_strings options = setup->options;
    pig_storage *storage = TR_POOL_NEW(setup->pool, pig_storage, 1);
    storage->style = (tr_delimited_style){"\t", 1, true};
    use->settings = storage;
    if (options.count > 2)
        return TR_FAIL(task, "PigStorage takes a delimiter and a string of options, and no more");
    if (options.count > 0)
        TR_TRY(read_delimiter(task, options.items[0], &storage->style));
    return options.count > 1 ? read_flags(task, options.items[1], storage) : TR_OK;
}

/* Pig would take types from a schema file beside the data, so ignoring one would change results. */
static tr_status check_input(tr_task *task, tr_pool *pool, const void *settings,
                             tr_file_entries files)
{
    if (files.count == 0 || ((const pig_storage *)settings)->ignores_schema_file)
        return TR_OK;
    const char *path = files.items[0].path;
    const char *last_slash = strrchr(path, '/');
    int folder_length = last_slash ? (int)(last_slash + 1 - path) : 0;
    const char *schema_path = tr_pool_printf(pool, "%.*s.pig_schema", folder_length, path);
    if (access(schema_path, F_OK) != 0)
        return TR_OK;
    return TR_FAIL(
        task, "reading the schema file %s is not supported yet; the option '-noschema' ignores it",
        schema_path);
}

static tr_status read_split(tr_task *task, const void *settings, const tr_scan_request *request,
                            const tr_split *split)
{
    return tr_delimited_read(task, &((const pig_storage *)settings)->style, request, split);
}

static tr_status write_rows(tr_task *task, const void *settings, const tr_vec *rows, tr_buffer *out)
{
    const tr_delimited_style *style = &((const pig_storage *)settings)->style;
    return tr_print_lines(task, rows, style->delimiter, style->delimiter_length, out);
}

const tr_format tr_pig_storage_formats[] = {
    {
        .name = "PigStorage",
        .configure = configure,
        .check_input = check_input,
        .read = read_split,
        .write = write_rows,
    },
    {0},
};
