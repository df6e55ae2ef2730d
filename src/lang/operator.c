#include "lang/operator.h"

#include <ctype.h>

#include "lang/expression.h"
#include "lang/literal.h"
#include "lang/schema.h"

/* Reads one input of an operator, and adds it to the statement. */
typedef tr_status input_rule(tr_parser *parser, tr_statement *statement);

/* Reads what follows an operator's keyword. */
typedef tr_status operator_rule(tr_parser *parser, input_rule *parse_input,
                                tr_statement *statement);

typedef struct operator_syntax {
    const char *keyword;
    operator_rule *parse; /* NULL if it is not supported */
    tr_statement_kind kind;
    bool works_on_bags; /* it may stand in a FOREACH block */
} operator_syntax;

static const operator_syntax *find_operator(const tr_token *keyword);

tr_statement *tr_statement_new(tr_parser *parser, tr_statement_kind kind)
{
    tr_statement *statement = TR_POOL_NEW(parser->pool, tr_statement, 1);
    statement->kind = kind;
    statement->position = parser->token.position;
    return statement;
}

/* Inputs */

tr_status tr_parse_input(tr_parser *parser, tr_statement *statement)
{
    tr_ast_input input = {.position = parser->token.position};
    if (tr_parser_accept(parser, "@")) {
        input.alias = "@";
    } else if (tr_parser_at(parser, "(")) {
        tr_statement *inner;
        TR_TRY(tr_parse_operator(parser, &inner));
        if (inner->kind == TR_STATEMENT_STORE)
            return TR_FAIL_AT(parser->task, inner->position, "expected a relation, found a STORE");
        input.statement = inner;
    } else {
        TR_TRY(tr_parser_take_name(parser, "an alias", &input.alias));
    }
    TR_APPEND(parser->pool, &statement->inputs, input);
    return TR_OK;
}

static tr_status parse_bag_input(tr_parser *parser, tr_statement *statement)
{
    tr_ast_input input = {.position = parser->token.position};
    TR_TRY(tr_parse_reference(parser, &input.bag));
    TR_APPEND(parser->pool, &statement->inputs, input);
    return TR_OK;
}

static tr_status parse_inputs(tr_parser *parser, input_rule *parse_input, tr_statement *statement)
{
    do {
        TR_TRY(parse_input(parser, statement));
    } while (tr_parser_accept(parser, ","));
    return TR_OK;
}

static tr_ast_input *last_input(tr_statement *statement)
{
    return &statement->inputs.items[statement->inputs.count - 1];
}

/* Clauses */

tr_status tr_parse_function(tr_parser *parser, tr_ast_using *out)
{
    out->position = parser->token.position;
    TR_TRY(tr_parse_function_name(parser, &out->name));
    if (!tr_parser_accept(parser, "(") || tr_parser_accept(parser, ")"))
        return TR_OK;
    do {
        const char *option;
        TR_TRY(tr_parse_option(parser, &option));
        TR_APPEND(parser->pool, &out->options, option);
    } while (tr_parser_accept(parser, ","));
    return tr_parser_close_list(parser, ")");
}

static tr_status parse_location(tr_parser *parser, tr_statement *statement)
{
    TR_TRY(tr_parse_string(parser, "a path in single quotes", &statement->path));
    if (!tr_parser_accept(parser, "USING"))
        return TR_OK;
    return tr_parse_function(parser, &statement->using);
}

static tr_status parse_hint(tr_parser *parser, tr_statement *statement)
{
    if (!tr_parser_accept(parser, "USING"))
        return TR_OK;
    const char *written;
    TR_TRY(tr_parse_string(parser, "a strategy in single quotes", &written));
    char *hint = tr_pool_copy(parser->pool, written, strlen(written));
    for (char *letter = hint; *letter; letter++)
        *letter = (char)tolower((unsigned char)*letter);
    statement->hint = hint;
    return TR_OK;
}

/* What follows BY. */
static tr_status parse_keys(tr_parser *parser, tr_ast_input *input)
{
    tr_position position = parser->token.position;
    const tr_ast *key;
    TR_TRY(tr_parse_argument(parser, &key));
    if (key->kind == TR_AST_TUPLE)
        input->keys = key->args;
    else
        TR_APPEND(parser->pool, &input->keys, key);
    if (!input->keys.count)
        return TR_FAIL_AT(parser->task, position, "expected a key, found '()'");
    return TR_OK;
}

