/* Piggybank's loaders that search each line for a pattern, and give its groups as fields. */
#include "format/field_source.h"
#include "format/piggybank_text.h"
#include "func/regex.h"
#include "func/text.h"

/* The two logs start alike: host, identity, user, and the time between any two characters. These
 * are the patterns that Pig uses, so that the same odd lines match. */
#define LOG_START "^(\\S+)\\s+(\\S+)\\s+(\\S+)\\s+.(\\S+\\s+\\S+).\\s+"
#define STATUS_AND_SIZE "\\s+(\\S+)\\s+(\\S+)"
#define COMMON_LOG LOG_START ".(\\S+)\\s+(\\S+)\\s+(\\S+.\\S+)." STATUS_AND_SIZE "$"
#define COMBINED_LOG                                                                             \
    LOG_START "\"(\\S+)\\s+(.+?)\\s+(HTTP[^\"]+)\"" STATUS_AND_SIZE "\\s+\"([^\"]*)\"\\s+\"(.*)" \
              "\"$"

typedef struct regex_settings {
    const tr_regex *regex;
    const tr_name_map *properties;
} regex_settings;

typedef struct regex_scan {
    const tr_regex *regex;
    const tr_scan_request *request;

    /* The lines in hand that match. */
    uint32_t row_count;
    uint32_t group_count;
    bool is_ascii;
    const char **texts;
    tr_span *groups; /* row by row; one that took no part starts at TR_NO_ROW */
} regex_scan;

static tr_status give_group(tr_task *task, void *context, uint32_t field, tr_sel sel,
                            tr_slices *out)
{
    const regex_scan *scan = context;
    TR_TRY(tr_slices_new(task, sel.count, out));
    uint8_t *is_unset = TR_SCRATCH(task, uint8_t, sel.count);
    for (uint32_t i = 0; i < sel.count; i++) {
        size_t row = tr_sel_row(sel, i);
        tr_span group = scan->groups[row * scan->group_count + field];
        is_unset[i] = group.start == TR_NO_ROW;
        out->starts[i] = scan->texts[row] + (is_unset[i] ? 0 : group.start);
        out->lengths[i] = group.count;
    }
    out->nulls = memchr(is_unset, 1, sel.count) ? is_unset : NULL;
    out->is_ascii = scan->is_ascii;
    return TR_OK;
}

static tr_status match_line(tr_task *task, regex_scan *scan, tr_matcher *matcher,
                            const tr_str *line)
{
    bool is_found;
    tr_matcher_start(matcher, line);
    TR_TRY(tr_matcher_next(task, matcher, &is_found));
    if (!is_found) {
        tr_task_warn(task, TR_WARN_LINE_SKIPPED, tr_str_bytes(line), line->length);
        return TR_OK;
    }
    tr_span *groups = &scan->groups[(size_t)scan->row_count * scan->group_count];
    for (uint32_t i = 0; i < scan->group_count; i++) {
        tr_group group = tr_matcher_group(matcher, i + 1);
        groups[i] = group.start == TR_NOT_FOUND
                        ? (tr_span){TR_NO_ROW, 0}
                        : (tr_span){(uint32_t)group.start, (uint32_t)(group.end - group.start)};
    }
    scan->texts[scan->row_count++] = tr_str_bytes(line);
    return TR_OK;
}

static tr_status match_lines(tr_task *task, void *context, const tr_vec *lines)
{
    regex_scan *scan = context;
    scan->row_count = 0;
    scan->is_ascii = lines->is_ascii;
    scan->texts = TR_SCRATCH(task, const char *, lines->count);
    scan->groups = TR_SCRATCH(task, tr_span, (size_t)lines->count * scan->group_count);
    tr_matcher *matcher = TR_NEED(tr_matcher_open(scan->regex, lines->is_ascii));
    tr_status status = TR_OK;
    for (uint32_t row = 0; row < lines->count && status == TR_OK; row++)
        status = match_line(task, scan, matcher, &lines->strs[row]);
    tr_matcher_close(matcher);
    TR_TRY(status);
    tr_field_source source = {scan, scan->row_count, scan->group_count, .text = give_group};
    return tr_scan_send(task, scan->request, &source);
}

static tr_status read_splits(tr_task *task, const void *settings, const tr_scan_request *request,
                             tr_splits splits)
{
    const regex_settings *loader = settings;
    regex_scan scan = {loader->regex, .request = request};
    scan.group_count = tr_regex_group_names(loader->regex).count;
    return tr_visit_lines(task, loader->properties, false, request, splits, match_lines, &scan);
}

static tr_status use_pattern(tr_task *task, const tr_format_setup *setup, const char *pattern,
                             tr_format_use *use)
{
    tr_pool *pool = setup->pool;
    tr_regex_problem problem;
    const tr_vec *text = tr_vec_constant_string(pool, pattern, strlen(pattern));
    tr_regex *regex = tr_regex_compile(pool, text->strs, false, &problem);
    if (!regex) {
        return TR_FAIL(task, "the regular expression '%s' is %s: %s", pattern,
                       problem.is_unsupported ? "not supported" : "malformed", problem.message);
    }
    tr_regex_accelerate(pool, regex);
    regex_settings loader = {regex, setup->properties};
    use->settings = tr_pool_copy(pool, &loader, sizeof loader);
    return TR_OK;
}

static tr_status configure_own(tr_task *task, const tr_format_setup *setup, tr_format_use *use)
{
    if (setup->options.count != 1)
        return TR_FAIL(task, "MyRegExLoader takes one argument, a regular expression");
    /* Pig's MyRegExLoader halves each pair of backslashes once more. */
    tr_text pattern = {0};
    for (const char *next = setup->options.items[0]; *next; next++) {
        next += next[0] == '\\' && next[1] == '\\';
        tr_text_add(setup->pool, &pattern, next, 1);
    }
    return use_pattern(task, setup, tr_text_get(&pattern), use);
}

static tr_status configure_log(tr_task *task, const tr_format_setup *setup, tr_format_use *use)
{
    if (setup->options.count > 0)
        return TR_FAIL(task, "%s takes no arguments", use->format->name);
    bool is_common = strcmp(use->format->name, "CommonLogLoader") == 0;
    return use_pattern(task, setup, is_common ? COMMON_LOG : COMBINED_LOG, use);
}

#define LOG_PACKAGE TR_PIGGYBANK_PACKAGE ".apachelog"

const tr_format tr_regex_formats[] = {
    {"MyRegExLoader", TR_PIGGYBANK_PACKAGE, .configure = configure_own,
     .read_combined = read_splits},
    {"CommonLogLoader", LOG_PACKAGE, .configure = configure_log, .read_combined = read_splits},
    {"CombinedLogLoader", LOG_PACKAGE, .configure = configure_log, .read_combined = read_splits},
    {0},
};
