#include "lang/expression.h"

#include "lang/literal.h"
#include "lang/schema.h"

/* Every tr_ast is the start of one of these. */
typedef struct node {
    tr_ast ast;
    uint32_t height;
    bool has_variable_part; /* it is more than constants and the brackets around them */
} node;

typedef struct operator_spelling {
    const char *spelling;
    tr_operator op;
} operator_spelling;

typedef tr_status rule(tr_parser *parser, const tr_ast **out);

/* `([type])` is told from a map in parentheses by what follows it, within this many tokens. */
enum { MAP_CAST_LOOKAHEAD = 256 };

static tr_status parse_unary(tr_parser *parser, const tr_ast **out);

/* Building nodes */

static node *new_node(tr_parser *parser, tr_ast_kind kind)
{
    node *made = TR_POOL_NEW(parser->pool, node, 1);
    made->ast = (tr_ast){.kind = kind, .position = parser->token.position};
    made->has_variable_part = kind != TR_AST_CONSTANT && kind != TR_AST_TUPLE &&
                              kind != TR_AST_BAG && kind != TR_AST_MAP &&
                              kind != TR_AST_MAP_LITERAL;
    return made;
}

/* A node for the token in hand, which is taken. */
static node *take_node(tr_parser *parser, tr_ast_kind kind)
{
    node *made = new_node(parser, kind);
    tr_parser_advance(parser);
    return made;
}

static bool is_literal(const tr_ast *ast)
{
    return !((const node *)ast)->has_variable_part;
}

/* Pig reads (1) as a tuple, and so rejects x * (1). Only the number can be meant there. */
static const tr_ast *as_scalar(const tr_ast *ast)
{
    while (ast->kind == TR_AST_TUPLE && ast->args.count == 1 && is_literal(ast))
        ast = ast->args.items[0];
    return ast;
}

static bool takes_scalars(tr_ast_kind kind)
{
    return kind == TR_AST_ARITHMETIC || kind == TR_AST_NEGATE || kind == TR_AST_NOT ||
           kind == TR_AST_AND || kind == TR_AST_OR;
}

static tr_status add_arg(tr_parser *parser, node *parent, const tr_ast *arg)
{
    if (takes_scalars(parent->ast.kind))
        arg = as_scalar(arg);
    TR_APPEND(parser->pool, &parent->ast.args, arg);
    parent->has_variable_part |= !is_literal(arg);
    parent->height = (uint32_t)tr_max(parent->height, ((const node *)arg)->height + 1);
    if (parent->height > TR_MAX_EXPRESSION_HEIGHT) {
        return TR_PARSER_FAIL(parser, "this expression chains more than %d operators",
                              TR_MAX_EXPRESSION_HEIGHT);
    }
    return TR_OK;
}

static tr_status parse_arg(tr_parser *parser, node *parent, rule *parse)
{
    const tr_ast *arg;
    TR_TRY(parse(parser, &arg));
    return add_arg(parser, parent, arg);
}

/* One or more arguments with commas, and the closing bracket. */
static tr_status parse_args(tr_parser *parser, node *parent, rule *parse, const char *bracket)
{
    do {
        TR_TRY(parse_arg(parser, parent, parse));
    } while (tr_parser_accept(parser, ","));
    return tr_parser_close_list(parser, bracket);
}

static tr_status parse_optional_args(tr_parser *parser, node *parent, const char *bracket)
{
    if (tr_parser_accept(parser, bracket))
        return TR_OK;
    return parse_args(parser, parent, tr_parse_argument, bracket);
}

/* Takes the operator in hand. Its node replaces `*operand`, which becomes its first argument. */
static tr_status take_operator(tr_parser *parser, tr_ast_kind kind, const tr_ast **operand,
                               node **out)
{
    *out = take_node(parser, kind);
    TR_TRY(add_arg(parser, *out, *operand));
    *operand = &(*out)->ast;
    return TR_OK;
}

