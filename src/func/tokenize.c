/* TOKENIZE. A first pass marks the edges of tokens, one bit for each byte, and so learns how many
 * there are. A second pass turns pairs of edges into views. No byte is looked at singly. */
#include "data/list.h"
#include "func/kernel.h"
#include "func/lanes.h"
#include "func/text.h"

enum { BLOCK_BYTES = 64 };

static const char default_delimiters[] = " \",()*";

/* A text's blocks reach past its last byte, so that its last token has an end. */
TR_INLINE size_t block_count(const tr_str *text)
{
    return text->length / BLOCK_BYTES + 1;
}

/* The bytes of a block that equal an ASCII delimiter. */
TR_INLINE uint64_t mark_ascii(const char *block, const char *delimiters, size_t delimiter_bytes)
{
    uint64_t marks = 0;
#pragma GCC unroll 4
    for (size_t at = 0; at < BLOCK_BYTES; at += TR_LANE_COUNT) {
        tr_lanes bytes = tr_lanes_load(block + at);
        tr_lanes found = {0};
#pragma GCC unroll 8
        for (size_t i = 0; i < delimiter_bytes; i++) {
            if ((unsigned char)delimiters[i] < 0x80)
                found |= tr_lanes_equal(bytes, delimiters[i]);
        }
        marks |= (uint64_t)tr_lanes_mask(found) << at;
    }
    return marks;
}

/* The bytes of the block at `start` that are part of a delimiter beyond ASCII. */
static uint64_t mark_wide(const tr_str *text, size_t start, const tr_str *delimiters)
{
    const char *bytes = tr_str_bytes(text);
    size_t end = tr_min(text->length, start + BLOCK_BYTES);
    size_t at = start;
    while (at < end && tr_utf8_is_continuation(bytes[at]))
        at--;

    uint64_t marks = 0;
    while (at < end) {
        size_t next = at + tr_utf8_char_bytes(bytes[at]);
        tr_str character = tr_str_slice(text, at, next);
        if (character.length > 1 && tr_str_find(delimiters, &character, 0) != TR_NOT_FOUND) {
            for (size_t i = tr_max(at, start); i < tr_min(next, end); i++)
                marks |= (uint64_t)1 << (i - start);
        }
        at = next;
    }
    return marks;
}

/* Sets a bit where a token starts and after each token's last byte. Returns the number of tokens.
 * Without `delimiters` the default ones are compiled in. */
TR_INLINE size_t mark_edges(const tr_str *text, const tr_str *delimiters, uint64_t *edges)
{
    const char *bytes = tr_str_bytes(text);
    const char *ascii = delimiters ? tr_str_bytes(delimiters) : default_delimiters;
    size_t ascii_bytes = delimiters ? delimiters->length : strlen(default_delimiters);
    bool has_wide = delimiters && !tr_utf8_is_ascii(ascii, ascii_bytes);

    size_t edge_count = 0;
    uint64_t ended_in_token = 0;
    for (size_t start = 0, length = text->length; start <= length; start += BLOCK_BYTES) {
        uint64_t gaps = mark_ascii(bytes + start, ascii, ascii_bytes);
        if (has_wide)
            gaps |= mark_wide(text, start, delimiters);
        size_t rest = length - start;
        gaps |= (uint64_t)(rest < BLOCK_BYTES) * (UINT64_MAX << rest % BLOCK_BYTES);

        uint64_t in_token = ~gaps;
        uint64_t changes = in_token ^ (in_token << 1 | ended_in_token);
        ended_in_token = in_token >> (BLOCK_BYTES - 1);
        edge_count += (size_t)__builtin_popcountll(changes);
        *edges++ = changes;
    }
    return edge_count / 2;
}

