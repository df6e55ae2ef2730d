#include "base/arena.h"

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(start, bytes) ((void)0)
#define ASAN_UNPOISON_MEMORY_REGION(start, bytes) ((void)0)
#endif

struct tr_arena_block {
    tr_arena_block *older;
    size_t bytes;
};

/* The header has a cache line to itself, so that the first allocation is aligned to one. */
enum { OVERHEAD_BYTES = TR_CACHE_LINE_BYTES + TR_PADDING_BYTES };

static char *block_start(tr_arena_block *block)
{
    return (char *)block + TR_CACHE_LINE_BYTES;
}

static char *block_end(tr_arena_block *block)
{
    return (char *)block + block->bytes - TR_PADDING_BYTES;
}

static void free_blocks(tr_arena *arena, tr_arena_block *block)
{
    while (block) {
        tr_arena_block *older = block->older;
        size_t bytes = block->bytes;
        arena->held_bytes -= bytes;
        ASAN_UNPOISON_MEMORY_REGION(block, bytes);
        tr_block_free(arena->budget, block, bytes);
        block = older;
    }
}

static tr_arena_block *take_spare(tr_arena *arena, size_t least_bytes)
{
    for (tr_arena_block **link = &arena->spares; *link; link = &(*link)->older) {
        tr_arena_block *block = *link;
        if (block->bytes >= least_bytes) {
            *link = block->older;
            return block;
        }
    }
    return NULL;
}

/* Small at first, so that a small job touches little memory, then doubling up to a huge page. Under
 * a small budget, blocks stay small beside it. */
static size_t usual_block_bytes(const tr_arena *arena)
{
    size_t bytes =
        arena->held_bytes >= TR_HUGE_BLOCK_BYTES / 2 ? TR_HUGE_BLOCK_BYTES : arena->held_bytes;
    return tr_max(4 * TR_KIB, tr_min(bytes, arena->budget->limit_bytes / 64));
}

/* No spare was large enough. Those made for smaller such requests would otherwise pile up. */
static void free_odd_spares(tr_arena *arena, size_t usual_bytes)
{
    for (tr_arena_block **link = &arena->spares; *link;) {
        tr_arena_block *block = *link;
        if (block->bytes <= usual_bytes) {
            link = &block->older;
            continue;
        }
        *link = block->older;
        block->older = NULL;
        free_blocks(arena, block);
    }
}

static tr_arena_block *new_block(tr_arena *arena, size_t least_bytes)
{
    size_t bytes = usual_block_bytes(arena);
    if (least_bytes > bytes) {
        free_odd_spares(arena, least_bytes > TR_HUGE_BLOCK_BYTES ? 0 : bytes);
        /* The next request is often a little larger. */
        bytes = tr_round_up(least_bytes, tr_next_power_of_two(least_bytes) / 32);
    }
    tr_arena_block *block = tr_block_new(arena->budget, bytes);
    if (!block)
        return NULL;
    block->bytes = bytes;
    arena->held_bytes += bytes;
    return block;
}

bool tr_arena_grow(tr_arena *arena, size_t bytes)
{
    size_t least_bytes = tr_round_up(bytes + 1, TR_CACHE_LINE_BYTES) + OVERHEAD_BYTES;
    tr_arena_block *block = take_spare(arena, least_bytes);
    if (!block)
        block = new_block(arena, least_bytes);
    if (!block)
        return false;
    block->older = arena->block;
    arena->block = block;
    arena->next = block_start(block);
    arena->end = block_end(block);
    ASAN_POISON_MEMORY_REGION(arena->next, arena->end - arena->next);
    return true;
}

#ifdef __SANITIZE_ADDRESS__
void *tr_arena_take(tr_arena *arena, size_t bytes)
{
    size_t open_bytes = tr_round_up(bytes, 8) + TR_PADDING_BYTES;
    size_t fenced_bytes = open_bytes + 16;
    if (fenced_bytes >= (size_t)(arena->end - arena->next) && !tr_arena_grow(arena, fenced_bytes))
        return NULL;
    void *memory = arena->next;
    arena->next += fenced_bytes;
    ASAN_UNPOISON_MEMORY_REGION(memory, open_bytes);
    return memory;
}
#endif

void tr_arena_release(tr_arena *arena, tr_arena_mark mark)
{
    while (arena->block != mark.block) {
        tr_arena_block *block = arena->block;
        arena->block = block->older;
        block->older = arena->spares;
        arena->spares = block;
        ASAN_POISON_MEMORY_REGION(block_start(block), block_end(block) - block_start(block));
    }
    arena->next = mark.next;
    arena->end = mark.block ? block_end(mark.block) : NULL;
    ASAN_POISON_MEMORY_REGION(arena->next, arena->end - arena->next);
}

void tr_arena_clear(tr_arena *arena)
{
    free_blocks(arena, arena->block);
    free_blocks(arena, arena->spares);
    *arena = tr_arena_make(arena->budget);
}
