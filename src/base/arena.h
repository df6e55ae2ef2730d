/* Bump allocation from budgeted blocks. An arena belongs to one thread at a time, and frees
 * everything at once or back to a mark. */
#pragma once

#include "base/budget.h"
#include "base/status.h"

typedef struct tr_arena_block tr_arena_block;

typedef struct tr_arena {
    char *next;
    char *end;
    tr_budget *budget;
    tr_arena_block *block;  /* the one being filled; links to the older ones */
    tr_arena_block *spares; /* released blocks, reused before new ones are taken */
    size_t held_bytes;
} tr_arena;

typedef struct tr_arena_mark {
    tr_arena_block *block;
    char *next;
} tr_arena_mark;

TR_INLINE tr_arena tr_arena_make(tr_budget *budget)
{
    return (tr_arena){.budget = budget};
}

/* Starts a block with room for `bytes`. */
bool tr_arena_grow(tr_arena *arena, size_t bytes);

#ifdef __SANITIZE_ADDRESS__
/* Fences each allocation, so that AddressSanitizer sees overruns within a block. */
void *tr_arena_take(tr_arena *arena, size_t bytes);
#else
/* Uninitialised memory aligned to 8 bytes, or NULL if the budget is spent. */
TR_INLINE void *tr_arena_take(tr_arena *arena, size_t bytes)
{
    bytes = tr_round_up(bytes, 8);
    if (TR_UNLIKELY(bytes >= (size_t)(arena->end - arena->next)) && !tr_arena_grow(arena, bytes))
        return NULL;
    void *memory = arena->next;
    arena->next += bytes;
    return memory;
}
#endif

TR_INLINE void *tr_arena_take_zeroed(tr_arena *arena, size_t bytes)
{
    void *memory = tr_arena_take(arena, bytes);
    return memory ? memset(memory, 0, bytes) : NULL;
}

/* An array in `arena`; like TR_NEED, these return from the caller when memory is refused. */
#define TR_NEW(arena, type, count) \
    ((type *)TR_NEED(tr_arena_take(arena, sizeof(type) * (size_t)(count))))
#define TR_NEW_ZEROED(arena, type, count) \
    ((type *)TR_NEED(tr_arena_take_zeroed(arena, sizeof(type) * (size_t)(count))))

TR_INLINE tr_arena_mark tr_arena_here(const tr_arena *arena)
{
    return (tr_arena_mark){arena->block, arena->next};
}

/* Frees what was taken after `mark`, keeping the blocks for reuse. */
void tr_arena_release(tr_arena *arena, tr_arena_mark mark);

/* Likewise for all that it has. */
TR_INLINE void tr_arena_empty(tr_arena *arena)
{
    tr_arena_release(arena, (tr_arena_mark){0});
}

/* Returns every block to the budget. The arena stays usable. */
void tr_arena_clear(tr_arena *arena);
