/* Piggybank's CSVExcelStorage and CSVLoader: their arguments. */
#include <strings.h>

#include "format/csv_read.h"
#include "format/csv_write.h"
#include "format/delimited.h"
#include "format/piggybank_text.h"

typedef struct csv_settings {
    tr_csv_input input;
    tr_csv_breaks breaks;
    const tr_name_map *properties;
} csv_settings;

/* The words that each argument may be. The first is the default. */
static const char *const multiline_words[] = {"NO_MULTILINE", "YES_MULTILINE", NULL};
static const char *const break_words[] = {
    [TR_CSV_UNCHANGED] = "NOCHANGE", [TR_CSV_UNIX] = "UNIX", [TR_CSV_WINDOWS] = "WINDOWS", NULL};
enum { SKIPS_HEADER = 1, WRITES_HEADER };
static const char *const header_words[] = {
    "DEFAULT",
    [SKIPS_HEADER] = "SKIP_INPUT_HEADER",
    [WRITES_HEADER] = "WRITE_OUTPUT_HEADER",
    "READ_INPUT_HEADER",
    "SKIP_OUTPUT_HEADER",
    NULL,
};

static tr_status choose(tr_task *task, const tr_format_setup *setup, uint32_t argument,
                        const char *const *words, uint32_t *out)
{
    const char *given = argument < setup->options.count ? setup->options.items[argument] : words[0];
    tr_text choices = {0};
    for (*out = 0; words[*out]; ++*out) {
        if (strcasecmp(given, words[*out]) == 0)
            return TR_OK;
        tr_text_printf(setup->pool, &choices, "%s%s", *out ? ", " : "", words[*out]);
    }
    return TR_FAIL(task, "CSVExcelStorage's argument %u is '%s', but must be one of %s",
                   argument + 1, given, tr_text_get(&choices));
}

static tr_status choose_delimiter(tr_task *task, const char *text, tr_csv_dialect *dialect)
{
    tr_delimited_style style = {0};
    TR_TRY(tr_delimited_set_delimiter(task, "CSVExcelStorage", text, &style));
    memcpy(dialect->delimiter, style.delimiter, style.delimiter_length);
    dialect->delimiter_length = style.delimiter_length;
    char first = dialect->delimiter[0];
    if (first == '"' || first == '\n' || first == '\r')
        return TR_FAIL(task, "CSVExcelStorage's delimiter cannot be a quote or a line break");
    return TR_OK;
}

static tr_status configure_excel(tr_task *task, const tr_format_setup *setup, tr_format_use *use)
{
    tr_strings options = setup->options;
    if (options.count > 4)
        return TR_FAIL(task, "CSVExcelStorage takes at most 4 arguments");
    csv_settings *csv = TR_POOL_NEW(setup->pool, csv_settings, 1);
    uint32_t multiline;
    uint32_t breaks;
    uint32_t header;
    TR_TRY(choose_delimiter(task, options.count ? options.items[0] : ",", &csv->input.dialect));
    TR_TRY(choose(task, setup, 1, multiline_words, &multiline));
    TR_TRY(choose(task, setup, 2, break_words, &breaks));
    TR_TRY(choose(task, setup, 3, header_words, &header));
    csv->input.dialect.is_multiline = multiline;
    csv->input.skips_header = header == SKIPS_HEADER;
    csv->input.notes = TR_POOL_NEW(setup->pool, tr_block_notes, 1);
    csv->breaks = breaks;
    csv->properties = setup->properties;
    use->settings = csv;
    if (setup->is_store && header == WRITES_HEADER)
        return tr_make_header_of_names(task, setup, use);
    return TR_OK;
}

static tr_status configure_loader(tr_task *task, const tr_format_setup *setup, tr_format_use *use)
{
    csv_settings *csv = TR_POOL_NEW(setup->pool, csv_settings, 1);
    csv->input.dialect = (tr_csv_dialect){",", 1, .drops_empty_last_field = true};
    csv->properties = setup->properties;
    use->settings = csv;
    if (setup->options.count > 0)
        return TR_FAIL(task, "CSVLoader takes no arguments; CSVExcelStorage takes a delimiter");
    return TR_OK;
}

static tr_status check_input(tr_task *task, tr_pool *pool, const void *settings,
                             tr_file_entries files)
{
    static const char property[] = "textinputformat.record.delimiter";
    const csv_settings *csv = settings;
    const char *ending = tr_name_map_get(csv->properties, property);
    if (ending && strcmp(ending, "\n") != 0 && strcmp(ending, "\r\n") != 0)
        return TR_FAIL(task, "loading CSV with %s set is not supported yet", property);
    if (csv->input.dialect.is_multiline)
        tr_block_notes_add(pool, csv->input.notes, files);
    return TR_OK;
}

static tr_status read_splits(tr_task *task, const void *settings, const tr_scan_request *request,
                             tr_splits splits)
{
    return tr_csv_read(task, &((const csv_settings *)settings)->input, request, splits);
}

static tr_status write_rows(tr_task *task, const void *settings, const tr_vec *rows, tr_buffer *out)
{
    const csv_settings *csv = settings;
    return tr_csv_write(task, &csv->input.dialect, csv->breaks, rows, out);
}

const tr_format tr_csv_formats[] = {
    {"CSVExcelStorage", TR_PIGGYBANK_PACKAGE, .configure = configure_excel,
     .check_input = check_input, .read_combined = read_splits, .write = write_rows},
    {"CSVLoader", TR_PIGGYBANK_PACKAGE, .configure = configure_loader, .check_input = check_input,
     .read_combined = read_splits},
    {0},
};
