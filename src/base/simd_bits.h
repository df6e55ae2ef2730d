/* What text indexers share: turning a block of bytes into one bit for each, and bits into places.
 * There is a version for each tr_simd_level. */
#pragma once

#include "base/compiler.h"

#ifdef __x86_64__
#include <immintrin.h>
#endif

enum { TR_SIMD_BLOCK_BYTES = 64 };

/* The baseline is written with the compiler's vectors, which become SSE2, NEON or plain words. */
typedef signed char tr_byte_vector __attribute__((vector_size(16)));

TR_INLINE uint64_t tr_top_bits_of(tr_byte_vector bytes)
{
#ifdef __x86_64__
    return (uint64_t)_mm_movemask_epi8((__m128i)bytes);
#else
    uint64_t halves[2];
    memcpy(halves, &bytes, sizeof halves);
    const uint64_t gather_top_bits = 0x0002040810204081;
    return ((halves[0] & tr_repeat_byte(0x80)) * gather_top_bits >> 56) |
           ((halves[1] & tr_repeat_byte(0x80)) * gather_top_bits >> 56 << 8);
#endif
}

/* The bytes of a block that equal `wanted`; or, with `wants_high`, those above 127. */
TR_INLINE uint64_t tr_block_bits(const char *block, char wanted, bool wants_high)
{
    uint64_t bits = 0;
    for (size_t i = 0; i < TR_SIMD_BLOCK_BYTES; i += sizeof(tr_byte_vector)) {
        tr_byte_vector bytes;
        memcpy(&bytes, block + i, sizeof bytes);
        bits |= tr_top_bits_of(wants_high ? bytes : bytes == (signed char)wanted) << i;
    }
    return bits;
}

/* Writes `base` plus the place of each set bit, and may write up to a block's worth of places. It
 * works in groups of a fixed size, since a loop that ends with the bits would be mispredicted. */
TR_INLINE void tr_list_bits(uint64_t bits, uint32_t base, uint32_t *out)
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

#ifdef __x86_64__

#define TR_AVX2 __attribute__((target("avx2,bmi,bmi2,popcnt")))
#define TR_AVX512 __attribute__((target("avx512f,avx512bw,avx512vbmi2,bmi,bmi2,popcnt")))

TR_AVX2 TR_INLINE uint64_t tr_block_bits_avx2(const char *block, char wanted, bool wants_high)
{
    uint64_t bits = 0;
    for (size_t i = 0; i < TR_SIMD_BLOCK_BYTES; i += sizeof(__m256i)) {
        __m256i bytes = _mm256_loadu_si256((const __m256i *)(block + i));
        __m256i marks = wants_high ? bytes : _mm256_cmpeq_epi8(bytes, _mm256_set1_epi8(wanted));
        bits |= (uint64_t)(uint32_t)_mm256_movemask_epi8(marks) << i;
    }
    return bits;
}

TR_AVX512 TR_INLINE uint64_t tr_block_bits_avx512(const char *block, char wanted, bool wants_high)
{
    __m512i bytes = _mm512_loadu_si512(block);
    return wants_high ? _mm512_movepi8_mask(bytes)
                      : _mm512_cmpeq_epi8_mask(bytes, _mm512_set1_epi8(wanted));
}

TR_AVX512 TR_INLINE void tr_list_bits_avx512(uint64_t bits, uint32_t base, uint32_t *out)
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

#endif
