/* REPLACE, which is Java's Matcher.replaceAll: `$1` and `${name}` in the replacement stand for
 * groups, and a backslash quotes the next character. */
#include "data/cast.h"
#include "func/builder.h"
#include "func/kernel.h"
#include "func/lanes.h"
#include "func/regex_call.h"
#include "func/regex_translate.h"
#include "func/text.h"

#define NO_GROUP UINT32_MAX

typedef struct replacing {
    const tr_vec *const *args;
    tr_vec *result;
    tr_builder builder;
} replacing;

/* Reads what follows a dollar sign. Further digits count only while there is such a group. */
static uint32_t take_group_number(tr_strings names, const char **at, const char *end)
{
    if (*at < end && **at == '{') {
        const char *name = *at + 1;
        const char *closer = memchr(name, '}', (size_t)(end - name));
        if (!closer)
            return NO_GROUP;
        *at = closer + 1;
        uint32_t number = tr_regex_group_number(names, name, (size_t)(closer - name));
        return number ? number : NO_GROUP;
    }
    uint32_t number = NO_GROUP;
    for (; *at < end && tr_is_digit(**at); ++*at) {
        uint32_t longer = (number == NO_GROUP ? 0 : number * 10) + (uint32_t)(**at - '0');
        if (longer > names.count)
            break;
        number = longer;
    }
    return number;
}

static tr_status add_group(tr_builder *builder, const tr_str *text, tr_group group)
{
    if (group.start == TR_NOT_FOUND)
        return TR_OK;
    return tr_builder_add(builder, tr_str_bytes(text) + group.start, group.end - group.start);
}

static tr_status add_replacement(tr_builder *builder, const tr_matcher *matcher, const tr_str *text,
                                 const tr_str *replacement, bool *is_valid)
{
    const char *at = tr_str_bytes(replacement);
    const char *end = at + replacement->length;
    *is_valid = false;
    while (at < end) {
        if (*at == '$') {
            at++;
            tr_strings names = tr_regex_group_names(tr_matcher_regex(matcher));
            uint32_t number = take_group_number(names, &at, end);
            if (number == NO_GROUP)
                return TR_OK;
            TR_TRY(add_group(builder, text, tr_matcher_group(matcher, number)));
            continue;
        }
        at += *at == '\\';
        if (at == end)
            return TR_OK;
        const char *plain = at++;
        while (at < end && *at != '$' && *at != '\\')
            at++;
        TR_TRY(tr_builder_add(builder, plain, (size_t)(at - plain)));
    }
    *is_valid = true;
    return TR_OK;
}

static tr_status replace_in_row(tr_task *task, tr_matcher *matcher, uint32_t row, void *context)
{
    replacing *r = context;
    const tr_str *text = &r->args[0]->strs[row];
    const tr_str *replacement = &r->args[2]->strs[row];
    if (!matcher)
        return tr_result_refuse(task, r->result, row, &r->args[1]->strs[row]);
    bool found;
    TR_TRY(tr_matcher_next(task, matcher, &found));
    if (!found) {
        r->result->strs[row] = *text;
        return TR_OK;
    }
    size_t done = 0;
    while (found) {
        tr_group match = tr_matcher_group(matcher, 0);
        TR_TRY(add_group(&r->builder, text, (tr_group){done, match.start}));
        bool is_valid;
        TR_TRY(add_replacement(&r->builder, matcher, text, replacement, &is_valid));
        if (!is_valid || tr_vec_is_null(r->args[2], row)) {
            r->builder.length = 0;
            return tr_result_refuse(task, r->result, row, replacement);
        }
        done = match.end;
        TR_TRY(tr_matcher_next(task, matcher, &found));
    }
    TR_TRY(add_group(&r->builder, text, (tr_group){done, text->length}));
    r->result->strs[row] = tr_builder_take(&r->builder);
    return TR_OK;
}

static bool is_plain_replacement(const tr_str *replacement)
{
    return replacement && !memchr(tr_str_bytes(replacement), '$', replacement->length) &&
           !memchr(tr_str_bytes(replacement), '\\', replacement->length);
}

