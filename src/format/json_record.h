/* Sorts the members of JSON objects into the fields of a tuple type.
 *
 * A key fills the field of its name, and of equal keys the last wins. Pig ignores keys and goes by
 * position, and scripts rely on that to rename fields. So a field that no key names takes the
 * member at its own position, unless that member's key names another field. */
#pragma once

#include "data/type.h"
#include "format/json_scan.h"

/* The values of one field, one for each object. */
typedef struct tr_json_field {
    tr_json_value *values;
    bool may_be_by_position;
} tr_json_field;

typedef struct tr_json_records {
    const tr_type *tuple;
    tr_json_field *fields;
} tr_json_records;

/* Each cursor is at an object's brace, or is NULL. It moves to the object's end, or becomes NULL if
 * the object is damaged; the fields before the damage are filled either way. */
tr_status tr_json_match(tr_task *task, const tr_type *tuple, const char **cursors, uint32_t count,
                        tr_json_records *out);
