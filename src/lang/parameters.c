#include "lang/parameters.h"

#include "fs/file.h"
#include "fs/process.h"
#include "lang/command.h"
#include "lang/scan.h"

#define WHITE_SPACE TR_BLANKS TR_LINE_BREAKS

typedef struct substitution {
    tr_task *task;
    tr_pool *pool;
    tr_parameters *parameters;
    size_t expanded_bytes;
    const char *located;  /* the last place in the script whose position was asked for */
    tr_position position; /* of `located` */
    bool is_one_word;     /* the text is a word of a command, all of which lies at `position` */
} substitution;

/* A part of the script. */
typedef struct extent {
    const char *start;
    const char *end;
} extent;

/* `at` never moves backwards. */
static tr_position position_of(substitution *s, const char *at)
{
    if (!s->is_one_word)
        tr_position_advance(&s->position, s->located, at);
    s->located = at;
    return s->position;
}

static const char *value_of(const substitution *s, const char *name)
{
    const char *value = NULL;
    for (const tr_parameters *scope = s->parameters; scope && !value; scope = scope->outer)
        value = tr_name_map_get(&scope->values, name);
    return value;
}

/* The length of the parameter name at `text`, or 0. After any underscores comes a letter. */
static size_t scan_name(const char *text)
{
    return tr_is_letter(text[strspn(text, "_")]) ? tr_scan_word(text) : 0;
}

/* The length of the $name or ${name} at `text`, or 0. */
static size_t scan_reference(const char *text, extent *name)
{
    if (text[0] != '$')
        return 0;
    bool has_braces = text[1] == '{';
    name->start = text + 1 + has_braces;
    name->end = name->start + scan_name(name->start);
    if (name->end == name->start || (has_braces && *name->end != '}'))
        return 0;
    return (size_t)(name->end - text) + has_braces;
}

static void add_verbatim(substitution *s, const char *start, const char *end, tr_source *out)
{
    tr_source_add(s->pool, out, start, (size_t)(end - start), position_of(s, start), false);
}

static tr_status add_value(substitution *s, extent name, tr_position position, tr_source *out)
{
    const char *key = tr_pool_copy(s->pool, name.start, (size_t)(name.end - name.start));
    const char *value = value_of(s, key);
    if (!value) {
        return TR_FAIL_AT(s->task, position,
                          "undefined parameter '%s'; set it with -param %s=VALUE or %%default, "
                          "or write \\$ for a dollar sign",
                          key, key);
    }
    s->expanded_bytes += strlen(value);
    if (s->expanded_bytes > TR_MAX_EXPANSION_BYTES) {
        return TR_FAIL_AT(s->task, position, "the parameters expand to more than %zu MB",
                          TR_MAX_EXPANSION_BYTES / TR_MIB);
    }

    /* A value is not searched for names, but does lose its escapes (PreprocessorContext). */
    tr_source_add(s->pool, out, "", 0, position, true);
    const char *run = value;
    for (const char *at = value; *at; at++) {
        if (at[0] == '\\' && at[1] == '$') {
            tr_text_add(s->pool, &out->text, run, (size_t)(at - run));
            run = at + 1;
        }
    }
    tr_text_add(s->pool, &out->text, run, strlen(run));
    return TR_OK;
}

/* Adds `text` with its references replaced. A backslash goes if one of `escapable` follows it. */
static tr_status expand(substitution *s, extent text, const char *escapable, tr_source *out)
{
    const char *run = text.start;
    const char *at = text.start;
    while (at < text.end) {
        extent name;
        size_t reference_length = scan_reference(at, &name);
        if (reference_length) {
            add_verbatim(s, run, at, out);
            TR_TRY(add_value(s, name, position_of(s, at), out));
            at += reference_length;
            run = at;
        } else if (*at == '\\' && at + 1 < text.end && strchr(escapable, at[1])) {
            add_verbatim(s, run, at, out);
            run = at + 1;
            at += 2;
        } else {
            at++;
        }
    }
    add_verbatim(s, run, text.end, out);
    return TR_OK;
}

static const char *skip_blanks(const char *at)
{
    return at + strspn(at, TR_BLANKS);
}

/* Unlike in a string, any quote after a backslash is escaped, even after two (PigFileParser). */
static const char *find_closing_quote(const char *opening)
{
    const char *quote = strchr(opening + 1, *opening);
    while (quote && quote[-1] == '\\')
        quote = strchr(quote + 1, *opening);
    return quote;
}

/* A value without quotes runs to a blank or a comment, unless that lies in a string within it, and
 * never beyond its line. A last semicolon is not part of it. */
