#include "exec/record.h"

#include <math.h>

#include "data/canonical.h"
#include "data/pack.h"

static size_t stored_bytes(const tr_type *type)
{
    return tr_kind_is_nested(type->kind) ? sizeof(tr_str) : tr_kind_bytes(type->kind);
}

static void add_tail(tr_layout *key)
{
    for (uint32_t bytes = sizeof(tr_str); bytes >= sizeof(int64_t); bytes /= 2) {
        for (uint32_t i = 0; i < key->field_count; i++) {
            tr_layout_field *field = &key->fields[i];
            if (stored_bytes(field->type) != bytes || !tr_type_has_variants(field->type))
                continue;
            field->original_offset = key->end;
            key->tail_string_count += bytes == sizeof(tr_str);
            key->end += bytes;
        }
    }
}

tr_layout tr_layout_make(tr_pool *pool, tr_layout_role role, tr_types types, size_t start)
{
    tr_layout layout = {.role = role, .field_count = types.count, .start = (uint32_t)start};
    layout.fields = TR_POOL_NEW(pool, tr_layout_field, types.count);
    size_t offset = start;
    for (size_t bytes = sizeof(tr_str); bytes > 0; bytes /= 2) {
        for (uint32_t i = 0; i < types.count; i++) {
            if (stored_bytes(types.items[i]) != bytes)
                continue;
            layout.fields[i].type = types.items[i];
            layout.fields[i].offset = (uint32_t)offset;
            layout.string_count += bytes == sizeof(tr_str);
            offset += bytes;
        }
    }
    layout.nulls_offset = (uint32_t)offset;
    if (role != TR_LAYOUT_KEYS_WITHOUT_NULLS)
        offset += (types.count + 7) / 8;
    layout.end = (uint32_t)tr_round_up(tr_max(offset, 1), 8);
    layout.tail_offset = layout.end;
    if (role != TR_LAYOUT_VALUES)
        add_tail(&layout);
    layout.used_end = layout.end > layout.tail_offset ? layout.end : (uint32_t)offset;
    return layout;
}

TR_KERNEL void point_at_records(char *first, size_t record_bytes, size_t count, char **out)
{
    for (size_t i = 0; i < count; i++)
        out[i] = first + i * record_bytes;
}

tr_status tr_records_new(tr_task *task, size_t record_bytes, uint32_t count, char ***out)
{
    *out = TR_SCRATCH(task, char *, count);
    return tr_records_place(&task->scratch, record_bytes, count, *out);
}

tr_status tr_records_place(tr_arena *arena, size_t record_bytes, uint32_t count, char **out)
{
    point_at_records(TR_NEED(tr_arena_take(arena, record_bytes * count)), record_bytes, count, out);
    return TR_OK;
}

tr_status tr_records_add(tr_arena *arena, size_t record_bytes, uint32_t count, tr_buffer *list,
                         char ***out)
{
    TR_TRY(tr_buffer_reserve(list, count * sizeof(char *)));
    *out = (char **)(list->bytes + list->length);
    TR_TRY(tr_records_place(arena, record_bytes, count, *out));
    list->length += count * sizeof(char *);
    return TR_OK;
}

tr_status tr_key_copy(tr_arena *arena, const tr_layout *key, const char *record, char **out)
{
    char *copy = *out = memcpy(TR_NEW(arena, char, key->end), record, key->end);
    for (size_t i = 0; i < key->string_count; i++)
        TR_TRY(tr_str_keep(arena, (tr_str *)copy + i));
    for (size_t i = 0; i < key->tail_string_count; i++)
        TR_TRY(tr_str_keep(arena, (tr_str *)(copy + key->tail_offset) + i));
    return TR_OK;
}

tr_status tr_records_take(tr_task *task, char *const *records, tr_sel sel, char *const **out)
{
    char **taken = sel.rows ? TR_SCRATCH(task, char *, sel.count) : NULL;
    for (uint32_t i = 0; taken && i < sel.count; i++)
        taken[i] = records[sel.rows[i]];
    *out = taken ? taken : records;
    return TR_OK;
}

/* Checks first, since threads would fight over a cache line that each of them wrote to. */
static void raise_flag(atomic_bool *flag)
{
    if (!atomic_load_explicit(flag, memory_order_relaxed))
        atomic_store_explicit(flag, true, memory_order_relaxed);
}

TR_INLINE void scatter(size_t width, const char *values, char *const *records, size_t offset,
                       size_t count)
{
    for (size_t i = 0; i < count; i++)
        memcpy(records[i] + offset, values + i * width, width);
}

/* NaN has many bit patterns, which are all one key. */
static void unify_nans(const tr_vec *column, char *const *records, size_t offset)
{
    for (uint32_t i = 0; i < column->count; i++) {
        if (column->type->kind == TR_DOUBLE && isnan(column->doubles[i]))
            memcpy(records[i] + offset, &(double){NAN}, sizeof(double));
        else if (column->type->kind == TR_FLOAT && isnan(column->floats[i]))
            memcpy(records[i] + offset, &(float){NAN}, sizeof(float));
    }
}

