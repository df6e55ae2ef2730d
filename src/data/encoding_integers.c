/* Integers in a block: as distances from the least of them, or as the steps between them.
 *
 * The bits of the distances are cut into planes of 4, 2 and 1 bytes, and a last one of 4, 2 or 1
 * bits. Each plane is an array of its own, so that every loop is one that vectorises. */
#include "data/encoding_parts.h"

enum {
    HAS_STEPS = 0x80, /* in the first byte, beside the number of bits */
    SAMPLED_STEPS = 8,
    LEAST_COUNT_FOR_STEPS = 24,
    LEAST_BITS_SAVED_BY_STEPS = 4,
    FOLD_SLACK_BYTES = 16, /* folding works on whole words, in up to eight lanes */
};

typedef uint16_t loose_16 __attribute__((aligned(1)));
typedef uint32_t loose_32 __attribute__((aligned(1)));

/* Values lie from `base` up to, but not including, `base` plus 2 to the power of `bits`. */
typedef struct frame {
    int64_t base;
    unsigned bits;
} frame;

/* Runs `call` with `width` as a constant. */
#define WITH_INTEGER_WIDTH(bytes, call) \
    switch (bytes) {                    \
        TR_WIDTH_CASE(4, call)          \
    default:                            \
        TR_WIDTH_CASE(8, call)          \
    }

TR_INLINE int64_t value_at(size_t width, const void *values, size_t i)
{
    return width == 4 ? ((const int32_t *)values)[i] : ((const int64_t *)values)[i];
}

TR_INLINE void set_value(size_t width, uint64_t value, size_t i, void *values)
{
    if (width == 4)
        ((uint32_t *)values)[i] = (uint32_t)value;
    else
        ((uint64_t *)values)[i] = value;
}

/* Rounded up so that at most one plane is narrower than a byte. */
static unsigned bits_for(uint64_t distance)
{
    static const uint8_t rounded[8] = {0, 1, 2, 4, 4, 8, 8, 8};
    unsigned bits = distance ? 64 - (unsigned)__builtin_clzll(distance) : 0;
    return bits / 8 * 8 + rounded[bits % 8];
}

TR_KERNEL frame frame_of_ints(const int32_t *values, size_t count)
{
    int32_t least = INT32_MAX;
    int32_t most = INT32_MIN;
    for (size_t i = 0; i < count; i++) {
        least = values[i] < least ? values[i] : least;
        most = values[i] > most ? values[i] : most;
    }
    return (frame){least, bits_for((uint32_t)most - (uint32_t)least)};
}

TR_KERNEL frame frame_of_longs(const int64_t *values, size_t count)
{
    int64_t least = INT64_MAX;
    int64_t most = INT64_MIN;
    for (size_t i = 0; i < count; i++) {
        least = values[i] < least ? values[i] : least;
        most = values[i] > most ? values[i] : most;
    }
    return (frame){least, bits_for((uint64_t)most - (uint64_t)least)};
}

static frame frame_of(size_t width, const void *values, size_t count)
{
    return width == 4 ? frame_of_ints(values, count) : frame_of_longs(values, count);
}

static size_t folded_bytes(size_t count, unsigned bits)
{
    return (count * bits + 7) / 8;
}

/* Lays the digits, which have 1, 2 or 4 bits, over each other in equal runs: the first run takes
 * the lowest bits of each byte, the next run those above, and so on. */
TR_INLINE void fold(uint8_t *restrict digits, size_t count, unsigned bits, char *restrict out)
{
    size_t run = folded_bytes(count, bits);
    memset(digits + count, 0, FOLD_SLACK_BYTES);
    memset(out, 0, tr_round_up(run, 8));
    for (unsigned shift = 0; shift < 8; shift += bits, digits += run) {
        for (size_t i = 0; i < run; i += 8)
            tr_store_word(tr_load_word(out + i) | tr_load_word(digits + i) << shift, out + i);
    }
}

TR_INLINE void unfold(const char *restrict folded, size_t count, unsigned bits,
                      uint8_t *restrict digits)
{
    size_t run = folded_bytes(count, bits);
    uint64_t mask = tr_repeat_byte((uint8_t)((1U << bits) - 1));
    for (unsigned shift = 0; shift < 8; shift += bits, digits += run) {
        for (size_t i = 0; i < run; i += 8)
            tr_store_word(tr_load_word(folded + i) >> shift & mask, digits + i);
    }
}

tr_status tr_encode_flags(tr_block_writer *writer, const uint8_t *flags, uint32_t count)
{
    uint8_t *digits = TR_SCRATCH(writer->task, uint8_t, (size_t)count + FOLD_SLACK_BYTES);
    char *folded;
    TR_TRY(tr_put_room(writer, folded_bytes(count, 1), &folded));
    fold(memcpy(digits, flags, count), count, 1, folded);
    return TR_OK;
}

