#include "base/hash.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

uint64_t tr_hash_bytes(const void *bytes, size_t length)
{
    return XXH3_64bits(bytes, length);
}