static tr_status parse_distribution(tr_parser *parser, tr_statement *statement)
{
    if (tr_parser_at(parser, "PARTITION") && tr_parser_next_is(parser, "BY"))
        return tr_parser_refuse(parser, "PARTITION BY");
    if (!tr_parser_at(parser, "PARALLEL") || tr_parser_next_is(parser, "="))
        return TR_OK;
    tr_parser_advance(parser);
    if (parser->token.kind != TR_TOKEN_NUMBER)
        return tr_parser_unexpected(parser, "a number");
    const tr_vec *number;
    TR_TRY(tr_parse_number(parser, false, &number));
    if (number->type->kind == TR_INT)
        statement->parallel = (uint32_t)tr_min((size_t)number->ints[0], TR_MAX_PARALLEL);
    return TR_OK;
}

/* Operators */

static tr_status parse_load(tr_parser *parser, input_rule *parse_input, tr_statement *statement)
{
    (void)parse_input;
    TR_TRY(parse_location(parser, statement));
    return tr_parse_as_clause(parser, &statement->as);
}

static tr_status parse_store(tr_parser *parser, input_rule *parse_input, tr_statement *statement)
{
    TR_TRY(parse_input(parser, statement));
    TR_TRY(tr_parser_expect(parser, "INTO"));
    return parse_location(parser, statement);
}

static tr_status parse_filter(tr_parser *parser, input_rule *parse_input, tr_statement *statement)
{
    TR_TRY(parse_input(parser, statement));
    TR_TRY(tr_parser_expect(parser, "BY"));
    return tr_parse_scalar(parser, &statement->value);
}

/* LIMIT and SAMPLE. */
static tr_status parse_amount(tr_parser *parser, input_rule *parse_input, tr_statement *statement)
{
    TR_TRY(parse_input(parser, statement));
    return tr_parse_scalar(parser, &statement->value);
}

static tr_status parse_distinct(tr_parser *parser, input_rule *parse_input, tr_statement *statement)
{
    return parse_input(parser, statement);
}

static tr_status parse_union(tr_parser *parser, input_rule *parse_input, tr_statement *statement)
{
    if (!tr_parser_next_is(parser, ","))
        statement->is_by_name = tr_parser_accept(parser, "ONSCHEMA");
    return parse_inputs(parser, parse_input, statement);
}

static tr_status parse_group(tr_parser *parser, input_rule *parse_input, tr_statement *statement)
{
    do {
        TR_TRY(parse_input(parser, statement));
        tr_ast_input *input = last_input(statement);
        if (tr_parser_accept(parser, "BY"))
            TR_TRY(parse_keys(parser, input));
        else if (!tr_parser_accept(parser, "ALL"))
            return tr_parser_unexpected(parser, "BY or ALL");
        if (!tr_parser_accept(parser, "OUTER"))
            input->is_inner = tr_parser_accept(parser, "INNER");
    } while (tr_parser_accept(parser, ","));
    return parse_hint(parser, statement);
}

static tr_status parse_keyed_input(tr_parser *parser, input_rule *parse_input,
                                   tr_statement *statement)
{
    TR_TRY(parse_input(parser, statement));
    TR_TRY(tr_parser_expect(parser, "BY"));
    return parse_keys(parser, last_input(statement));
}

static tr_status parse_join(tr_parser *parser, input_rule *parse_input, tr_statement *statement)
{
    TR_TRY(parse_keyed_input(parser, parse_input, statement));
    statement->keeps_left = tr_parser_at(parser, "LEFT") || tr_parser_at(parser, "FULL");
    statement->keeps_right = tr_parser_at(parser, "RIGHT") || tr_parser_at(parser, "FULL");
    bool is_outer = statement->keeps_left || statement->keeps_right;
    if (is_outer) {
        tr_parser_advance(parser);
        tr_parser_accept(parser, "OUTER");
    }
    if (!tr_parser_at(parser, ","))
        return tr_parser_unexpected(parser, "',' and a second input to join");
    while (tr_parser_accept(parser, ",")) {
        if (is_outer && statement->inputs.count == 2)
            return TR_PARSER_FAIL(parser, "expected two inputs for an outer JOIN, found a third");
        TR_TRY(parse_keyed_input(parser, parse_input, statement));
    }
    return parse_hint(parser, statement);
}

