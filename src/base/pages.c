/* Huge pages mostly save faults and TLB misses. But a virtual machine may hand its free ones back
 * to its host, and one that must be fetched again costs several times what small pages do. So the
 * first touch is timed, and after a slow one small pages serve for a while, if they are quicker. */
#include "base/pages.h"

#include <stdatomic.h>
#include <sys/mman.h>
#include <time.h>

/* For 2 MB, either way. Memory that is at hand takes a fraction of this. */
enum { SLOW_NANOSECONDS = 2'000'000 };
enum { LONGEST_PAUSE_BLOCKS = 16 };

/* These describe the machine, not a session. A race only makes a pause longer or shorter. */
static atomic_int pause_blocks;
static atomic_int paused_blocks_left;

static int64_t nanoseconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1'000'000'000 + now.tv_nsec;
}

static void start_small_pages(char *block)
{
    int64_t start = nanoseconds_now();
    madvise(block, TR_HUGE_BLOCK_BYTES, MADV_POPULATE_WRITE);
    bool is_no_better = nanoseconds_now() - start > SLOW_NANOSECONDS;
    paused_blocks_left = is_no_better ? 0 : paused_blocks_left - 1;
    if (is_no_better)
        pause_blocks = 0;
}

static void start_huge_pages(char *block, size_t bytes)
{
    madvise(block, bytes, MADV_HUGEPAGE);
    int64_t start = nanoseconds_now();
    *(volatile char *)block = 0;
    bool is_slow = nanoseconds_now() - start > SLOW_NANOSECONDS;
    pause_blocks = is_slow ? (int)tr_min(2 * (size_t)pause_blocks + 1, LONGEST_PAUSE_BLOCKS) : 0;
    paused_blocks_left = pause_blocks;
}

void *tr_pages_map(size_t bytes)
{
    size_t mapped_bytes = bytes + TR_HUGE_BLOCK_BYTES;
    char *mapping =
        mmap(NULL, mapped_bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapping == MAP_FAILED)
        return NULL;
    size_t lead_bytes = tr_round_up((uintptr_t)mapping, TR_HUGE_BLOCK_BYTES) - (uintptr_t)mapping;
    char *block = mapping + lead_bytes;
    if (lead_bytes)
        munmap(mapping, lead_bytes);
    munmap(block + bytes, TR_HUGE_BLOCK_BYTES - lead_bytes);
    if (paused_blocks_left > 0)
        start_small_pages(block);
    else
        start_huge_pages(block, bytes);
    return block;
}

void tr_pages_unmap(void *block, size_t bytes)
{
    munmap(block, bytes);
}
