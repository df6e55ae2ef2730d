#include "data/datetime_scan.h"

bool tr_scan_signed(tr_cursor *cursor, size_t max_digits, int32_t *out)
{
    if (!tr_cursor_at_sign(cursor))
        return tr_scan_digits(cursor, max_digits, out);
    tr_cursor digits = {cursor->at + 1, cursor->end};
    /* Joda takes a sign only in a field that is wider than one digit. */
    if (max_digits < 2 || !tr_scan_digits(&digits, max_digits, out))
        return false;
    if (*cursor->at == '-')
        *out = -*out;
    *cursor = digits;
    return true;
}

bool tr_scan_fraction(tr_cursor *cursor, size_t max_digits, int32_t unit_millis, int32_t *millis)
{
    if (!tr_cursor_at_digit(cursor))
        return false;
    int32_t tenths = 0;
    int32_t weight = unit_millis;
    for (size_t i = 0; i < max_digits && tr_cursor_at_digit(cursor); i++, weight /= 10)
        tenths += (*cursor->at++ - '0') * weight;
    *millis = tenths / 10;
    return true;
}

/* Adds exactly two digits' worth of `unit_millis`. */
static bool add_pair(tr_cursor *cursor, int32_t limit, int32_t unit_millis, int32_t *millis)
{
    const char *start = cursor->at;
    int32_t value;
    if (!tr_scan_digits(cursor, 2, &value) || cursor->at != start + 2 || value >= limit)
        return false;
    *millis += value * unit_millis;
    return true;
}

static bool scan_offset_size(tr_cursor *cursor, int32_t *millis)
{
    if (!add_pair(cursor, 24, TR_HOUR_MILLIS, millis))
        return false;
    bool has_colons = !tr_cursor_at_digit(cursor);
    for (int32_t unit = TR_MINUTE_MILLIS; unit >= TR_SECOND_MILLIS; unit /= 60) {
        if (has_colons ? !tr_scan_char(cursor, ':') : !tr_cursor_at_digit(cursor))
            return true;
        if (!add_pair(cursor, 60, unit, millis))
            return false;
    }
    if (has_colons && !tr_scan_char(cursor, '.') && !tr_scan_char(cursor, ','))
        return true;
    int32_t fraction;
    if (!tr_scan_fraction(cursor, 3, TR_SECOND_MILLIS, &fraction))
        return !has_colons;
    *millis += fraction;
    return true;
}

bool tr_scan_offset(tr_cursor *cursor, int32_t *offset_millis)
{
    if (tr_scan_char(cursor, 'Z')) {
        *offset_millis = 0;
        return true;
    }
    if (!tr_cursor_at_sign(cursor))
        return false;
    tr_cursor rest = {cursor->at + 1, cursor->end};
    int32_t millis = 0;
    if (!scan_offset_size(&rest, &millis))
        return false;
    *offset_millis = *cursor->at == '-' ? -millis : millis;
    *cursor = rest;
    return true;
}
