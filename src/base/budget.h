/* The one memory budget. Everything that grows with the data is a block taken from here,
 * usually through an arena. Safe to use from any thread. */
#pragma once

#include <pthread.h>
#include <stdatomic.h>

#include "base/pages.h"

/* Kernels may read this far past the end of an arena allocation or of a buffer. */
enum { TR_PADDING_BYTES = 64 };

typedef struct tr_budget {
    size_t limit_bytes;
    atomic_size_t used_bytes; /* includes the spare blocks */
    atomic_size_t spare_bytes;
    pthread_mutex_t lock; /* guards `spare_blocks` */
    void *spare_blocks;   /* freed huge blocks, kept because fresh pages must be zeroed */
} tr_budget;

void tr_budget_init(size_t limit_bytes, tr_budget *budget);
void tr_budget_destroy(tr_budget *budget);

/* What is in use, without the spare blocks. */
size_t tr_budget_live_bytes(const tr_budget *budget);

/* Returns uninitialised memory, or NULL if it would pass the limit. */
void *tr_block_new(tr_budget *budget, size_t bytes);

/* `bytes` is the size that the block was made with. NULL is ignored. */
void tr_block_free(tr_budget *budget, void *block, size_t bytes);
