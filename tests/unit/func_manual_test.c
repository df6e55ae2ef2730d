/* docs/functions.md is made from the registry. This fails if it is stale, and rewrites it when
 * TROTTER_UPDATE_DOCS is set. */
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

#include "fixture.h"

#include "func/registry.h"

#define UPDATE_COMMAND \
    "cmake --build build -t func_manual_test && TROTTER_UPDATE_DOCS=1 build/func_manual_test"

static const char introduction[] =
    "# Functions\n\n"
    "<!-- Made from the registry. To update: " UPDATE_COMMAND " -->\n\n"
    "Names are case-sensitive. A built-in also answers to its name after "
    "`org.apache.pig.builtin.`.\n"
    "Piggybank's functions are built in too, so no jar is needed. Their names below go after\n"
    "`" TR_EVALUATION "`.\n\n"
    "- A narrower number is widened to fit a parameter, and a bytearray is cast.\n"
    "- A null argument gives null unless the description says otherwise. So does a value that a\n"
    "  function cannot use, which is also counted as a warning.\n"
    "- Positions in text count UTF-16 units from 0. Patterns are Java's regular expressions.\n"
    "- Constructor arguments are given with DEFINE: `DEFINE bottom TOP('ASC');`.\n"
    "- `(*)` marks a function that takes `*` or an open range of rows without a schema. A\n"
    "  function with a fixed number of arguments reads that many fields of such a range.\n\n"
    "The Hive wrappers (`HiveUDF`, `HiveUDAF`, `HiveUDTF`) are not supported. The `Invoke`\n"
    "functions are not supported yet.\n";

static const char *const titles[TR_TOPIC_COUNT] = {
    [TR_TOPIC_AGGREGATES] = "Aggregates",
    [TR_TOPIC_COLLECTIONS] = "Bags, tuples and maps",
    [TR_TOPIC_TEXT] = "Text",
    [TR_TOPIC_PATTERNS] = "Regular expressions",
    [TR_TOPIC_NUMBERS] = "Numbers",
    [TR_TOPIC_DATES] = "Dates and times",
    [TR_TOPIC_OTHERS] = "Others",
};

static bool is_piggybank(const char *name)
{
    return strncmp(name, TR_EVALUATION, strlen(TR_EVALUATION)) == 0;
}

static const char *shown_name(const char *name)
{
    return is_piggybank(name) ? name + strlen(TR_EVALUATION) : name;
}

static int compare_names(const void *a, const void *b)
{
    return strcasecmp(*(const char *const *)a, *(const char *const *)b);
}

static bool is_alias(const char *name)
{
    const tr_function_alias *alias = tr_function_aliases;
    while (alias->name && strcmp(alias->name, name) != 0)
        alias++;
    return alias->name;
}

/* A name belongs to the topic of its first entry. */
static tr_strings names_in(tr_pool *pool, tr_topic topic, bool wants_piggybank)
{
    tr_strings names = {0};
    for (const tr_family *family = tr_families; family->entries; family++) {
        for (const tr_function *entry = family->entries; entry->name; entry++) {
            if (family->topic == topic && is_piggybank(entry->name) == wants_piggybank &&
                !is_alias(entry->name) && tr_registry_find(pool, entry->name).items[0] == entry)
                TR_APPEND(pool, &names, entry->name);
        }
    }
    if (names.count > 0)
        qsort((void *)names.items, names.count, sizeof *names.items, compare_names);
    return names;
}

