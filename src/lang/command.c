#include "lang/command.h"

#include "lang/operator.h"
#include "lang/scan.h"

#define MANY UINT32_MAX

typedef struct command_syntax {
    const char *name;
    tr_command command;
    uint32_t least_words;
    uint32_t most_words;
    const char *usage;
} command_syntax;

static const command_syntax commands[] = {
    {"aliases", TR_COMMAND_ALIASES, 0, 0, ""},
    {"cat", TR_COMMAND_CAT, 1, MANY, " PATH..."},
    {"cd", TR_COMMAND_CD, 0, 1, " [FOLDER]"},
    {"clear", TR_COMMAND_CLEAR, 0, 0, ""},
    {"copyFromLocal", TR_COMMAND_COPY, 2, 2, " FROM TO"},
    {"copyToLocal", TR_COMMAND_COPY, 2, 2, " FROM TO"},
    {"cp", TR_COMMAND_COPY, 2, 2, " FROM TO"},
    {"exec", TR_COMMAND_EXEC, 0, MANY, ""},
    {"fs", TR_COMMAND_FS, 1, MANY, " -COMMAND ..."},
    {"help", TR_COMMAND_HELP, 0, 0, ""},
    {"history", TR_COMMAND_HISTORY, 0, 1, " [-n]"},
    {"kill", TR_COMMAND_KILL, 1, 1, " JOB"},
    {"ls", TR_COMMAND_LS, 0, 1, " [PATH]"},
    {"mkdir", TR_COMMAND_MKDIR, 1, 1, " FOLDER"},
    {"mv", TR_COMMAND_MOVE, 2, 2, " FROM TO"},
    {"pwd", TR_COMMAND_PWD, 0, 0, ""},
    {"quit", TR_COMMAND_QUIT, 0, 0, ""},
    {"register", TR_COMMAND_REGISTER, 1, 1, " JAR"},
    {"rm", TR_COMMAND_RM, 1, MANY, " PATH..."},
    {"rmf", TR_COMMAND_RMF, 1, MANY, " PATH..."},
    {"run", TR_COMMAND_RUN, 0, MANY, ""},
    {"set", TR_COMMAND_SHOW_PROPERTIES, 0, 2, " [KEY [VALUE]]"},
    {"sh", TR_COMMAND_SH, 1, MANY, " COMMAND ..."},
};

static const command_syntax *find_command(const char *text)
{
    for (size_t i = 0; i < TR_LENGTH(commands); i++) {
        if (tr_scan_is_keyword(text, commands[i].name))
            return &commands[i];
    }
    return NULL;
}

bool tr_scan_is_command(const char *text)
{
    if (!tr_is_letter(*text))
        return false;
    const char *rest = text + tr_scan_word(text);
    size_t blank_count = strspn(rest, TR_BLANKS);
    return blank_count && !strchr("=,(", rest[blank_count]) && find_command(text);
}

bool tr_parser_at_command(const tr_parser *parser)
{
    return find_command(parser->token.text) != NULL;
}

/* Takes the token in hand and the rest of its command, and gives the words as they are written. */
static tr_strings take_words(tr_parser *parser)
{
    tr_strings words = {0};
    const char *at = parser->token.text + parser->token.length;
    for (;;) {
        const char *word = at + strspn(at, TR_BLANKS);
        size_t length = tr_scan_argument(word);
        if (!length)
            break;
        TR_APPEND(parser->pool, &words, tr_pool_copy(parser->pool, word, length));
        at = word + length;
    }
    tr_parser_skip_to(parser, at);
    return words;
}

/* Quotes around a whole word go, but escapes stay (GruntParser). */
static tr_status unquote_words(tr_parser *parser, tr_statement *statement)
{
    for (uint32_t i = 0; i < statement->words.count; i++) {
        const char *word = statement->words.items[i];
        if (*word != '\'' && *word != '"')
            continue;
        bool is_closed;
        size_t length = tr_scan_string(word, &is_closed);
        if (!is_closed)
            return TR_FAIL_AT(parser->task, statement->position,
                              "expected a closing quote for %.60s", word);
        if (!word[length])
            statement->words.items[i] = tr_pool_copy(parser->pool, word + 1, length - 2);
    }
    return TR_OK;
}

