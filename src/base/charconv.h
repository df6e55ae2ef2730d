/* C names for the C++ library's exact, locale-free conversions of floating-point numbers. */
#pragma once

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { TR_SCIENTIFIC_BYTES = 32 };

/* Writes the shortest `d.ddde+xx` that reads back as the same double, or float if `is_float`, and
 * has at least two digits. Returns the length. */
size_t tr_charconv_print(double value, bool is_float, char *out);

/* Reads all of an unsigned decimal. False if it is malformed or out of range. */
bool tr_charconv_parse(const char *text, size_t length, bool is_float, double *out);

#ifdef __cplusplus
}
#endif
