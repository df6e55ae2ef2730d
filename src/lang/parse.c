#include "lang/parse.h"

#include "lang/parameters.h"
#include "lang/statement.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

/* A zero-terminated copy without a byte order mark, which is what all later steps work on. */
static tr_status copy_script(tr_task *task, tr_pool *pool, const char *text, size_t length,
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

tr_status tr_parse_script(tr_task *task, tr_pool *pool, const char *file, const char *text,
                          size_t length, const tr_name_map *parameters, tr_statements *out)
{
    *out = (tr_statements){0};
    tr_position start = {file, 1, 1};
    const char *script;
    tr_source source;
    TR_TRY(copy_script(task, pool, text, length, start, &script));
    TR_TRY(tr_substitute_parameters(task, pool, script, start, parameters, &source));

    tr_parser parser = {.task = task, .pool = pool, .lexer = {.source = &source}};
    tr_parser_advance(&parser);
    while (parser.token.kind != TR_TOKEN_END) {
        if (tr_parser_accept(&parser, ";"))
            continue;
        tr_statement *statement;
        TR_TRY(tr_parse_statement(&parser, &statement));
        TR_APPEND(pool, out, statement);
    }
    return TR_OK;
}
