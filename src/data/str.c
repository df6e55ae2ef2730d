#include "data/str.h"

#define HEAD(bytes) ((((uint64_t)1 << (8 * (bytes))) - 1) << 32)
#define TAIL(bytes) (UINT64_MAX >> (64 - 8 * (bytes)))

const uint64_t tr_str_masks[TR_STR_INLINE_BYTES + 2][2] = {
    {HEAD(0), 0},       {HEAD(1), 0},       {HEAD(2), 0},       {HEAD(3), 0},
    {HEAD(4), 0},       {HEAD(4), TAIL(1)}, {HEAD(4), TAIL(2)}, {HEAD(4), TAIL(3)},
    {HEAD(4), TAIL(4)}, {HEAD(4), TAIL(5)}, {HEAD(4), TAIL(6)}, {HEAD(4), TAIL(7)},
    {HEAD(4), TAIL(8)}, {HEAD(4), 0},
};
