#include "base/pool.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

struct tr_pool_cleanup {
    tr_pool_cleanup *earlier;
    void (*release)(void *);
    void *resource;
};

void tr_pool_init(tr_pool *pool)
{
    tr_budget_init(SIZE_MAX / 2, &pool->unlimited);
    pool->arena = tr_arena_make(&pool->unlimited);
    pool->cleanups = NULL;
}

void tr_pool_destroy(tr_pool *pool)
{
    for (tr_pool_cleanup *cleanup = pool->cleanups; cleanup; cleanup = cleanup->earlier)
        cleanup->release(cleanup->resource);
    tr_arena_clear(&pool->arena);
    tr_budget_destroy(&pool->unlimited);
}

void *tr_pool_take(tr_pool *pool, size_t bytes)
{
    void *memory = tr_arena_take_zeroed(&pool->arena, bytes);
    if (!memory) {
        fputs("error: the machine has no memory left for the script's plan\n", stderr);
        _Exit(2);
    }
    return memory;
}

void *tr_pool_copy(tr_pool *pool, const void *from, size_t bytes)
{
    void *copy = tr_pool_take(pool, bytes + 1);
    return bytes ? memcpy(copy, from, bytes) : copy;
}

void tr_pool_defer(tr_pool *pool, void (*release)(void *), void *resource)
{
    tr_pool_cleanup *cleanup = TR_POOL_NEW(pool, tr_pool_cleanup, 1);
    *cleanup = (tr_pool_cleanup){pool->cleanups, release, resource};
    pool->cleanups = cleanup;
}

/* A list's capacity is implied: its count, rounded up to a power of two. */
void *tr_pool_list_grow(tr_pool *pool, void *items, uint32_t count, size_t item_bytes)
{
    if (count & (count - 1))
        return items;
    void *grown = tr_pool_take(pool, item_bytes * tr_max(1, 2 * (size_t)count));
    return count ? memcpy(grown, items, item_bytes * count) : grown;
}

void *tr_pool_list_copy(tr_pool *pool, const void *items, uint32_t count, size_t item_bytes)
{
    if (count == 0)
        return NULL;
    return memcpy(tr_pool_take(pool, item_bytes * tr_next_power_of_two(count)), items,
                  item_bytes * count);
}

static void reserve_text(tr_pool *pool, tr_text *text, size_t more_bytes)
{
    if (more_bytes < text->capacity - text->length)
        return;
    text->capacity = tr_max(2 * text->capacity, text->length + more_bytes + 1);
    text->chars = memcpy(tr_pool_take(pool, text->capacity), tr_text_get(text), text->length);
}

void tr_text_add(tr_pool *pool, tr_text *text, const char *chars, size_t length)
{
    reserve_text(pool, text, length);
    memcpy(text->chars + text->length, chars, length);
    text->length += length;
    text->chars[text->length] = '\0';
}

static void add_formatted(tr_pool *pool, tr_text *text, const char *format, va_list args)
{
    va_list measured;
    va_copy(measured, args);
    size_t length = (size_t)vsnprintf(NULL, 0, format, measured);
    va_end(measured);
    reserve_text(pool, text, length);
    vsnprintf(text->chars + text->length, length + 1, format, args);
    text->length += length;
}

void tr_text_printf(tr_pool *pool, tr_text *text, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    add_formatted(pool, text, format, args);
    va_end(args);
}

char *tr_pool_printf(tr_pool *pool, const char *format, ...)
{
    tr_text text = {0};
    va_list args;
    va_start(args, format);
    add_formatted(pool, &text, format, args);
    va_end(args);
    return text.chars;
}
