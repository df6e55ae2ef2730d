#include "format/csv_lookback.h"

#include "format/line_reader.h"

#define GLANCE_BYTES (4 * TR_KIB)
#define READ_BYTES (64 * TR_KIB)

/* What some lines do: whether quotes are open after them, by whether they were open before. */
typedef struct effect {
    bool is_quoted[2];
} effect;

static bool is_settled(effect of_lines)
{
    return of_lines.is_quoted[0] == of_lines.is_quoted[1];
}

static effect one_after_other(effect first, effect second)
{
    return (effect){{second.is_quoted[first.is_quoted[0]], second.is_quoted[first.is_quoted[1]]}};
}

static uint64_t note_of(effect of_block)
{
    return 4U | (unsigned)of_block.is_quoted[1] << 1 | (unsigned)of_block.is_quoted[0];
}

static tr_status follow_chunks(tr_task *task, const tr_csv_dialect *dialect, tr_line_reader *reader,
                               effect *out)
{
    for (;;) {
        tr_lines lines;
        TR_TRY(tr_line_reader_next(task, reader, &lines));
        if (lines.length == 0)
            return TR_OK;
        tr_lines_drop_carriage_returns(&lines);
        tr_csv_follow_quotes(dialect, lines.text, lines.length, out->is_quoted);
    }
}

/* The effect of the lines that start in `range`. */
static tr_status follow_range(tr_task *task, const tr_csv_dialect *dialect, tr_split range,
                              effect *out)
{
    *out = (effect){{false, range.start > 0}};
    if (range.start == range.end)
        return TR_OK;
    tr_line_reader reader = tr_line_reader_make(task->budget, READ_BYTES, (tr_bytes){0});
    tr_status status = tr_line_reader_open(task, &range, &reader);
    if (status == TR_OK)
        status = follow_chunks(task, dialect, &reader, out);
    tr_line_reader_close(&reader);
    return status;
}

/* Whether quotes are open at the start of a block other than the first. */
static tr_status settle_block(tr_task *task, const tr_csv_dialect *dialect, tr_block_note *notes,
                              const tr_file_entry *file, uint64_t block, bool *out)
{
    effect total = {{false, true}};
    for (uint64_t end = block; !is_settled(total); end--) {
        uint64_t note = notes[end - 1];
        effect of_block = {{note & 1, note >> 1 & 1}};
        if (!note) {
            tr_split range = {file, (end - 1) * TR_NOTED_BLOCK_BYTES, end * TR_NOTED_BLOCK_BYTES};
            TR_TRY(follow_range(task, dialect, range, &of_block));
            notes[end - 1] = note_of(of_block);
        }
        total = one_after_other(of_block, total);
    }
    /* Later splits can stop here. */
    notes[block - 1] = note_of(total);
    *out = total.is_quoted[0];
    return TR_OK;
}

tr_status tr_csv_starts_in_quotes(tr_task *task, const tr_csv_dialect *dialect,
                                  tr_block_note *notes, const tr_split *split, bool *out)
{
    tr_split range = {split->file, split->start - tr_min(split->start, GLANCE_BYTES), split->start};
    effect last_lines;
    TR_TRY(follow_range(task, dialect, range, &last_lines));

    uint64_t block = split->start / TR_NOTED_BLOCK_BYTES;
    range.start = block * TR_NOTED_BLOCK_BYTES;
    if (!is_settled(last_lines))
        TR_TRY(follow_range(task, dialect, range, &last_lines));
    bool was_quoted = false;
    if (!is_settled(last_lines))
        TR_TRY(settle_block(task, dialect, notes, split->file, block, &was_quoted));
    *out = last_lines.is_quoted[was_quoted];
    return TR_OK;
}
