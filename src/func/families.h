/* The list of function families, with the section of the manual that each belongs to. */
#pragma once

/* Each family is an array in the file of that name. */
// clang-format off
#define TR_FAMILIES(family) \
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