tr_status tr_decode_flags(tr_block_reader *reader, uint32_t count, uint8_t **out)
{
    const char *folded;
    TR_TRY(tr_get_bytes(reader, folded_bytes(count, 1), &folded));
    *out = TR_SCRATCH(reader->task, uint8_t, (size_t)count + FOLD_SLACK_BYTES);
    unfold(folded, count, 1, *out);
    return TR_OK;
}

TR_INLINE void cut_plane(size_t width, size_t plane_bytes, const void *restrict values,
                         size_t count, uint64_t base, unsigned shift, void *restrict plane)
{
    for (size_t i = 0; i < count; i++) {
        uint32_t digit = width == 4 ? (((const uint32_t *)values)[i] - (uint32_t)base) >> shift
                                    : (uint32_t)((((const uint64_t *)values)[i] - base) >> shift);
        if (plane_bytes == 4)
            ((loose_32 *)plane)[i] = digit;
        else if (plane_bytes == 2)
            ((loose_16 *)plane)[i] = (uint16_t)digit;
        else
            ((uint8_t *)plane)[i] = (uint8_t)digit;
    }
}

TR_INLINE void add_plane(size_t width, size_t plane_bytes, const void *restrict plane, size_t count,
                         unsigned shift, void *restrict values)
{
    for (size_t i = 0; i < count; i++) {
        uint32_t digit;
        if (plane_bytes == 4)
            digit = ((const loose_32 *)plane)[i];
        else if (plane_bytes == 2)
            digit = ((const loose_16 *)plane)[i];
        else
            digit = ((const uint8_t *)plane)[i];
        if (width == 4)
            ((uint32_t *)values)[i] += digit << shift;
        else
            ((uint64_t *)values)[i] += (uint64_t)digit << shift;
    }
}

/* Where a plane starts among the bits of a distance: after those that are wider. */
TR_INLINE unsigned shift_of_plane(unsigned bits, unsigned plane_bits)
{
    return bits & ~(2 * plane_bits - 1);
}

TR_INLINE void cut_planes(size_t width, const void *values, size_t count, frame range,
                          uint8_t *digits, char *out)
{
    uint64_t base = (uint64_t)range.base;
#pragma GCC unroll 3
    for (unsigned plane_bytes = 4; plane_bytes > 0; plane_bytes /= 2) {
        unsigned shift = shift_of_plane(range.bits, 8 * plane_bytes);
        if (plane_bytes < width && (range.bits & 8 * plane_bytes))
            cut_plane(width, plane_bytes, values, count, base, shift, out + count * (shift / 8));
    }
    if (range.bits % 8) {
        cut_plane(width, 1, values, count, base, shift_of_plane(range.bits, 4), digits);
        fold(digits, count, range.bits % 8, out + count * (range.bits / 8));
    }
}

TR_INLINE void add_planes(size_t width, const char *planes, size_t count, frame range,
                          uint8_t *digits, void *out)
{
    for (size_t i = 0; i < count; i++)
        set_value(width, (uint64_t)range.base, i, out);
#pragma GCC unroll 3
    for (unsigned plane_bytes = 4; plane_bytes > 0; plane_bytes /= 2) {
        unsigned shift = shift_of_plane(range.bits, 8 * plane_bytes);
        if (plane_bytes < width && (range.bits & 8 * plane_bytes))
            add_plane(width, plane_bytes, planes + count * (shift / 8), count, shift, out);
    }
    if (range.bits % 8) {
        unfold(planes + count * (range.bits / 8), count, range.bits % 8, digits);
        add_plane(width, 1, digits, count, shift_of_plane(range.bits, 4), out);
    }
}

TR_KERNEL void write_planes(size_t bytes, const void *values, size_t count, frame range,
                            uint8_t *digits, char *out)
{
    if (range.bits == 8 * bytes)
        memcpy(out, values, count * bytes);
    else
        WITH_INTEGER_WIDTH(bytes, cut_planes(width, values, count, range, digits, out))
}

TR_KERNEL void read_planes(size_t bytes, const char *planes, size_t count, frame range,
                           uint8_t *digits, void *out)
{
    if (range.bits == 8 * bytes)
        memcpy(out, planes, count * bytes);
    else
        WITH_INTEGER_WIDTH(bytes, add_planes(width, planes, count, range, digits, out))
}

TR_INLINE void subtract_neighbours(size_t width, const void *restrict values, size_t step_count,
                                   void *restrict steps)
{
    for (size_t i = 0; i < step_count; i++) {
        uint64_t next = (uint64_t)value_at(width, values, i + 1);
        set_value(width, next - (uint64_t)value_at(width, values, i), i, steps);
    }
}

