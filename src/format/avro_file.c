#include "format/avro_file.h"

#include <inttypes.h>
#include <sys/random.h>

#include "format/avro_binary.h"
#include "format/avro_schema.h"
#include "fs/path.h"

#define MAGIC "Obj\1"
#define HEADER_READ_BYTES (4 * TR_KIB)

static const char truncated[] = "the file ends too early, or a size is wrong";

tr_status tr_avro_file_fail(tr_task *task, tr_avro_file *file, uint64_t place, const char *damage)
{
    const char *path = file->input.file->path;
    file->is_damaged = true;
    if (place == 0)
        return TR_FAIL(task, "cannot read '%s': its Avro header is damaged: %s", path, damage);
    return TR_FAIL(task, "cannot read '%s': the Avro block at byte %" PRIu64 " is damaged: %s",
                   path, place, damage);
}

static uint64_t bytes_left(const tr_avro_file *file)
{
    return file->input.file->bytes - file->place;
}

/* The next `length` bytes, which the file has. They are padded, and valid until the next call. */
static tr_status peek(tr_task *task, tr_avro_file *file, size_t length, const char **out)
{
    tr_buffer *window = &file->window;
    size_t passed = file->place - file->window_start;
    if (!window->bytes || passed > window->length || length > window->length - passed) {
        size_t kept = window->length - tr_min(passed, window->length);
        if (window->bytes && kept > 0)
            memmove(window->bytes, window->bytes + passed, kept);
        window->length = kept;
        file->window_start = file->place;
        passed = 0;
        size_t ahead = tr_min(file->read_bytes, file->end - tr_min(file->end, file->place));
        size_t more = tr_min(tr_max(length, ahead), bytes_left(file)) - kept;
        TR_TRY(tr_buffer_reserve(window, more));
        assert(window->bytes || kept == 0);
        TR_TRY(tr_input_read(task, &file->input, file->place + kept, more, window->bytes + kept));
        window->length += more;
    }
    *out = window->bytes + passed;
    return TR_OK;
}

/* In these, `start` is where the header or block starts, for errors. */
static tr_status take_bytes(tr_task *task, tr_avro_file *file, uint64_t start, uint64_t length,
                            const char **out)
{
    if (length > bytes_left(file))
        return tr_avro_file_fail(task, file, start, truncated);
    if (length > TR_AVRO_MAX_BLOCK_BYTES)
        return tr_avro_file_fail(task, file, start, "it declares more than 2 GiB");
    TR_TRY(peek(task, file, length, out));
    file->place += length;
    return TR_OK;
}

static tr_status take_long(tr_task *task, tr_avro_file *file, uint64_t start, int64_t *out)
{
    size_t available = tr_min(TR_AVRO_LONG_BYTES, bytes_left(file));
    const char *at;
    TR_TRY(peek(task, file, available, &at));
    size_t length = tr_avro_long_bytes(at);
    if (length > available)
        return tr_avro_file_fail(task, file, start, truncated);
    file->place += length;
    *out = tr_avro_read_long(&at);
    return TR_OK;
}

static tr_status take_string(tr_task *task, tr_avro_file *file, tr_bytes *out)
{
    int64_t length = 0;
    TR_TRY(take_long(task, file, 0, &length));
    out->length = (size_t)length;
    return take_bytes(task, file, 0, out->length, &out->bytes);
}

static bool is_text(tr_bytes bytes, const char *text)
{
    return bytes.length == strlen(text) && memcmp(bytes.bytes, text, bytes.length) == 0;
}

static tr_status read_entry(tr_task *task, tr_pool *pool, tr_avro_file *file)
{
    tr_bytes text = {"", 0};
    TR_TRY(take_string(task, file, &text));
    bool is_schema = is_text(text, "avro.schema");
    bool is_codec = is_text(text, "avro.codec");
    TR_TRY(take_string(task, file, &text));
    if (is_schema && (file->schema_text || text.length > TR_AVRO_MAX_SCHEMA_BYTES))
        return tr_avro_file_fail(task, file, 0, "it has two schemas, or one of more than 16 MiB");
    if (is_schema)
        file->schema_text = tr_pool_copy(pool, text.bytes, text.length);
    if (!is_codec)
        return TR_OK;
    char name[32] = {0};
    memcpy(name, text.bytes, tr_min(text.length, sizeof name - 1));
    file->codec = tr_avro_codec_named(name);
    if (file->codec)
        return TR_OK;
    return TR_FAIL(task, "cannot read '%s': the Avro codec '%s' is not supported; there are %s",
                   file->input.file->path, name, TR_AVRO_CODEC_NAMES);
}

static tr_status read_metadata(tr_task *task, tr_pool *pool, tr_avro_file *file)
{
    for (;;) {
        int64_t count = 0;
        int64_t bytes;
        TR_TRY(take_long(task, file, 0, &count));
        if (count == 0)
            return TR_OK;
        if (count < 0)
            TR_TRY(take_long(task, file, 0, &bytes));
        for (uint64_t left = count < 0 ? -(uint64_t)count : (uint64_t)count; left > 0; left--)
            TR_TRY(read_entry(task, pool, file));
    }
}