static tr_status parse_deeper(tr_parser *parser, rule *parse, const tr_ast **out)
{
    TR_TRY(tr_parser_descend(parser));
    TR_TRY(parse(parser, out));
    tr_parser_ascend(parser);
    return TR_OK;
}

/* Telling keywords from names */

bool tr_token_is_column(const tr_token *token)
{
    return token->kind == TR_TOKEN_NAME || token->kind == TR_TOKEN_POSITION;
}

static bool starts_operand(const tr_token *token)
{
    static const char *const openers[] = {"(", "{", "[", "-", NULL};
    if (tr_token_is_column(token))
        return !tr_token_is(token, "AS");
    return token->kind == TR_TOKEN_NUMBER || token->kind == TR_TOKEN_STRING ||
           tr_token_is_any(token, openers);
}

/* NOT and CASE are field names unless an operand follows. */
static bool at_prefix_keyword(const tr_parser *parser, const char *keyword)
{
    if (!tr_parser_at(parser, keyword))
        return false;
    tr_token next = tr_parser_peek(parser, 1);
    return starts_operand(&next);
}

static bool joins_function_name(const tr_token *token)
{
    return tr_token_is(token, ".") || tr_token_is(token, "$");
}

/* Tells `a.b.c(` from the projection `a.b.c`. */
static bool at_call(const tr_parser *parser)
{
    tr_lexer ahead = parser->lexer;
    tr_token token = parser->token;
    while (token.kind == TR_TOKEN_NAME) {
        token = tr_lexer_next(&ahead);
        if (!joins_function_name(&token))
            return tr_token_is(&token, "(");
        token = tr_lexer_next(&ahead);
    }
    return false;
}

/* Moves past the `]` that matches a `[` just read. False if it is far away. */
static bool skip_square_brackets(tr_lexer *ahead)
{
    int open_count = 1;
    for (int i = 0; i < MAP_CAST_LOOKAHEAD && open_count; i++) {
        tr_token token = tr_lexer_next(ahead);
        open_count += tr_token_is(&token, "[") - tr_token_is(&token, "]");
    }
    return open_count == 0;
}

static bool at_cast(const tr_parser *parser)
{
    if (!tr_parser_at(parser, "("))
        return false;
    tr_lexer ahead = parser->lexer;
    tr_token first = tr_lexer_next(&ahead);
    bool is_bare_map = tr_token_is(&first, "[") && skip_square_brackets(&ahead);
    tr_token second = tr_lexer_next(&ahead);
    if (!is_bare_map && !tr_token_is_simple_type(&first))
        return tr_tokens_start_nested_type(&first, &second);
    tr_token third = tr_lexer_next(&ahead);
    return tr_token_is(&second, ")") && starts_operand(&third);
}

/* Columns */

static tr_status parse_column(tr_parser *parser, const tr_ast **out)
{
    bool is_position = parser->token.kind == TR_TOKEN_POSITION;
    node *column = new_node(parser, is_position ? TR_AST_POSITION : TR_AST_NAME);
    *out = &column->ast;
    if (is_position)
        return tr_parse_position(parser, &column->ast.index);
    return tr_parser_take_name(parser, "a field name or position", &column->ast.name);
}

static bool at_star_or_range(const tr_parser *parser)
{
    return tr_parser_at(parser, "*") || tr_parser_at(parser, "..") ||
           (tr_token_is_column(&parser->token) && tr_parser_next_is(parser, ".."));
}

static tr_status parse_range(tr_parser *parser, const tr_ast **out)
{
    /* After an open range these begin the next clause. */
    static const char *const clauses[] = {"AS",        "ASC",   "DESC",  "USING", "LEFT",
                                          "RIGHT",     "FULL",  "INNER", "OUTER", "PARALLEL",
                                          "PARTITION", "DENSE", NULL};
    node *range = new_node(parser, TR_AST_RANGE);
    const tr_ast *first = NULL;
    const tr_ast *last = NULL;
    if (!tr_parser_at(parser, ".."))
        TR_TRY(parse_column(parser, &first));
    tr_parser_advance(parser);
    if (!first || (tr_token_is_column(&parser->token) && !tr_token_is_any(&parser->token, clauses)))
        TR_TRY(parse_column(parser, &last));
    TR_APPEND(parser->pool, &range->ast.args, first);
    TR_APPEND(parser->pool, &range->ast.args, last);
    *out = &range->ast;
    return TR_OK;
}

