#include "func/text.h"

#include "func/lanes.h"

bool tr_utf8_is_ascii(const char *bytes, size_t length)
{
    for (size_t at = 0; at < length; at += TR_LANE_COUNT) {
        if (tr_lanes_mask_first(tr_lanes_load(bytes + at), length - at))
            return false;
    }
    return true;
}

size_t tr_utf8_count_units(const char *bytes, size_t length)
{
    if (tr_utf8_is_ascii(bytes, length))
        return length;
    size_t units = 0;
    for (size_t at = 0; at < length; at++)
        units += (size_t)!tr_utf8_is_continuation(bytes[at]) + ((unsigned char)bytes[at] >= 0xf0);
    return units;
}

tr_utf8_place tr_utf8_locate(const char *bytes, size_t length, size_t units)
{
    size_t offset = 0;
    size_t passed = 0;
    while (passed < units && offset < length) {
        size_t char_bytes = tr_utf8_char_bytes(bytes[offset]);
        offset += char_bytes;
        passed += char_bytes == 4 ? 2 : 1;
    }
    return (tr_utf8_place){passed < units ? TR_NOT_FOUND : offset, passed > units};
}

/* Unlike memmem this needs no preparation, which would dominate on short fields. Only places
 * where both the first and the last byte fit are compared in full. */
size_t tr_str_find(const tr_str *str, const tr_str *wanted, size_t from)
{
    if (from + wanted->length > str->length)
        return TR_NOT_FOUND;
    if (wanted->length == 0)
        return from;
    const char *bytes = tr_str_bytes(str);
    size_t last = wanted->length - 1;
    char first_byte = tr_str_bytes(wanted)[0];
    char last_byte = tr_str_bytes(wanted)[last];
    size_t end = str->length - last;
    for (size_t at = from; at < end; at += TR_LANE_COUNT) {
        tr_lanes fits = tr_lanes_equal(tr_lanes_load(bytes + at), first_byte) &
                        tr_lanes_equal(tr_lanes_load(bytes + at + last), last_byte);
        for (uint32_t mask = tr_lanes_mask_first(fits, end - at); mask; mask &= mask - 1) {
            size_t offset = at + (size_t)__builtin_ctz(mask);
            if (last < 2 || tr_str_has_at(str, wanted, offset))
                return offset;
        }
    }
    return TR_NOT_FOUND;
}

size_t tr_str_find_last(const tr_str *str, const tr_str *wanted)
{
    if (wanted->length > str->length)
        return TR_NOT_FOUND;
    if (wanted->length == 0)
        return str->length;
    const char *bytes = tr_str_bytes(str);
    for (size_t end = str->length - wanted->length + 1; end > 0;) {
        size_t at = end - tr_min(end, TR_LANE_COUNT);
        tr_lanes fits = tr_lanes_equal(tr_lanes_load(bytes + at), tr_str_bytes(wanted)[0]);
        for (uint32_t mask = tr_lanes_mask_first(fits, end - at); mask;) {
            uint32_t lane = 31 - (uint32_t)__builtin_clz(mask);
            if (tr_str_has_at(str, wanted, at + lane))
                return at + lane;
            mask ^= 1U << lane;
        }
        end = at;
    }
    return TR_NOT_FOUND;
}
