#include "format/csv_index.h"

#include "base/simd_bits.h"

/* The steps that differ by instruction set. All are inlined. */
typedef uint64_t bit_finder(const char *block, char wanted, bool wants_high);
typedef void bit_lister(uint64_t bits, uint32_t base, uint32_t *out);

/* Copies the `kept` bytes of a block, and returns `marks` moved along with them. */
typedef uint64_t squeezer(const char *block, uint64_t kept, uint64_t marks, char *out);

/* One bit for each byte of a block. The top bits tell the next block what stands before it. */
typedef struct block_roles {
    uint64_t quoted;  /* from an opening quote up to, but without, its closing one */
    uint64_t closing; /* quotes; the first of a doubled pair is one */
    uint64_t carriage_returns;
    uint64_t breaks; /* CR and LF outside quotes */
    uint64_t bounds; /* breaks, and delimiters outside quotes */
    uint64_t line_ends;
    uint64_t kept;
    uint64_t faults;
} block_roles;

/* Each bit becomes the XOR of itself and all lower ones. */
TR_INLINE uint64_t prefix_xor(uint64_t bits)
{
#pragma GCC unroll 6
    for (int shift = 1; shift < 64; shift *= 2)
        bits ^= bits << shift;
    return bits;
}

/* The bytes that follow those of `bits`. */
TR_INLINE uint64_t following(uint64_t bits, uint64_t bits_before)
{
    return bits << 1 | bits_before >> 63;
}

TR_INLINE block_roles find_roles(bit_finder *find, const tr_csv_dialect *dialect, const char *block,
                                 uint64_t valid, const block_roles *before)
{
    uint64_t quotes = find(block, '"', false) & valid;
    uint64_t line_feeds = find(block, '\n', false) & valid;
    uint64_t delimiters = find(block, dialect->delimiter[0], false) & valid;

    block_roles roles;
    roles.carriage_returns = find(block, '\r', false) & valid;
    roles.quoted = prefix_xor(quotes) ^ -(before->quoted >> 63);
    roles.closing = quotes & ~roles.quoted;
    roles.breaks = (line_feeds | roles.carriage_returns) & ~roles.quoted;
    roles.bounds = (delimiters & ~roles.quoted) | roles.breaks;

    uint64_t opening = quotes & roles.quoted;
    uint64_t after_closing = following(roles.closing, before->closing);
    uint64_t field_starts = following(roles.bounds, before->bounds);
    uint64_t crlf_ends = line_feeds & following(roles.carriage_returns, before->carriage_returns);
    roles.line_ends = roles.breaks & ~crlf_ends;

    uint64_t dropped = (quotes & ~(opening & after_closing)) | crlf_ends;
    if (dialect->drops_empty_last_field)
        dropped |= roles.line_ends & field_starts;
    roles.kept = valid & ~dropped;

    uint64_t never_quoted = roles.carriage_returns | (dialect->is_multiline ? 0 : line_feeds);
    roles.faults = (opening & ~(field_starts | after_closing)) |
                   (after_closing & ~(roles.bounds | quotes)) | (never_quoted & roles.quoted);
    return roles;
}

/* Writes, for each line end, how many separators there are up to and including it. */
TR_INLINE void list_record_ends(uint64_t line_ends, uint64_t separators, uint32_t earlier_count,
                                uint32_t *out)
{
    do {
#pragma GCC unroll 2
        for (int i = 0; i < 2; i++) {
            uint64_t so_far = line_ends ^ (line_ends - 1);
            *out++ = earlier_count + (uint32_t)__builtin_popcountll(separators & so_far);
            line_ends &= line_ends - 1;
        }
    } while (line_ends);
}

