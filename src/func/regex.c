#include "func/regex.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>
#include <stdlib.h>

#include "func/regex_literal.h"
#include "func/regex_translate.h"
#include "func/text.h"

/* A second or so of backtracking on one value. Java would go on for ever. */
enum { MATCH_LIMIT = 500 * 1000 * 1000 };

/* For backtracking on one value. It is only reserved, and only once the 32 KiB that PCRE2 takes
 * from the thread's stack have proved too few. */
#define BACKTRACKING_BYTES (256 * TR_MIB)

typedef struct program {
    pcre2_code *code;
    bool is_native;
} program;

struct tr_regex {
    tr_str pattern;
    bool is_whole;
    bool is_literal;
    tr_regex_literal literal;
    tr_strings group_names;
    program for_any_text;
    program for_ascii; /* optional; reads bytes, and so need not decode UTF-8 */
};

struct tr_matcher {
    const tr_regex *regex;
    program program;
    pcre2_match_data *match;
    pcre2_match_context *context;
    pcre2_jit_stack *stack;
    size_t *bounds; /* a start and an end for each group */
    const tr_str *text;
    size_t previous_end;
    size_t next_start;
};

static void free_code(void *code)
{
    pcre2_code_free(code);
}

static const char *describe_error(tr_pool *pool, int error)
{
    if (error == PCRE2_ERROR_LOOKBEHIND_NOT_FIXED_LENGTH)
        return "a lookbehind must have a small bounded length, and a fixed one if it captures";
    PCRE2_UCHAR message[256];
    pcre2_get_error_message(error, message, sizeof message);
    return tr_pool_printf(pool, "%s", (const char *)message);
}

static pcre2_code *compile_translation(tr_pool *pool, const tr_regex_translation *translation,
                                       bool is_whole, uint32_t options, int *error)
{
    const char *pattern = translation->pattern;
    if (is_whole) {
        pattern = tr_pool_printf(pool, "(?:%s)\\z", pattern);
        options |= PCRE2_ANCHORED;
    }
    /* These shortcuts assume that a callout never fails. */
    if (translation->has_callouts)
        options |= PCRE2_NO_AUTO_POSSESS | PCRE2_NO_DOTSTAR_ANCHOR;

    /* Patterns written for Java often name surrogates, which match nothing here. */
    pcre2_compile_context *context = pcre2_compile_context_create(NULL);
    if (context)
        pcre2_set_compile_extra_options(
            context, options & PCRE2_UTF ? PCRE2_EXTRA_ALLOW_SURROGATE_ESCAPES : 0);
    size_t error_offset;
    pcre2_code *code = pcre2_compile((PCRE2_SPTR)pattern, PCRE2_ZERO_TERMINATED, options, error,
                                     &error_offset, context);
    pcre2_compile_context_free(context);
    if (code)
        tr_pool_defer(pool, free_code, code);
    return code;
}

tr_regex *tr_regex_compile(tr_pool *pool, const tr_str *pattern, bool is_whole,
                           tr_regex_problem *problem)
{
    tr_regex *regex = TR_POOL_NEW(pool, tr_regex, 1);
    regex->pattern =
        tr_str_view(tr_pool_copy(pool, tr_str_bytes(pattern), pattern->length), pattern->length);
    regex->is_whole = is_whole;
    if (tr_regex_literal_parse(pool, pattern, &regex->literal)) {
        bool is_open = regex->literal.has_open_start || regex->literal.has_open_end;
        regex->is_literal = is_whole || !is_open;
        if (regex->is_literal)
            return regex;
    }

    tr_regex_translation translation = tr_regex_translate(pool, pattern, false);
    *problem = translation.problem;
    if (problem->message)
        return NULL;
    regex->group_names = translation.group_names;
    int error;
    regex->for_any_text.code = compile_translation(pool, &translation, is_whole, PCRE2_UTF, &error);
    if (regex->for_any_text.code)
        return regex;
    *problem = (tr_regex_problem){describe_error(pool, error), true};
    return NULL;
}

/* Where the system forbids generated code, the interpreter stays in use. */
static void make_native(program *target)
{
    target->is_native = target->code && pcre2_jit_compile(target->code, PCRE2_JIT_COMPLETE) == 0;
}

void tr_regex_accelerate(tr_pool *pool, tr_regex *regex)
{
    if (regex->is_literal)
        return;
    /* This fails if the pattern names a character above 255; the other program then serves. */
    tr_regex_translation translation = tr_regex_translate(pool, &regex->pattern, true);
    int error;
    regex->for_ascii.code = compile_translation(pool, &translation, regex->is_whole, 0, &error);
    make_native(&regex->for_ascii);
    make_native(&regex->for_any_text);
}

const tr_str *tr_regex_plain_text(const tr_regex *regex)
{
    bool is_plain = regex->is_literal && !regex->is_whole && regex->literal.text.length > 0;
    return is_plain ? &regex->literal.text : NULL;
}

tr_strings tr_regex_group_names(const tr_regex *regex)
{
    return regex->group_names;
}

static bool equal_but_for_ascii_case(const uint8_t *a, const uint8_t *b, size_t length)
{
    for (size_t i = 0; i < length; i++) {
        if (a[i] != b[i] && !(tr_is_letter((char)a[i]) && (a[i] ^ b[i]) == 0x20))
            return false;
    }
    return true;
}

