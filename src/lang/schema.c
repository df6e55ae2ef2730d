#include "lang/schema.h"

#include "base/name_map.h"

static const tr_type *simple_type_named(const tr_token *token)
{
    for (tr_kind kind = TR_BOOLEAN; kind <= TR_BIGDECIMAL; kind++) {
        if (tr_token_is(token, tr_kind_name(kind)))
            return tr_type_of(kind);
    }
    return NULL;
}

bool tr_token_is_simple_type(const tr_token *token)
{
    return simple_type_named(token) != NULL;
}

bool tr_tokens_start_nested_type(const tr_token *word, const tr_token *next)
{
    return (tr_token_is(word, "TUPLE") && tr_token_is(next, "(")) ||
           (tr_token_is(word, "BAG") && tr_token_is(next, "{")) ||
           (tr_token_is(word, "MAP") && tr_token_is(next, "["));
}

/* Takes a `name:` if there is one. */
static const char *parse_label(tr_parser *parser)
{
    if (parser->token.kind != TR_TOKEN_NAME || !tr_parser_next_is(parser, ":"))
        return NULL;
    const char *name = tr_parser_take_text(parser);
    tr_parser_advance(parser);
    return name;
}

static bool at_type(const tr_parser *parser)
{
    tr_token next = tr_parser_peek(parser, 1);
    return tr_token_is_any(&parser->token, (const char *const[]){"(", "{", "[", NULL}) ||
           tr_token_is_simple_type(&parser->token) ||
           tr_tokens_start_nested_type(&parser->token, &next);
}

/* `name:type`, `type` or `name`. */
static tr_status parse_field(tr_parser *parser, tr_field *out)
{
    out->name = parse_label(parser);
    if (out->name || at_type(parser))
        return tr_parse_type(parser, &out->type);
    out->type = tr_type_of(TR_BYTEARRAY);
    return tr_parser_take_name(parser, "a field name or a type", &out->name);
}

static tr_status parse_tuple(tr_parser *parser, const tr_type **out)
{
    TR_TRY(tr_parser_expect(parser, "("));
    if (tr_parser_accept(parser, ")")) {
        *out = tr_type_text_row();
        return TR_OK;
    }
    tr_fields fields = {0};
    tr_name_map names = {0};
    do {
        tr_position position = parser->token.position;
        tr_field field;
        TR_TRY(parse_field(parser, &field));
        if (field.name && tr_name_map_get(&names, field.name)) {
            return TR_FAIL_AT(parser->task, position, "duplicate field name '%s' in this schema",
                              field.name);
        }
        if (field.name)
            tr_name_map_set(parser->pool, &names, field.name, field.type);
        TR_APPEND(parser->pool, &fields, field);
    } while (tr_parser_accept(parser, ","));
    *out = tr_type_tuple(parser->pool, fields.items, fields.count);
    return tr_parser_close_list(parser, ")");
}

static tr_status parse_bag(tr_parser *parser, const tr_type **out)
{
    TR_TRY(tr_parser_expect(parser, "{"));
    /* Pig prints a tuple without a name as `null:`, and reads that back. */
    bool is_unnamed = tr_parser_at(parser, "NULL");
    const char *name = parse_label(parser);
    const tr_type *element = tr_type_text_row();
    if (!tr_parser_at(parser, "}")) {
        if (!tr_parser_accept(parser, "TUPLE") && !tr_parser_at(parser, "("))
            return tr_parser_unexpected(parser, "the bag's tuple, as in {(name:int)}");
        TR_TRY(parse_tuple(parser, &element));
    }
    *out = tr_type_bag(parser->pool, is_unnamed ? NULL : name, element);
    return tr_parser_expect(parser, "}");
}

static tr_status parse_map(tr_parser *parser, const tr_type **out)
{
    TR_TRY(tr_parser_expect(parser, "["));
    const tr_type *value = tr_type_of(TR_BYTEARRAY);
    if (parse_label(parser) || !tr_parser_at(parser, "]"))
        TR_TRY(tr_parse_type(parser, &value));
    *out = tr_type_map(parser->pool, value);
    return tr_parser_expect(parser, "]");
}

static tr_status parse_simple_type(tr_parser *parser, const tr_type **out)
{
    *out = simple_type_named(&parser->token);
    if (!*out) {
        return tr_parser_unexpected(parser, "a type (boolean, int, long, float, double, "
                                            "biginteger, bigdecimal, datetime, chararray, "
                                            "bytearray, tuple, bag or map)");
    }
    tr_parser_advance(parser);
    return TR_OK;
}

tr_status tr_parse_type(tr_parser *parser, const tr_type **out)
{
    TR_TRY(tr_parser_descend(parser));
    if (tr_parser_accept(parser, "TUPLE") || tr_parser_at(parser, "("))
        TR_TRY(parse_tuple(parser, out));
    else if (tr_parser_accept(parser, "BAG") || tr_parser_at(parser, "{"))
        TR_TRY(parse_bag(parser, out));
    else if (tr_parser_accept(parser, "MAP") || tr_parser_at(parser, "["))
        TR_TRY(parse_map(parser, out));
    else
        TR_TRY(parse_simple_type(parser, out));
    tr_parser_ascend(parser);
    return TR_OK;
}

tr_status tr_parse_as_clause(tr_parser *parser, tr_ast_schema *out)
{
    *out = (tr_ast_schema){0};
    if (!tr_parser_accept(parser, "AS"))
        return TR_OK;
    out->position = parser->token.position;
    if (tr_parser_at(parser, "(")) {
        TR_TRY(parse_tuple(parser, &out->tuple));
        if (out->tuple->kind == TR_ROW)
            out->tuple = NULL;
        return TR_OK;
    }
    tr_field field;
    TR_TRY(parse_field(parser, &field));
    out->tuple = tr_type_tuple(parser->pool, &field, 1);
    return TR_OK;
}
