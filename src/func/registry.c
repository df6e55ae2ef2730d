#include "func/registry.h"

/* Each family is an array in the file of that name, and ends with an entry that has no name. */
// clang-format off
#define FAMILIES(family) \
    family(bag_fields)   \
    family(case)         \
    family(construct)    \
    family(count)        \
    family(extreme)      \
    family(match)        \
    family(math)         \
    family(random)       \
    family(replace)      \
    family(size)         \
    family(split)        \
    family(string)       \
    family(sum)          \
    family(tokenize)     \
    family(big_number) \
    family(datetime_text) \
    family(datetime_fields) \
    family(datetime_arithmetic) \
    family(datetime_iso) \
    family(xpath)
// clang-format on

#define DECLARE_FAMILY(name) extern const tr_function tr_##name##_functions[];
#define LIST_FAMILY(name) tr_##name##_functions,

FAMILIES(DECLARE_FAMILY)
static const tr_function *const families[] = {FAMILIES(LIST_FAMILY)};

/* Pig has a class for each signature, and scripts may call those by name. */
typedef struct typed_name {
    const char *name;
    const char *general_name;
    tr_kind first_parameter;
} typed_name;

static const typed_name typed_names[] = {
    {"IntSum", "SUM", TR_INT},
    {"LongSum", "SUM", TR_LONG},
    {"FloatSum", "SUM", TR_FLOAT},
    {"DoubleSum", "SUM", TR_DOUBLE},
    {"IntAvg", "AVG", TR_INT},
    {"LongAvg", "AVG", TR_LONG},
    {"FloatAvg", "AVG", TR_FLOAT},
    {"DoubleAvg", "AVG", TR_DOUBLE},
    {"IntMin", "MIN", TR_INT},
    {"LongMin", "MIN", TR_LONG},
    {"FloatMin", "MIN", TR_FLOAT},
    {"DoubleMin", "MIN", TR_DOUBLE},
    {"IntMax", "MAX", TR_INT},
    {"LongMax", "MAX", TR_LONG},
    {"FloatMax", "MAX", TR_FLOAT},
    {"DoubleMax", "MAX", TR_DOUBLE},
    {"StringMin", "MIN", TR_CHARARRAY},
    {"StringMax", "MAX", TR_CHARARRAY},
    {"IntAbs", "ABS", TR_INT},
    {"LongAbs", "ABS", TR_LONG},
    {"FloatAbs", "ABS", TR_FLOAT},
    {"DoubleAbs", "ABS", TR_DOUBLE},
    {"FloatRound", "ROUND", TR_FLOAT},
    {"DoubleRound", "ROUND", TR_DOUBLE},
    {"BagSize", "SIZE", TR_BAG},
    {"MapSize", "SIZE", TR_MAP},
    {"TupleSize", "SIZE", TR_TUPLE},
    {"StringSize", "SIZE", TR_CHARARRAY},
    {"StringConcat", "CONCAT", TR_CHARARRAY},
};

static const typed_name *find_typed_name(const char *name)
{
    for (size_t i = 0; i < TR_LENGTH(typed_names); i++) {
        if (strcmp(typed_names[i].name, name) == 0)
            return &typed_names[i];
    }
    return NULL;
}

static bool has_typed_name(const tr_function *entry, const typed_name *typed)
{
    return strcmp(entry->name, typed->general_name) == 0 &&
           entry->parameters[0] == typed->first_parameter;
}

tr_overloads tr_registry_find(tr_pool *pool, const char *name)
{
    static const char package[] = "org.apache.pig.builtin.";
    if (strncmp(name, package, strlen(package)) == 0)
        name += strlen(package);
    const typed_name *typed = find_typed_name(name);

    tr_overloads found = {0};
    for (size_t i = 0; i < TR_LENGTH(families); i++) {
        for (const tr_function *entry = families[i]; entry->name; entry++) {
            if (typed ? has_typed_name(entry, typed) : strcmp(entry->name, name) == 0)
                TR_APPEND(pool, &found, entry);
        }
    }
    return found;
}
