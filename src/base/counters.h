/* What a session has done, for -stats. Each task counts for itself. */
#pragma once

typedef enum tr_counter {
    TR_COUNT_FOLDERS_LISTED,
    TR_COUNT_FILES_LISTED,
    TR_COUNT_FILES_OPENED,
    TR_COUNT_SPLITS,
    TR_COUNT_COMBINED_SPLITS,
    TR_COUNT_BYTES_READ,
    TR_COUNT_BATCHES_READ,
    TR_COUNT_ROWS_READ,
    TR_COUNT_ROWS_WRITTEN,
    TR_COUNT_BYTES_WRITTEN,
    TR_COUNT_BYTES_SPILLED,
    TR_COUNTER_COUNT,
} tr_counter;
