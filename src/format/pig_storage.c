/* PigStorage: lines of fields between delimiters, with no quoting. An empty field is null. */
#include <strings.h>

#include "data/text_print.h"
#include "format/delimited.h"
#include "format/schema_file.h"

typedef struct flags {
    bool has_schema_file;
    bool ignores_schema_file;
    bool overwrites;
    tr_source_tag tag;
} flags;

static bool is_word(const char *word, const char *wanted)
{
    return strcasecmp(word, wanted) == 0;
}

static tr_status read_flag(tr_task *task, const char *flag, const char *next_word, flags *out)
{
    const char *name = flag + strspn(flag, "-");
    if (is_word(name, "schema")) {
        out->has_schema_file = true;
    } else if (is_word(name, "noschema")) {
        out->ignores_schema_file = true;
    } else if (is_word(name, "tagFile") || is_word(name, "tagsource")) {
        out->tag = TR_TAG_FILE_NAME;
    } else if (is_word(name, "tagPath")) {
        out->tag = out->tag == TR_TAG_NONE ? TR_TAG_PATH : out->tag;
    } else if (is_word(name, "overwrite")) {
        out->overwrites = !next_word || *next_word == '-' || is_word(next_word, "true");
    } else {
        return TR_FAIL(task,
                       "PigStorage has no option %s; it has -schema, -noschema, -tagFile, "
                       "-tagPath and -overwrite",
                       flag);
    }
    return TR_OK;
}

/* As in Pig, a word without a dash is passed over. */
static tr_status read_flags(tr_task *task, tr_pool *pool, const char *text, flags *out)
{
    char *rest;
    const char *word = strtok_r(tr_pool_copy(pool, text, strlen(text)), " =", &rest);
    while (word) {
        const char *next_word = strtok_r(NULL, " =", &rest);
        if (*word == '-')
            TR_TRY(read_flag(task, word, next_word, out));
        word = next_word;
    }
    return TR_OK;
}

static tr_status find_schema(tr_task *task, const tr_format_setup *setup, flags chosen,
                             tr_format_use *use)
{
    /* Pig cannot see a file that is yet to be written, so there AS alone must hold. */
    bool is_unseen = setup->waiting_store && setup->schema && !chosen.has_schema_file;
    if (chosen.ignores_schema_file || is_unseen)
        return TR_OK;
    const tr_type *schema;
    TR_TRY(tr_schema_file_find(task, setup, chosen.has_schema_file, &schema));
    if (!schema)
        return TR_OK;
    tr_fields fields = {0};
    if (chosen.tag != TR_TAG_NONE) {
        const char *name = chosen.tag == TR_TAG_PATH ? "INPUT_FILE_PATH" : "INPUT_FILE_NAME";
        TR_APPEND(setup->pool, &fields, (tr_field){name, tr_type_of(TR_CHARARRAY)});
    }
    for (uint32_t i = 0; i < schema->field_count; i++)
        TR_APPEND(setup->pool, &fields, schema->fields[i]);
    use->schema = tr_type_tuple(setup->pool, fields.items, fields.count);
    return TR_OK;
}

static tr_status configure(tr_task *task, const tr_format_setup *setup, tr_format_use *use)
{
    tr_strings options = setup->options;
    if (options.count > 2)
        return TR_FAIL(task, "PigStorage takes a delimiter and a string of options, and no more");
    flags chosen = {0};
    TR_TRY(read_flags(task, setup->pool, options.count > 1 ? options.items[1] : "", &chosen));
    tr_delimited_style *style = TR_POOL_NEW(setup->pool, tr_delimited_style, 1);
    *style = (tr_delimited_style){
        .empty_is_null = true, .tag = chosen.tag, .properties = setup->properties};
    const char *delimiter = options.count > 0 ? options.items[0] : "\t";
    TR_TRY(tr_delimited_set_delimiter(task, "PigStorage", delimiter, style));
    use->settings = style;
    if (!setup->is_store)
        return find_schema(task, setup, chosen, use);
    use->overwrites = chosen.overwrites;
    use->line_style = (tr_line_style){"", {style->delimiter, style->delimiter_length}, "\n"};
    if (!chosen.has_schema_file)
        return TR_OK;
    return tr_schema_file_add(task, setup, (tr_bytes){style->delimiter, style->delimiter_length},
                              use);
}

static tr_status read_splits(tr_task *task, const void *settings, const tr_scan_request *request,
                             tr_splits splits)
{
    return tr_delimited_read(task, settings, request, splits);
}

static tr_status write_rows(tr_task *task, const void *settings, const tr_vec *rows, tr_buffer *out)
{
    const tr_delimited_style *style = settings;
    return tr_print_lines(task, rows, style->delimiter, style->delimiter_length, out);
}

const tr_format tr_pig_storage_formats[] = {
    {
        .name = "PigStorage",
        .configure = configure,
        .read_combined = read_splits,
        .write = write_rows,
    },
    {0},
};