static const char *find_end_of_bare_value(const char *start)
{
    const char *at = start;
    for (bool is_in_string = false; *at && !strchr(TR_LINE_BREAKS, *at); at++) {
        if (!is_in_string && (strchr(TR_BLANKS, *at) || (at[0] == '-' && at[1] == '-')))
            break;
        if (*at == '\'' && at[-1] != '\\')
            is_in_string = !is_in_string;
    }
    return at > start && at[-1] == ';' ? at - 1 : at;
}

/* Reads the value at `*at`, and moves past it. `quote` is what enclosed it, or zero. */
static tr_status read_value(substitution *s, const char **at, extent *value, char *quote)
{
    const char *start = *at;
    if (*start && strchr("'\"`", *start)) {
        *quote = *start;
        *value = (extent){start + 1, find_closing_quote(start)};
        if (!value->end) {
            return TR_FAIL_AT(s->task, position_of(s, start),
                              "expected a closing %c for this value, found the end of the script",
                              *quote);
        }
        *at = value->end + 1;
        return TR_OK;
    }
    *quote = '\0';
    *value = (extent){start, find_end_of_bare_value(start)};
    if (value->end == start) {
        return TR_FAIL_AT(s->task, position_of(s, start),
                          "expected the parameter's value, found none; write '' for an empty one");
    }
    *at = value->end;
    return TR_OK;
}

static const char *trim(tr_pool *pool, const char *start, const char *end)
{
    while (start < end && strchr(WHITE_SPACE, *start))
        start++;
    while (end > start && strchr(WHITE_SPACE, end[-1]))
        end--;
    return tr_pool_copy(pool, start, (size_t)(end - start));
}

/* `quote` is what enclosed the value, or zero. */
static tr_status set_value(substitution *s, const char *name, extent value, char quote)
{
    tr_position position = position_of(s, value.start - (quote != '\0'));
    tr_source expanded = {0};
    TR_TRY(expand(s, value, (char[]){'$', quote, '\0'}, &expanded));
    const char *text = tr_text_get(&expanded.text);
    if (quote == '`') {
        tr_text printed;
        s->task->position = position;
        TR_TRY(tr_process_capture(s->task, s->pool, text, TR_MAX_EXPANSION_BYTES, &printed));
        text = trim(s->pool, tr_text_get(&printed), tr_text_get(&printed) + printed.length);
    }
    tr_name_map_set(s->pool, &s->parameters->values, name, text);
    return TR_OK;
}

/* Scripts */

/* Runs the %declare or %default at `*at`, and moves past it. */
static tr_status run_directive(substitution *s, const char **at)
{
    bool overrides = tr_scan_is_keyword(*at, "%declare");
    const char *name_start = skip_blanks(*at + 1 + tr_scan_word(*at + 1));
    size_t name_length = scan_name(name_start);
    if (!name_length) {
        return TR_FAIL_AT(s->task, position_of(s, name_start),
                          "expected a parameter name, found '%.*s'",
                          (int)strcspn(name_start, TR_BLANKS TR_LINE_BREAKS), name_start);
    }
    const char *name = tr_pool_copy(s->pool, name_start, name_length);

    extent value;
    char quote;
    *at = skip_blanks(name_start + name_length);
    TR_TRY(read_value(s, at, &value, &quote));
    if (*skip_blanks(*at) == ';')
        *at = skip_blanks(*at) + 1;

    return overrides || !value_of(s, name) ? set_value(s, name, value, quote) : TR_OK;
}

static bool is_directive(const char *at)
{
    return *at == '%' && (tr_scan_is_keyword(at, "%declare") || tr_scan_is_keyword(at, "%default"));
}

/* The end of the macro that is defined at `at`, or NULL if none is. Its body has parameters of its
 * own, so it must be recognised here. */
static const char *find_end_of_macro(const char *at)
{
    if (!tr_scan_is_keyword(at, "define"))
        return NULL;
    at += strlen("define");
    at += tr_scan_space(at);
    size_t name_length = tr_scan_word(at);
    if (!name_length || tr_scan_is_keyword(at, "as"))
        return NULL;
    at += name_length + tr_scan_space(at + name_length);
    if (*at != '(')
        return NULL;
    while (*at && *at != '{' && *at != ';')
        at += tr_max(1, tr_scan_space(at));
    bool is_closed;
    return *at == '{' ? at + tr_scan_block(at, &is_closed) : at;
}

static const char *find_end_of_command(const char *at)
{
    for (size_t length; (length = tr_scan_argument(at));)
        at = skip_blanks(at + length);
    return at;
}

