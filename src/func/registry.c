#include "func/registry.h"

#include <strings.h>

/* Each family is an array in the file of that name. */
// clang-format off
#define FAMILIES(family) \
    family(count, TR_TOPIC_AGGREGATES) \
    family(sum, TR_TOPIC_AGGREGATES) \
    family(extreme, TR_TOPIC_AGGREGATES) \
    family(covariance, TR_TOPIC_AGGREGATES) \
    family(construct, TR_TOPIC_COLLECTIONS) \
    family(size, TR_TOPIC_COLLECTIONS) \
    family(fields, TR_TOPIC_COLLECTIONS) \
    family(bag_fields, TR_TOPIC_COLLECTIONS) \
    family(bag_sets, TR_TOPIC_COLLECTIONS) \
    family(top, TR_TOPIC_COLLECTIONS) \
    family(map_views, TR_TOPIC_COLLECTIONS) \
    family(dimensions, TR_TOPIC_COLLECTIONS) \
    family(stitch, TR_TOPIC_COLLECTIONS) \
    family(over, TR_TOPIC_COLLECTIONS) \
    family(string, TR_TOPIC_TEXT) \
    family(case, TR_TOPIC_TEXT) \
    family(tokenize, TR_TOPIC_TEXT) \
    family(sprintf, TR_TOPIC_TEXT) \
    family(classify, TR_TOPIC_TEXT) \
    family(xpath, TR_TOPIC_TEXT) \
    family(match, TR_TOPIC_PATTERNS) \
    family(replace, TR_TOPIC_PATTERNS) \
    family(split, TR_TOPIC_PATTERNS) \
    family(math, TR_TOPIC_NUMBERS) \
    family(round_to, TR_TOPIC_NUMBERS) \
    family(math_extra, TR_TOPIC_NUMBERS) \
    family(big_number, TR_TOPIC_NUMBERS) \
    family(datetime_text, TR_TOPIC_DATES) \
    family(datetime_fields, TR_TOPIC_DATES) \
    family(datetime_arithmetic, TR_TOPIC_DATES) \
    family(datetime_iso, TR_TOPIC_DATES) \
    family(random, TR_TOPIC_OTHERS) \
    family(bloom, TR_TOPIC_OTHERS) \
    family(decode, TR_TOPIC_OTHERS)
// clang-format on

#define DECLARE_FAMILY(name, topic) extern const tr_function tr_##name##_functions[];
#define LIST_FAMILY(name, topic) {tr_##name##_functions, topic},

FAMILIES(DECLARE_FAMILY)
const tr_family tr_families[] = {FAMILIES(LIST_FAMILY){0}};

const char *tr_registry_short_name(const char *name)
{
    static const char package[] = "org.apache.pig.builtin.";
    return strncmp(name, package, strlen(package)) == 0 ? name + strlen(package) : name;
}

static tr_overloads find_entries(tr_pool *pool, const char *name, tr_kind first_parameter)
{
    tr_overloads found = {0};
    for (const tr_family *family = tr_families; family->entries; family++) {
        for (const tr_function *entry = family->entries; entry->name; entry++) {
            if (strcmp(entry->name, name) == 0 &&
                (first_parameter == TR_EVERY_KIND || entry->parameters[0] == first_parameter))
                TR_APPEND(pool, &found, entry);
        }
    }
    return found;
}

tr_overloads tr_registry_find(tr_pool *pool, const char *name)
{
    name = tr_registry_short_name(name);
    tr_overloads found = find_entries(pool, name, TR_EVERY_KIND);
    for (const tr_function_alias *alias = tr_function_aliases; alias->name && found.count == 0;
         alias++) {
        if (strcmp(alias->name, name) == 0)
            found = find_entries(pool, alias->target, alias->first_parameter);
    }
    return found;
}

const char *tr_registry_suggest(const char *name)
{
    const char *in_package = NULL;
    for (const tr_family *family = tr_families; family->entries; family++) {
        for (const tr_function *entry = family->entries; entry->name; entry++) {
            const char *dot = strrchr(entry->name, '.');
            if (strcasecmp(entry->name, name) == 0)
                return entry->name;
            if (dot && strcasecmp(dot + 1, name) == 0)
                in_package = entry->name;
        }
    }
    return in_package;
}
