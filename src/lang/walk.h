/* Visits the parts of a statement in order to rename things. The statement is changed in place, so
 * it must not have been bound yet. */
#pragma once

#include "lang/ast.h"

typedef enum tr_name_role {
    TR_NAME_INPUT,    /* a relation that is read */
    TR_NAME_RESULT,   /* a relation that is defined; it comes after the rest of the statement */
    TR_NAME_FIELD,    /* a field, a scalar's relation, or an alias in a FOREACH block */
    TR_NAME_MEMBER,   /* what follows a dot */
    TR_NAME_FUNCTION, /* a function that is called, or named by DEFINE */
} tr_name_role;

/* May replace `*name`. */
typedef tr_status tr_name_visit(void *context, tr_name_role role, tr_position position,
                                const char **name);

tr_status tr_walk_names(const tr_statement *statement, tr_name_visit *visit, void *context);
