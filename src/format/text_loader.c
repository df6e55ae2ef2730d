/* TextLoader: each line as one field. An empty line is an empty string, not null. */
#include "format/delimited.h"

static tr_status configure(tr_task *task, const tr_format_setup *setup, tr_format_use *use)
{
    tr_delimited_style *style = TR_POOL_NEW(setup->pool, tr_delimited_style, 1);
    *style = (tr_delimited_style){
        .delimiter = "\n",
        .delimiter_length = 1,
        .is_whole_line = true,
        .properties = setup->properties,
    };
    use->settings = style;
    return setup->options.count == 0 ? TR_OK : TR_FAIL(task, "TextLoader takes no arguments");
}

static tr_status read_splits(tr_task *task, const void *settings, const tr_scan_request *request,
                             tr_splits splits)
{
    return tr_delimited_read(task, settings, request, splits);
}

const tr_format tr_text_loader_formats[] = {
    {.name = "TextLoader", .configure = configure, .read_combined = read_splits},
    {0},
};