/* Copies the texts end to end, and notes how long each will be with `growth` bytes more for each
 * `wanted`. */
TR_KERNEL void gather_texts(const tr_vec *texts, char wanted, int64_t growth, char *to,
                            size_t *lengths)
{
    for (uint32_t row = 0, count = texts->count; row < count; row++) {
        const char *bytes = tr_str_bytes(&texts->strs[row]);
        size_t length = texts->strs[row].length;
        int64_t found = 0;
        size_t at = 0;
        do {
            tr_lanes lanes = tr_lanes_load(bytes + at);
            memcpy(to + at, &lanes, sizeof lanes);
            found +=
                __builtin_popcount(tr_lanes_mask_first(tr_lanes_equal(lanes, wanted), length - at));
            at += TR_LANE_COUNT;
        } while (at < length);
        to += length;
        lengths[row] = length + (size_t)(found * growth);
    }
}

enum { BLOCK_BYTES = 64 };

/* `from` is followed by a block of other bytes than `wanted`. */
TR_KERNEL void replace_in_bytes(const char *from, size_t length, char wanted,
                                const tr_str *replacement, char *to)
{
    const char *new_bytes = tr_str_bytes(replacement);
    size_t new_length = replacement->length;
    size_t done = 0;
    for (size_t at = 0; at < length; at += BLOCK_BYTES) {
        uint64_t mask = 0;
        for (size_t i = 0; i < BLOCK_BYTES; i += TR_LANE_COUNT)
            mask |= (uint64_t)tr_lanes_mask(tr_lanes_equal(tr_lanes_load(from + at + i), wanted))
                    << i;
        for (; mask; mask &= mask - 1) {
            size_t gap = at + (size_t)__builtin_ctzll(mask) - done;
            tr_copy_padded(from + done, gap, to);
            tr_copy_padded(new_bytes, new_length, to + gap);
            to += gap + new_length;
            done += gap + 1;
        }
    }
    memcpy(to, from + done, length - done);
}

/* A match of one byte cannot span two texts, so all are treated as one. That spares the
 * mispredicted branch with which each short text would end. */
static tr_status replace_byte(tr_task *task, const tr_vec *texts, char wanted,
                              const tr_str *replacement, tr_vec *result)
{
    size_t total = 0;
    for (uint32_t row = 0; row < texts->count; row++)
        total += texts->strs[row].length;
    char *joined = TR_SCRATCH(task, char, total + BLOCK_BYTES);
    size_t *lengths = TR_SCRATCH(task, size_t, texts->count);
    gather_texts(texts, wanted, (int64_t)replacement->length - 1, joined, lengths);
    memset(joined + total, ~wanted, BLOCK_BYTES);

    char *changed;
    TR_TRY(tr_strings_reserve(task, lengths, texts->count, &changed));
    replace_in_bytes(joined, total, wanted, replacement, changed);
    tr_strings_cut(changed, lengths, result);
    return TR_OK;
}

/* Plain text for plain text needs no matcher. */
static tr_status replace_plainly(replacing *r, const tr_str *wanted, const tr_str *replacement)
{
    if (wanted->length == 1)
        return replace_byte(r->builder.task, r->args[0], wanted->inlined[0], replacement,
                            r->result);
    for (uint32_t row = 0; row < r->result->count; row++) {
        const tr_str *text = &r->args[0]->strs[row];
        size_t done = 0;
        for (size_t at; (at = tr_str_find(text, wanted, done)) != TR_NOT_FOUND;) {
            TR_TRY(add_group(&r->builder, text, (tr_group){done, at}));
            TR_TRY(tr_builder_add_str(&r->builder, replacement));
            done = at + wanted->length;
        }
        if (done > 0)
            TR_TRY(add_group(&r->builder, text, (tr_group){done, text->length}));
        r->result->strs[row] = done > 0 ? tr_builder_take(&r->builder) : *text;
    }
    return TR_OK;
}

