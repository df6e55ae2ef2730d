#include "format/csv_syntax.h"

TR_INLINE bool ends_field(const tr_csv_dialect *dialect, const char *place)
{
    if (*place != dialect->delimiter[0])
        return *place == '\n';
    return dialect->delimiter_length == 1 ||
           memcmp(place, dialect->delimiter, dialect->delimiter_length) == 0;
}

/* The quote that makes the field at `start` a quoted one, or NULL. */
TR_INLINE const char *opening_quote(const tr_csv_dialect *dialect, const char *start)
{
    while (*start == ' ' && dialect->delimiter[0] != ' ')
        start++;
    return *start == '"' ? start : NULL;
}

/* The end of a field, from a place within its quotes. NULL if they are still open at `limit`. */
static const char *end_of_quoted(const tr_csv_dialect *dialect, const char *next, const char *limit)
{
    while ((next = memchr(next, '"', (size_t)(limit - next)))) {
        next++;
        /* A doubled quote opens again at once. After other text, a quote that is the field's last
         * byte does not, so that "5" nail" is one field. */
        if (*next != '"') {
            while (!ends_field(dialect, next) && (*next != '"' || ends_field(dialect, next + 1)))
                next++;
            if (*next != '"')
                return next;
        }
        next++;
    }
    return NULL;
}

TR_INLINE const char *end_of_field(const tr_csv_dialect *dialect, const char *start,
                                   const char *limit)
{
    const char *quote = opening_quote(dialect, start);
    if (quote)
        return end_of_quoted(dialect, quote + 1, limit);
    while (!ends_field(dialect, start))
        start++;
    return start;
}

/* The start of the next record, or NULL if this one is still open at `limit`. */
static const char *skip_record(const tr_csv_dialect *dialect, const char *start, const char *limit,
                               bool is_quoted)
{
    const char *end =
        is_quoted ? end_of_quoted(dialect, start, limit) : end_of_field(dialect, start, limit);
    while (end && *end != '\n')
        end = end_of_field(dialect, end + dialect->delimiter_length, limit);
    return end ? end + 1 : NULL;
}

size_t tr_csv_rest_of_record(const tr_csv_dialect *dialect, const char *text, size_t length)
{
    const char *next = skip_record(dialect, text, text + length, true);
    return next ? (size_t)(next - text) : 0;
}

/* From the start of a record. Lines without a quote need no closer look. */
static bool ends_in_quotes(const tr_csv_dialect *dialect, const char *next, const char *limit)
{
    while (next) {
        const char *quote = memchr(next, '"', (size_t)(limit - next));
        if (!quote)
            return false;
        const char *line_feed = memrchr(next, '\n', (size_t)(quote - next));
        next = skip_record(dialect, line_feed ? line_feed + 1 : next, limit, false);
    }
    return true;
}

void tr_csv_follow_quotes(const tr_csv_dialect *dialect, const char *text, size_t length,
                          bool is_quoted[2])
{
    const char *limit = text + length;
    bool are_equal = is_quoted[0] == is_quoted[1];
    for (int i = 0; i < (are_equal ? 1 : 2); i++) {
        const char *start = is_quoted[i] ? skip_record(dialect, text, limit, true) : text;
        is_quoted[i] = ends_in_quotes(dialect, start, limit);
    }
    if (are_equal)
        is_quoted[1] = is_quoted[0];
}

TR_INLINE char *copy_undoubled(const char *next, const char *end, char *out)
{
    while (next < end) {
        *out++ = *next;
        next += next[0] == '"' && next[1] == '"' ? 2 : 1;
    }
    return out;
}

static char *copy_field(const tr_csv_dialect *dialect, const char *start, const char *end,
                        bool is_closed, char *out)
{
    const char *opening = opening_quote(dialect, start);
    if (!opening)
        return copy_undoubled(start, end, out);
    out = copy_undoubled(start, opening, out);
    if (!is_closed)
        return copy_undoubled(opening + 1, end, out);
    const char *closing = memrchr(opening, '"', (size_t)(end - opening));
    out = copy_undoubled(opening + 1, closing, out);
    return copy_undoubled(closing + 1, end, out);
}

/* Returns the start of the next record, or NULL if this one is still open at `limit`. */
static const char *parse_record(const tr_csv_dialect *dialect, const char *next, const char *limit,
                                tr_csv_records *records)
{
    tr_text_index *index = &records->index;
    uint32_t last = index->line_starts[index->line_count];
    char *out = records->text + (uint32_t)(index->separators[last] + 1);
    if (!dialect->is_multiline)
        limit = memchr(next, '\n', (size_t)(limit - next));
    while (*next != '\n' || !dialect->drops_empty_last_field) {
        const char *end = end_of_field(dialect, next, limit);
        if (!end && dialect->is_multiline)
            return NULL;
        if (!end && records->unclosed_count++ == 0)
            records->first_unclosed = next;
        out = copy_field(dialect, next, end ? end : limit, end != NULL, out);
        index->separators[++last] = (uint32_t)(out - records->text);
        *out++ = dialect->delimiter[0];
        next = end ? end : limit;
        if (*next == '\n')
            break;
        next += dialect->delimiter_length;
    }
    index->line_starts[++index->line_count] = last;
    return next + 1;
}

void tr_csv_parse(const tr_csv_dialect *dialect, const char *text, size_t length,
                  tr_csv_records *out)
{
    out->index.separators[0] = UINT32_MAX; /* one before the first byte */
    out->index.line_starts[0] = 0;
    out->index.line_count = 0;
    out->index.is_ascii = false;
    out->used_bytes = 0;
    out->unclosed_count = 0;
    while (out->used_bytes < length) {
        const char *next = parse_record(dialect, text + out->used_bytes, text + length, out);
        if (!next)
            break;
        out->used_bytes = (size_t)(next - text);
    }
}
