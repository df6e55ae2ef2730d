/* Piggybank's XPath functions. Their third argument, which asks Pig for a cache, has no effect. */
#include "base/xml_query.h"
#include "func/kernel.h"
#include "func/row_builder.h"

enum { XML, PATH, USES_CACHE, IGNORES_NAMESPACES };

typedef struct selection {
    tr_task *task;
    const tr_vec *const *args;
    const uint8_t *ignores_namespaces; /* NULL for true */
    tr_vec *result;
    tr_row_builder *nodes; /* NULL if the result is one string */
    uint32_t row;
    tr_status status; /* of the receiver */

    /* The query in hand, which is NULL if malformed, and the row that it was compiled for. */
    tr_xml_query *query;
    uint32_t query_row;
} selection;

static tr_status add_text(selection *s, const char *text, size_t length)
{
    if (!text)
        return tr_row_builder_add(s->task, s->nodes, s->row, NULL);
    TR_TRY(tr_vec_check_string(s->task, length));
    char *copy = TR_SCRATCH(s->task, char, length);
    tr_str value = tr_str_view(memcpy(copy, text, length), (uint32_t)length);
    if (s->nodes)
        return tr_row_builder_add(s->task, s->nodes, s->row, &value);
    s->result->strs[s->row] = value;
    return TR_OK;
}

static bool receive(void *context, const char *text, size_t length)
{
    selection *s = context;
    s->status = add_text(s, text, length);
    return s->status == TR_OK;
}

/* Whether a name in the path has a namespace prefix. */
static bool has_prefix(const char *path)
{
    for (const char *next = path; next && (next = strpbrk(next, "'\":"));) {
        if (*next == ':' && next[1] != ':')
            return true;
        const char *last = *next == ':' ? next + 1 : strchr(next + 1, *next);
        next = last ? last + 1 : NULL;
    }
    return false;
}

static bool is_list_of_names(const char *path)
{
    for (const char *next = path;; next++) {
        if (!tr_is_letter(*next) && *next != '_' && (unsigned char)*next < 0x80)
            return false;
        next += strcspn(next, "/[]()@*|:=<>!+,'\" ");
        if (*next != '/')
            return *next == '\0';
    }
}

/* XPathAll looks for each name at any depth: `a/b` means `//a//b`. */
static tr_status loosen(tr_task *task, const char **path)
{
    char *loose = TR_SCRATCH(task, char, 2 * strlen(*path) + 3);
    char *out = stpcpy(loose, "//");
    for (const char *next = *path; *next; next++) {
        if (*next == '/')
            *out++ = '/';
        *out++ = *next;
    }
    *out = '\0';
    *path = loose;
    return TR_OK;
}

static bool ignores_namespaces(const selection *s, uint32_t row)
{
    return !s->ignores_namespaces || s->ignores_namespaces[row];
}

static tr_status compile_for_row(selection *s)
{
    const tr_str *paths = s->args[PATH]->strs;
    const tr_str *given = &paths[s->row];
    bool ignores = ignores_namespaces(s, s->row);
    if (s->query_row != TR_NO_ROW && tr_str_equal(given, &paths[s->query_row]) &&
        ignores == ignores_namespaces(s, s->query_row))
        return TR_OK;
    tr_xml_query_free(s->query);
    s->query = NULL;
    s->query_row = s->row;

    char *copy = TR_SCRATCH_ZEROED(s->task, char, (size_t)given->length + 1);
    const char *path = memcpy(copy, tr_str_bytes(given), given->length);
    if (s->nodes && ignores && is_list_of_names(path))
        TR_TRY(loosen(s->task, &path));
    tr_xml_outcome outcome =
        tr_xml_query_new(path, s->nodes != NULL, ignores && !has_prefix(path), &s->query);
    return outcome == TR_XML_NO_MEMORY ? TR_NO_MEMORY : TR_OK;
}

static tr_status select_in_row(selection *s)
{
    TR_TRY(compile_for_row(s));
    if (!s->query)
        return tr_result_refuse(s->task, s->result, s->row, &s->args[PATH]->strs[s->row]);
    const tr_str *xml = &s->args[XML]->strs[s->row];
    tr_xml_outcome outcome = tr_xml_query_run(s->query, tr_str_bytes(xml), xml->length, receive, s);
    if (outcome == TR_XML_MALFORMED)
        return tr_result_refuse(s->task, s->result, s->row, xml);
    return outcome == TR_XML_NO_MEMORY ? TR_NO_MEMORY : s->status;
}

static tr_status select_in_rows(tr_task *task, const tr_call *call, const tr_vec *const *args,
                                tr_vec *result, tr_row_builder *nodes)
{
    selection s = {task, args, .result = result, .nodes = nodes, .query_row = TR_NO_ROW};
    if (call->argument_count > IGNORES_NAMESPACES)
        s.ignores_namespaces = args[IGNORES_NAMESPACES]->booleans;
    tr_status status = TR_OK;
    for (; s.row < result->count && status == TR_OK; s.row++) {
        status = tr_any_argument_is_null(call, args, s.row) ? tr_vec_set_null(task, result, s.row)
                                                            : select_in_row(&s);
    }
    tr_xml_query_free(s.query);
    return status;
}

static tr_status select_text(tr_task *task, const tr_call *call, const tr_vec *const *args,
                             uint32_t count, const tr_vec **out)
{
    tr_vec *texts = TR_NEED(tr_vec_new(task, tr_type_of(TR_CHARARRAY), count));
    *out = texts;
    return select_in_rows(task, call, args, texts, NULL);
}

static tr_status select_nodes(tr_task *task, const tr_call *call, const tr_vec *const *args,
                              uint32_t count, const tr_vec **out)
{
    (void)count;
    tr_row_builder nodes;
    TR_TRY(tr_row_builder_init(task, args[XML], &nodes));
    nodes.fields->is_ascii = false; /* a character reference can name any character */
    TR_TRY(select_in_rows(task, call, args, nodes.rows, &nodes));
    tr_row_builder_finish(&nodes);
    *out = nodes.rows;
    return TR_OK;
}

static tr_status bind_nodes(tr_task *task, tr_pool *pool, tr_call *call)
{
    (void)task;
    (void)pool;
    call->result.type = tr_type_chararray_row();
    call->hides_schema = true;
    return TR_OK;
}

#define XPATH(...)                                                               \
    {"org.apache.pig.piggybank.evaluation.xml.XPath",                            \
     "The text that an XPath expression selects in XML.", TR_TAKES(__VA_ARGS__), \
     .result = TR_CHARARRAY, .evaluate = select_text}
#define XPATH_ALL(...)                                                \
    {"org.apache.pig.piggybank.evaluation.xml.XPathAll",              \
     "A tuple of the texts of all nodes that a path selects in XML.", \
     TR_TAKES(__VA_ARGS__),                                           \
     .result = TR_ROW,                                                \
     .bind = bind_nodes,                                              \
     .evaluate = select_nodes}

const tr_function tr_xpath_functions[] = {
    XPATH(TR_CHARARRAY, TR_CHARARRAY),
    XPATH(TR_CHARARRAY, TR_CHARARRAY, TR_BOOLEAN),
    XPATH(TR_CHARARRAY, TR_CHARARRAY, TR_BOOLEAN, TR_BOOLEAN),
    XPATH_ALL(TR_CHARARRAY, TR_CHARARRAY),
    XPATH_ALL(TR_CHARARRAY, TR_CHARARRAY, TR_BOOLEAN),
    XPATH_ALL(TR_CHARARRAY, TR_CHARARRAY, TR_BOOLEAN, TR_BOOLEAN),
    {0},
};
