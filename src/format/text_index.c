#include "format/text_index.h"

#include "base/simd_bits.h"

/* See tr_block_bits and tr_list_bits. */
typedef uint64_t byte_finder(const char *block, char wanted, bool wants_high);
typedef void bit_lister(uint64_t bits, uint32_t base, uint32_t *out);

/* Writes the number of the separator at each line feed, counted from `first_number`. */
TR_INLINE void list_line_ends(uint64_t line_feeds, uint64_t separators, uint32_t first_number,
                              uint32_t *out)
{
    do {
#pragma GCC unroll 2
        for (int i = 0; i < 2; i++) {
            uint64_t earlier = (line_feeds - 1) & ~line_feeds;
            *out++ = first_number + (uint32_t)__builtin_popcountll(separators & earlier);
            line_feeds &= line_feeds - 1;
        }
    } while (line_feeds);
}

TR_INLINE void build(byte_finder *find, bit_lister *list, const char *text, size_t length,
                     char delimiter, tr_text_index *index)
{
    uint32_t *separators = index->separators;
    uint32_t *line_starts = index->line_starts;
    separators[0] = UINT32_MAX; /* one before the first byte */
    line_starts[0] = 0;
    size_t separator_count = 1;
    size_t line_count = 1;
    uint64_t carriage_returns = 0;
    uint64_t high_bytes = 0;
    for (size_t start = 0; start < length; start += TR_SIMD_BLOCK_BYTES) {
        const char *block = text + start;
        uint64_t valid = TR_LIKELY(length - start >= TR_SIMD_BLOCK_BYTES)
                             ? UINT64_MAX
                             : (1ULL << (length - start)) - 1;
        uint64_t line_feeds = find(block, '\n', false) & valid;
        uint64_t both = (find(block, delimiter, false) & valid) | line_feeds;
        carriage_returns |= find(block, '\r', false) & valid;
        high_bytes |= find(block, 0, true) & valid;
        list(both, (uint32_t)start, separators + separator_count);
        list_line_ends(line_feeds, both, (uint32_t)separator_count, line_starts + line_count);
        separator_count += (size_t)__builtin_popcountll(both);
        line_count += (size_t)__builtin_popcountll(line_feeds);
    }
    index->line_count = (uint32_t)line_count - 1;
    index->has_carriage_return = carriage_returns != 0;
    index->is_ascii = high_bytes == 0;
}

#ifdef __x86_64__

TR_AVX2 static void build_avx2(const char *text, size_t length, char delimiter,
                               tr_text_index *index)
{
    build(tr_block_bits_avx2, tr_list_bits, text, length, delimiter, index);
}

TR_AVX512 static void build_avx512(const char *text, size_t length, char delimiter,
                                   tr_text_index *index)
{
    build(tr_block_bits_avx512, tr_list_bits_avx512, text, length, delimiter, index);
}

#endif

tr_simd_level tr_simd_best_level(void)
{
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx512vbmi2") && __builtin_cpu_supports("avx512bw"))
        return TR_SIMD_AVX512;
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2"))
        return TR_SIMD_AVX2;
#endif
    return TR_SIMD_BASELINE;
}

void tr_text_index_build(tr_simd_level level, const char *text, size_t length, char delimiter,
                         tr_text_index *index)
{
    switch (level) {
#ifdef __x86_64__
    case TR_SIMD_AVX512:
        build_avx512(text, length, delimiter, index);
        break;
    case TR_SIMD_AVX2:
        build_avx2(text, length, delimiter, index);
        break;
#endif
    default:
        build(tr_block_bits, tr_list_bits, text, length, delimiter, index);
    }
}
