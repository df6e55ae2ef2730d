#include "lang/mask.h"

#include "lang/scan.h"
#include "lang/walk.h"

/* Every word of an argument keeps its meaning, since a string may hold several aliases. */
static void keep_words(tr_mask *mask, tr_strings texts)
{
    for (uint32_t i = 0; i < texts.count; i++) {
        for (const char *at = texts.items[i]; *at; at += tr_max(1, tr_scan_word(at))) {
            if (!tr_is_word_start(*at))
                continue;
            const char *word = tr_pool_copy(mask->pool, at, tr_scan_word(at));
            tr_name_map_set(mask->pool, &mask->names, word, word);
        }
    }
}

/* Renames each part of `a::b::c`. */
static const char *rename_parts(tr_mask *mask, const char *name, bool keeps_last)
{
    if (!strstr(name, "::")) {
        const char *renamed = keeps_last ? NULL : tr_name_map_get(&mask->names, name);
        return renamed ? renamed : name;
    }
    tr_text text = {0};
    for (const char *at = name; *at; at += strspn(at, ":")) {
        const char *part = tr_pool_copy(mask->pool, at, strcspn(at, ":"));
        at += strlen(part);
        tr_text_printf(mask->pool, &text, "%s%s", rename_parts(mask, part, keeps_last && !*at),
                       *at ? "::" : "");
    }
    return tr_text_get(&text);
}

static void define(tr_mask *mask, const char *alias)
{
    tr_name_map_set(mask->pool, &mask->defined, alias, alias);
    if (tr_name_map_get(&mask->names, alias))
        return;
    tr_name_map_set(mask->pool, &mask->names, alias,
                    tr_pool_printf(mask->pool, "macro_%s_%s_%u", mask->call->macro.name, alias,
                                   mask->call_number));
}

static tr_status mask_name(void *context, tr_name_role role, tr_position position,
                           const char **name)
{
    tr_mask *mask = context;
    if (role == TR_NAME_FUNCTION)
        return TR_OK;
    if (role == TR_NAME_RESULT)
        define(mask, *name);
    if (role == TR_NAME_INPUT && !strstr(*name, "::") && !tr_name_map_get(&mask->names, *name)) {
        return TR_FAIL_AT(mask->task, position,
                          "the macro '%s' neither defines nor is given a relation called '%s'",
                          mask->call->macro.name, *name);
    }
    *name = rename_parts(mask, *name, role == TR_NAME_MEMBER);
    mask->name_bytes += strlen(*name);
    return TR_OK;
}

/* Tokens tell less than the tree: a field that AS declares in parentheses is renamed too if it is
 * spelled like an alias. Pig refuses such a macro. */
static void rewrite_text(tr_mask *mask, tr_statement *statement)
{
    tr_source source = {0};
    tr_source_add(mask->pool, &source, statement->written, strlen(statement->written),
                  statement->position, true);
    tr_parser parser = {.pool = mask->pool, .lexer = {.source = &source}};
    tr_text text = {0};
    const char *copied = tr_text_get(&source.text);
    bool is_member = false;
    for (tr_parser_advance(&parser); parser.token.kind != TR_TOKEN_END;) {
        tr_token token = parser.token;
        const char *spelling = tr_parser_take_text(&parser);
        if (token.kind == TR_TOKEN_NAME)
            spelling = rename_parts(mask, spelling, is_member);
        tr_text_printf(mask->pool, &text, "%.*s%s", (int)(token.text - copied), copied, spelling);
        copied = token.text + token.length;
        is_member = tr_token_is(&token, ".") || tr_token_is(&token, "AS");
    }
    statement->written = tr_text_get(&text);
}

tr_status tr_mask_aliases(tr_mask *mask, tr_statements body)
{
    const tr_ast_macro *call = &mask->call->macro;
    keep_words(mask, call->arguments);
    keep_words(mask, call->results);
    for (uint32_t i = 0; i < body.count; i++) {
        const tr_statement *statement = body.items[i];
        TR_TRY(tr_walk_names(statement, mask_name, mask));
        if (statement->kind == TR_STATEMENT_DEFINE)
            tr_name_map_set(mask->pool, &mask->defined, statement->alias, statement);
        else if (mask->rewrites_text && statement->kind != TR_STATEMENT_COMMAND)
            rewrite_text(mask, (tr_statement *)statement);
    }
    for (uint32_t i = 0; i < call->results.count; i++) {
        if (!tr_name_map_get(&mask->defined, call->results.items[i])) {
            return TR_FAIL_AT(mask->task, mask->call->position,
                              "the macro '%s' never defines the result that is called '%s' here",
                              call->name, call->results.items[i]);
        }
    }
    return TR_OK;
}
