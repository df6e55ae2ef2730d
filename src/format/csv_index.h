/* Unquotes and indexes a chunk of well-formed CSV in one SIMD pass. A running XOR of the quote bits
 * tells which bytes are quoted; the quoting is then squeezed out, so that fields need no further
 * work. */
#pragma once

#include "format/csv_syntax.h"

/* Gives what tr_csv_parse would, and also takes CR and CRLF as line ends. Returns false for text
 * that needs tr_csv_parse: a stray quote, a quoted CR, a quoted LF that the dialect forbids, or a
 * delimiter of several bytes. */
bool tr_csv_index(tr_simd_level level, const tr_csv_dialect *dialect, const char *text,
                  size_t length, tr_csv_records *out);