tr_status tr_parse_columns(tr_parser *parser, const tr_ast **out)
{
    if (!at_star_or_range(parser))
        return parse_column(parser, out);
    if (!tr_parser_at(parser, "*"))
        return parse_range(parser, out);
    *out = &take_node(parser, TR_AST_STAR)->ast;
    return TR_OK;
}

static tr_status parse_members(tr_parser *parser, const tr_ast **operand)
{
    node *members;
    TR_TRY(take_operator(parser, TR_AST_MEMBERS, operand, &members));
    if (tr_parser_accept(parser, "("))
        return parse_args(parser, members, parse_column, ")");
    return parse_arg(parser, members, parse_column);
}

static const tr_vec *null_constant(tr_parser *parser)
{
    return tr_vec_constant(parser->pool, TR_BYTEARRAY, NULL);
}

static tr_status parse_lookup(tr_parser *parser, const tr_ast **operand)
{
    node *lookup;
    TR_TRY(take_operator(parser, TR_AST_LOOKUP, operand, &lookup));
    if (!tr_parser_accept(parser, "NULL"))
        return tr_parse_string_constant(parser, &lookup->ast.constant);
    lookup->ast.constant = null_constant(parser);
    return TR_OK;
}

static tr_status parse_projections(tr_parser *parser, const tr_ast **operand)
{
    for (;;) {
        if (tr_parser_at(parser, "."))
            TR_TRY(parse_members(parser, operand));
        else if (tr_parser_at(parser, "#"))
            TR_TRY(parse_lookup(parser, operand));
        else
            return TR_OK;
    }
}

tr_status tr_parse_reference(tr_parser *parser, const tr_ast **out)
{
    TR_TRY(parse_column(parser, out));
    return parse_projections(parser, out);
}

/* Operands */

static bool at_constant(const tr_parser *parser)
{
    static const char *const words[] = {"NULL", "TRUE", "FALSE", NULL};
    const tr_token *token = &parser->token;
    if (tr_token_is(token, "-"))
        return tr_parser_peek(parser, 1).kind == TR_TOKEN_NUMBER;
    return token->kind == TR_TOKEN_NUMBER || token->kind == TR_TOKEN_STRING ||
           tr_token_is_any(token, words);
}

static tr_status parse_constant(tr_parser *parser, const tr_ast **out)
{
    tr_ast *constant = &new_node(parser, TR_AST_CONSTANT)->ast;
    *out = constant;
    /* The sign is part of a number, or the least int could not be written. */
    bool is_negative = tr_parser_accept(parser, "-");
    if (parser->token.kind == TR_TOKEN_NUMBER)
        return tr_parse_number(parser, is_negative, &constant->constant);
    if (parser->token.kind == TR_TOKEN_STRING)
        return tr_parse_string_constant(parser, &constant->constant);

    uint8_t is_true = tr_parser_at(parser, "TRUE");
    constant->constant = tr_parser_at(parser, "NULL")
                             ? null_constant(parser)
                             : tr_vec_constant(parser->pool, TR_BOOLEAN, &is_true);
    tr_parser_advance(parser);
    return TR_OK;
}

tr_status tr_parse_function_name(tr_parser *parser, const char **out)
{
    tr_text name = {0};
    for (;;) {
        const char *part;
        TR_TRY(tr_parser_take_name(parser, "a function name", &part));
        tr_text_add(parser->pool, &name, part, strlen(part));
        if (!joins_function_name(&parser->token))
            break;
        tr_text_add(parser->pool, &name, tr_parser_take_text(parser), 1);
    }
    *out = tr_text_get(&name);
    return TR_OK;
}

