#include "format/bin_storage_layout.h"

enum { CHARARRAY_TAG = 55, TUPLE_TAG = 110 };

const tr_bin_layout tr_bin_layouts[UINT8_MAX + 1] = {
    [TR_BIN_NULL] = {true, TR_DYNAMIC, .fixed_bytes = 0},
    [5] = {true, TR_BOOLEAN, .fixed_bytes = 1},
    [10] = {true, TR_INT, .fixed_bytes = 4},
    [15] = {true, TR_LONG, .fixed_bytes = 8},
    [20] = {true, TR_FLOAT, .fixed_bytes = 4},
    [25] = {true, TR_DOUBLE, .fixed_bytes = 8},
    [30] = {true, TR_DATETIME, .fixed_bytes = 10},
    [50] = {true, TR_BYTEARRAY, .size_bytes = 4},
    [CHARARRAY_TAG] = {true, TR_CHARARRAY, .size_bytes = 2},
    [TR_BIN_LONG_CHARARRAY] = {true, TR_CHARARRAY, .size_bytes = 4},
    [65] = {true, TR_BIGINTEGER, .size_bytes = 4},
    [70] = {true, TR_BIGDECIMAL, .size_bytes = 4},
    [100] = {true, TR_MAP, .size_bytes = 4},
    [TUPLE_TAG] = {true, TR_TUPLE, .size_bytes = 4},
    [120] = {true, TR_BAG, .size_bytes = 8},
};

uint8_t tr_bin_tag_of(tr_kind kind)
{
    uint8_t tag = 0;
    while (!tr_bin_layouts[tag].exists ||
           tr_bin_layouts[tag].kind != (kind == TR_ROW ? TR_TUPLE : kind))
        tag++;
    return tag;
}

TR_INLINE bool has_bytes(tr_bin_check *check, uint64_t bytes)
{
    size_t left = (size_t)(check->end - check->next);
    if (TR_UNLIKELY(bytes > left))
        check->missing_bytes = bytes - left;
    return bytes <= left;
}

static bool is_damaged(tr_bin_check *check, const char *damage)
{
    check->damage = damage;
    return false;
}

static bool check_members(tr_bin_check *check, tr_kind kind, uint64_t count, uint32_t depth);

TR_INLINE bool check_value(tr_bin_check *check, uint32_t depth)
{
    if (!has_bytes(check, 1))
        return false;
    tr_bin_layout layout = tr_bin_layout_at(check->next);
    if (!layout.exists)
        return is_damaged(check, "a value's tag is not that of a Pig type");
    if (!has_bytes(check, 1U + layout.size_bytes))
        return false;
    uint64_t size = tr_bin_size(check->next) + layout.fixed_bytes;
    check->next = tr_bin_content(check->next);
    /* A member takes a byte at least, so this holds for a count too. */
    if (!has_bytes(check, size))
        return false;
    if (tr_kind_is_nested(layout.kind))
        return check_members(check, layout.kind, size, depth + 1);
    check->next += size;
    return true;
}

static bool check_members(tr_bin_check *check, tr_kind kind, uint64_t count, uint32_t depth)
{
    static_assert(TR_BIN_MAX_DEPTH == 100, "the message names the limit");
    if (depth > TR_BIN_MAX_DEPTH)
        return is_damaged(check, "a value is nested more than the limit of 100 levels deep");
    for (uint64_t i = 0; i < (kind == TR_MAP ? 2 * count : count); i++) {
        if (!has_bytes(check, 1))
            return false;
        if (kind == TR_MAP && i % 2 == 0 && tr_bin_layout_at(check->next).kind != TR_CHARARRAY)
            return is_damaged(check, "a map's key is not a chararray");
        if (kind == TR_BAG && *check->next != TUPLE_TAG && *check->next != TR_BIN_NULL)
            return is_damaged(check, "a bag holds something other than a tuple");
        if (!check_value(check, depth))
            return false;
    }
    return true;
}

bool tr_bin_check_record(tr_bin_check *check)
{
    static const char opening[] = {1, 2, 3, TUPLE_TAG};
    if (!has_bytes(check, sizeof opening))
        return false;
    if (memcmp(check->next, opening, sizeof opening) != 0)
        return is_damaged(check, "no BinStorage record starts here");
    check->next += TR_BIN_MARKER_BYTES;
    return check_value(check, 0);
}

const char *tr_bin_skip(const char *value)
{
    for (uint64_t remaining = 1; remaining > 0; remaining--) {
        tr_bin_layout layout = tr_bin_layout_at(value);
        uint64_t size = tr_bin_size(value);
        value = tr_bin_content(value);
        if (tr_kind_is_nested(layout.kind))
            remaining += layout.kind == TR_MAP ? 2 * size : size;
        else
            value += size + layout.fixed_bytes;
    }
    return value;
}
