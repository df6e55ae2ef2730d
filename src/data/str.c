#include "data/str.h"

#define HEAD(bytes) ((((uint64_t)1 << (8 * (bytes))) - 1) << 32)
#define TAIL(bytes) (UINT64_MAX >> (64 - 8 * (bytes)))

const uint64_t tr_str_masks[TR_STR_INLINE_BYTES + 2][2] = {
    {HEAD(0), 0},       {HEAD(1), 0},       {HEAD(2), 0},       {HEAD(3), 0},
    {HEAD(4), 0},       {HEAD(4), TAIL(1)}, {HEAD(4), TAIL(2)}, {HEAD(4), TAIL(3)},
    {HEAD(4), TAIL(4)}, {HEAD(4), TAIL(5)}, {HEAD(4), TAIL(6)}, {HEAD(4), TAIL(7)},
    {HEAD(4), TAIL(8)}, {HEAD(4), 0},
};

uint32_t tr_strs_search(const tr_str *keys, uint32_t first, uint32_t end, const tr_str *key,
                        bool is_above)
{
    while (first < end) {
        uint32_t middle = first + (end - first) / 2;
        if (tr_str_compare(&keys[middle], key) < is_above)
            first = middle + 1;
        else
            end = middle;
    }
    return first;
}