static tr_status parse_call(tr_parser *parser, const tr_ast **out)
{
    if (tr_parser_at(parser, "FLATTEN"))
        return TR_PARSER_FAIL(parser, "FLATTEN can only be a whole item of GENERATE");
    node *call = new_node(parser, TR_AST_CALL);
    *out = &call->ast;
    TR_TRY(tr_parse_function_name(parser, &call->ast.name));
    TR_TRY(tr_parser_expect(parser, "("));
    return parse_optional_args(parser, call, ")");
}

static tr_status parse_case(tr_parser *parser, const tr_ast **out)
{
    bool has_value = !tr_parser_next_is(parser, "WHEN");
    node *choice = take_node(parser, has_value ? TR_AST_CASE_OF : TR_AST_CASE);
    *out = &choice->ast;
    if (has_value)
        TR_TRY(parse_arg(parser, choice, tr_parse_expression));
    TR_TRY(tr_parser_expect(parser, "WHEN"));
    do {
        TR_TRY(parse_arg(parser, choice, has_value ? tr_parse_expression : tr_parse_scalar));
        TR_TRY(tr_parser_expect(parser, "THEN"));
        TR_TRY(parse_arg(parser, choice, tr_parse_expression));
    } while (tr_parser_accept(parser, "WHEN"));
    if (tr_parser_accept(parser, "ELSE"))
        TR_TRY(parse_arg(parser, choice, tr_parse_expression));
    return tr_parser_expect(parser, "END");
}

static tr_status parse_parentheses(tr_parser *parser, const tr_ast **out)
{
    node *tuple = take_node(parser, TR_AST_TUPLE);
    bool has_sign = tr_parser_at(parser, "-");
    TR_TRY(parse_optional_args(parser, tuple, ")"));
    *out = &tuple->ast;
    if (tuple->ast.args.count != 1)
        return TR_OK;

    /* Around one value they only group, unless it is a literal; -1 is none (QueryParser.g). */
    const tr_ast *inner = tuple->ast.args.items[0];
    bool is_columns = inner->kind == TR_AST_STAR || inner->kind == TR_AST_RANGE;
    if (!is_columns && (has_sign || !is_literal(inner)))
        *out = inner;
    return TR_OK;
}

static tr_status parse_bag(tr_parser *parser, const tr_ast **out)
{
    node *bag = take_node(parser, TR_AST_BAG);
    *out = &bag->ast;
    return parse_optional_args(parser, bag, "}");
}

static tr_status parse_map_entry(tr_parser *parser, node *map)
{
    if (parser->token.kind != TR_TOKEN_STRING)
        return tr_parser_unexpected(parser, "a key in single quotes");
    TR_TRY(parse_arg(parser, map, parse_constant));
    TR_TRY(tr_parser_expect(parser, "#"));

    tr_token start = parser->token;
    TR_TRY(parse_arg(parser, map, tr_parse_expression));
    if (is_literal(&map->ast))
        return TR_OK;
    return TR_FAIL_AT(parser->task, start.position,
                      "expected a constant after '#', found an expression; "
                      "write ['key', value] to compute a map");
}

static tr_status parse_map(tr_parser *parser, const tr_ast **out)
{
    node *map = take_node(parser, TR_AST_MAP_LITERAL);
    *out = &map->ast;
    if (tr_parser_accept(parser, "]"))
        return TR_OK;
    if (parser->token.kind != TR_TOKEN_STRING || !tr_parser_next_is(parser, "#")) {
        map->ast.kind = TR_AST_MAP;
        return parse_args(parser, map, tr_parse_argument, "]");
    }
    do {
        TR_TRY(parse_map_entry(parser, map));
    } while (tr_parser_accept(parser, ","));
    return tr_parser_close_list(parser, "]");
}

