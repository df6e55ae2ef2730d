/* The table of all built-in functions. */
#pragma once

#include "func/function.h"

typedef TR_LIST(const tr_function *) tr_overloads;

/* The entries that a name stands for, with or without Pig's package; none if it is unknown. */
tr_overloads tr_registry_find(tr_pool *pool, const char *name);

/* `name` without the package of Pig's built-ins. */
const char *tr_registry_short_name(const char *name);

/* A known name that differs from `name` only in case or package, or NULL. */
const char *tr_registry_suggest(const char *name);

/* The sections of the manual. */
typedef enum tr_topic {
    TR_TOPIC_AGGREGATES,
    TR_TOPIC_COLLECTIONS,
    TR_TOPIC_TEXT,
    TR_TOPIC_PATTERNS,
    TR_TOPIC_NUMBERS,
    TR_TOPIC_DATES,
    TR_TOPIC_OTHERS,
    TR_TOPIC_COUNT,
} tr_topic;

typedef struct tr_family {
    const tr_function *entries; /* the last has no name */
    tr_topic topic;
} tr_family;

/* The last has no entries. */
extern const tr_family tr_families[];

#define TR_EVERY_KIND TR_KIND_COUNT

/* Another name for the entries of `target` that have this first parameter. */
typedef struct tr_function_alias {
    const char *name;
    const char *target;
    tr_kind first_parameter;
} tr_function_alias;

/* The last has no name. */
extern const tr_function_alias tr_function_aliases[];
