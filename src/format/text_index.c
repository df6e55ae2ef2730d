#include "format/text_index.h"

#if defined(__x86_64__)
#include <immintrin.h>
#endif

enum { BLOCK_BYTES = 64 };

/* One bit for each byte of a block. */
typedef struct block_bits {
    uint64_t delimiters;
    uint64_t line_feeds;
    uint64_t carriage_returns;
    uint64_t high_bytes;
} block_bits;

typedef block_bits block_classifier(const char *block, char delimiter);

/* Writes `base` plus the place of each set bit, and may write up to a block's worth of places. */
typedef void bit_lister(uint64_t bits, uint32_t base, uint32_t *out);

/* In groups of a fixed size, since a loop that ends with the bits would be mispredicted. */
TR_INLINE void list_bits(uint64_t bits, uint32_t base, uint32_t *out)
{
    enum { GROUP = 6 };
    do {
#pragma GCC unroll GROUP
        for (int i = 0; i < GROUP; i++) {
            *out++ = base + (uint32_t)__builtin_ctzll(bits | 1ULL << 63);
            bits &= bits - 1;
        }
    } while (bits);
}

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

TR_INLINE void build(block_classifier *classify, bit_lister *list, const char *text, size_t length,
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
    for (size_t start = 0; start < length; start += BLOCK_BYTES) {
        block_bits bits = classify(text + start, delimiter);
        if (TR_UNLIKELY(length - start < BLOCK_BYTES)) {
            uint64_t valid = (1ULL << (length - start)) - 1;
            bits.delimiters &= valid;
            bits.line_feeds &= valid;
            bits.carriage_returns &= valid;
            bits.high_bytes &= valid;
        }
        uint64_t both = bits.delimiters | bits.line_feeds;
        list(both, (uint32_t)start, separators + separator_count);
        list_line_ends(bits.line_feeds, both, (uint32_t)separator_count, line_starts + line_count);
        separator_count += (size_t)__builtin_popcountll(both);
        line_count += (size_t)__builtin_popcountll(bits.line_feeds);
        carriage_returns |= bits.carriage_returns;
        high_bytes |= bits.high_bytes;
    }
    index->line_count = (uint32_t)line_count - 1;
    index->has_carriage_return = carriage_returns != 0;
    index->is_ascii = high_bytes == 0;
}

/* The baseline is written with the compiler's vectors, which become SSE2, NEON or plain words. */
typedef signed char byte_vector __attribute__((vector_size(16)));

/* One bit for each byte of a comparison's result. */
TR_INLINE uint64_t bits_of(byte_vector matches)
{
#if defined(__x86_64__)
    return (uint64_t)_mm_movemask_epi8((__m128i)matches);
#else
    uint64_t halves[2];
    memcpy(halves, &matches, sizeof halves);
    const uint64_t gather_top_bits = 0x0002040810204081;
    return ((halves[0] & tr_repeat_byte(0x80)) * gather_top_bits >> 56) |
           ((halves[1] & tr_repeat_byte(0x80)) * gather_top_bits >> 56 << 8);
#endif
}

TR_INLINE block_bits classify_baseline(const char *block, char delimiter)
{
    block_bits bits = {0};
    for (size_t i = 0; i < BLOCK_BYTES; i += sizeof(byte_vector)) {
        byte_vector bytes;
        memcpy(&bytes, block + i, sizeof bytes);
        bits.delimiters |= bits_of(bytes == (signed char)delimiter) << i;
        bits.line_feeds |= bits_of(bytes == '\n') << i;
        bits.carriage_returns |= bits_of(bytes == '\r') << i;
        bits.high_bytes |= bits_of(bytes) << i;
    }
    return bits;
}

#if defined(__x86_64__)

#define AVX2 __attribute__((target("avx2,bmi,bmi2,popcnt")))
#define AVX512 __attribute__((target("avx512f,avx512bw,avx512vbmi2,bmi,bmi2,popcnt")))

AVX2 TR_INLINE uint64_t equal_bits_avx2(__m256i bytes, char wanted)
{
    return (uint32_t)_mm256_movemask_epi8(_mm256_cmpeq_epi8(bytes, _mm256_set1_epi8(wanted)));
}

AVX2 TR_INLINE block_bits classify_avx2(const char *block, char delimiter)
{
    block_bits bits = {0};
    for (size_t i = 0; i < BLOCK_BYTES; i += sizeof(__m256i)) {
        __m256i bytes = _mm256_loadu_si256((const __m256i *)(block + i));
        bits.delimiters |= equal_bits_avx2(bytes, delimiter) << i;
        bits.line_feeds |= equal_bits_avx2(bytes, '\n') << i;
        bits.carriage_returns |= equal_bits_avx2(bytes, '\r') << i;
        bits.high_bytes |= (uint64_t)(uint32_t)_mm256_movemask_epi8(bytes) << i;
    }
    return bits;
}

AVX2 static void build_avx2(const char *text, size_t length, char delimiter, tr_text_index *index)
{
    build(classify_avx2, list_bits, text, length, delimiter, index);
}

AVX512 TR_INLINE block_bits classify_avx512(const char *block, char delimiter)
{
    __m512i bytes = _mm512_loadu_si512(block);
    return (block_bits){
        .delimiters = _mm512_cmpeq_epi8_mask(bytes, _mm512_set1_epi8(delimiter)),
        .line_feeds = _mm512_cmpeq_epi8_mask(bytes, _mm512_set1_epi8('\n')),
        .carriage_returns = _mm512_cmpeq_epi8_mask(bytes, _mm512_set1_epi8('\r')),
        .high_bytes = _mm512_movepi8_mask(bytes),
    };
}

AVX512 TR_INLINE void list_bits_avx512(uint64_t bits, uint32_t base, uint32_t *out)
{
    const __m512i byte_numbers = _mm512_set_epi64(
        0x3f3e3d3c3b3a3938, 0x3736353433323130, 0x2f2e2d2c2b2a2928, 0x2726252423222120,
        0x1f1e1d1c1b1a1918, 0x1716151413121110, 0x0f0e0d0c0b0a0908, 0x0706050403020100);
    __m512i places = _mm512_maskz_compress_epi8(bits, byte_numbers);
    int count = __builtin_popcountll(bits);
    int done = 0;
    do {
        __m512i widened = _mm512_cvtepu8_epi32(_mm512_castsi512_si128(places));
        _mm512_storeu_si512(out + done, _mm512_add_epi32(widened, _mm512_set1_epi32((int)base)));
        places = _mm512_alignr_epi32(places, places, 4);
        done += 16;
    } while (done < count);
}

AVX512 static void build_avx512(const char *text, size_t length, char delimiter,
                                tr_text_index *index)
{
    build(classify_avx512, list_bits_avx512, text, length, delimiter, index);
}

#endif

tr_simd_level tr_simd_best_level(void)
{
#if defined(__x86_64__)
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
#if defined(__x86_64__)
    case TR_SIMD_AVX512:
        build_avx512(text, length, delimiter, index);
        break;
    case TR_SIMD_AVX2:
        build_avx2(text, length, delimiter, index);
        break;
#endif
    default:
        build(classify_baseline, list_bits, text, length, delimiter, index);
    }
}