static tr_status replace(tr_task *task, const tr_call *call, const tr_vec *const *args,
                         uint32_t count, const tr_vec **out)
{
    replacing r = {args, TR_NEED(tr_vec_new(task, call->result.type, count)), {.task = task}};
    /* Java looks at the replacement only after a match, so without one a null does no harm. */
    tr_call strict = *call;
    strict.argument_count = 2;
    const tr_str *wanted = tr_regex_call_plain_text(call);
    if (wanted && is_plain_replacement(tr_call_literal(call, 2)))
        TR_TRY(replace_plainly(&r, wanted, tr_call_literal(call, 2)));
    else
        TR_TRY(tr_regex_call_run(task, &strict, args, count, replace_in_row, &r));
    TR_TRY(tr_result_finish(task, &strict, args, r.result, out));
    r.result->is_ascii &= args[2]->is_ascii;
    return TR_OK;
}

static tr_status bind_replace(tr_task *task, tr_pool *pool, tr_call *call)
{
    tr_regex_call settings = {.forgives_malformed = true};
    return tr_regex_call_bind(task, pool, settings, tr_call_literal(call, 1), call);
}

static bool is_blank(const tr_str *text)
{
    const unsigned char *bytes = (const unsigned char *)tr_str_bytes(text);
    size_t at = 0;
    while (at < text->length && bytes[at] <= ' ')
        at++;
    return at == text->length;
}

/* Applies entry `turn` of their maps to some rows of `texts`. */
static tr_status apply_entry(tr_task *task, const tr_call *call, const tr_vec *maps, tr_sel rows,
                             uint32_t turn, tr_vec *texts)
{
    uint32_t *places = TR_SCRATCH(task, uint32_t, rows.count);
    for (uint32_t i = 0; i < rows.count; i++)
        places[i] = maps->spans[rows.rows[i]].start + turn;
    const tr_vec *entries;
    TR_TRY(tr_vec_take(task, maps->children[0], (tr_sel){places, rows.count}, &entries));
    const tr_vec *args[3] = {[1] = entries->children[0]};
    TR_TRY(tr_vec_take(task, texts, rows, &args[0]));
    TR_TRY(tr_cast(task, entries->children[1], texts->type, &args[2]));
    const tr_vec *changed;
    TR_TRY(replace(task, call, args, rows.count, &changed));
    for (uint32_t i = 0; i < rows.count; i++) {
        texts->strs[rows.rows[i]] = changed->strs[i];
        if (tr_vec_is_null(changed, i))
            TR_TRY(tr_vec_set_null(task, texts, rows.rows[i]));
    }
    return TR_OK;
}

/* Piggybank's REPLACE_MULTI leaves a blank text as it is. */
static tr_status replace_each(tr_task *task, const tr_call *call, const tr_vec *const *args,
                              uint32_t count, const tr_vec **out)
{
    tr_vec *result = TR_NEED(tr_vec_new(task, call->result.type, count));
    memcpy(result->strs, args[0]->strs, count * sizeof(tr_str));
    TR_TRY(tr_vec_add_nulls(task, result, args[0]->nulls));
    *out = result;
    uint32_t *rows = TR_SCRATCH(task, uint32_t, count);
    tr_sel left = tr_sel_all(count);
    for (uint32_t turn = 0;; turn++) {
        uint32_t kept = 0;
        for (uint32_t i = 0; i < left.count; i++) {
            uint32_t row = tr_sel_row(left, i);
            if (turn < args[1]->spans[row].count && (turn > 0 || !is_blank(&result->strs[row])))
                rows[kept++] = row;
        }
        if (kept == 0)
            return TR_OK;
        left = (tr_sel){rows, kept};
        TR_TRY(apply_entry(task, call, args[1], left, turn, result));
    }
}

const tr_function tr_replace_functions[] = {
    {"REPLACE", "The text with each match of a pattern replaced.",
     TR_TAKES(TR_CHARARRAY, TR_CHARARRAY, TR_CHARARRAY), .result = TR_CHARARRAY,
     .bind = bind_replace, .evaluate = replace},
    {TR_EVALUATION "string.REPLACE_MULTI",
     "The text with the matches of each key replaced by its value.", TR_TAKES(TR_CHARARRAY, TR_MAP),
     .result = TR_CHARARRAY, .bind = bind_replace, .evaluate = replace_each},
    {0},
};
