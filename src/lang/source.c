#include "lang/source.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

void tr_source_add(tr_pool *pool, tr_source *source, const char *chars, size_t length,
                   tr_position position, bool is_value)
{
    TR_APPEND(pool, &source->pieces, (tr_source_piece){source->text.length, position, is_value});
    tr_text_add(pool, &source->text, chars, length);
}

tr_position tr_source_locate(const tr_source *source, tr_source_cursor *cursor, size_t offset)
{
    const tr_source_piece *pieces = source->pieces.items;
    while (cursor->next_piece < source->pieces.count &&
           pieces[cursor->next_piece].offset <= offset) {
        const tr_source_piece *piece = &pieces[cursor->next_piece++];
        cursor->offset = piece->offset;
        cursor->position = piece->position;
    }
    if (cursor->next_piece > 0 && !pieces[cursor->next_piece - 1].is_value) {
        const char *text = source->text.chars;
        tr_position_advance(&cursor->position, text + cursor->offset, text + offset);
    }
    cursor->offset = offset;
    return cursor->position;
}

void tr_position_advance(tr_position *position, const char *from, const char *to)
{
    for (const char *at = from; at < to; at++) {
        bool ends_line = *at == '\n' || (*at == '\r' && at[1] != '\n');
        bool continues_character = (*at & 0xc0) == 0x80;
        if (ends_line) {
            position->line++;
            position->column = 1;
        } else if (!continues_character) {
            position->column++;
        }
    }
}

tr_status tr_source_check_text(tr_task *task, tr_pool *pool, const char *text, size_t length,
                               tr_position start, const char **out)
{
    const char *script = tr_pool_copy(pool, text, length);
    const char *end = script + length;
    if (strncmp(script, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0)
        script += strlen(BYTE_ORDER_MARK);

    const char *zero = script + strlen(script);
    if (zero != end) {
        tr_position_advance(&start, script, zero);
        return TR_FAIL_AT(task, start, "expected UTF-8 text, found a zero byte");
    }
    *out = script;
    return TR_OK;
}
