#include "format/line_walk.h"

typedef struct walk {
    tr_line_options options;
    tr_chunk_visit *visit;
    void *context;
    tr_line_reader reader;
    tr_buffer joined;
    tr_buffer parts; /* of `joined` */
} walk;

static tr_status send(tr_task *task, walk *state, tr_lines lines, tr_origin_part *parts,
                      size_t part_count)
{
    tr_origin origin = {.parts = parts, .part_count = (uint32_t)part_count};
    if (state->options.record_end.length == 0) {
        origin.text = lines.text;
        origin.length = lines.length;
    }
    tr_origin *outer = task->origin;
    task->origin = &origin;
    tr_arena_mark mark = tr_arena_here(&task->scratch);
    tr_status status = state->visit(task, state->context, lines);
    tr_arena_release(&task->scratch, mark);
    task->origin = outer;
    return status;
}

static tr_status send_joined(tr_task *task, walk *state)
{
    tr_lines lines = {state->joined.bytes, state->joined.length};
    size_t part_count = state->parts.length / sizeof(tr_origin_part);
    state->joined.length = state->parts.length = 0;
    return part_count ? send(task, state, lines, (tr_origin_part *)state->parts.bytes, part_count)
                      : TR_OK;
}

static tr_status join(walk *state, tr_lines lines, tr_origin_part part)
{
    part.start = state->joined.length;
    TR_TRY(tr_buffer_append(&state->parts, &part, sizeof part));
    TR_TRY(tr_buffer_append(&state->joined, lines.text, lines.length));
    /* A CR would make one line end with an LF that starts the next file. */
    return lines.text[lines.length - 1] == '\r' ? tr_buffer_append(&state->joined, "\n", 1) : TR_OK;
}

static size_t first_line_bytes(tr_lines lines, tr_bytes record_end)
{
    if (record_end.length > 0) {
        const char *end = memmem(lines.text, lines.length, record_end.bytes, record_end.length);
        return end ? (size_t)(end - lines.text) + record_end.length : lines.length;
    }
    size_t length = 0;
    while (lines.text[length] != '\n' && lines.text[length] != '\r')
        length++;
    bool is_crlf =
        lines.text[length] == '\r' && length + 1 < lines.length && lines.text[length + 1] == '\n';
    return length + 1 + is_crlf;
}

static tr_status walk_split(tr_task *task, walk *state, const tr_split *split, bool is_last)
{
    tr_line_options options = state->options;
    TR_TRY(tr_line_reader_open(task, split, &state->reader));
    for (bool is_at_header = options.skips_header && split->start == 0;; is_at_header = false) {
        tr_lines lines;
        TR_TRY(tr_line_reader_next(task, &state->reader, &lines));
        if (lines.length == 0)
            return TR_OK;
        size_t skipped = is_at_header ? first_line_bytes(lines, options.record_end) : 0;
        lines = (tr_lines){lines.text + skipped, lines.length - skipped};
        if (lines.length == 0)
            continue;
        tr_origin_part part = {split->file->path, state->reader.buffer_offset + skipped, 0};
        bool is_large = lines.length >= options.read_bytes / 2;
        if (is_large || options.record_end.length > 0 || (is_last && state->joined.length == 0)) {
            TR_TRY(send_joined(task, state));
            TR_TRY(send(task, state, lines, &part, 1));
            continue;
        }
        TR_TRY(join(state, lines, part));
        if (state->joined.length >= options.read_bytes)
            TR_TRY(send_joined(task, state));
    }
}

tr_status tr_walk_lines(tr_task *task, tr_splits splits, tr_line_options options,
                        tr_chunk_visit *visit, void *context)
{
    walk state = {
        .options = options,
        .visit = visit,
        .context = context,
        .reader = tr_line_reader_make(task->budget, options.read_bytes, options.record_end),
        .joined = tr_buffer_make(task->budget),
        .parts = tr_buffer_make(task->budget),
    };
    tr_status status = TR_OK;
    for (uint32_t i = 0; i < splits.count && status == TR_OK; i++)
        status = walk_split(task, &state, &splits.items[i], i + 1 == splits.count);
    if (status == TR_OK)
        status = send_joined(task, &state);
    tr_line_reader_close(&state.reader);
    tr_buffer_clear(&state.joined);
    tr_buffer_clear(&state.parts);
    return status;
}

void tr_chunk_drop_carriage_returns(tr_task *task, tr_lines *chunk)
{
    tr_origin *origin = task->origin;
    size_t length = 0;
    for (uint32_t i = 0; i < origin->part_count; i++) {
        size_t start = origin->parts[i].start;
        size_t end = i + 1 < origin->part_count ? origin->parts[i + 1].start : chunk->length;
        tr_lines part = {chunk->text + start, end - start};
        tr_lines_drop_carriage_returns(&part);
        memmove(chunk->text + length, part.text, part.length);
        origin->parts[i].start = length;
        length += part.length;
    }
    origin->length = chunk->length = length;
}