static tr_status parse_sort_key(tr_parser *parser, tr_ast_sort_key *out)
{
    bool has_parentheses = tr_parser_accept(parser, "(");
    TR_TRY(tr_parse_columns(parser, &out->column));
    out->is_descending = !tr_parser_accept(parser, "ASC") && tr_parser_accept(parser, "DESC");
    return has_parentheses ? tr_parser_expect(parser, ")") : TR_OK;
}

static tr_status parse_sort_keys(tr_parser *parser, tr_statement *statement)
{
    do {
        tr_ast_sort_key key;
        TR_TRY(parse_sort_key(parser, &key));
        TR_APPEND(parser->pool, &statement->sort_keys, key);
    } while (tr_parser_accept(parser, ","));
    return TR_OK;
}

static tr_status parse_order(tr_parser *parser, input_rule *parse_input, tr_statement *statement)
{
    TR_TRY(parse_input(parser, statement));
    TR_TRY(tr_parser_expect(parser, "BY"));
    TR_TRY(parse_sort_keys(parser, statement));
    if (tr_parser_at(parser, "USING"))
        return tr_parser_refuse(parser, "ORDER ... USING");
    return TR_OK;
}

static tr_status parse_rank(tr_parser *parser, input_rule *parse_input, tr_statement *statement)
{
    TR_TRY(parse_input(parser, statement));
    if (!tr_parser_accept(parser, "BY"))
        return TR_OK;
    TR_TRY(parse_sort_keys(parser, statement));
    statement->is_dense = tr_parser_accept(parser, "DENSE");
    return TR_OK;
}

static tr_status parse_dimensions(tr_parser *parser, tr_ast_cube *out)
{
    *out = (tr_ast_cube){.is_rollup = tr_parser_accept(parser, "ROLLUP")};
    if (!out->is_rollup && !tr_parser_accept(parser, "CUBE"))
        return tr_parser_unexpected(parser, "CUBE or ROLLUP");
    TR_TRY(tr_parser_expect(parser, "("));
    do {
        const tr_ast *dimension;
        TR_TRY(tr_parse_argument(parser, &dimension));
        TR_APPEND(parser->pool, &out->dimensions, dimension);
    } while (tr_parser_accept(parser, ","));
    return tr_parser_close_list(parser, ")");
}

static tr_status parse_cube(tr_parser *parser, input_rule *parse_input, tr_statement *statement)
{
    TR_TRY(parse_input(parser, statement));
    TR_TRY(tr_parser_expect(parser, "BY"));
    do {
        tr_ast_cube cube;
        TR_TRY(parse_dimensions(parser, &cube));
        TR_APPEND(parser->pool, &statement->cubes, cube);
    } while (tr_parser_accept(parser, ","));
    return TR_OK;
}

static tr_status refuse_native(tr_parser *parser, input_rule *parse_input, tr_statement *statement)
{
    (void)parse_input;
    return TR_FAIL_AT(parser->task, statement->position,
                      "MAPREDUCE or NATIVE is not supported, since it needs Hadoop; STORE the "
                      "input, run the job with sh, and LOAD its output");
}

/* FOREACH */

static tr_status parse_item(tr_parser *parser, tr_ast_item *out)
{
    out->is_flattened = tr_parser_at(parser, "FLATTEN") && tr_parser_next_is(parser, "(");
    if (out->is_flattened) {
        tr_parser_advance(parser);
        tr_parser_advance(parser);
        TR_TRY(tr_parse_expression(parser, &out->value));
        TR_TRY(tr_parser_expect(parser, ")"));
    } else {
        TR_TRY(tr_parse_argument(parser, &out->value));
    }
    return tr_parse_as_clause(parser, &out->as);
}

static tr_status parse_generate(tr_parser *parser, tr_statement *statement)
{
    TR_TRY(tr_parser_expect(parser, "GENERATE"));
    do {
        tr_ast_item item;
        TR_TRY(parse_item(parser, &item));
        TR_APPEND(parser->pool, &statement->items, item);
    } while (tr_parser_accept(parser, ","));
    return TR_OK;
}

static tr_status run_rule(tr_parser *parser, const operator_syntax *syntax, input_rule *parse_input,
                          tr_statement **out)
{
    *out = tr_statement_new(parser, syntax->kind);
    if (!syntax->parse)
        return tr_parser_refuse(parser, syntax->keyword);
    tr_parser_advance(parser);
    return syntax->parse(parser, parse_input, *out);
}

