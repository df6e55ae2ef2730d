/* One word for each block of a LOAD's files, which its threads share. Where the meaning of text
 * depends on all that came before, a thread notes what it learns there, and saves others the
 * reading. A note is a fact about the file, so any racing writer may win, and no thread waits. */
#pragma once

#include <stdatomic.h>

#include "fs/listing.h"

#define TR_NOTED_BLOCK_BYTES (256 * TR_KIB)

/* 0 until something is known. */
typedef _Atomic uint64_t tr_block_note;

/* Lives with a loader's settings. All zeros is an empty one. */
typedef struct tr_block_notes {
    struct tr_noted_listing *listings;
} tr_block_notes;

/* Makes blank notes for a listing, which last as long as `pool`. */
void tr_block_notes_add(tr_pool *pool, tr_block_notes *notes, tr_file_entries files);

/* The notes of an entry of such a listing: one for each block that starts at or before its end. */
tr_block_note *tr_block_notes_of(const tr_block_notes *notes, const tr_file_entry *file);