/* The shell reads the quotes itself. It only lacks Pig's \' within single ones. */
static const char *join_for_shell(tr_pool *pool, tr_strings words)
{
    tr_text line = {0};
    for (uint32_t i = 0; i < words.count; i++) {
        const char *word = words.items[i];
        tr_text_add(pool, &line, " ", i > 0);
        for (const char *at = word; *at; at++) {
            size_t length = at[0] == '\\' && at[1] ? 2 : 1;
            if (*word == '\'' && length == 2 && at[1] == '\'')
                tr_text_printf(pool, &line, "'\\''");
            else
                tr_text_add(pool, &line, at, length);
            at += length - 1;
        }
    }
    return tr_text_get(&line);
}

/* Reads the options among the words into the statement, and gives the last word if it is none. */
static tr_status read_options(tr_parser *parser, tr_statement *statement, const char **operand)
{
    tr_strings words = statement->words;
    tr_script_call *call = &statement->script;
    bool is_explain = statement->kind == TR_STATEMENT_EXPLAIN;
    *operand = NULL;
    for (uint32_t i = 0; i < words.count; i++) {
        const char *word = words.items[i];
        bool has_value = i + 1 < words.count;
        if (has_value && tr_scan_is_keyword(word, "-param")) {
            TR_APPEND(parser->pool, &call->assignments, words.items[++i]);
        } else if (has_value && tr_scan_is_keyword(word, "-param_file")) {
            TR_APPEND(parser->pool, &call->parameter_files, words.items[++i]);
        } else if (is_explain && has_value && tr_scan_is_keyword(word, "-script")) {
            call->path = words.items[++i];
        } else if (is_explain && has_value && tr_scan_is_keyword(word, "-out")) {
            statement->path = words.items[++i];
        } else if (is_explain &&
                   (tr_scan_is_keyword(word, "-dot") || tr_scan_is_keyword(word, "-xml"))) {
            return TR_FAIL_AT(parser->task, statement->position, "EXPLAIN %s is not supported",
                              word);
        } else if (!has_value && *word != '-') {
            *operand = word;
        } else if (!is_explain || !tr_scan_is_keyword(word, "-brief")) {
            return TR_FAIL_AT(parser->task, statement->position,
                              "expected an option such as -param NAME=VALUE, found '%s'", word);
        }
    }
    return TR_OK;
}

static tr_status read_script_call(tr_parser *parser, tr_statement *statement)
{
    TR_TRY(read_options(parser, statement, &statement->script.path));
    if (statement->words.count && !statement->script.path)
        return TR_FAIL_AT(parser->task, statement->position, "expected a script after the options");
    return TR_OK;
}

tr_status tr_parse_command(tr_parser *parser, tr_statement **out)
{
    const command_syntax *syntax = find_command(parser->token.text);
    tr_statement *statement = *out = tr_statement_new(parser, TR_STATEMENT_COMMAND);
    statement->command = syntax->command;
    tr_strings words = statement->words = take_words(parser);

    if (syntax->command == TR_COMMAND_REGISTER && words.count > 1 &&
        tr_scan_is_keyword(words.items[1], "USING"))
        return TR_FAIL_AT(parser->task, statement->position,
                          "REGISTER ... USING is not supported yet");
    if (words.count < syntax->least_words || words.count > syntax->most_words)
        return TR_FAIL_AT(parser->task, statement->position,
                          "expected '%s%s', found %u %s after it", syntax->name, syntax->usage,
                          words.count, words.count == 1 ? "word" : "words");
    if (syntax->command == TR_COMMAND_SH) {
        statement->text = join_for_shell(parser->pool, words);
        return TR_OK;
    }
    TR_TRY(unquote_words(parser, statement));
    if (syntax->command == TR_COMMAND_EXEC || syntax->command == TR_COMMAND_RUN)
        return read_script_call(parser, statement);
    if (syntax->command == TR_COMMAND_SHOW_PROPERTIES && words.count == 2) {
        *statement = (tr_statement){.kind = TR_STATEMENT_SET,
                                    .position = statement->position,
                                    .alias = words.items[0],
                                    .text = words.items[1]};
    }
    return TR_OK;
}

tr_status tr_parse_explain(tr_parser *parser, tr_statement *statement)
{
    if (tr_parser_next_is(parser, "(")) {
        tr_parser_advance(parser);
        return tr_parse_input(parser, statement);
    }
    tr_ast_input input = {.position = tr_parser_peek(parser, 1).position};
    statement->words = take_words(parser);
    TR_TRY(unquote_words(parser, statement));
    TR_TRY(read_options(parser, statement, &input.alias));
    if (input.alias)
        TR_APPEND(parser->pool, &statement->inputs, input);
    return TR_OK;
}
