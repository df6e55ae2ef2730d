#include "base/budget.h"

#include <stdlib.h>

/* Under sanitizers every block comes from malloc, where they can watch it. */
static bool is_mapped(size_t bytes)
{
#ifdef TR_SANITIZE
    (void)bytes;
    return false;
#else
    return bytes >= TR_HUGE_BLOCK_BYTES;
#endif
}

static size_t charged_bytes(size_t bytes)
{
    return is_mapped(bytes) ? tr_round_up(bytes, 64 * TR_KIB) : bytes;
}

static void *take_spare_block(tr_budget *budget)
{
    pthread_mutex_lock(&budget->lock);
    void **block = budget->spare_blocks;
    if (block) {
        budget->spare_blocks = *block;
        budget->spare_bytes -= TR_HUGE_BLOCK_BYTES;
    }
    pthread_mutex_unlock(&budget->lock);
    return block;
}

static bool unmap_spare_block(tr_budget *budget)
{
    void *block = take_spare_block(budget);
    if (!block)
        return false;
    tr_pages_unmap(block, TR_HUGE_BLOCK_BYTES);
    budget->used_bytes -= TR_HUGE_BLOCK_BYTES;
    return true;
}

static bool charge(tr_budget *budget, size_t bytes)
{
    if (bytes > budget->limit_bytes)
        return false;
    while (atomic_fetch_add(&budget->used_bytes, bytes) + bytes > budget->limit_bytes) {
        budget->used_bytes -= bytes;
        if (!unmap_spare_block(budget))
            return false;
    }
    return true;
}

void tr_budget_init(size_t limit_bytes, tr_budget *budget)
{
    *budget = (tr_budget){.limit_bytes = limit_bytes};
    pthread_mutex_init(&budget->lock, NULL);
}

void tr_budget_destroy(tr_budget *budget)
{
    while (unmap_spare_block(budget))
        continue;
    pthread_mutex_destroy(&budget->lock);
}

size_t tr_budget_live_bytes(const tr_budget *budget)
{
    size_t used = atomic_load_explicit(&budget->used_bytes, memory_order_relaxed);
    return used - tr_min(used, atomic_load_explicit(&budget->spare_bytes, memory_order_relaxed));
}

void *tr_block_new(tr_budget *budget, size_t bytes)
{
    bytes = charged_bytes(bytes);
    void *block = bytes == TR_HUGE_BLOCK_BYTES ? take_spare_block(budget) : NULL;
    if (block)
        return block;
    if (!charge(budget, bytes))
        return NULL;
    if (is_mapped(bytes))
        block = tr_pages_map(bytes);
    else if (posix_memalign(&block, TR_CACHE_LINE_BYTES, bytes) != 0)
        block = NULL;
    if (!block)
        budget->used_bytes -= bytes;
    return block;
}

void tr_block_free(tr_budget *budget, void *block, size_t bytes)
{
    if (!block)
        return;
    bytes = charged_bytes(bytes);
    if (is_mapped(bytes) && bytes == TR_HUGE_BLOCK_BYTES) {
        pthread_mutex_lock(&budget->lock);
        *(void **)block = budget->spare_blocks;
        budget->spare_blocks = block;
        budget->spare_bytes += TR_HUGE_BLOCK_BYTES;
        pthread_mutex_unlock(&budget->lock);
        return;
    }
    if (is_mapped(bytes))
        tr_pages_unmap(block, bytes);
    else
        free(block);
    budget->used_bytes -= bytes;
}
