#include "func/registry.h"

#include <strings.h>

#define LIST_FAMILY(name, topic) {tr_##name##_functions, topic},

const tr_family tr_families[] = {TR_FAMILIES(LIST_FAMILY){0}};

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