/* Fills in the bags' spans, and returns the number of tokens in all of them. */
TR_KERNEL size_t mark_all_edges(const tr_vec *texts, const tr_vec *delimiters, uint64_t *edges,
                                tr_vec *bags)
{
    size_t total = 0;
    for (uint32_t row = 0; row < bags->count; row++) {
        const tr_str *text = &texts->strs[row];
        size_t count = delimiters ? mark_edges(text, &delimiters->strs[row], edges)
                                  : mark_edges(text, NULL, edges);
        bags->spans[row] = (tr_span){(uint32_t)total, (uint32_t)count};
        total += count;
        edges += block_count(text);
    }
    return total;
}

TR_INLINE const char *take_edge(const char *block, uint64_t *edges)
{
    const char *edge = block + __builtin_ctzll(*edges);
    *edges &= *edges - 1;
    return edge;
}

TR_KERNEL void cut_tokens(const tr_vec *texts, uint32_t count, const uint64_t *edges,
                          tr_str *restrict tokens)
{
    for (uint32_t row = 0; row < count; row++) {
        const tr_str *text = &texts->strs[row];
        const char *block = tr_str_bytes(text);
        const uint64_t *last = edges + block_count(text) - 1;
        uint64_t pending = *edges;
        for (;;) {
            while (!pending && edges < last) {
                pending = *++edges;
                block += BLOCK_BYTES;
            }
            if (!pending)
                break;
            const char *start = take_edge(block, &pending);
            while (!pending) {
                pending = *++edges;
                block += BLOCK_BYTES;
            }
            *tokens++ = tr_str_view(start, (uint32_t)(take_edge(block, &pending) - start));
        }
        edges++;
    }
}

static tr_status tokenize(tr_task *task, const tr_call *call, const tr_vec *const *args,
                          uint32_t count, const tr_vec **out)
{
    const tr_vec *texts = args[0];
    const tr_vec *delimiters = call->argument_count > 1 ? args[1] : NULL;
    if (delimiters)
        tr_warn_of_nulls(task, delimiters);

    size_t blocks = 0;
    for (uint32_t row = 0; row < count; row++)
        blocks += block_count(&texts->strs[row]);
    uint64_t *edges = TR_SCRATCH(task, uint64_t, blocks);
    tr_vec *bags = TR_NEED(tr_vec_new(task, call->result.type, count));
    size_t total = mark_all_edges(texts, delimiters, edges, bags);
    TR_TRY(tr_vec_check_rows(task, total));

    tr_vec *tokens = TR_NEED(tr_vec_new(task, texts->type, (uint32_t)total));
    tokens->is_ascii = texts->is_ascii;
    cut_tokens(texts, count, edges, tokens->strs);
    const tr_vec *field = tokens;
    TR_TRY(tr_tuple_make(task, tr_type_element(bags->type), tokens->count, &field, NULL,
                         &bags->children[0]));
    return tr_result_finish(task, call, args, bags, out);
}

static tr_status bind_tokenize(tr_task *task, tr_pool *pool, tr_call *call)
{
    (void)task;
    tr_field token = {"token", tr_type_of(TR_CHARARRAY)};
    call->result.type = tr_type_bag(pool, "tuple_of_tokens", tr_type_tuple(pool, &token, 1));
    /* Pig's TOKENIZE spells a missing name as Java does. */
    const char *source = call->arguments[0].name;
    call->result.name =
        tr_pool_printf(pool, "bag_of_tokenTuples_from_%s", source ? source : "null");
    return TR_OK;
}

const tr_function tr_tokenize_functions[] = {
    {"TOKENIZE", "A bag of the words between spaces, double quotes, commas, brackets and stars.",
     TR_TAKES(TR_CHARARRAY), .result = TR_BAG, .bind = bind_tokenize, .evaluate = tokenize},
    {"TOKENIZE", "A bag of the words between any of the given characters.",
     TR_TAKES(TR_CHARARRAY, TR_CHARARRAY), .result = TR_BAG, .bind = bind_tokenize,
     .evaluate = tokenize},
    {0},
};
