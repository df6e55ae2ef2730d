#include "format/places.h"

#include <stdio.h>
#include <sys/stat.h>

#include "format/line_reader.h"

static tr_status count_lines(tr_task *task, tr_line_reader *reader, uint64_t end, uint64_t *count)
{
    for (;;) {
        tr_lines lines;
        TR_TRY(tr_line_reader_next(task, reader, &lines));
        if (lines.length == 0 || reader->buffer_offset >= end)
            return TR_OK;
        *count +=
            tr_count_line_ends(lines.text, tr_min(lines.length - 1, end - reader->buffer_offset));
        /* What lies past the chunk must not be taken for the LF of a CRLF. */
        *count += lines.length <= end - reader->buffer_offset;
    }
}

/* 0 if it cannot be told. */
static uint64_t line_number(tr_task *task, tr_data_place place)
{
    struct stat info;
    if (place.line == 0 || place.file_offset == 0)
        return place.line;
    if (stat(place.path, &info) != 0)
        return 0;
    tr_file_entry file = {.path = place.path, .bytes = (uint64_t)info.st_size};
    tr_line_reader reader = tr_line_reader_make(task->budget, 128 * TR_KIB, (tr_bytes){0});
    uint64_t line = place.line;
    tr_status status = tr_line_reader_open(task, &(tr_split){&file, 0, file.bytes}, &reader);
    if (status == TR_OK)
        status = count_lines(task, &reader, place.file_offset, &line);
    tr_line_reader_close(&reader);
    return status == TR_OK ? line : 0;
}

static void name_place(tr_task *task, tr_data_place place, char *out, size_t out_bytes)
{
    unsigned long long line = line_number(task, place);
    if (place.last_path)
        snprintf(out, out_bytes, "one of the files from %s to %s", place.path, place.last_path);
    else if (line > 0)
        snprintf(out, out_bytes, "%s:%llu", place.path, line);
    else
        snprintf(out, out_bytes, "%s", place.path);
}

void tr_name_warning_places(tr_task *task)
{
    /* This reading is no part of the run, and leaves its error and its counts alone. */
    tr_task aside = {.budget = task->budget};
    for (int kind = 0; kind < TR_WARNING_KIND_COUNT; kind++) {
        tr_warning *warning = &task->warnings[kind];
        if (warning->count > 0 && warning->place.path)
            name_place(&aside, warning->place, warning->place_name, sizeof warning->place_name);
        warning->place = (tr_data_place){0};
    }
}
