#include "format/piggybank_text.h"

#include "data/list.h"
#include "data/pack.h"
#include "data/text_print.h"
#include "format/delimited.h"

typedef struct line_visitor {
    tr_lines_visit *visit;
    void *context;
} line_visitor;

static tr_status accept_lines(tr_task *task, void *context, tr_batch *batch)
{
    const line_visitor *visitor = context;
    const tr_vec *lines;
    TR_TRY(tr_batch_column(task, batch, 0, &lines));
    return visitor->visit(task, visitor->context, lines);
}

tr_status tr_visit_lines(tr_task *task, const tr_name_map *properties, bool skips_header,
                         const tr_scan_request *request, tr_splits splits, tr_lines_visit *visit,
                         void *context)
{
    tr_delimited_style whole_lines = {"\n", 1, .is_whole_line = true, .skips_header = skips_header,
                                      .properties = properties};
    line_visitor visitor = {visit, context};
    tr_scan_column line = {.type = tr_type_of(TR_CHARARRAY), .position = task->position};
    tr_scan_request for_lines = {
        .columns = &line,
        .column_count = 1,
        .batch_rows = request->batch_rows,
        .read_bytes = request->read_bytes,
        .sink = {accept_lines, &visitor},
    };
    return tr_delimited_read(task, &whole_lines, &for_lines, splits);
}

static tr_status print_map(tr_task *task, const tr_vec *keys, const tr_vec *values, uint32_t first,
                           uint32_t end, tr_str *out)
{
    static const tr_str null = {.length = 4, .inlined = "null"};
    size_t most_bytes = sizeof "{}";
    for (uint32_t i = first; i < end; i++)
        most_bytes += sizeof "=null, " + keys->strs[i].length + values->strs[i].length;
    TR_TRY(tr_vec_check_string(task, most_bytes));
    char *text = TR_SCRATCH(task, char, most_bytes);
    char *next = stpcpy(text, "{");
    for (uint32_t i = first; i < end; i++) {
        const tr_str *value = tr_vec_is_null(values, i) ? &null : &values->strs[i];
        next = stpcpy(next, i > first ? ", " : "");
        next = mempcpy(next, tr_str_bytes(&keys->strs[i]), keys->strs[i].length);
        next = mempcpy(stpcpy(next, "="), tr_str_bytes(value), value->length);
    }
    *out = tr_str_view(text, (uint32_t)(stpcpy(next, "}") - text));
    return TR_OK;
}

static tr_status print_maps(tr_task *task, const tr_vec *maps, const tr_vec **out)
{
    const uint32_t *offsets;
    const tr_vec *entries;
    const tr_vec *values;
    TR_TRY(tr_list_open(task, maps, &offsets, &entries));
    TR_TRY(tr_print_as_java(task, entries->children[1], &values));
    tr_vec *texts = TR_NEED(tr_vec_new(task, tr_type_of(TR_CHARARRAY), maps->count));
    for (uint32_t row = 0; row < maps->count; row++) {
        TR_TRY(print_map(task, entries->children[0], values, offsets[row], offsets[row + 1],
                         &texts->strs[row]));
    }
    *out = texts;
    return tr_vec_add_nulls(task, texts, maps->nulls);
}

static tr_status print_unpacked(tr_task *task, const tr_vec *values, const void *context,
                                const tr_vec **out)
{
    (void)context;
    return tr_print_as_java(task, values, out);
}

tr_status tr_print_as_java(tr_task *task, const tr_vec *values, const tr_vec **out)
{
    if (values->type->kind == TR_DYNAMIC)
        return tr_dynamic_apply(task, values, print_unpacked, NULL, tr_type_of(TR_CHARARRAY), out);
    return values->type->kind == TR_MAP ? print_maps(task, values, out)
                                        : tr_print_values(task, values, out);
}

/* Pig's schema parser numbers the fields that have no name, by their kind. */
static const char *name_of(tr_pool *pool, tr_field field, uint32_t *unnamed_counts)
{
    if (field.name)
        return field.name;
    tr_kind kind = field.type->kind == TR_ROW ? TR_TUPLE : field.type->kind;
    if (!tr_kind_is_nested(kind))
        return tr_pool_printf(pool, "val_%u", unnamed_counts[TR_BYTEARRAY]++);
    return tr_pool_printf(pool, "%s_%u", tr_kind_name(kind), unnamed_counts[kind]++);
}

static tr_status write_names(tr_task *task, const tr_format_setup *setup, const tr_format_use *use,
                             tr_buffer *out)
{
    uint32_t count = setup->schema->field_count;
    uint32_t unnamed_counts[TR_KIND_COUNT] = {0};
    tr_field *fields = TR_POOL_NEW(setup->pool, tr_field, count);
    const tr_vec **names = TR_POOL_NEW(setup->pool, const tr_vec *, count);
    for (uint32_t i = 0; i < count; i++) {
        const char *name = name_of(setup->pool, setup->schema->fields[i], unnamed_counts);
        names[i] = tr_vec_constant_string(setup->pool, name, strlen(name));
        fields[i].type = names[i]->type;
    }
    const tr_vec *row;
    TR_TRY(tr_tuple_make(task, tr_type_tuple(setup->pool, fields, count), 1, names, NULL, &row));
    return use->format->write(task, use->settings, row, out);
}

tr_status tr_make_header_of_names(tr_task *task, const tr_format_setup *setup, tr_format_use *use)
{
    if (setup->schema->kind != TR_TUPLE)
        return TR_OK;
    tr_arena_mark mark = tr_arena_here(&task->scratch);
    tr_buffer line = tr_buffer_make(task->budget);
    tr_status status = write_names(task, setup, use, &line);
    if (status == TR_OK)
        use->header = (tr_bytes){tr_pool_copy(setup->pool, line.bytes, line.length), line.length};
    tr_buffer_clear(&line);
    tr_arena_release(&task->scratch, mark);
    return status;
}
