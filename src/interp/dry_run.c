#include "interp/dry_run.h"

#include <stdio.h>

#include "fs/file.h"

static tr_status write_beside(trotter_session *session, const char *script_path, const char *ending,
                              const tr_text *text)
{
    const char *path = tr_pool_printf(&session->pool, "%s.%s", script_path, ending);
    session->task.position = (tr_position){0};
    TR_TRY(tr_file_write_text(&session->task, path, tr_text_get(text)));
    fprintf(stderr, "trotter: wrote %s\n", path);
    return TR_OK;
}

static tr_status expand(trotter_session *session, tr_script *script, tr_text *out)
{
    /* A SET may say where imports are found. */
    for (uint32_t i = 0; i < script->statements.count; i++) {
        const tr_statement *statement = script->statements.items[i];
        session->task.position = statement->position;
        if (statement->kind == TR_STATEMENT_SET)
            TR_TRY(tr_session_set_property(session, statement->alias, statement->text));
    }
    tr_statements expanded;
    session->expander.rewrites_text = true;
    TR_TRY(tr_expand(&session->expander, &script->parameters, script->statements, &expanded));
    for (uint32_t i = 0; i < expanded.count; i++)
        tr_text_printf(&session->pool, out, "%s;\n", expanded.items[i]->written);
    return TR_OK;
}

tr_status tr_dry_run(trotter_session *session, tr_script *script, const char *path)
{
    tr_text substituted = {0};
    for (uint32_t i = 0; i < script->texts.count; i++) {
        bool is_in_line = substituted.length && substituted.chars[substituted.length - 1] != '\n';
        tr_text_printf(&session->pool, &substituted, "%s%s", is_in_line ? "\n" : "",
                       script->texts.items[i]);
    }
    if (path)
        TR_TRY(write_beside(session, path, "substituted", &substituted));

    tr_text expanded = {0};
    TR_TRY(expand(session, script, &expanded));
    bool has_macros = session->expander.macros.definitions.count > 0;
    if (!path)
        return tr_session_print(session, tr_text_get(has_macros ? &expanded : &substituted));
    return has_macros ? write_beside(session, path, "expanded", &expanded) : TR_OK;
}
