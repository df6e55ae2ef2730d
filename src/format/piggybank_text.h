/* What piggybank's text formats share: reading lines as strings, and writing values and headers. */
#pragma once

#include "format/format.h"

/* Gets the next lines, as chararrays that live during the call. */
typedef tr_status tr_lines_visit(tr_task *task, void *context, const tr_vec *lines);

/* Uses only the sizes in `request`. The properties may say what ends a line. */
tr_status tr_visit_lines(tr_task *task, const tr_name_map *properties, bool skips_header,
                         const tr_scan_request *request, tr_splits splits, tr_lines_visit *visit,
                         void *context);

/* As tr_print_values, but with a map as Java prints it: `{a=1, b=null}`. */
tr_status tr_print_as_java(tr_task *task, const tr_vec *values, const tr_vec **out);

/* Sets the header of a configured storer to a row of the schema's names, if there is a schema. */
tr_status tr_make_header_of_names(tr_task *task, const tr_format_setup *setup, tr_format_use *use);
