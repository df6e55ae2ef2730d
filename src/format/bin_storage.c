/* BinStorage: records of values that carry their own types. A value's bytes can look like the
 * marker between records, so a file is never split, but read from its start. */
#include "format/bin_storage_encode.h"
#include "format/bin_storage_guess.h"
#include "format/bin_storage_layout.h"
#include "format/field_source.h"
#include "fs/byte_stream.h"

#define MAX_RECORD_BYTES (1024 * TR_MIB)

/* The schema is guessed from the records within the first read of this size. */
#define SAMPLE_BYTES (64 * TR_KIB)

typedef struct bin_storage {
    const tr_type *guessed;  /* a row if there is no guess */
    const tr_type *declared; /* the tuple after AS, or NULL */
} bin_storage;

typedef struct record_reader {
    tr_byte_stream stream;
    size_t read_bytes;
    tr_buffer buffer;
    uint64_t buffer_offset; /* of the buffer's first byte, in the stream */
    size_t taken;           /* bytes at the front of the buffer that were handed out */
} record_reader;

/* The records of one batch. */
typedef struct record_batch {
    const bin_storage *storage;
    tr_bin_values tuples;
    tr_bin_lists fields;
} record_batch;

/* The reader must be closed even if this fails. */
static tr_status open_reader(tr_task *task, const tr_file_entry *file, size_t read_bytes,
                             record_reader *out)
{
    *out = (record_reader){.read_bytes = read_bytes, .buffer = tr_buffer_make(task->budget)};
    TR_TRY(tr_byte_stream_open(task, file, 0, &out->stream));
    return tr_byte_stream_read(task, &out->stream, read_bytes, &out->buffer);
}

static void close_reader(record_reader *reader)
{
    tr_byte_stream_close(&reader->stream);
    tr_buffer_clear(&reader->buffer);
}

static tr_status refuse(tr_task *task, const record_reader *reader, size_t place, const char *cause)
{
    return TR_FAIL(task, "%s, at byte %llu: %s", reader->stream.input.file->path,
                   (unsigned long long)(reader->buffer_offset + place), cause);
}

/* A long record doubles the read, so that it costs linear time whatever size it declares. */
static tr_status read_more(tr_task *task, record_reader *reader, uint64_t missing_bytes)
{
    tr_buffer *buffer = &reader->buffer;
    buffer->length -= reader->taken;
    if (reader->taken > 0)
        memmove(buffer->bytes, buffer->bytes + reader->taken, buffer->length);
    reader->buffer_offset += reader->taken;
    reader->taken = 0;
    if (missing_bytes > MAX_RECORD_BYTES - tr_min(buffer->length, MAX_RECORD_BYTES))
        return refuse(task, reader, 0, "the record is longer than the limit of 1024 MB");
    if (reader->stream.is_at_end)
        return refuse(task, reader, 0, "the file ends in the middle of this record");
    size_t length = tr_max(reader->read_bytes, buffer->length);
    return tr_byte_stream_read(task, &reader->stream, length, buffer);
}

/* The tuples of up to `most` records, which live until the next call. None after the last. */
static tr_status next_records(tr_task *task, record_reader *reader, uint32_t most,
                              tr_bin_values *out)
{
    *out = (tr_bin_values){TR_SCRATCH(task, const char *, most), 0};
    const tr_buffer *buffer = &reader->buffer;
    while (out->count < most && (reader->taken < buffer->length || !reader->stream.is_at_end)) {
        const char *start = buffer->bytes + reader->taken;
        tr_bin_check check = {.next = start, .end = buffer->bytes + buffer->length};
        if (tr_bin_check_record(&check)) {
            out->starts[out->count++] = start + TR_BIN_MARKER_BYTES;
            reader->taken = (size_t)(check.next - buffer->bytes);
        } else if (out->count > 0) {
            break;
        } else if (check.damage) {
            return refuse(task, reader, (size_t)(check.next - buffer->bytes), check.damage);
        } else {
            TR_TRY(read_more(task, reader, check.missing_bytes));
        }
    }
    return TR_OK;
}

static tr_status decode_field(tr_task *task, void *context, uint32_t field, const tr_type *wanted,
                              tr_sel sel, const tr_vec **out)
{
    const record_batch *batch = context;
    const bin_storage *storage = batch->storage;
    const tr_type *guessed = tr_type_field(storage->guessed, field);
    const tr_type *declared = storage->declared ? tr_type_field(storage->declared, field) : NULL;
    bool is_guess =
        guessed && tr_type_equal(wanted, guessed) && !(declared && tr_type_equal(wanted, declared));
    tr_bin_values values;
    TR_TRY(tr_bin_field(task, &batch->fields, field, sel, &values));
    return tr_bin_decode(task, values, wanted, is_guess, out);
}

static tr_status decode_rows(tr_task *task, void *context, tr_sel sel, const tr_vec **out)
{
    tr_bin_values tuples;
    TR_TRY(tr_bin_take(task, ((const record_batch *)context)->tuples, sel, &tuples));
    return tr_bin_decode(task, tuples, tr_type_of(TR_ROW), false, out);
}

