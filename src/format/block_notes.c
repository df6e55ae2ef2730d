#include "format/block_notes.h"

/* Each plan that uses the LOAD lists its files anew, and they may have changed meanwhile. */
typedef struct tr_noted_listing {
    struct tr_noted_listing *next;
    tr_block_notes *owner;
    tr_file_entries files;
    tr_block_note **notes; /* by file */
} noted_listing;

static void forget(void *resource)
{
    noted_listing *listing = resource;
    noted_listing **place = &listing->owner->listings;
    while (*place != listing)
        place = &(*place)->next;
    *place = listing->next;
}

void tr_block_notes_add(tr_pool *pool, tr_block_notes *notes, tr_file_entries files)
{
    noted_listing *listing = TR_POOL_NEW(pool, noted_listing, 1);
    *listing = (noted_listing){notes->listings, notes, files,
                               TR_POOL_NEW(pool, tr_block_note *, files.count)};
    for (uint32_t i = 0; i < files.count; i++) {
        size_t block_count = files.items[i].bytes / TR_NOTED_BLOCK_BYTES + 1;
        listing->notes[i] = TR_POOL_NEW(pool, tr_block_note, block_count);
    }
    notes->listings = listing;
    tr_pool_defer(pool, forget, listing);
}

tr_block_note *tr_block_notes_of(const tr_block_notes *notes, const tr_file_entry *file)
{
    for (const noted_listing *listing = notes->listings;; listing = listing->next) {
        assert(listing);
        size_t index = ((uintptr_t)file - (uintptr_t)listing->files.items) / sizeof *file;
        if (index < listing->files.count)
            return listing->notes[index];
    }
}