/* Short strings are copied too, into bytes that are then reused, to spare an unpredictable branch.
 */
static tr_status keep_strings(const tr_vec *column, char *const *records, size_t offset,
                              tr_arena *keep)
{
    const tr_str *strs = column->strs;
    size_t total = 0;
    for (size_t i = 0; i < column->count; i++)
        total += tr_str_is_inline(&strs[i]) ? 0 : strs[i].length;
    if (total == 0)
        return TR_OK;
    char *next = TR_NEW(keep, char, total);
    for (size_t i = 0, count = column->count; i < count; i++) {
        uint64_t is_long = -(uint64_t)!tr_str_is_inline(&strs[i]);
        tr_copy_padded(tr_str_bytes(&strs[i]), strs[i].length, next);
        tr_store_word((strs[i].tail & ~is_long) | ((uintptr_t)next & is_long),
                      records[i] + offset + offsetof(tr_str, tail));
        next += strs[i].length & is_long;
    }
    return TR_OK;
}

TR_INLINE tr_status write_values(const tr_vec *column, char *const *records, size_t offset,
                                 tr_arena *keep)
{
    tr_kind kind = column->type->kind;
    TR_WITH_FIXED_WIDTH(tr_kind_bytes(kind),
                        scatter(width, column->data, records, offset, column->count))
    return keep && tr_kind_is_view(kind) ? keep_strings(column, records, offset, keep) : TR_OK;
}

/* Writes the tail of a key, and gives what is to be compared. A string in the tail stays empty if
 * it would repeat the canonical one, as it mostly would. */
static tr_status write_originals(tr_task *task, const tr_layout_field *field, const tr_vec *column,
                                 char *const *records, tr_arena *keep, const tr_vec **canonical)
{
    tr_kind kind = field->type->kind;
    if (kind == TR_DYNAMIC && !tr_packed_has_variants(column))
        *canonical = column;
    else if (kind == TR_DYNAMIC || tr_kind_is_nested(kind))
        TR_TRY(tr_pack_canonical(task, column, canonical));
    else
        TR_TRY(tr_canonical(task, column, canonical));
    if (kind == TR_DATETIME)
        return write_values(column, records, field->original_offset, keep);

    if (tr_kind_is_nested(kind))
        TR_TRY(tr_pack(task, column, &column));
    tr_vec *originals = TR_NEED(tr_vec_new(task, column->type, column->count));
    for (uint32_t i = 0; i < column->count; i++) {
        bool repeats = tr_str_equal(&column->strs[i], &(*canonical)->strs[i]);
        originals->strs[i] = repeats ? (tr_str){0} : column->strs[i];
    }
    return write_values(originals, records, field->original_offset, keep);
}

static tr_status write_field(tr_task *task, const tr_layout *layout, uint32_t index,
                             const tr_vec *column, char *const *records, tr_arena *keep)
{
    tr_layout_field *field = &layout->fields[index];
    bool is_key = layout->role != TR_LAYOUT_VALUES;
    tr_kind kind = field->type->kind;
    if (field->original_offset)
        TR_TRY(write_originals(task, field, column, records, keep, &column));
    else if (tr_kind_is_nested(column->type->kind))
        TR_TRY(tr_pack(task, column, &column));
    TR_TRY(write_values(column, records, field->offset, keep));
    if (is_key && (kind == TR_FLOAT || kind == TR_DOUBLE))
        unify_nans(column, records, field->offset);
    if (!column->is_ascii)
        raise_flag(&field->has_non_ascii);
    if (column->nulls && layout->role != TR_LAYOUT_KEYS_WITHOUT_NULLS) {
        raise_flag(&field->has_nulls);
        size_t offset = layout->nulls_offset + index / 8;
        const uint8_t *nulls = column->nulls;
        for (size_t i = 0, count = column->count; i < count; i++)
            ((uint8_t *)records[i])[offset] |= (uint8_t)(nulls[i] << index % 8);
    }
    return TR_OK;
}

TR_INLINE void clear_places(size_t width, char *const *records, size_t count, size_t start,
                            size_t end)
{
    for (size_t offset = start; offset < end; offset += width) {
        for (size_t i = 0; i < count; i++)
            memset(records[i] + offset, 0, width);
    }
}

tr_status tr_layout_write(tr_task *task, const tr_layout *layout, const tr_vec *const *columns,
                          char *const *records, uint32_t count, tr_arena *keep)
{
    /* A key's last word is written whole, since it is about to be read whole. */
    if (layout->role == TR_LAYOUT_VALUES)
        clear_places(1, records, count, layout->nulls_offset, layout->used_end);
    else
        clear_places(8, records, count, layout->nulls_offset & ~7U, layout->tail_offset);
    for (uint32_t i = 0; i < layout->field_count; i++)
        TR_TRY(write_field(task, layout, i, columns[i], records, keep));
    return TR_OK;
}