TR_INLINE bool build(bit_finder *find, squeezer *squeeze, bit_lister *list, tr_csv_dialect dialect,
                     const char *text, size_t length, tr_csv_records *out)
{
    char *unquoted = out->text;
    uint32_t *separators = out->index.separators;
    uint32_t *line_starts = out->index.line_starts;
    *separators++ = UINT32_MAX; /* one before the first byte */
    *line_starts++ = 0;
    uint32_t kept_count = 0;
    uint32_t separator_count = 0;
    uint32_t line_count = 0;
    size_t used_bytes = 0;
    uint64_t high_bytes = 0;
    block_roles roles = {.bounds = UINT64_MAX};
    for (size_t start = 0; start < length; start += TR_SIMD_BLOCK_BYTES) {
        const char *block = text + start;
        uint64_t valid = UINT64_MAX;
        if (TR_UNLIKELY(length - start < TR_SIMD_BLOCK_BYTES))
            valid = (1ULL << (length - start)) - 1;
        roles = find_roles(find, &dialect, block, valid, &roles);
        if (TR_UNLIKELY(roles.faults))
            return false;
        high_bytes |= find(block, 0, true) & valid;

        uint64_t ends = roles.bounds & roles.kept;
        list(squeeze(block, roles.kept, ends, unquoted + kept_count), kept_count,
             separators + separator_count);
        list_record_ends(roles.line_ends, ends, separator_count, line_starts + line_count);
        kept_count += (uint32_t)__builtin_popcountll(roles.kept);
        separator_count += (uint32_t)__builtin_popcountll(ends);
        line_count += (uint32_t)__builtin_popcountll(roles.line_ends);
        size_t after_break = start + 64 - (size_t)__builtin_clzll(roles.breaks | 1);
        used_bytes = roles.breaks ? after_break : used_bytes;
    }
    out->index.line_count = line_count;
    out->index.is_ascii = high_bytes == 0;
    out->used_bytes = used_bytes;
    out->unclosed_count = 0;
    return true;
}

TR_INLINE uint64_t squeeze_baseline(const char *block, uint64_t kept, uint64_t marks, char *out)
{
    if (kept == UINT64_MAX) {
        memcpy(out, block, TR_SIMD_BLOCK_BYTES);
        return marks;
    }
    size_t count = 0;
    for (size_t i = 0; i < TR_SIMD_BLOCK_BYTES; i++) {
        out[count] = block[i];
        count += kept >> i & 1;
    }
    uint64_t moved = 0;
    for (; marks; marks &= marks - 1)
        moved |= 1ULL << __builtin_popcountll(kept & (marks - 1) & ~marks);
    return moved;
}

#ifdef __x86_64__

TR_AVX2 TR_INLINE uint64_t squeeze_avx2(const char *block, uint64_t kept, uint64_t marks, char *out)
{
#pragma GCC unroll 8
    for (size_t i = 0; i < TR_SIMD_BLOCK_BYTES; i += sizeof(uint64_t)) {
        uint64_t kept_here = kept >> i & 0xff;
        uint64_t byte_mask = _pdep_u64(kept_here, tr_repeat_byte(1)) * 0xff;
        tr_store_word(_pext_u64(tr_load_word(block + i), byte_mask), out);
        out += __builtin_popcountll(kept_here);
    }
    return _pext_u64(marks, kept);
}

TR_AVX2 static bool build_avx2(tr_csv_dialect dialect, const char *text, size_t length,
                               tr_csv_records *out)
{
    return build(tr_block_bits_avx2, squeeze_avx2, tr_list_bits, dialect, text, length, out);
}

TR_AVX512 TR_INLINE uint64_t squeeze_avx512(const char *block, uint64_t kept, uint64_t marks,
                                            char *out)
{
    _mm512_storeu_si512(out, _mm512_maskz_compress_epi8(kept, _mm512_loadu_si512(block)));
    return _pext_u64(marks, kept);
}

TR_AVX512 static bool build_avx512(tr_csv_dialect dialect, const char *text, size_t length,
                                   tr_csv_records *out)
{
    return build(tr_block_bits_avx512, squeeze_avx512, tr_list_bits_avx512, dialect, text, length,
                 out);
}

#endif

bool tr_csv_index(tr_simd_level level, const tr_csv_dialect *dialect, const char *text,
                  size_t length, tr_csv_records *out)
{
    if (dialect->delimiter_length > 1)
        return false;
    switch (level) {
#ifdef __x86_64__
    case TR_SIMD_AVX512:
        return build_avx512(*dialect, text, length, out);
    case TR_SIMD_AVX2:
        return build_avx2(*dialect, text, length, out);
#endif
    default:
        return build(tr_block_bits, squeeze_baseline, tr_list_bits, *dialect, text, length, out);
    }
}
