/* Reading the pieces of a written datetime, as leniently as Joda's DateTimeFormatterBuilder does.
 * A function that returns false leaves the cursor where it was. */
#pragma once

#include "data/calendar.h"

typedef struct tr_cursor {
    const char *at;
    const char *end;
} tr_cursor;

TR_INLINE bool tr_cursor_at_digit(const tr_cursor *cursor)
{
    return cursor->at < cursor->end && tr_is_digit(*cursor->at);
}

TR_INLINE bool tr_cursor_at_sign(const tr_cursor *cursor)
{
    return cursor->at < cursor->end && (*cursor->at == '-' || *cursor->at == '+');
}

TR_INLINE bool tr_is_zone_name_char(char c)
{
    return tr_is_letter(c) || tr_is_digit(c) || c == '/' || c == '_' || c == '-' || c == '+';
}

/* One character; a letter may be in either case. */
TR_INLINE bool tr_scan_char(tr_cursor *cursor, char wanted)
{
    char case_bit = tr_is_letter(wanted) ? 0x20 : 0;
    if (cursor->at == cursor->end || (*cursor->at | case_bit) != (wanted | case_bit))
        return false;
    cursor->at++;
    return true;
}

/* From one to `max_digits` digits. A number too large for 32 bits reads as INT32_MAX. */
TR_INLINE bool tr_scan_digits(tr_cursor *cursor, size_t max_digits, int32_t *out)
{
    size_t count = 0;
    size_t value = 0;
    for (; count < max_digits && tr_cursor_at_digit(cursor); count++)
        value = tr_min(value * 10 + (size_t)(*cursor->at++ - '0'), INT32_MAX);
    if (count)
        *out = (int32_t)value;
    return count > 0;
}

/* Likewise, after an optional sign. */
bool tr_scan_signed(tr_cursor *cursor, size_t max_digits, int32_t *out);

/* The digits after a decimal point, as that part of `unit_millis`. */
bool tr_scan_fraction(tr_cursor *cursor, size_t max_digits, int32_t unit_millis, int32_t *millis);

/* "Z", or a sign and hours, perhaps with minutes, seconds and a fraction, with or without colons.
 */
bool tr_scan_offset(tr_cursor *cursor, int32_t *offset_millis);
