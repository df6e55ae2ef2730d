/* Works from the inside out, a column at a time: each value becomes text, and tuples and lists are
 * joined from the text of their members. */
#include "format/json_encode.h"

#include <stdio.h>
#include <unistr.h>

#include "data/list.h"
#include "data/text_print.h"
#include "format/json_scan.h"

/* What each value costs beyond its text, at most: `null`, or quotes, and a comma or colon. */
enum { PUNCTUATION_BYTES = 5, BRACKET_BYTES = 2 };

/* The JSON of each value, less its quotes. */
typedef struct encoded {
    const tr_vec *text;
    bool is_quoted;
} encoded;

/* The encoded members of tuples or lists. */
typedef struct joiner {
    const tr_vec *vec;
    encoded keys; /* one for each field of a tuple, or for each entry of the maps */
    encoded *columns;
    const uint32_t *offsets; /* for lists */
    size_t most_bytes;
} joiner;

/* `type` is the vector's, with the names that become keys. */
static tr_status encode(tr_task *task, const tr_vec *vec, const tr_type *type, encoded *out);

static bool is_plain(const tr_str *string)
{
    const char *bytes = tr_str_bytes(string);
    for (size_t done = 0; done < string->length; done += sizeof(tr_byte_vector)) {
        size_t plain = tr_json_first_special(bytes + done);
        if (plain < sizeof(tr_byte_vector))
            return done + plain >= string->length;
    }
    return true;
}

static size_t put_unit(ucs4_t unit, char *out)
{
    out[0] = '\\';
    out[1] = 'u';
    for (int i = 0; i < 4; i++)
        out[2 + i] = "0123456789ABCDEF"[unit >> (12 - 4 * i) & 15];
    return 6;
}

/* Jackson escapes a character beyond U+FFFF as its two UTF-16 units. */
static size_t put_character(ucs4_t character, char *out)
{
    static const char letters[] = {['\b'] = 'b', ['\t'] = 't', ['\n'] = 'n', ['\f'] = 'f',
                                   ['\r'] = 'r', ['"'] = '"',  ['\\'] = '\\'};
    if (character < sizeof letters && letters[character]) {
        out[0] = '\\';
        out[1] = letters[character];
        return 2;
    }
    if (character < ' ')
        return put_unit(character, out);
    if (character < 0x10000)
        return (size_t)u8_uctomb((uint8_t *)out, character, 3);
    size_t first = put_unit(0xd800 + ((character - 0x10000) >> 10), out);
    return first + put_unit(0xdc00 + (character & 0x3ff), out + first);
}

/* Returns the length, and with no `out` only measures. */
static size_t put_escaped(const tr_str *string, char *out)
{
    const uint8_t *bytes = (const uint8_t *)tr_str_bytes(string);
    char unused[12];
    size_t length = 0;
    for (size_t done = 0; done < string->length;) {
        ucs4_t character;
        done += (size_t)u8_mbtouc(&character, bytes + done, string->length - done);
        length += put_character(character, out ? out + length : unused);
    }
    return length;
}

/* A copy of `strings` in which rows can be replaced. */
static tr_status copy_strings(tr_task *task, const tr_vec *strings, tr_vec **out)
{
    *out = TR_NEED(tr_vec_new(task, strings->type, strings->count));
    (*out)->nulls = strings->nulls;
    memcpy((*out)->strs, strings->strs, strings->count * sizeof(tr_str));
    return TR_OK;
}

/* Any value as a string of its Pig text. */
static tr_status encode_as_string(tr_task *task, const tr_vec *vec, encoded *out)
{
    tr_vec *strings;
    TR_TRY(tr_print_values(task, vec, &vec));
    TR_TRY(copy_strings(task, vec, &strings));
    for (uint32_t row = 0; row < strings->count; row++) {
        tr_str *string = &strings->strs[row];
        if (is_plain(string))
            continue;
        size_t length = put_escaped(string, NULL);
        TR_TRY(tr_vec_check_string(task, length));
        char *escaped = TR_SCRATCH(task, char, length);
        put_escaped(string, escaped);
        *string = tr_str_view(escaped, (uint32_t)length);
    }
    *out = (encoded){strings, true};
    return TR_OK;
}

/* JSON has no NaN or Infinity, so Jackson puts them in quotes. */
static tr_status quote_non_finite(tr_task *task, const tr_vec *reals, encoded *out)
{
    tr_vec *strings;
    TR_TRY(copy_strings(task, out->text, &strings));
    for (uint32_t row = 0; row < reals->count; row++) {
        if (__builtin_isfinite(reals->type->kind == TR_FLOAT ? reals->floats[row]
                                                             : reals->doubles[row]))
            continue;
        tr_str *word = &strings->strs[row];
        char quoted[TR_PADDING_BYTES] = {0};
        int length = snprintf(quoted, sizeof quoted, "\"%.*s\"", (int)word->length, word->inlined);
        /* Even "-Infinity" fits in the view. */
        *word = tr_str_view(quoted, (uint32_t)length);
    }
    out->text = strings;
    return TR_OK;
}