/* One row for each help line, with all the signatures that share it. */
static void add_rows(tr_pool *pool, const char *name, tr_text *page)
{
    tr_overloads entries = tr_registry_find(pool, name);
    bool *is_done = TR_POOL_NEW(pool, bool, entries.count);
    for (uint32_t i = 0; i < entries.count; i++) {
        if (is_done[i])
            continue;
        for (uint32_t j = i; j < entries.count; j++) {
            const tr_function *entry = entries.items[j];
            if (strcmp(entry->help, entries.items[i]->help) != 0)
                continue;
            is_done[j] = true;
            tr_text_printf(pool, page, "%s`%s%s` → %s", j == i ? "| " : "<br>", shown_name(name),
                           strstr(name, TR_OF_ROW) ? "" : tr_function_signature(pool, entry),
                           tr_kind_name(entry->result));
        }
        const char *help = entries.items[i]->help;
        tr_text_printf(pool, page, " | %c%s%s |\n", toupper(help[0]), help + 1,
                       help[strlen(help) - 1] == '.' ? "" : ".");
    }
}

static void add_topics(tr_pool *pool, bool wants_piggybank, tr_text *page)
{
    tr_text_printf(pool, page, "\n## %s\n", wants_piggybank ? "Piggybank" : "Built-ins");
    for (tr_topic topic = 0; topic < TR_TOPIC_COUNT; topic++) {
        tr_strings names = names_in(pool, topic, wants_piggybank);
        if (names.count == 0)
            continue;
        tr_text_printf(pool, page, "\n### %s\n\n| call | gives |\n| --- | --- |\n", titles[topic]);
        for (uint32_t i = 0; i < names.count; i++)
            add_rows(pool, names.items[i], page);
    }
}

/* One row for each function, with all its other names. */
static void add_aliases(tr_pool *pool, bool wants_piggybank, tr_text *page)
{
    tr_text_printf(pool, page, "\n### Other names\n\n| names | stand for |\n| --- | --- |\n");
    for (const tr_function_alias *first = tr_function_aliases; first->name; first++) {
        tr_text names = {0};
        for (const tr_function_alias *alias = tr_function_aliases; alias->name; alias++) {
            if (is_piggybank(alias->name) != wants_piggybank ||
                strcmp(alias->target, first->target) != 0)
                continue;
            if (names.length == 0 && alias != first)
                break;
            tr_text_printf(pool, &names, "%s`%s`", names.length ? ", " : "",
                           shown_name(alias->name));
        }
        if (names.length > 0)
            tr_text_printf(pool, page, "| %s | `%s` |\n", names.chars, shown_name(first->target));
    }
}

static const char *make_page(tr_pool *pool)
{
    tr_text page = {0};
    tr_text_add(pool, &page, introduction, strlen(introduction));
    for (int wants_piggybank = 0; wants_piggybank <= 1; wants_piggybank++) {
        add_topics(pool, wants_piggybank, &page);
        add_aliases(pool, wants_piggybank, &page);
    }
    return page.chars;
}

static void the_manual_is_up_to_date(void **state)
{
    fixture *f = *state;
    const char *page = make_page(&f->pool);
    int folder_length = (int)(strrchr(__FILE__, '/') - __FILE__);
    char *path = tr_pool_printf(&f->pool, "%.*s/../../docs/functions.md", folder_length, __FILE__);
    bool updates = getenv("TROTTER_UPDATE_DOCS");
    FILE *file = fopen(path, updates ? "w" : "r");
    assert_non_null(file);
    assert(file);
    size_t length = strlen(page);
    char *found = TR_POOL_NEW(&f->pool, char, length + 2);
    size_t done = updates ? fwrite(page, 1, length, file) : fread(found, 1, length + 1, file);
    assert_int_equal(fclose(file), 0);
    if (done != length || (!updates && strcmp(found, page) != 0))
        fail_msg("docs/functions.md is stale; run: %s", UPDATE_COMMAND);
}

static void every_other_name_finds_a_function(void **state)
{
    fixture *f = *state;
    for (const tr_function_alias *alias = tr_function_aliases; alias->name; alias++) {
        if (tr_registry_find(&f->pool, alias->name).count == 0)
            fail_msg("%s stands for nothing", alias->name);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(the_manual_is_up_to_date),
        FIXTURE_TEST(every_other_name_finds_a_function),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