void tr_layout_write_nulls(const tr_layout *layout, char *record)
{
    memset(record + layout->start, 0, layout->end - layout->start);
    memset(record + layout->nulls_offset, 0xff, layout->tail_offset - layout->nulls_offset);
    for (uint32_t i = 0; i < layout->field_count; i++)
        raise_flag(&layout->fields[i].has_nulls);
}

TR_INLINE void gather(size_t width, char *const *records, size_t offset, size_t count,
                      char *restrict out)
{
    for (size_t i = 0; i < count; i++)
        memcpy(out + i * width, records[i] + offset, width);
}

static void restore_originals(char *const *records, size_t offset, tr_vec *column)
{
    if (column->type->kind == TR_DATETIME) {
        gather(sizeof(int64_t), records, offset, column->count, column->data);
        return;
    }
    for (uint32_t i = 0; i < column->count; i++) {
        const tr_str *original = (const tr_str *)(records[i] + offset);
        if (original->length > 0)
            column->strs[i] = *original;
    }
}

const tr_type *tr_layout_held_type(const tr_layout *layout, uint32_t field)
{
    const tr_type *type = layout->fields[field].type;
    return tr_kind_is_nested(type->kind) ? tr_type_of(TR_DYNAMIC) : type;
}

tr_status tr_layout_read_held(tr_task *task, const tr_layout *layout, uint32_t field,
                              char *const *records, uint32_t count, const tr_vec **out)
{
    const tr_layout_field *held = &layout->fields[field];
    tr_vec *column = TR_NEED(tr_vec_new(task, tr_layout_held_type(layout, field), count));
    TR_WITH_FIXED_WIDTH(stored_bytes(held->type),
                        gather(width, records, held->offset, count, column->data))
    if (held->original_offset)
        restore_originals(records, held->original_offset, column);
    column->is_ascii = !atomic_load_explicit(&held->has_non_ascii, memory_order_relaxed);
    /* Whoever reads these strings will otherwise wait for each in turn. */
    for (size_t i = 0; tr_kind_is_view(column->type->kind) && i < count; i++) {
        const char *bytes = tr_str_bytes(&column->strs[i]);
        __builtin_prefetch(bytes, 0, 2);
        __builtin_prefetch(bytes + column->strs[i].length / 2, 0, 2);
        __builtin_prefetch(bytes + column->strs[i].length, 0, 2);
    }
    if (atomic_load_explicit(&held->has_nulls, memory_order_relaxed)) {
        uint8_t *nulls = TR_SCRATCH(task, uint8_t, count);
        size_t offset = layout->nulls_offset + field / 8;
        for (size_t i = 0; i < count; i++)
            nulls[i] = (uint8_t)records[i][offset] >> field % 8 & 1;
        column->nulls = memchr(nulls, 1, count) ? nulls : NULL;
    }
    *out = column;
    return TR_OK;
}

tr_status tr_layout_read(tr_task *task, const tr_layout *layout, uint32_t field,
                         char *const *records, uint32_t count, const tr_vec **out)
{
    const tr_type *type = layout->fields[field].type;
    TR_TRY(tr_layout_read_held(task, layout, field, records, count, out));
    return tr_kind_is_nested(type->kind) ? tr_unpack(task, *out, type, out) : TR_OK;
}

typedef struct record_batch {
    tr_batch batch;
    const tr_record_column *columns;
    char *const *records;
} record_batch;

static tr_status fetch_from_records(tr_task *task, tr_batch *batch, uint32_t index, tr_sel sel,
                                    const tr_vec **out)
{
    const record_batch *held = (const record_batch *)batch;
    tr_record_column column = held->columns[index];
    if (!column.layout)
        return tr_vec_all_null(task, column.type, sel.count, out);
    char *const *records;
    TR_TRY(tr_records_take(task, held->records, sel, &records));
    return tr_layout_read(task, column.layout, column.field, records, sel.count, out);
}

tr_status tr_batch_of_records(tr_task *task, const tr_record_column *columns, uint32_t column_count,
                              char *const *records, uint32_t count, tr_batch **out)
{
    record_batch *held = TR_SCRATCH(task, record_batch, 1);
    *held = (record_batch){.columns = columns, .records = records};
    *out = &held->batch;
    return tr_batch_init(task, count, column_count, fetch_from_records, &held->batch);
}

tr_status tr_records_send(tr_task *task, const tr_record_column *columns, uint32_t column_count,
                          char *const *records, size_t count, uint32_t batch_rows,
                          tr_batch_sink sink)
{
    tr_arena_mark mark = tr_arena_here(&task->scratch);
    for (size_t first = 0; first < count; first += batch_rows) {
        tr_batch *batch;
        uint32_t rows = (uint32_t)tr_min(batch_rows, count - first);
        TR_TRY(tr_batch_of_records(task, columns, column_count, records + first, rows, &batch));
        TR_TRY(sink.accept(task, sink.context, batch));
        tr_arena_release(&task->scratch, mark);
    }
    return TR_OK;
}
