#include "base/origin.h"

TR_INLINE bool ends_line(const char *at)
{
    return (at[0] == '\n') | ((at[0] == '\r') & (at[1] != '\n'));
}

uint64_t tr_count_line_ends(const char *text, size_t length)
{
    uint64_t count = 0;
    for (size_t i = 0; i < length; i++)
        count += ends_line(text + i);
    return count;
}

static bool lies_in(const char *sample, const char *text, size_t length)
{
    return text && (uintptr_t)sample - (uintptr_t)text < length;
}

static tr_data_place place_at(const tr_origin *origin, size_t index)
{
    const tr_origin_part *part = &origin->parts[origin->part_count - 1];
    while (part > origin->parts && part->start > index)
        part--;
    uint64_t ends = tr_count_line_ends(origin->text + part->start, index - part->start);
    return (tr_data_place){.path = part->path, .file_offset = part->file_offset, .line = ends + 1};
}

static tr_data_place place_of_copied(const tr_origin *origin, uint64_t lines_left)
{
    size_t index = origin->copied_start;
    for (; lines_left > 0 && index + 1 < origin->length; index++)
        lines_left -= ends_line(origin->text + index);
    return place_at(origin, index);
}

/* What two places have in common. */
static tr_data_place place_between(tr_data_place first, tr_data_place last)
{
    if (first.path != last.path)
        return (tr_data_place){.path = first.path, .last_path = last.path};
    return first.line == last.line ? first : (tr_data_place){.path = first.path};
}

static bool is_word_byte(char byte)
{
    return tr_is_digit(byte) || tr_is_letter(byte);
}

/* A short value is held apart from the text, and so can only be searched for. */
static bool search(const tr_origin *origin, const char *sample, size_t length, tr_data_place *out)
{
    const char *text = origin->text;
    size_t first = SIZE_MAX;
    size_t last = 0;
    for (size_t i = 0; length <= origin->length - i && i < origin->length; i++) {
        if (memcmp(text + i, sample, length) != 0 || is_word_byte(text[i + length]) ||
            (i > 0 && is_word_byte(text[i - 1])))
            continue;
        first = tr_min(first, i);
        last = i;
    }
    if (first == SIZE_MAX)
        return false;
    *out = place_between(place_at(origin, first), place_at(origin, last));
    return true;
}

tr_data_place tr_origin_locate(const tr_origin *origin, const char *sample, size_t length)
{
    enum { LONGEST_SEARCHED = 256 };
    if (!origin || origin->part_count == 0)
        return (tr_data_place){0};
    if (lies_in(sample, origin->text, origin->length))
        return place_at(origin, (size_t)(sample - origin->text));
    uint64_t line_count;
    if (origin->copy && origin->find_in_copy(origin->copy, sample, &line_count))
        return place_of_copied(origin, line_count);
    tr_data_place place;
    if (origin->text && sample && length > 0 && length <= LONGEST_SEARCHED &&
        search(origin, sample, length, &place))
        return place;
    return place_between((tr_data_place){.path = origin->parts[0].path},
                         (tr_data_place){.path = origin->parts[origin->part_count - 1].path});
}
