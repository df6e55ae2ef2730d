/* What one thread carries through its work: scratch memory, its error and its warnings. */
#pragma once

#include "base/arena.h"
#include "base/counters.h"
#include "base/origin.h"

typedef struct tr_workers tr_workers;
typedef struct tr_folder_cache tr_folder_cache;

/* Faults in data that give a null or a changed value rather than stop the run. */
typedef enum tr_warning_kind {
    TR_WARN_NOT_A_NUMBER,
    TR_WARN_OUT_OF_RANGE,
    TR_WARN_NOT_A_BOOLEAN,
    TR_WARN_NOT_A_DATETIME,
    TR_WARN_MALFORMED_NESTED,
    TR_WARN_MALFORMED_RECORD,
    TR_WARN_FIELD_BY_POSITION,
    TR_WARN_LINE_SKIPPED,
    TR_WARN_UNCLOSED_QUOTE,
    TR_WARN_CUT_OFF_ELEMENT,
    TR_WARN_TOO_WIDE,
    TR_WARN_WRONG_TYPE,
    TR_WARN_INVALID_UTF8,
    TR_WARN_SHORT_ROW,
    TR_WARN_DIVIDE_BY_ZERO,
    TR_WARN_BAD_ARGUMENT,
    TR_WARN_TOO_FEW_PARTITIONS,
    TR_WARNING_KIND_COUNT,
} tr_warning_kind;

/* A count, and the first occurrence. */
typedef struct tr_warning {
    uint64_t count;
    uint64_t morsel;
    tr_position position;
    tr_data_place place; /* during its run; see format/places.h */
    char place_name[512];
    char sample[64];
} tr_warning;

typedef struct tr_task {
    alignas(TR_CACHE_LINE_BYTES) tr_arena scratch; /* the batch arena */
    tr_budget *budget;
    tr_workers *workers;
    uint32_t worker;      /* this thread's number, from 0 */
    uint64_t morsel;      /* the morsel in hand; later rows have higher numbers */
    tr_position position; /* the script text being run, for messages */
    tr_origin *origin;    /* of the rows in hand, if they come straight from files */
    bool is_in_morsel;
    atomic_bool *warning_flag;     /* if given, it is set in place of any warning */
    tr_folder_cache *folder_cache; /* optional */
    uint64_t counters[TR_COUNTER_COUNT];
    tr_error error;
    tr_warning warnings[TR_WARNING_KIND_COUNT];
} tr_task;

/* An array that lives until the current batch is done. */
#define TR_SCRATCH(task, type, count) TR_NEW(&(task)->scratch, type, count)
#define TR_SCRATCH_ZEROED(task, type, count) TR_NEW_ZEROED(&(task)->scratch, type, count)

void tr_task_set_error(tr_task *task, tr_position position, const char *format, ...) TR_PRINTF(3);

/* Set the task's error, and give TR_FAILED. */
#define TR_FAIL_AT(task, position, ...) (tr_task_set_error(task, position, __VA_ARGS__), TR_FAILED)
#define TR_FAIL(task, ...) TR_FAIL_AT(task, (task)->position, __VA_ARGS__)

/* Counts a warning. `sample` is the offending text, or NULL. */
void tr_task_warn(tr_task *task, tr_warning_kind kind, const char *sample, size_t length);

/* Moves the warnings of `from` to `task`, keeping the earliest occurrence of each kind. */
void tr_task_take_warnings(tr_task *task, tr_task *from);

void tr_task_take_counters(tr_task *task, tr_task *from);

/* What happened, in words that can be followed by a count. */
const char *tr_warning_describe(tr_warning_kind kind);
