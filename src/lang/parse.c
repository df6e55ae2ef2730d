#include "lang/parse.h"

#include "lang/statement.h"

tr_status tr_prepare_source(tr_task *task, tr_pool *pool, const char *file, const char *text,
                            size_t length, tr_parameters *parameters, tr_source *out)
{
    tr_position start = {file, 1, 1};
    const char *script;
    TR_TRY(tr_source_check_text(task, pool, text, length, start, &script));
    return tr_substitute_parameters(task, pool, script, start, parameters, out);
}

tr_status tr_parse_source(tr_task *task, tr_pool *pool, const tr_source *source, tr_statements *out)
{
    *out = (tr_statements){0};
    tr_parser parser = {.task = task, .pool = pool, .lexer = {.source = source}};
    tr_parser_advance(&parser);
    while (parser.token.kind != TR_TOKEN_END) {
        if (tr_parser_accept(&parser, ";"))
            continue;
        const char *start = parser.token.text;
        tr_statement *statement;
        TR_TRY(tr_parse_statement(&parser, &statement));
        statement->written = tr_pool_copy(pool, start, (size_t)(parser.taken_end - start));
        TR_APPEND(pool, out, statement);
    }
    return TR_OK;
}

tr_status tr_parse_script(tr_task *task, tr_pool *pool, const char *file, const char *text,
                          size_t length, tr_parameters *parameters, tr_statements *out)
{
    tr_source source;
    TR_TRY(tr_prepare_source(task, pool, file, text, length, parameters, &source));
    return tr_parse_source(task, pool, &source, out);
}
