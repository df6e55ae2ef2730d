/* Large blocks straight from the system, in huge pages where those are cheap. */
#pragma once

#include "base/compiler.h"

#define TR_HUGE_BLOCK_BYTES (2 * TR_MIB)

/* Aligned to a huge page, and at least as large as one. NULL if the system refuses. */
void *tr_pages_map(size_t bytes);

void tr_pages_unmap(void *block, size_t bytes);