/* What follows `alias =` in a block. */
static tr_status parse_nested_definition(tr_parser *parser, tr_statement **out)
{
    const operator_syntax *syntax = find_operator(&parser->token);
    tr_token next = tr_parser_peek(parser, 1);
    if (syntax && syntax->works_on_bags && tr_token_is_column(&next))
        return run_rule(parser, syntax, parse_bag_input, out);
    *out = tr_statement_new(parser, TR_STATEMENT_VALUE);
    return tr_parse_expression(parser, &(*out)->value);
}

/* What follows the opening brace. */
static tr_status parse_block(tr_parser *parser, tr_statement *statement)
{
    while (parser->token.kind == TR_TOKEN_NAME && tr_parser_next_is(parser, "=")) {
        const char *alias = tr_parser_take_text(parser);
        tr_parser_advance(parser);
        tr_statement *nested;
        TR_TRY(parse_nested_definition(parser, &nested));
        TR_TRY(tr_parser_expect(parser, ";"));
        nested->alias = alias;
        TR_APPEND(parser->pool, &statement->block, nested);
    }
    if (!tr_parser_at(parser, "GENERATE"))
        return tr_parser_unexpected(parser, "'alias = ...' or GENERATE");
    TR_TRY(parse_generate(parser, statement));
    if (!tr_parser_at(parser, "}"))
        TR_TRY(tr_parser_expect(parser, ";"));
    return tr_parser_expect(parser, "}");
}

static tr_status parse_foreach(tr_parser *parser, input_rule *parse_input, tr_statement *statement)
{
    TR_TRY(parse_input(parser, statement));
    bool is_nested = last_input(statement)->bag != NULL;
    if (is_nested || !tr_parser_accept(parser, "{"))
        return parse_generate(parser, statement);
    TR_TRY(parse_block(parser, statement));
    parser->is_after_block = true;
    return TR_OK;
}

/* Choosing the operator */

static const operator_syntax *find_operator(const tr_token *keyword)
{
    static const operator_syntax operators[] = {
        {"FOREACH", parse_foreach, TR_STATEMENT_FOREACH, true},
        {"FILTER", parse_filter, TR_STATEMENT_FILTER, true},
        {"ORDER", parse_order, TR_STATEMENT_ORDER, true},
        {"DISTINCT", parse_distinct, TR_STATEMENT_DISTINCT, true},
        {"LIMIT", parse_amount, TR_STATEMENT_LIMIT, true},
        {"CROSS", parse_inputs, TR_STATEMENT_CROSS, true},
        {"LOAD", parse_load, TR_STATEMENT_LOAD, false},
        {"STORE", parse_store, TR_STATEMENT_STORE, false},
        {"GROUP", parse_group, TR_STATEMENT_GROUP, false},
        {"COGROUP", parse_group, TR_STATEMENT_GROUP, false},
        {"JOIN", parse_join, TR_STATEMENT_JOIN, false},
        {"UNION", parse_union, TR_STATEMENT_UNION, false},
        {"RANK", parse_rank, TR_STATEMENT_RANK, false},
        {"CUBE", parse_cube, TR_STATEMENT_CUBE, false},
        {"SAMPLE", parse_amount, TR_STATEMENT_SAMPLE, false},
        {.keyword = "STREAM"},
        {.keyword = "MAPREDUCE", .parse = refuse_native},
        {.keyword = "NATIVE", .parse = refuse_native},
    };
    for (size_t i = 0; i < TR_LENGTH(operators); i++) {
        if (tr_token_is(keyword, operators[i].keyword))
            return &operators[i];
    }
    return NULL;
}

bool tr_parser_at_operator(const tr_parser *parser)
{
    if (!find_operator(&parser->token))
        return tr_parser_at(parser, "(");
    return !tr_parser_next_is(parser, ";") && tr_parser_peek(parser, 1).kind != TR_TOKEN_END;
}

tr_status tr_parse_operator(tr_parser *parser, tr_statement **out)
{
    if (tr_parser_at(parser, "(")) {
        TR_TRY(tr_parser_descend(parser));
        tr_parser_advance(parser);
        TR_TRY(tr_parse_operator(parser, out));
        tr_parser_ascend(parser);
        return tr_parser_expect(parser, ")");
    }
    const operator_syntax *syntax = find_operator(&parser->token);
    if (!syntax)
        return tr_parser_unexpected(parser, "an operator such as LOAD, FILTER or FOREACH");
    TR_TRY(run_rule(parser, syntax, tr_parse_input, out));
    return parse_distribution(parser, *out);
}