TR_KERNEL frame find_steps(size_t bytes, const void *values, size_t step_count, void *steps)
{
    WITH_INTEGER_WIDTH(bytes, subtract_neighbours(width, values, step_count, steps))
    return frame_of(bytes, steps, step_count);
}

TR_INLINE void add_up_steps(size_t width, uint64_t first, size_t count, void *values)
{
    uint64_t sum = first;
    set_value(width, sum, 0, values);
    for (size_t i = 1; i < count; i++) {
        sum += (uint64_t)value_at(width, values, i);
        set_value(width, sum, i, values);
    }
}

/* With the sign in the lowest bit, so that small negative numbers are short too. */
static tr_status put_signed(tr_block_writer *writer, int64_t value)
{
    return tr_put_varint(writer, (uint64_t)value << 1 ^ (uint64_t)(value >> 63));
}

static tr_status get_signed(tr_block_reader *reader, int64_t *out)
{
    uint64_t folded;
    TR_TRY(tr_get_varint(reader, UINT64_MAX, &folded));
    *out = (int64_t)(folded >> 1 ^ -(folded & 1));
    return TR_OK;
}

static tr_status write_framed(tr_block_writer *writer, size_t width, const void *values,
                              size_t count, frame range, unsigned flags)
{
    uint8_t *digits = TR_SCRATCH(writer->task, uint8_t, count + FOLD_SLACK_BYTES);
    char *bytes;
    TR_TRY(tr_put_room(writer, 1, &bytes));
    *bytes = (char)(range.bits | flags);
    TR_TRY(put_signed(writer, range.base));
    TR_TRY(tr_put_room(writer, folded_bytes(count, range.bits), &bytes));
    write_planes(width, values, count, range, digits, bytes);
    return TR_OK;
}

static bool steps_pay(frame steps, frame values)
{
    return steps.bits + LEAST_BITS_SAVED_BY_STEPS <= values.bits;
}

tr_status tr_encode_integers(tr_block_writer *writer, size_t width, const void *values,
                             uint32_t count)
{
    assert(count > 0);
    frame range = frame_of(width, values, count);
    int64_t sample[SAMPLED_STEPS];
    if (count >= LEAST_COUNT_FOR_STEPS && range.bits > LEAST_BITS_SAVED_BY_STEPS &&
        steps_pay(find_steps(width, values, SAMPLED_STEPS, sample), range)) {
        char *steps = TR_SCRATCH(writer->task, char, (count * width));
        frame step_range = find_steps(width, values, count - 1, steps);
        if (steps_pay(step_range, range)) {
            TR_TRY(write_framed(writer, width, steps, count - 1, step_range, HAS_STEPS));
            return put_signed(writer, value_at(width, values, 0));
        }
    }
    return write_framed(writer, width, values, count, range, 0);
}

static tr_status read_framed(tr_block_reader *reader, size_t width, unsigned bits, size_t count,
                             void *out)
{
    if (bits > 8 * width || (bits % 8 & (bits % 8 - 1)))
        return TR_FAIL_DAMAGED(reader, "integers have an impossible width");
    frame range = {.bits = bits};
    const char *planes;
    TR_TRY(get_signed(reader, &range.base));
    TR_TRY(tr_get_bytes(reader, folded_bytes(count, bits), &planes));
    uint8_t *digits = TR_SCRATCH(reader->task, uint8_t, count + FOLD_SLACK_BYTES);
    read_planes(width, planes, count, range, digits, out);
    return TR_OK;
}

tr_status tr_decode_integers(tr_block_reader *reader, size_t width, uint32_t count, void *out)
{
    assert(count > 0);
    const char *form;
    TR_TRY(tr_get_bytes(reader, 1, &form));
    unsigned bits = (uint8_t)*form % HAS_STEPS;
    if (!(*form & HAS_STEPS))
        return read_framed(reader, width, bits, count, out);
    int64_t first;
    TR_TRY(read_framed(reader, width, bits, count - 1, (char *)out + width));
    TR_TRY(get_signed(reader, &first));
    if (width == 4)
        add_up_steps(4, (uint64_t)first, count, out);
    else
        add_up_steps(8, (uint64_t)first, count, out);
    return TR_OK;
}

TR_KERNEL uint32_t highest_code(const uint32_t *codes, size_t count)
{
    uint32_t highest = 0;
    for (size_t i = 0; i < count; i++)
        highest = codes[i] > highest ? codes[i] : highest;
    return highest;
}

tr_status tr_decode_codes(tr_block_reader *reader, uint32_t count, uint32_t limit, uint32_t **out)
{
    *out = TR_SCRATCH(reader->task, uint32_t, count);
    TR_TRY(tr_decode_integers(reader, sizeof **out, count, *out));
    if (highest_code(*out, count) >= limit)
        return TR_FAIL_DAMAGED(reader, "a code or length is out of range");
    return TR_OK;
}
