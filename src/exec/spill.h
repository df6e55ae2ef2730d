/* Records on disk, as encoded blocks in one nameless file for each thread.
 *
 * They lie in parts, which an operator chooses so that each can be finished by itself: by the hash
 * of the key, or by its range. See parts.h for what becomes of a part that is too large.
 *
 * Each row takes the number of its morsel along, so that it is loaded in the order of the input.
 * Each block is followed by the place of the one before it in its list, so memory does not grow
 * with their number. */
#pragma once

#include "exec/memory_policy.h"
#include "exec/partitions.h"
#include "fs/temp_file.h"

/* The two parts of a record. It ends where the values do. */
typedef struct tr_record_shape {
    const tr_layout *key;
    const tr_layout *values;
} tr_record_shape;

typedef struct tr_held_rows {
    char **records;
    int64_t *morsels;
    uint32_t count;
} tr_held_rows;

typedef struct tr_spilled_block {
    uint64_t offset;
    int64_t morsel;    /* of its first row */
    size_t bytes;      /* on disk */
    size_t held_bytes; /* as records */
    uint32_t row_count;
    uint32_t file;
} tr_spilled_block;

/* What one writer has given to a part, from one of the operator's inputs. */
typedef struct tr_block_list {
    tr_spilled_block last;
    size_t block_count;
    size_t row_count;
    size_t held_bytes;
} tr_block_list;

typedef struct tr_part {
    tr_block_list *lists; /* by input, then by writer */
    bool is_one_key;      /* then a block has rows of one morsel only */

    /* Records in memory that belong with these, and follow them when the part is split. */
    char **residents;
    uint32_t resident_count;

    /* If set, it stands for these parts, and its lists have only their totals. */
    const struct tr_part *members;
    uint32_t member_count;

    struct tr_part *children;
    uint32_t child_count;
    uint32_t depth;
    bool is_done; /* for the operator to use */
} tr_part;

/* Some blocks of one part and input. */
typedef struct tr_blocks {
    tr_spilled_block *items;
    size_t count;
} tr_blocks;

/* Names blocks for later, in little memory: all those of a part, or else a list on disk. */
typedef struct tr_kept_blocks {
    const tr_part *part;
    uint32_t file;
    uint64_t offset;
    size_t count;
} tr_kept_blocks;

typedef struct tr_spill_worker {
    alignas(TR_CACHE_LINE_BYTES) tr_temp_file file;
    tr_buffer unwritten;
    tr_arena arena;
} tr_spill_worker;

typedef struct tr_spill {
    tr_spill_settings settings;
    const tr_record_shape *shapes; /* by input */
    tr_block_source *sources;
    uint32_t input_count;
    uint32_t writer_count;
    tr_spill_worker *workers;

    pthread_mutex_t lock;     /* guards the start */
    _Atomic(tr_part *) parts; /* NULL until something spills */
    uint32_t part_count;
} tr_spill;

void tr_spill_init(tr_task *task, tr_pool *pool, tr_spill_settings settings,
                   const tr_record_shape *shapes, uint32_t input_count, tr_spill *out);
void tr_spill_clear(tr_spill *spill);

/* Whether a thread should spill the `own_bytes` that it holds. Once an operator has spilled, it
 * goes on in small amounts, which stay in the cache. */
bool tr_spill_is_due(const tr_task *task, const tr_spill *spill, size_t own_bytes);

/* This thread's memory that lasts as long as the spill. */
tr_arena *tr_spill_arena(const tr_task *task, tr_spill *spill);

tr_status tr_spill_make_parts(tr_task *task, tr_spill *spill, uint32_t count, tr_part **out);

TR_INLINE tr_block_list *tr_part_list(const tr_spill *spill, const tr_part *part, uint32_t input,
                                      uint32_t writer)
{
    return &part->lists[(size_t)input * spill->writer_count + writer];
}

TR_INLINE void tr_block_list_add_counts(tr_block_list *total, const tr_block_list *list)
{
    total->block_count += list->block_count;
    total->row_count += list->row_count;
    total->held_bytes += list->held_bytes;
}

/* The counts of one input's lists, added up. */
tr_block_list tr_part_total(const tr_spill *spill, const tr_part *part, uint32_t input);

/* Likewise over the first parts. */
tr_block_list tr_spill_total(const tr_spill *spill, uint32_t input);

/* Gives each row to the part that `routes` names. A writer's rows come from one thread at a time.
 */
tr_status tr_spill_scatter(tr_task *task, tr_spill *spill, uint32_t input, uint32_t writer,
                           tr_held_rows rows, const uint16_t *routes, tr_part *parts,
                           uint32_t part_count);

/* Moves one writer's records to parts of the same numbers as their partitions. */
tr_status tr_spill_partitions(tr_task *task, tr_spill *spill, uint32_t input, uint32_t writer,
                              tr_partitions *partitions);

/* Likewise for every writer, on all threads. */
tr_status tr_spill_all_partitions(tr_task *task, tr_spill *spill, uint32_t input,
                                  tr_partitions *partitions);

/* A part's members, or else the part itself. */
TR_INLINE const tr_part *tr_part_members(const tr_part *part, uint32_t *count)
{
    *count = part->members ? part->member_count : 1;
    return part->members ? part->members : part;
}

/* In scratch memory, oldest first. */
tr_status tr_list_blocks(tr_task *task, const tr_spill *spill, const tr_block_list *list,
                         tr_blocks *out);

/* In scratch memory. Those of a part of one key come in the order of the input. */
tr_status tr_part_blocks(tr_task *task, const tr_spill *spill, const tr_part *part, uint32_t input,
                         tr_blocks *out);

tr_status tr_blocks_keep(tr_task *task, tr_spill *spill, tr_blocks blocks, tr_kept_blocks *out);
tr_kept_blocks tr_part_keep(const tr_spill *spill, const tr_part *part, uint32_t input);

/* In scratch memory. */
tr_status tr_blocks_recall(tr_task *task, const tr_spill *spill, uint32_t input,
                           tr_kept_blocks kept, tr_blocks *out);

/* Takes blocks of about `held_bytes` off the front, and at least one if there is any. */
tr_blocks tr_blocks_take(tr_blocks *blocks, size_t held_bytes);

/* Makes records in `arena`, in the order of the input. Scratch is left as it was. */
tr_status tr_spill_load(tr_task *task, const tr_spill *spill, uint32_t input, tr_blocks blocks,
                        tr_arena *arena, tr_held_rows *out);

/* Loads the blocks a few at a time, and has each lot visited. */
typedef tr_status tr_rows_visit(tr_task *task, void *context, tr_held_rows rows);
tr_status tr_spill_stream(tr_task *task, const tr_spill *spill, uint32_t input, tr_blocks blocks,
                          tr_rows_visit *visit, void *context);

/* The keys of one block, in scratch memory. */
tr_status tr_spill_load_keys(tr_task *task, const tr_spill *spill, uint32_t input,
                             const tr_spilled_block *block, tr_keys *out);
