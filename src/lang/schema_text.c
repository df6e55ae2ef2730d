#include "lang/schema_text.h"

#include "lang/schema.h"

enum { MAX_QUOTED_BYTES = 200 };

static tr_status parse_fields(tr_task *task, tr_pool *pool, const char *text, const tr_type **out)
{
    const char *tuple = tr_pool_printf(pool, "(%s)", text);
    tr_source source = {0};
    tr_source_add(pool, &source, tuple, strlen(tuple), task->position, true);
    tr_parser parser = {.task = task, .pool = pool, .lexer = {.source = &source}};
    tr_parser_advance(&parser);
    TR_TRY(tr_parse_type(&parser, out));
    if (parser.token.kind != TR_TOKEN_END)
        return TR_FAIL(task, "a ')' closes nothing");
    return (*out)->kind == TR_TUPLE ? TR_OK : TR_FAIL(task, "it has no fields");
}

tr_status tr_parse_schema_text(tr_task *task, tr_pool *pool, const char *text, const tr_type **out)
{
    if (parse_fields(task, pool, text, out) == TR_OK)
        return TR_OK;
    const char *cause = tr_pool_printf(pool, "%s", task->error.message);
    return TR_FAIL(task, "cannot read the schema '%.*s%s': %s", MAX_QUOTED_BYTES, text,
                   strlen(text) > MAX_QUOTED_BYTES ? "..." : "", cause);
}