/* A field without a name gets the one that Pig's schema parser would give it. */
static tr_status encode_names(tr_task *task, const tr_type *tuple, encoded *out)
{
    static const char *const stems[TR_KIND_COUNT] = {
        [TR_INT] = "val", [TR_MAP] = "map", [TR_TUPLE] = "tuple", [TR_BAG] = "bag"};
    uint32_t counts[TR_KIND_COUNT] = {0};
    tr_vec *names = TR_NEED(tr_vec_new(task, tr_type_of(TR_CHARARRAY), tuple->field_count));
    for (uint32_t i = 0; i < tuple->field_count; i++) {
        const char *name = tuple->fields[i].name;
        char made_up[sizeof "tuple_4294967295"];
        if (!name) {
            tr_kind kind = tuple->fields[i].type->kind;
            if (tr_kind_is_tuple(kind))
                kind = TR_TUPLE;
            else if (!stems[kind])
                kind = TR_INT;
            snprintf(made_up, sizeof made_up, "%s_%u", stems[kind], counts[kind]++);
            name = made_up;
        }
        size_t length = strlen(name);
        char *padded = memcpy(TR_SCRATCH(task, char, length + 1), name, length + 1);
        names->strs[i] = tr_str_view(padded, (uint32_t)length);
    }
    return encode_as_string(task, names, out);
}

static size_t most_bytes(encoded values)
{
    size_t bytes = (size_t)values.text->count * PUNCTUATION_BYTES;
    for (uint32_t row = 0; row < values.text->count; row++)
        bytes += values.text->strs[row].length;
    return bytes;
}

static tr_status prepare(tr_task *task, const tr_vec *vec, const tr_type *type, joiner *out)
{
    *out = (joiner){.vec = vec, .most_bytes = (size_t)vec->count * BRACKET_BYTES};
    out->columns = TR_SCRATCH(task, encoded, type->field_count);
    const tr_vec *elements = NULL;
    if (type->kind != TR_TUPLE)
        TR_TRY(tr_list_open(task, vec, &out->offsets, &elements));

    if (type->kind == TR_TUPLE) {
        TR_TRY(encode_names(task, type, &out->keys));
        out->most_bytes += vec->count * most_bytes(out->keys);
        for (uint32_t i = 0; i < type->field_count; i++)
            TR_TRY(encode(task, vec->children[i], type->fields[i].type, &out->columns[i]));
    } else if (type->kind == TR_MAP) {
        /* JsonStorage writes the values of a map as strings, whatever they are. */
        TR_TRY(encode_as_string(task, elements->children[0], &out->keys));
        TR_TRY(encode_as_string(task, elements->children[1], out->columns));
        out->most_bytes += most_bytes(out->keys);
    } else {
        TR_TRY(encode(task, elements, tr_type_element(type), out->columns));
    }
    for (uint32_t i = 0; i < type->field_count; i++)
        out->most_bytes += most_bytes(out->columns[i]);
    return TR_OK;
}

TR_INLINE char *put_value(encoded values, uint32_t row, char follower, char *out)
{
    if (tr_vec_is_null(values.text, row)) {
        out = (char *)memcpy(out, "null", sizeof "null") + strlen("null");
    } else {
        tr_str text = values.text->strs[row];
        *out = '"';
        out += values.is_quoted;
        tr_copy_padded(tr_str_bytes(&values.text->strs[row]), text.length, out);
        out += text.length;
        *out = '"';
        out += values.is_quoted;
    }
    *out = follower;
    return out + 1;
}

static char *put_row(const joiner *rows, uint32_t row, char *out)
{
    bool has_keys = rows->keys.text != NULL;
    uint32_t first = rows->offsets ? rows->offsets[row] : 0;
    uint32_t end = rows->offsets ? rows->offsets[row + 1] : rows->vec->type->field_count;
    *out++ = has_keys ? '{' : '[';
    for (uint32_t i = first; i < end; i++) {
        if (has_keys)
            out = put_value(rows->keys, i, ':', out);
        out = put_value(rows->columns[rows->offsets ? 0 : i], rows->offsets ? i : row, ',', out);
    }
    out -= first < end;
    *out = has_keys ? '}' : ']';
    return out + 1;
}

static tr_status encode_nested(tr_task *task, const tr_vec *vec, const tr_type *type, encoded *out)
{
    joiner rows;
    TR_TRY(prepare(task, vec, type, &rows));
    char *next = TR_SCRATCH(task, char, rows.most_bytes + TR_PADDING_BYTES);
    tr_vec *strings = TR_NEED(tr_vec_new(task, tr_type_of(TR_CHARARRAY), vec->count));
    for (uint32_t row = 0; row < vec->count; row++) {
        const char *start = next;
        next = put_row(&rows, row, next);
        TR_TRY(tr_vec_check_string(task, (size_t)(next - start)));
        strings->strs[row] = tr_str_view(start, (uint32_t)(next - start));
    }
    *out = (encoded){strings, false};
    return tr_vec_add_nulls(task, strings, vec->nulls);
}

static tr_status encode(tr_task *task, const tr_vec *vec, const tr_type *type, encoded *out)
{
    tr_kind kind = type->kind;
    if (tr_kind_is_nested(kind))
        return encode_nested(task, vec, type, out);
    if (tr_kind_is_untyped(kind) || kind == TR_CHARARRAY)
        return encode_as_string(task, vec, out);
    out->is_quoted = kind == TR_DATETIME;
    TR_TRY(tr_print_values(task, vec, &out->text));
    return kind == TR_FLOAT || kind == TR_DOUBLE ? quote_non_finite(task, vec, out) : TR_OK;
}

tr_status tr_json_encode_lines(tr_task *task, const tr_vec *tuples, const tr_type *schema,
                               tr_buffer *out)
{
    joiner rows;
    TR_TRY(prepare(task, tuples, schema, &rows));
    TR_TRY(tr_buffer_reserve(out, rows.most_bytes + tuples->count));
    char *next = out->bytes + out->length;
    for (uint32_t row = 0; row < tuples->count; row++) {
        next = put_row(&rows, row, next);
        *next++ = '\n';
    }
    out->length = (size_t)(next - out->bytes);
    return TR_OK;
}