static tr_status send_records(tr_task *task, const bin_storage *storage,
                              const tr_scan_request *request, record_reader *reader)
{
    tr_arena_mark mark = tr_arena_here(&task->scratch);
    for (bool has_more = true; has_more; tr_arena_release(&task->scratch, mark)) {
        record_batch batch = {.storage = storage};
        TR_TRY(next_records(task, reader, request->batch_rows, &batch.tuples));
        uint32_t count = batch.tuples.count;
        TR_TRY(tr_bin_open(task, batch.tuples, false, &batch.fields));
        if (storage->guessed->kind == TR_TUPLE && !storage->declared)
            TR_TRY(tr_bin_check_widths(task, batch.fields.offsets, count,
                                       storage->guessed->field_count));
        tr_field_source source = {&batch, count, .width = UINT32_MAX, .values = decode_field,
                                  .rows = decode_rows};
        TR_TRY(tr_scan_send(task, request, &source));
        has_more = count > 0;
    }
    return TR_OK;
}

static tr_status read_file(tr_task *task, const void *settings, const tr_scan_request *request,
                           const tr_split *split)
{
    record_reader reader;
    tr_status status = open_reader(task, split->file, request->read_bytes, &reader);
    if (status == TR_OK)
        status = send_records(task, settings, request, &reader);
    close_reader(&reader);
    return status;
}

/* Leaves `*out` alone if the file has no record. */
static tr_status guess_from_file(tr_task *task, tr_pool *pool, const tr_file_entry *file,
                                 const tr_type **out)
{
    enum { SHORTEST_RECORD_BYTES = 8 };
    tr_arena_mark mark = tr_arena_here(&task->scratch);
    record_reader reader;
    tr_bin_values records = {0};
    tr_status status = open_reader(task, file, SAMPLE_BYTES, &reader);
    if (status == TR_OK)
        status = next_records(task, &reader, SAMPLE_BYTES / SHORTEST_RECORD_BYTES, &records);
    if (status == TR_OK && records.count > 0)
        status = tr_bin_guess_schema(task, pool, records, out);
    close_reader(&reader);
    tr_arena_release(&task->scratch, mark);
    return status;
}

/* As in Pig, input that is not there yet has no schema. If it stays missing, the run says so. */
static tr_status guess_schema(tr_task *task, const tr_format_setup *setup, const tr_type **out)
{
    const tr_type *guessed = NULL;
    tr_file_entries files;
    if (!setup->waiting_store &&
        tr_list_files(task, setup->pool, setup->location, &files) == TR_OK) {
        for (uint32_t i = 0; i < files.count && !guessed; i++)
            TR_TRY(guess_from_file(task, setup->pool, &files.items[i], &guessed));
    }
    *out = guessed ? guessed : tr_type_of(TR_ROW);
    return TR_OK;
}

/* The guess matters only for what AS leaves untyped; other fields go straight to their types. */
static const tr_type *loaded_schema(tr_pool *pool, const bin_storage *storage)
{
    const tr_type *declared = storage->declared;
    const tr_type *guessed = storage->guessed;
    if (!declared)
        return guessed;
    if (guessed->kind != TR_TUPLE || guessed->field_count != declared->field_count)
        return tr_type_of(TR_ROW);
    tr_field *fields = TR_POOL_NEW(pool, tr_field, declared->field_count);
    for (uint32_t i = 0; i < declared->field_count; i++) {
        bool has_untyped_part = tr_type_contains(declared->fields[i].type, TR_BYTEARRAY);
        fields[i].type = (has_untyped_part ? guessed : declared)->fields[i].type;
    }
    return tr_type_tuple(pool, fields, declared->field_count);
}

/* Bytearrays are always cast as text, which is what Utf8StorageConverter does. */
static tr_status check_caster(tr_task *task, tr_strings options)
{
    if (options.count > 1)
        return TR_FAIL(task, "BinStorage takes one argument, the name of a caster, or none");
    if (options.count == 0 || strcmp(options.items[0], "Utf8StorageConverter") == 0 ||
        strcmp(options.items[0], TR_BUILTIN_PACKAGE ".Utf8StorageConverter") == 0)
        return TR_OK;
    return TR_FAIL(task, "the caster %s is not supported yet; only Utf8StorageConverter is",
                   options.items[0]);
}

static tr_status configure(tr_task *task, const tr_format_setup *setup, tr_format_use *use)
{
    if (setup->is_store) {
        /* Pig never compresses these files, and could not read one that was. */
        use->has_own_codec = true;
        return TR_OK;
    }
    TR_TRY(check_caster(task, setup->options));
    bin_storage *storage = TR_POOL_NEW(setup->pool, bin_storage, 1);
    storage->declared = setup->schema;
    TR_TRY(guess_schema(task, setup, &storage->guessed));
    use->settings = storage;
    use->schema = loaded_schema(setup->pool, storage);
    use->reads_whole_files = true;
    return TR_OK;
}

static tr_status write_rows(tr_task *task, const void *settings, const tr_vec *rows, tr_buffer *out)
{
    (void)settings;
    return tr_bin_encode_records(task, rows, out);
}

const tr_format tr_bin_formats[] = {
    {.name = "BinStorage", .configure = configure, .read = read_file, .write = write_rows},
    {0},
};
