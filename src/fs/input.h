/* Reading a listed file. Errors name the file and the cause. */
#pragma once

#include "fs/listing.h"

typedef struct tr_input {
    const tr_file_entry *file;
    int descriptor;
} tr_input;

tr_status tr_input_open(tr_task *task, const tr_file_entry *file, tr_input *out);

/* Reads exactly `length` bytes, which lie within the listed size. A file that has shrunk is an
 * error. */
tr_status tr_input_read(tr_task *task, const tr_input *input, uint64_t offset, size_t length,
                        char *out);

void tr_input_close(tr_input *input);
