/* FixedWidthLoader. A field is cut out, trimmed and parsed only when the plan asks for it. */
#include <strings.h>

#include "data/datetime.h"
#include "format/field_source.h"
#include "format/fixed_width.h"
#include "format/piggybank_text.h"
#include "func/text.h"

typedef struct fixed_scan {
    const tr_fixed_layout *layout;
    const tr_scan_request *request;
    const tr_str *lines;
    bool is_ascii;
} fixed_scan;

TR_INLINE size_t offset_of_place(const tr_str *line, uint32_t place, bool is_ascii)
{
    if (is_ascii || place >= line->length)
        return tr_min(place, line->length);
    return tr_min(tr_utf8_locate(tr_str_bytes(line), line->length, place).offset, line->length);
}

/* A field is null where its line ends before it. */
static tr_status cut_field(tr_task *task, const fixed_scan *scan, tr_place_range range, tr_sel sel,
                           tr_slices *out)
{
    TR_TRY(tr_slices_new(task, sel.count, out));
    uint8_t *is_missing = TR_SCRATCH(task, uint8_t, sel.count);
    for (uint32_t i = 0; i < sel.count; i++) {
        const tr_str *line = &scan->lines[tr_sel_row(sel, i)];
        const char *bytes = tr_str_bytes(line);
        size_t start = offset_of_place(line, range.start, scan->is_ascii);
        size_t end = offset_of_place(line, range.end, scan->is_ascii);
        is_missing[i] = start == end;
        while (start < end && (unsigned char)bytes[start] <= ' ')
            start++;
        while (start < end && (unsigned char)bytes[end - 1] <= ' ')
            end--;
        out->starts[i] = bytes + start;
        out->lengths[i] = (uint32_t)(end - start);
    }
    out->nulls = memchr(is_missing, 1, sel.count) ? is_missing : NULL;
    out->empty_is_null = true;
    out->is_ascii = scan->is_ascii;
    return TR_OK;
}

/* Java's parseBoolean: all but `true` is false. */
static tr_status parse_flags(tr_task *task, const tr_slices *text, const tr_vec **out)
{
    tr_vec *flags = TR_NEED(tr_vec_new(task, tr_type_of(TR_BOOLEAN), text->count));
    for (uint32_t i = 0; i < text->count; i++)
        flags->booleans[i] = text->lengths[i] == 4 && strncasecmp(text->starts[i], "true", 4) == 0;
    *out = flags;
    return tr_vec_add_nulls(task, flags, text->nulls);
}

/* Java's parseInt takes no fraction, exponent or suffix, as a cast would. */
static void blank_all_but_integers(tr_task *task, const tr_slices *text)
{
    for (uint32_t i = 0; i < text->count; i++) {
        const char *start = text->starts[i];
        uint32_t end = *start == '-' || *start == '+';
        while (end < text->lengths[i] && tr_is_digit(start[end]))
            end++;
        if (end < text->lengths[i]) {
            tr_task_warn(task, TR_WARN_NOT_A_NUMBER, start, text->lengths[i]);
            text->lengths[i] = 0;
        }
    }
}

static tr_status give_field(tr_task *task, void *context, uint32_t field, const tr_type *wanted,
                            tr_sel sel, const tr_vec **out)
{
    const fixed_scan *scan = context;
    const tr_type *type = scan->layout->schema->fields[field].type;
    tr_slices text;
    TR_TRY(cut_field(task, scan, scan->layout->ranges.items[field], sel, &text));
    if (type->kind == TR_BOOLEAN)
        return parse_flags(task, &text, out);
    if (type->kind == TR_INT || type->kind == TR_LONG)
        blank_all_but_integers(task, &text);
    bool saves_cast = type->kind == TR_BYTEARRAY && !tr_kind_is_nested(wanted->kind);
    TR_TRY(tr_parse_text(task, &text, saves_cast ? wanted : type, out));
    return type->kind == TR_DATETIME ? tr_fixed_width_in_utc(task, *out, out) : TR_OK;
}

static tr_status send_lines(tr_task *task, void *context, const tr_vec *lines)
{
    fixed_scan *scan = context;
    scan->lines = lines->strs;
    scan->is_ascii = lines->is_ascii;
    tr_field_source source = {scan, lines->count, scan->layout->schema->field_count,
                              .values = give_field};
    return tr_scan_send(task, scan->request, &source);
}

tr_status tr_fixed_width_read(tr_task *task, const void *settings, const tr_scan_request *request,
                              tr_splits splits)
{
    const tr_fixed_layout *layout = settings;
    fixed_scan scan = {.layout = layout, .request = request};
    return tr_visit_lines(task, layout->properties, layout->skips_header, request, splits,
                          send_lines, &scan);
}

tr_status tr_fixed_width_in_utc(tr_task *task, const tr_vec *datetimes, const tr_vec **out)
{
    tr_vec *moved = TR_NEED(tr_vec_share(task, datetimes));
    moved->longs = TR_SCRATCH(task, int64_t, datetimes->count);
    for (uint32_t i = 0; i < datetimes->count; i++)
        moved->longs[i] = tr_datetime_make(tr_datetime_millis(datetimes->longs[i]), TR_ZONE_UTC);
    *out = moved;
    return TR_OK;
}
