/* How failure travels: functions return a status, and the task holds the message. */
#pragma once

#include "base/compiler.h"

typedef enum [[nodiscard]] tr_status {
    TR_OK,
    TR_FAILED,    /* the task's error says why */
    TR_NO_MEMORY, /* the budget or the system refused an allocation */
    TR_STOPPED,   /* the rest of this work is not wanted; never an error by itself */
} tr_status;

/* A place in a script. Lines and columns count from 1; line 0 is no place. */
typedef struct tr_position {
    const char *file;
    uint32_t line;
    uint32_t column;
} tr_position;

typedef struct tr_error {
    tr_position position;
    char message[2048];
} tr_error;

/* Returns from the calling function unless `call` gives TR_OK. */
#define TR_TRY(call)                            \
    do {                                        \
        tr_status tried_status = (call);        \
        if (TR_UNLIKELY(tried_status != TR_OK)) \
            return tried_status;                \
    } while (0)

/* The value of `allocation`; returns TR_NO_MEMORY from the calling function if that is NULL. */
#define TR_NEED(allocation)                 \
    ({                                      \
        auto needed_pointer = (allocation); \
        if (TR_UNLIKELY(!needed_pointer))   \
            return TR_NO_MEMORY;            \
        needed_pointer;                     \
    })
