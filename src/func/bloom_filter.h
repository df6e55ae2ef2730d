/* Bloom filters in the form in which Hadoop stores them: a header, then the bits. */
#pragma once

#include "data/str.h"

typedef enum tr_bloom_hash { TR_BLOOM_JENKINS, TR_BLOOM_MURMUR } tr_bloom_hash;

enum { TR_BLOOM_MOST_HASHES = 1024 };

typedef struct tr_bloom_shape {
    tr_bloom_hash hash;
    int32_t hash_count;
    int32_t bit_count;
} tr_bloom_shape;

/* The size of a filter, with its header. */
size_t tr_bloom_bytes(tr_bloom_shape shape);

/* Makes `filter` an empty one. */
void tr_bloom_init(tr_bloom_shape shape, char *filter);

/* False unless a whole filter stands at the start of these bytes. */
bool tr_bloom_read_shape(const char *filter, size_t length, tr_bloom_shape *out);

void tr_bloom_add(tr_bloom_shape shape, const tr_str *key, char *filter);
bool tr_bloom_may_hold(tr_bloom_shape shape, const tr_str *key, const char *filter);