/* See TR_CALLOUT_PREVIOUS_END. Zero lets the match go on. */
static int check_callout(pcre2_callout_block *block, void *context)
{
    const tr_matcher *matcher = context;
    size_t here = block->current_position;
    if (block->callout_number == TR_CALLOUT_PREVIOUS_END)
        return here != matcher->previous_end;
    const size_t *bounds = &block->offset_vector[2 * (size_t)block->callout_number];
    size_t length = bounds[1] - bounds[0];
    return length > here || !equal_but_for_ascii_case(block->subject + bounds[0],
                                                      block->subject + here - length, length);
}

tr_matcher *tr_matcher_open(const tr_regex *regex, bool is_ascii)
{
    tr_matcher *matcher = calloc(1, sizeof *matcher);
    if (!matcher)
        return NULL;
    matcher->regex = regex;
    matcher->program = is_ascii && regex->for_ascii.code ? regex->for_ascii : regex->for_any_text;
    matcher->match = pcre2_match_data_create(regex->group_names.count + 1, NULL);
    matcher->context = pcre2_match_context_create(NULL);
    if (!matcher->match || !matcher->context) {
        tr_matcher_close(matcher);
        return NULL;
    }
    matcher->bounds = pcre2_get_ovector_pointer(matcher->match);
    pcre2_set_match_limit(matcher->context, MATCH_LIMIT);
    pcre2_set_heap_limit(matcher->context, BACKTRACKING_BYTES / TR_KIB);
    pcre2_set_callout(matcher->context, check_callout, matcher);
    return matcher;
}

void tr_matcher_close(tr_matcher *matcher)
{
    if (!matcher)
        return;
    pcre2_jit_stack_free(matcher->stack);
    pcre2_match_context_free(matcher->context);
    pcre2_match_data_free(matcher->match);
    free(matcher);
}

const tr_regex *tr_matcher_regex(const tr_matcher *matcher)
{
    return matcher->regex;
}

void tr_matcher_start(tr_matcher *matcher, const tr_str *text)
{
    matcher->text = text;
    matcher->previous_end = 0;
    matcher->next_start = 0;
}

static bool find_literal(tr_matcher *matcher)
{
    const tr_regex_literal *literal = &matcher->regex->literal;
    if (matcher->regex->is_whole) {
        matcher->bounds[0] = 0;
        matcher->bounds[1] = matcher->text->length;
        return tr_regex_literal_matches(literal, matcher->text);
    }
    matcher->bounds[0] = tr_str_find(matcher->text, &literal->text, matcher->next_start);
    matcher->bounds[1] = matcher->bounds[0] + literal->text.length;
    return matcher->bounds[0] != TR_NOT_FOUND;
}

static int run_program(tr_matcher *matcher)
{
    PCRE2_SPTR text = (PCRE2_SPTR)tr_str_bytes(matcher->text);
    if (matcher->program.is_native) {
        return pcre2_jit_match(matcher->program.code, text, matcher->text->length,
                               matcher->next_start, 0, matcher->match, matcher->context);
    }
    return pcre2_match(matcher->program.code, text, matcher->text->length, matcher->next_start,
                       PCRE2_NO_UTF_CHECK | PCRE2_NO_JIT, matcher->match, matcher->context);
}

static tr_status find_with_program(tr_task *task, tr_matcher *matcher, bool *found)
{
    int result = run_program(matcher);
    if (TR_UNLIKELY(result == PCRE2_ERROR_JIT_STACKLIMIT) && !matcher->stack) {
        matcher->stack = TR_NEED(pcre2_jit_stack_create(TR_MIB, BACKTRACKING_BYTES, NULL));
        pcre2_jit_stack_assign(matcher->context, NULL, matcher->stack);
        result = run_program(matcher);
    }
    *found = result > 0;
    if (TR_LIKELY(result > 0 || result == PCRE2_ERROR_NOMATCH))
        return TR_OK;
    const tr_str *pattern = &matcher->regex->pattern;
    return TR_FAIL(task, "the regular expression '%.*s' needs too much %s for a text of %u bytes",
                   (int)tr_min(pattern->length, TR_KIB), tr_str_bytes(pattern),
                   result == PCRE2_ERROR_MATCHLIMIT ? "backtracking" : "memory",
                   matcher->text->length);
}

tr_status tr_matcher_next(tr_task *task, tr_matcher *matcher, bool *found)
{
    if (matcher->next_start > matcher->text->length)
        *found = false;
    else if (matcher->regex->is_literal)
        *found = find_literal(matcher);
    else
        TR_TRY(find_with_program(task, matcher, found));
    if (!*found)
        return TR_OK;

    /* After an empty match Java moves on, without trying for a longer one at the same place. */
    size_t end = matcher->bounds[1];
    matcher->previous_end = end;
    matcher->next_start = end;
    if (end == matcher->bounds[0]) {
        bool is_last = end == matcher->text->length;
        matcher->next_start += is_last ? 1 : tr_utf8_char_bytes(tr_str_bytes(matcher->text)[end]);
    }
    return TR_OK;
}

tr_group tr_matcher_group(const tr_matcher *matcher, uint32_t number)
{
    static_assert(PCRE2_UNSET == TR_NOT_FOUND, "an unset group is passed on as it is");
    const size_t *bounds = &matcher->bounds[2 * (size_t)number];
    return (tr_group){bounds[0], bounds[1]};
}