/* Moves over ordinary text, up to a comment, a directive, a macro or the end. */
static const char *find_end_of_code(const char *at)
{
    bool is_closed;
    bool may_start_command = true;
    while (*at && !tr_scan_comment(at, &is_closed) && !is_directive(at) && !find_end_of_macro(at)) {
        char first = *at;
        if (may_start_command && tr_scan_is_command(at))
            at = find_end_of_command(at);
        else
            at += first == '\'' ? tr_scan_string(at, &is_closed) : tr_max(1, tr_scan_word(at));
        if (!strchr(TR_BLANKS, first))
            may_start_command = strchr(TR_LINE_BREAKS ";", first) != NULL;
    }
    return at;
}

tr_status tr_substitute_parameters(tr_task *task, tr_pool *pool, const char *script,
                                   tr_position start, tr_parameters *parameters, tr_source *out)
{
    substitution s = {task, pool, parameters, .located = script, .position = start};
    *out = (tr_source){0};
    const char *at = script;
    for (;;) {
        extent code = {at, find_end_of_code(at)};
        TR_TRY(expand(&s, code, "$", out));
        at = code.end;

        if (!*at)
            return TR_OK;
        if (is_directive(at)) {
            TR_TRY(run_directive(&s, &at));
        } else {
            bool is_closed;
            const char *macro_end = find_end_of_macro(at);
            at = macro_end ? macro_end : at + tr_scan_comment(at, &is_closed);
            add_verbatim(&s, code.end, at, out);
        }
    }
}

/* Assignments, from -param and from files */

static const char *end_of_assignment(const substitution *s, const char *at)
{
    return at + strcspn(at, s->is_one_word ? "" : TR_LINE_BREAKS);
}

static bool is_all_taken(const substitution *s, const char *rest)
{
    rest = skip_blanks(rest);
    return rest == end_of_assignment(s, rest) || (*rest == '#' && !s->is_one_word);
}

/* Gives the quote that encloses the whole value, or zero. A bare value is all that is left, except
 * that a comment may follow a lone word (ParamLoader). */
static char read_assigned_value(const substitution *s, const char *start, extent *value)
{
    const char *closing = strchr("'\"`", *start) ? find_closing_quote(start) : NULL;
    if (closing && is_all_taken(s, closing + 1)) {
        *value = (extent){start + 1, closing};
        return *start;
    }
    const char *end = start + scan_name(start);
    if (end == start || *end == '#' || !is_all_taken(s, end))
        end = end_of_assignment(s, start);
    while (!s->is_one_word && strchr(TR_BLANKS, end[-1]))
        end--;
    *value = (extent){start, end};
    return '\0';
}

/* Runs the assignment at `*at`, and moves past it. */
static tr_status run_assignment(substitution *s, const char **at)
{
    const char *start = skip_blanks(*at);
    const char *name = tr_pool_copy(s->pool, start, scan_name(start));
    const char *equals = skip_blanks(start + strlen(name));
    if (!*name || *equals != '=') {
        return TR_FAIL_AT(s->task, position_of(s, start), "'%.*s' is not of the form NAME=VALUE",
                          (int)tr_min(200, strcspn(start, TR_LINE_BREAKS)), start);
    }
    const char *value_start = skip_blanks(equals + 1);
    if (value_start == end_of_assignment(s, value_start)) {
        return TR_FAIL_AT(s->task, position_of(s, value_start),
                          "the parameter '%s' has no value; write '' for an empty one", name);
    }
    extent value;
    char quote = read_assigned_value(s, value_start, &value);
    *at = end_of_assignment(s, value.end);
    return set_value(s, name, value, quote);
}

tr_status tr_parameters_assign(tr_task *task, tr_pool *pool, tr_parameters *parameters,
                               const char *assignment)
{
    substitution s = {task, pool, parameters, .position = task->position, .is_one_word = true};
    return run_assignment(&s, &assignment);
}

tr_status tr_parameters_load(tr_task *task, tr_pool *pool, tr_parameters *parameters,
                             const char *path)
{
    tr_text text;
    const char *at;
    tr_position start = {tr_pool_copy(pool, path, strlen(path)), 1, 1};
    TR_TRY(tr_file_read_text(task, pool, "the parameter file", path, &text));
    TR_TRY(tr_source_check_text(task, pool, tr_text_get(&text), text.length, start, &at));
    substitution s = {task, pool, parameters, .located = at, .position = start};
    while (*(at += strspn(at, WHITE_SPACE))) {
        if (*at == '#')
            at = end_of_assignment(&s, at);
        else
            TR_TRY(run_assignment(&s, &at));
    }
    return TR_OK;
}
