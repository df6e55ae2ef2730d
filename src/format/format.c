#include "format/format.h"

#include "data/list.h"
#include "data/text_print.h"

static const tr_format *const formats[] = {
    &tr_pig_storage,
    &tr_text_loader,
};

tr_status tr_format_find(tr_task *task, tr_pool *pool, const char *name, tr_strings options,
                         tr_format_use *out)
{
    static const char package[] = "org.apache.pig.builtin.";
    const char *short_name = name ? name : tr_pig_storage.name;
    if (strncmp(short_name, package, strlen(package)) == 0)
        short_name += strlen(package);
    for (size_t i = 0; i < TR_LENGTH(formats); i++) {
        if (strcmp(formats[i]->name, short_name) == 0) {
            out->format = formats[i];
            return formats[i]->configure(task, pool, options, &out->settings);
        }
    }
    return TR_FAIL(task, "the loader or storer %s is unknown or not supported yet", name);
}

static tr_status write_dump(tr_task *task, const void *settings, const tr_vec *rows, tr_buffer *out)
{
    (void)settings;
    tr_field only_field = {NULL, rows->type};
    tr_type line_type = {TR_TUPLE, 1, &only_field};
    const tr_vec *lines;
    TR_TRY(tr_tuple_make(task, &line_type, rows->count, &rows, NULL, &lines));
    return tr_print_lines(task, lines, "", 0, out);
}

tr_format_use tr_format_for_dump(void)
{
    static const tr_format dump = {.name = "DUMP", .write = write_dump};
    return (tr_format_use){&dump, NULL};
}

tr_status tr_format_refuse_compressed(tr_task *task, const char *path)
{
    static const char *const endings[] = {".gz",  ".bz",     ".bz2", ".deflate",
                                          ".lz4", ".snappy", ".zst"};
    const char *ending = strrchr(path, '.');
    for (size_t i = 0; ending && i < TR_LENGTH(endings); i++) {
        if (strcmp(ending, endings[i]) == 0)
            return TR_FAIL(task, "%s: compression (%s) is not supported yet", path, ending);
    }
    return TR_OK;
}
