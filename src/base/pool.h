/* Memory for what grows with the script rather than with the data: syntax trees, types and plans.
 * It is not budgeted, and allocation never fails: a machine that cannot hold a script's plan ends
 * the process with a message. A pool belongs to one thread. */
#pragma once

#include "base/arena.h"

typedef struct tr_pool_cleanup tr_pool_cleanup;

typedef struct tr_pool {
    tr_budget unlimited;
    tr_arena arena;
    tr_pool_cleanup *cleanups;
} tr_pool;

void tr_pool_init(tr_pool *pool);
void tr_pool_destroy(tr_pool *pool);

/* Zeroed memory. */
void *tr_pool_take(tr_pool *pool, size_t bytes) __attribute__((returns_nonnull));
#define TR_POOL_NEW(pool, type, count) ((type *)tr_pool_take(pool, sizeof(type) * (size_t)(count)))

/* A copy of `bytes` bytes, followed by a zero byte. */
void *tr_pool_copy(tr_pool *pool, const void *from, size_t bytes) __attribute__((returns_nonnull));

char *tr_pool_printf(tr_pool *pool, const char *format, ...) TR_PRINTF(2);

/* Calls `release(resource)` when the pool is destroyed. */
void tr_pool_defer(tr_pool *pool, void (*release)(void *), void *resource);

/* A growable array in a pool; all zeros is an empty one. Growing leaves the old items in place,
 * so a copy of the struct stays valid, but only one of the copies may be appended to. */
#define TR_LIST(type)   \
    struct {            \
        type *items;    \
        uint32_t count; \
    }

void *tr_pool_list_grow(tr_pool *pool, void *items, uint32_t count, size_t item_bytes)
    __attribute__((returns_nonnull));

/* The item is evaluated first, so it may itself append to the list. */
#define TR_APPEND(pool, list, ...)                                                              \
    do {                                                                                        \
        typeof(*(list)->items) appended_item = __VA_ARGS__;                                     \
        auto growing_list = (list);                                                             \
        growing_list->items = tr_pool_list_grow(pool, growing_list->items, growing_list->count, \
                                                sizeof appended_item);                          \
        growing_list->items[growing_list->count++] = appended_item;                             \
    } while (0)

void *tr_pool_list_copy(tr_pool *pool, const void *items, uint32_t count, size_t item_bytes);

/* Gives a copied list items of its own, so that it can be changed and appended to. */
#define TR_UNSHARE(pool, list) \
    ((list)->items = tr_pool_list_copy(pool, (list)->items, (list)->count, sizeof *(list)->items))

typedef TR_LIST(const char *) tr_strings;

/* Text built piece by piece in a pool; all zeros is an empty one. */
typedef struct tr_text {
    char *chars; /* zero-terminated once anything was added */
    size_t length;
    size_t capacity;
} tr_text;

void tr_text_add(tr_pool *pool, tr_text *text, const char *chars, size_t length);
void tr_text_printf(tr_pool *pool, tr_text *text, const char *format, ...) TR_PRINTF(3);

TR_INLINE const char *tr_text_get(const tr_text *text)
{
    return text->chars ? text->chars : "";
}