static tr_status parse_primary(tr_parser *parser, const tr_ast **out)
{
    if (tr_parser_at(parser, "("))
        return parse_parentheses(parser, out);
    if (tr_parser_at(parser, "{"))
        return parse_bag(parser, out);
    if (tr_parser_at(parser, "["))
        return parse_map(parser, out);
    if (at_prefix_keyword(parser, "CASE"))
        return parse_case(parser, out);
    if (tr_parser_at(parser, "INVOKE") &&
        (tr_parser_next_is(parser, "&") || tr_parser_next_is(parser, "(")))
        return tr_parser_refuse(parser, "INVOKE");
    if (at_call(parser))
        return parse_call(parser, out);
    if (tr_token_is_column(&parser->token))
        return parse_column(parser, out);
    return tr_parser_unexpected(parser, "an expression");
}

/* Operators, from the tightest to the loosest */

static tr_status parse_cast(tr_parser *parser, const tr_ast **out)
{
    node *cast = take_node(parser, TR_AST_CAST);
    *out = &cast->ast;
    TR_TRY(tr_parse_type(parser, &cast->ast.type));
    TR_TRY(tr_parser_expect(parser, ")"));
    return parse_arg(parser, cast, parse_unary);
}

static tr_status parse_operand(tr_parser *parser, const tr_ast **out)
{
    if (at_constant(parser))
        return parse_constant(parser, out);
    if (at_cast(parser))
        return parse_cast(parser, out);
    if (tr_parser_at(parser, "-")) {
        node *negation = take_node(parser, TR_AST_NEGATE);
        *out = &negation->ast;
        return parse_arg(parser, negation, parse_unary);
    }
    TR_TRY(parse_primary(parser, out));
    return parse_projections(parser, out);
}

static tr_status parse_unary(tr_parser *parser, const tr_ast **out)
{
    return parse_deeper(parser, parse_operand, out);
}

/* The entry for the token in hand, or NULL. `table` ends with an empty entry. */
static const operator_spelling *find_operator(const tr_parser *parser,
                                              const operator_spelling *table)
{
    while (table->spelling && !tr_parser_at(parser, table->spelling))
        table++;
    return table->spelling ? table : NULL;
}

static tr_status parse_right_side(tr_parser *parser, tr_ast_kind kind, tr_operator op, rule *parse,
                                  const tr_ast **left)
{
    node *binary;
    TR_TRY(take_operator(parser, kind, left, &binary));
    binary->ast.op = op;
    return parse_arg(parser, binary, parse);
}

static tr_status parse_arithmetic(tr_parser *parser, const operator_spelling *table, rule *parse,
                                  const tr_ast **out)
{
    TR_TRY(parse(parser, out));
    for (const operator_spelling *found; (found = find_operator(parser, table));)
        TR_TRY(parse_right_side(parser, TR_AST_ARITHMETIC, found->op, parse, out));
    return TR_OK;
}

static tr_status parse_product(tr_parser *parser, const tr_ast **out)
{
    static const operator_spelling table[] = {
        {"*", TR_MULTIPLY}, {"/", TR_DIVIDE}, {"%", TR_MODULO}, {0}};
    return parse_arithmetic(parser, table, parse_unary, out);
}

static tr_status parse_sum(tr_parser *parser, const tr_ast **out)
{
    static const operator_spelling table[] = {{"+", TR_ADD}, {"-", TR_SUBTRACT}, {0}};
    return parse_arithmetic(parser, table, parse_product, out);
}

static tr_status parse_null_test(tr_parser *parser, const tr_ast **operand)
{
    node *test;
    TR_TRY(take_operator(parser, TR_AST_IS_NULL, operand, &test));
    if (tr_parser_at(parser, "NOT"))
        TR_TRY(take_operator(parser, TR_AST_NOT, operand, &test));
    return tr_parser_expect(parser, "NULL");
}

