/* Hashing of bytes and words. Every bit of a result is usable. */
#pragma once

#include "base/compiler.h"

uint64_t tr_hash_bytes(const void *bytes, size_t length);

/* Folds `word` into `hash` with one wide multiplication. */
TR_INLINE uint64_t tr_hash_mix(uint64_t hash, uint64_t word)
{
    unsigned __int128 product = (unsigned __int128)(hash ^ word) * 0x9e3779b97f4a7c15ULL;
    return (uint64_t)product ^ (uint64_t)(product >> 64);
}
