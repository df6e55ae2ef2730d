/* TextLoader: each line as one field. An empty line is an empty string, not null. */
#include "format/delimited.h"

static tr_status configure(tr_task *task, tr_pool *pool, tr_strings options, const void **settings)
{
    (void)pool;
    static const tr_delimited_style whole_lines = {"\n", 1, false};
    *settings = &whole_lines;
    return options.count == 0 ? TR_OK : TR_FAIL(task, "TextLoader takes no arguments");
}

static tr_status check_input(tr_task *task, tr_pool *pool, const void *settings,
                             tr_file_entries files)
{
    (void)pool;
    (void)settings;
    for (uint32_t i = 0; i < files.count; i++)
        TR_TRY(tr_format_refuse_compressed(task, files.items[i].path));
    return TR_OK;
}

static tr_status read_split(tr_task *task, const void *settings, const tr_scan_request *request,
                            const tr_split *split)
{
    return tr_delimited_read(task, settings, request, split);
}

const tr_format tr_text_loader = {
    .name = "TextLoader",
    .configure = configure,
    .check_input = check_input,
    .read = read_split,
};
