#include "lang/parameters.h"

#include "lang/scan.h"

typedef struct substitution {
    tr_task *task;
    tr_pool *pool;
    const tr_name_map *given;
    tr_name_map declared;
    size_t expanded_bytes;
    const char *located;  /* the last place in the script whose position was asked for */
    tr_position position; /* of `located` */
} substitution;

/* A part of the script. */
typedef struct extent {
    const char *start;
    const char *end;
} extent;

/* `at` never moves backwards. */
static tr_position position_of(substitution *s, const char *at)
{
    tr_position_advance(&s->position, s->located, at);
    s->located = at;
    return s->position;
}

static const char *value_of(const substitution *s, const char *name)
{
    const char *value = tr_name_map_get(&s->declared, name);
    return value ? value : tr_name_map_get(s->given, name);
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

    if (!overrides && value_of(s, name))
        return TR_OK;
    if (quote == '`') {
        return TR_FAIL_AT(s->task, position_of(s, value.start - 1),
                          "a command in back-ticks is not supported yet");
    }
    tr_source expanded = {0};
    TR_TRY(expand(s, value, (char[]){'$', quote, '\0'}, &expanded));
    tr_name_map_set(s->pool, &s->declared, name, tr_text_get(&expanded.text));
    return TR_OK;
}

static bool is_directive(const char *at)
{
    return *at == '%' && (tr_scan_is_keyword(at, "%declare") || tr_scan_is_keyword(at, "%default"));
}

/* `DEFINE name (`. A macro's body has parameters of its own, so it must be recognised here. */
static bool is_macro_definition(const char *at)
{
    if (!tr_scan_is_keyword(at, "define"))
        return false;
    const char *name = skip_blanks(at + strlen("define"));
    size_t length = tr_scan_word(name);
    return length && !tr_scan_is_keyword(name, "as") && *skip_blanks(name + length) == '(';
}

/* Moves over ordinary text, up to a comment, a directive, a macro or the end. */
static const char *find_end_of_code(const char *at)
{
    bool is_closed;
    while (*at && !tr_scan_comment(at, &is_closed) && !is_directive(at) && !is_macro_definition(at))
        at += *at == '\'' ? tr_scan_string(at, &is_closed) : tr_max(1, tr_scan_word(at));
    return at;
}

tr_status tr_substitute_parameters(tr_task *task, tr_pool *pool, const char *script,
                                   tr_position start, const tr_name_map *given, tr_source *out)
{
    substitution s = {task, pool, given, .located = script, .position = start};
    *out = (tr_source){0};
    const char *at = script;
    for (;;) {
        extent code = {at, find_end_of_code(at)};
        TR_TRY(expand(&s, code, "$", out));
        at = code.end;

        if (!*at)
            return TR_OK;
        if (is_macro_definition(at))
            return TR_FAIL_AT(task, position_of(&s, at), "a macro is not supported yet");
        if (is_directive(at)) {
            TR_TRY(run_directive(&s, &at));
        } else {
            bool is_closed;
            at += tr_scan_comment(at, &is_closed);
            add_verbatim(&s, code.end, at, out);
        }
    }
}
