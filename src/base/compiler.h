/* Compiler features and small arithmetic helpers that every folder uses. */
#pragma once

#include <assert.h>
#include <stdckdint.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ && sizeof(void *) == 8,
              "Trotter needs a 64-bit little-endian machine");

#define TR_INLINE static inline __attribute__((always_inline))
#define TR_NOINLINE __attribute__((noinline))
#define TR_PRINTF(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))
#define TR_LIKELY(condition) __builtin_expect(!!(condition), 1)
#define TR_UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define TR_LENGTH(array) (sizeof(array) / sizeof((array)[0]))

/* A hot loop, compiled once per instruction set; the program loader picks the best copy. */
#if defined(__x86_64__) && !defined(__clang__) && !defined(TR_SANITIZE)
#define TR_KERNEL \
    static __attribute__((target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")))
#else
#define TR_KERNEL static
#endif

enum { TR_CACHE_LINE_BYTES = 64 };

#define TR_KIB ((size_t)1 << 10)
#define TR_MIB ((size_t)1 << 20)

TR_INLINE size_t tr_min(size_t a, size_t b)
{
    return a < b ? a : b;
}

TR_INLINE size_t tr_max(size_t a, size_t b)
{
    return a > b ? a : b;
}

/* `unit` is a power of two. */
TR_INLINE size_t tr_round_up(size_t value, size_t unit)
{
    return (value + unit - 1) & ~(unit - 1);
}

TR_INLINE size_t tr_next_power_of_two(size_t value)
{
    return value <= 1 ? 1 : (size_t)1 << (64 - __builtin_clzll(value - 1));
}

TR_INLINE uint64_t tr_load_word(const void *from)
{
    uint64_t word;
    memcpy(&word, from, sizeof word);
    return word;
}

TR_INLINE void tr_store_word(uint64_t word, void *to)
{
    memcpy(to, &word, sizeof word);
}

/* `byte` in each of a word's eight places. */
TR_INLINE uint64_t tr_repeat_byte(uint8_t byte)
{
    return 0x0101010101010101ULL * byte;
}

/* The top bit of each byte of `word` that equals `byte`. */
TR_INLINE uint64_t tr_match_byte(uint64_t word, uint8_t byte)
{
    uint64_t low_bits = tr_repeat_byte(0x7f);
    uint64_t difference = word ^ tr_repeat_byte(byte);
    return ~(((difference & low_bits) + low_bits) | difference | low_bits);
}

TR_INLINE bool tr_is_digit(char c)
{
    return c >= '0' && c <= '9';
}

TR_INLINE bool tr_is_letter(char c)
{
    return (c | 0x20) >= 'a' && (c | 0x20) <= 'z';
}
