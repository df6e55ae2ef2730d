#include "func/bloom_filter.h"

#include <stdlib.h>

/* The header's numbers are big-endian. */
enum { VERSION = -1, HASH_COUNT_AT = 4, HASH_AT = 8, BIT_COUNT_AT = 9, HEADER_BYTES = 13 };

/* The four bytes at `offset`, little-endian; those past the end count as zero. */
static uint32_t word_at(const tr_str *key, size_t offset)
{
    return __builtin_bswap32((uint32_t)(tr_str_sort_word(key, offset) >> 32));
}

static uint32_t rotate(uint32_t word, uint32_t bits)
{
    return word << bits | word >> (32 - bits);
}

/* Bob Jenkins's lookup3. Each step of its two mixers turns the three words on by one. */
static uint32_t jenkins(const tr_str *key, uint32_t seed)
{
    static const uint8_t mixing[] = {4, 6, 8, 16, 19, 4};
    static const uint8_t finishing[] = {14, 11, 25, 16, 4, 14, 24};
    uint32_t start = 0xdeadbeef + key->length + seed;
    uint32_t words[3] = {start, start, start};
    for (size_t at = 0; at < key->length; at += sizeof words) {
        for (size_t i = 0; i < 3; i++)
            words[i] += word_at(key, at + 4 * i);
        if (at + sizeof words >= key->length)
            break;
#pragma GCC unroll 6
        for (size_t i = 0; i < TR_LENGTH(mixing); i++) {
            uint32_t *previous = &words[(i + 2) % 3];
            words[i % 3] = (words[i % 3] - *previous) ^ rotate(*previous, mixing[i]);
            *previous += words[(i + 1) % 3];
        }
    }
    if (key->length == 0)
        return start;
#pragma GCC unroll 7
    for (size_t i = 0; i < TR_LENGTH(finishing); i++) {
        uint32_t previous = words[(i + 1) % 3];
        words[(i + 2) % 3] = (words[(i + 2) % 3] ^ previous) - rotate(previous, finishing[i]);
    }
    return words[2];
}

/* MurmurHash2. Hadoop reads the last one to three bytes as signed. */
static uint32_t murmur(const tr_str *key, uint32_t seed)
{
    const uint32_t factor = 0x5bd1e995;
    uint32_t hash = seed ^ key->length;
    size_t whole = key->length & ~3U;
    for (size_t at = 0; at < whole; at += 4) {
        uint32_t word = word_at(key, at) * factor;
        hash = hash * factor ^ (word ^ word >> 24) * factor;
    }
    for (size_t at = whole; at < key->length; at++)
        hash ^= (uint32_t)(int8_t)tr_str_bytes(key)[at] << 8 * (at - whole);
    hash *= whole < key->length ? factor : 1;
    hash = (hash ^ hash >> 13) * factor;
    return hash ^ hash >> 15;
}

/* Each hash is the seed of the next. */
static uint32_t next_bit(tr_bloom_shape shape, const tr_str *key, uint32_t *hash)
{
    *hash = shape.hash == TR_BLOOM_JENKINS ? jenkins(key, *hash) : murmur(key, *hash);
    return (uint32_t)abs((int32_t)*hash % shape.bit_count);
}

static void put_number(int32_t number, char *to)
{
    uint32_t swapped = __builtin_bswap32((uint32_t)number);
    memcpy(to, &swapped, sizeof swapped);
}

static int32_t get_number(const char *from)
{
    uint32_t swapped;
    memcpy(&swapped, from, sizeof swapped);
    return (int32_t)__builtin_bswap32(swapped);
}

size_t tr_bloom_bytes(tr_bloom_shape shape)
{
    return HEADER_BYTES + ((size_t)shape.bit_count + 7) / 8;
}

void tr_bloom_init(tr_bloom_shape shape, char *filter)
{
    memset(filter, 0, tr_bloom_bytes(shape));
    put_number(VERSION, filter);
    put_number(shape.hash_count, filter + HASH_COUNT_AT);
    filter[HASH_AT] = (char)shape.hash;
    put_number(shape.bit_count, filter + BIT_COUNT_AT);
}

bool tr_bloom_read_shape(const char *filter, size_t length, tr_bloom_shape *out)
{
    if (length < HEADER_BYTES || get_number(filter) != VERSION ||
        (uint8_t)filter[HASH_AT] > TR_BLOOM_MURMUR)
        return false;
    *out = (tr_bloom_shape){(tr_bloom_hash)filter[HASH_AT], get_number(filter + HASH_COUNT_AT),
                            get_number(filter + BIT_COUNT_AT)};
    return out->hash_count > 0 && out->hash_count <= TR_BLOOM_MOST_HASHES && out->bit_count > 0 &&
           tr_bloom_bytes(*out) <= length;
}

void tr_bloom_add(tr_bloom_shape shape, const tr_str *key, char *filter)
{
    uint8_t *bits = (uint8_t *)filter + HEADER_BYTES;
    uint32_t hash = 0;
    for (int32_t i = 0; i < shape.hash_count; i++) {
        uint32_t bit = next_bit(shape, key, &hash);
        bits[bit / 8] |= (uint8_t)(1U << bit % 8);
    }
}

bool tr_bloom_may_hold(tr_bloom_shape shape, const tr_str *key, const char *filter)
{
    const uint8_t *bits = (const uint8_t *)filter + HEADER_BYTES;
    uint32_t hash = 0;
    for (int32_t i = 0; i < shape.hash_count; i++) {
        uint32_t bit = next_bit(shape, key, &hash);
        if (!(bits[bit / 8] >> bit % 8 & 1))
            return false;
    }
    return true;
}