tr_status tr_avro_file_open(tr_task *task, tr_pool *pool, const tr_file_entry *entry,
                            tr_avro_file *file)
{
    *file = (tr_avro_file){
        .codec = tr_avro_codec_named("null"),
        .end = entry->bytes,
        .read_bytes = HEADER_READ_BYTES,
        .window = tr_buffer_make(task->budget),
    };
    tr_input input;
    TR_TRY(tr_input_open(task, entry, &input));
    file->input = input;
    tr_bytes magic = {"", tr_min(strlen(MAGIC), entry->bytes)};
    TR_TRY(take_bytes(task, file, 0, magic.length, &magic.bytes));
    if (!is_text(magic, MAGIC)) {
        file->is_damaged = true;
        return tr_fail_to_read(task, entry->path, "it is not an Avro data file");
    }
    TR_TRY(read_metadata(task, pool, file));
    if (!file->schema_text)
        return tr_avro_file_fail(task, file, 0, "it has no schema");
    const char *marker = file->marker;
    TR_TRY(take_bytes(task, file, 0, sizeof file->marker, &marker));
    memmove(file->marker, marker, sizeof file->marker);
    return TR_OK;
}

tr_status tr_avro_file_seek(tr_task *task, tr_avro_file *file, uint64_t start, uint64_t end,
                            size_t read_bytes)
{
    file->read_bytes = read_bytes;
    file->end = tr_min(end + TR_AVRO_MARKER_BYTES, file->input.file->bytes);
    if (start + TR_AVRO_MARKER_BYTES <= file->place)
        return TR_OK;
    for (file->place = start; file->place + TR_AVRO_MARKER_BYTES < file->end;) {
        size_t length = tr_min(file->end - file->place, 16 * TR_KIB);
        const char *bytes;
        TR_TRY(peek(task, file, length, &bytes));
        const char *marker = memmem(bytes, length, file->marker, sizeof file->marker);
        if (marker) {
            file->place += (size_t)(marker - bytes) + TR_AVRO_MARKER_BYTES;
            return TR_OK;
        }
        file->place += length - (TR_AVRO_MARKER_BYTES - 1);
    }
    file->place = file->end;
    return TR_OK;
}

tr_status tr_avro_file_read_block(tr_task *task, tr_avro_file *file, tr_buffer *out,
                                  uint64_t *record_count)
{
    uint64_t start = file->place;
    int64_t count = 0;
    int64_t length = 0;
    TR_TRY(take_long(task, file, start, &count));
    TR_TRY(take_long(task, file, start, &length));
    if (count < 0 || length < 0)
        return tr_avro_file_fail(task, file, start, "its count or size is negative");
    tr_bytes packed = {"", (size_t)length};
    TR_TRY(take_bytes(task, file, start, packed.length + sizeof file->marker, &packed.bytes));
    if (memcmp(packed.bytes + packed.length, file->marker, sizeof file->marker) != 0)
        return tr_avro_file_fail(task, file, start, "the file's sync marker does not follow it");
    *record_count = (uint64_t)count;
    tr_status status = file->codec->expand(packed, out);
    if (status == TR_FAILED)
        return tr_avro_file_fail(task, file, start, "it does not decompress to at most 2 GiB");
    return status;
}

void tr_avro_file_close(tr_avro_file *file)
{
    if (file->input.file)
        tr_input_close(&file->input);
    tr_buffer_clear(&file->window);
}

static void add_long(tr_pool *pool, tr_text *header, size_t value)
{
    char number[TR_AVRO_LONG_BYTES];
    tr_text_add(pool, header, number, (size_t)(tr_avro_write_count(value, number) - number));
}

tr_status tr_avro_make_header(tr_task *task, tr_pool *pool, const char *schema_text,
                              tr_avro_framing *framing, tr_bytes *out)
{
    const char *entries[] = {"avro.schema", schema_text, "avro.codec", framing->codec->name};
    tr_text header = {0};
    tr_text_add(pool, &header, MAGIC, strlen(MAGIC));
    add_long(pool, &header, TR_LENGTH(entries) / 2);
    for (size_t i = 0; i < TR_LENGTH(entries); i++) {
        add_long(pool, &header, strlen(entries[i]));
        tr_text_add(pool, &header, entries[i], strlen(entries[i]));
    }
    add_long(pool, &header, 0);
    if (getentropy(framing->marker, sizeof framing->marker) != 0)
        return TR_FAIL(task, "the system gives no random bytes for an Avro sync marker");
    tr_text_add(pool, &header, framing->marker, sizeof framing->marker);
    *out = (tr_bytes){header.chars, header.length};
    return TR_OK;
}

tr_status tr_avro_write_block(tr_task *task, const tr_avro_framing *framing, tr_bytes records,
                              uint64_t record_count, tr_buffer *out)
{
    if (record_count == 0)
        return TR_OK;
    if (records.length > TR_AVRO_MAX_BLOCK_BYTES)
        return TR_FAIL(task, "an Avro block would take more than 2 GiB");

    /* The size comes first, but is known last. It mostly takes as many bytes as the plain size. */
    TR_TRY(tr_buffer_reserve(out, 2 * TR_AVRO_LONG_BYTES));
    char *count_end = tr_avro_write_count(record_count, out->bytes + out->length);
    size_t size_place = (size_t)(count_end - out->bytes);
    size_t guessed_place = (size_t)(tr_avro_write_count(records.length, count_end) - out->bytes);
    out->length = guessed_place;
    TR_TRY(framing->codec->compress(task, records, framing->level, out));

    size_t packed_length = out->length - guessed_place;
    char size[TR_AVRO_LONG_BYTES];
    size_t size_length = (size_t)(tr_avro_write_count(packed_length, size) - size);
    TR_TRY(tr_buffer_reserve(out, sizeof size));
    if (size_place + size_length != guessed_place)
        memmove(out->bytes + size_place + size_length, out->bytes + guessed_place, packed_length);
    memcpy(out->bytes + size_place, size, size_length);
    out->length = size_place + size_length + packed_length;
    return tr_buffer_append(out, framing->marker, sizeof framing->marker);
}
