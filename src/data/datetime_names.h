/* The English names of eras, months, weekdays, halves of the day and zones. */
#pragma once

#include "data/datetime_pattern.h"
#include "data/datetime_scan.h"

/* The name of a value of the step's field. Returns the end. */
char *tr_print_time_name(const tr_pattern_step *step, int32_t value, char *out);

/* A short or full name, in lower case, in upper case or as it is printed. */
bool tr_scan_time_name(tr_cursor *cursor, const tr_pattern_step *step, int32_t *value);

/* Such as "CST" or "Central Standard Time"; NULL if none is known. */
const char *tr_zone_period_name(const tr_zone_period *period, bool is_full);

/* One of the few abbreviations that Joda reads: UTC's, and those of the mainland US. */
bool tr_scan_zone_name(tr_cursor *cursor, tr_zone *out);

/* The longest name of a zone in the database, such as "Asia/Tokyo". */
bool tr_scan_zone_id(tr_cursor *cursor, tr_zone *out);
