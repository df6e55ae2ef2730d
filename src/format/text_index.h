/* Finds every delimiter and line feed of a chunk of text, with the widest SIMD that the processor
 * has. */
#pragma once

#include "base/compiler.h"

/* The arrays need this many places beyond what is found. */
enum { TR_TEXT_INDEX_SLACK = 66 };

typedef struct tr_text_index {
    /* Field `i` of the chunk lies between `separators[i] + 1` and `separators[i + 1]`. */
    uint32_t *separators;
    /* Line `i` has the fields from `line_starts[i]` up to `line_starts[i + 1]`. */
    uint32_t *line_starts;
    uint32_t line_count; /* of lines that end in a line feed */
    bool has_carriage_return;
    bool is_ascii;
} tr_text_index;

typedef enum tr_simd_level { TR_SIMD_BASELINE, TR_SIMD_AVX2, TR_SIMD_AVX512 } tr_simd_level;

tr_simd_level tr_simd_best_level(void);

/* `text` is padded. The caller gives `index` its two arrays. */
void tr_text_index_build(tr_simd_level level, const char *text, size_t length, char delimiter,
                         tr_text_index *index);
