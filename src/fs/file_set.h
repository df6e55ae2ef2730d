/* Many files of one output that grow side by side. Their bytes are held back, so that they are
 * written and compressed in large pieces, and no file stays open. One thread adds at a time. */
#pragma once

#include "fs/output.h"

typedef struct tr_set_file tr_set_file;

typedef struct tr_file_set {
    tr_output *output;
    tr_codec codec;
    tr_budget *budget;
    tr_set_file **slots; /* a hash table of the files that hold bytes */
    size_t slot_count;
    size_t file_count;
    size_t held_bytes;
} tr_file_set;

/* Starts a record: the file's name within the output follows, and then the bytes for it. */
typedef struct tr_file_record {
    uint64_t name_length;
    uint64_t length;
} tr_file_record;

TR_INLINE tr_file_set tr_file_set_make(tr_budget *budget, tr_output *output, tr_codec codec)
{
    return (tr_file_set){.output = output, .codec = codec, .budget = budget};
}

tr_status tr_file_set_add(tr_task *task, tr_file_set *set, const tr_buffer *records);

/* Writes all that is held, on all threads; so it is not for use within a morsel. */
tr_status tr_file_set_finish(tr_task *task, tr_file_set *set);

/* Drops what is held. The set stays usable. */
void tr_file_set_clear(tr_file_set *set);