static tr_status parse_inner_expression(tr_parser *parser, const tr_ast **out)
{
    return parse_deeper(parser, tr_parse_expression, out);
}

static tr_status parse_comparison(tr_parser *parser, const tr_ast **out)
{
    static const operator_spelling table[] = {
        {"==", TR_EQUAL},
        {"EQ", TR_EQUAL},
        {"!=", TR_NOT_EQUAL},
        {"NEQ", TR_NOT_EQUAL},
        {"<", TR_LESS},
        {"LT", TR_LESS},
        {"<=", TR_LESS_OR_EQUAL},
        {"LTE", TR_LESS_OR_EQUAL},
        {">", TR_GREATER},
        {"GT", TR_GREATER},
        {">=", TR_GREATER_OR_EQUAL},
        {"GTE", TR_GREATER_OR_EQUAL},
        {0},
    };
    TR_TRY(parse_sum(parser, out));
    const operator_spelling *found = find_operator(parser, table);
    if (found)
        return parse_right_side(parser, TR_AST_COMPARE, found->op, parse_sum, out);
    if (tr_parser_at(parser, "IS"))
        return parse_null_test(parser, out);

    node *test;
    if (tr_parser_at(parser, "MATCHES")) {
        TR_TRY(take_operator(parser, TR_AST_MATCHES, out, &test));
        return parse_arg(parser, test, parse_sum);
    }
    if (tr_parser_at(parser, "IN")) {
        TR_TRY(take_operator(parser, TR_AST_IN, out, &test));
        TR_TRY(tr_parser_expect(parser, "("));
        return parse_args(parser, test, parse_inner_expression, ")");
    }
    if (tr_parser_at(parser, "="))
        return tr_parser_unexpected(parser, "'==' to compare, or ';' before a new statement");
    return TR_OK;
}

static tr_status parse_negation(tr_parser *parser, const tr_ast **out)
{
    if (!at_prefix_keyword(parser, "NOT"))
        return parse_comparison(parser, out);
    node *negation = take_node(parser, TR_AST_NOT);
    const tr_ast *operand;
    TR_TRY(parse_deeper(parser, parse_negation, &operand));
    *out = &negation->ast;
    return add_arg(parser, negation, operand);
}

/* A run of ANDs or of ORs makes one node, however long it is. */
static tr_status parse_connective(tr_parser *parser, const char *keyword, tr_ast_kind kind,
                                  rule *parse, const tr_ast **out)
{
    TR_TRY(parse(parser, out));
    if (!tr_parser_at(parser, keyword))
        return TR_OK;
    node *connective;
    TR_TRY(take_operator(parser, kind, out, &connective));
    do {
        TR_TRY(parse_arg(parser, connective, parse));
    } while (tr_parser_accept(parser, keyword));
    return TR_OK;
}

static tr_status parse_conjunction(tr_parser *parser, const tr_ast **out)
{
    return parse_connective(parser, "AND", TR_AST_AND, parse_negation, out);
}

tr_status tr_parse_expression(tr_parser *parser, const tr_ast **out)
{
    TR_TRY(parse_connective(parser, "OR", TR_AST_OR, parse_conjunction, out));
    if (!tr_parser_at(parser, "?"))
        return TR_OK;
    *out = as_scalar(*out);
    node *choice;
    TR_TRY(take_operator(parser, TR_AST_CASE, out, &choice));
    TR_TRY(parse_arg(parser, choice, parse_inner_expression));
    TR_TRY(tr_parser_expect(parser, ":"));
    return parse_arg(parser, choice, parse_inner_expression);
}

tr_status tr_parse_scalar(tr_parser *parser, const tr_ast **out)
{
    TR_TRY(tr_parse_expression(parser, out));
    *out = as_scalar(*out);
    return TR_OK;
}

tr_status tr_parse_argument(tr_parser *parser, const tr_ast **out)
{
    if (at_star_or_range(parser))
        return tr_parse_columns(parser, out);
    return tr_parse_expression(parser, out);
}
