#include "format/format.h"

#include "data/list.h"
#include "data/text_print.h"

static const tr_format *const tables[] = {
    tr_pig_storage_formats, tr_text_loader_formats, tr_multi_storage_formats, tr_csv_formats,
    tr_fixed_width_formats, tr_regex_formats,       tr_xml_formats,           tr_json_formats,
    tr_bin_formats,         tr_avro_formats,        tr_inter_formats,
};

static bool is_in_packages(const char *packages, const char *package, size_t length)
{
    while (*packages) {
        size_t listed_length = strcspn(packages, " ");
        if (listed_length == length && memcmp(packages, package, length) == 0)
            return true;
        packages += listed_length + (packages[listed_length] == ' ');
    }
    return false;
}

static const char *without_package(const char *name)
{
    const char *last_dot = strrchr(name, '.');
    return last_dot ? last_dot + 1 : name;
}

static const tr_format *look_up(const char *name)
{
    const char *class_name = without_package(name);
    for (size_t i = 0; i < TR_LENGTH(tables); i++) {
        for (const tr_format *format = tables[i]; format->name; format++) {
            const char *packages = format->packages ? format->packages : TR_BUILTIN_PACKAGE;
            if (strcmp(format->name, class_name) == 0 &&
                (class_name == name ||
                 is_in_packages(packages, name, (size_t)(class_name - name) - 1)))
                return format;
        }
    }
    return NULL;
}

static tr_status refuse(tr_task *task, const char *name)
{
    static const char *const refusals[][2] = {
        {"OrcStorage", "is not supported; convert the data to Avro or text"},
        {"TrevniStorage", "is not supported; convert the data to Avro or text"},
        {"HBaseStorage", "is not supported; Trotter reads and writes only files"},
        {"AccumuloStorage", "is not supported; Trotter reads and writes only files"},
        {"ParquetLoader", "is not supported yet"},
        {"ParquetStorer", "is not supported yet"},
        {"HCatLoader", "is not supported yet"},
        {"HCatStorer", "is not supported yet"},
    };
    for (size_t i = 0; i < TR_LENGTH(refusals); i++) {
        if (strcmp(without_package(name), refusals[i][0]) == 0)
            return TR_FAIL(task, "%s %s", refusals[i][0], refusals[i][1]);
    }
    return TR_FAIL(task, "the loader or storer %s is unknown or not supported yet", name);
}

static tr_status accept_input(tr_task *task, tr_pool *pool, const void *settings,
                              tr_file_entries files)
{
    (void)task;
    (void)pool;
    (void)settings;
    (void)files;
    return TR_OK;
}

tr_status tr_format_find(tr_task *task, const tr_format_setup *setup, tr_format_use *out)
{
    const tr_format *found = look_up(setup->name);
    if (!found)
        return refuse(task, setup->name);
    if (setup->is_store && !found->write)
        return TR_FAIL(task, "%s can load, but not store", found->name);
    if (!setup->is_store && !found->read && !found->read_combined)
        return TR_FAIL(task, "%s can store, but not load", found->name);
    tr_format *format = tr_pool_copy(setup->pool, found, sizeof *found);
    if (!format->check_input)
        format->check_input = accept_input;
    *out = (tr_format_use){
        .format = format,
        .schema = setup->is_store ? setup->schema : tr_type_text_row(),
    };
    return format->configure(task, setup, out);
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
    return (tr_format_use){.format = &dump, .line_style = {"(", {",", 1}, ")\n"}};
}
