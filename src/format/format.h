/* What loaders and storers are, and the registry that finds them by name. */
#pragma once

#include "base/buffer.h"
#include "data/batch.h"
#include "fs/listing.h"

/* As a field number: the whole row, of a relation without a schema. */
#define TR_WHOLE_ROW UINT32_MAX

/* A value that the plan may ask of a loader. Asking for a cast or a single map key here lets the
 * loader go straight from its own form to the value that is used. */
typedef struct tr_scan_column {
    uint32_t field;
    const tr_str *map_key; /* if set, the field is a map and this key's value is wanted */
    const tr_type *type;
    tr_position position; /* where the script asked for this type */
} tr_scan_column;

/* The records that start within a range of bytes. */
typedef struct tr_split {
    const tr_file_entry *file;
    uint64_t start;
    uint64_t end;
} tr_split;

typedef struct tr_scan_request {
    const tr_scan_column *columns; /* a batch has these, and produces each only on demand */
    uint32_t column_count;
    uint32_t declared_width; /* the number of fields after AS, or 0 */
    uint32_t batch_rows;
    size_t read_bytes;
    tr_batch_sink sink;
} tr_scan_request;

typedef struct tr_format {
    const char *name;

    /* Checks the constructor's arguments, and makes the settings that the calls below get. */
    tr_status (*configure)(tr_task *task, tr_pool *pool, tr_strings options, const void **settings);

    /* Refuses an input that cannot be read, before any work starts. */
    tr_status (*check_input)(tr_task *task, tr_pool *pool, const void *settings,
                             tr_file_entries files);

    /* Sends a split's rows to the request's sink, in order. Runs on many threads at once. */
    tr_status (*read)(tr_task *task, const void *settings, const tr_scan_request *request,
                      const tr_split *split);

    /* Appends the encoding of tuples or rows. Runs on many threads at once. NULL if the format
     * only loads. */
    tr_status (*write)(tr_task *task, const void *settings, const tr_vec *rows, tr_buffer *out);
} tr_format;

/* A format with its settings. */
typedef struct tr_format_use {
    const tr_format *format;
    const void *settings;
} tr_format_use;

/* Finds a format by its short or full name, and configures it. NULL names PigStorage. */
tr_status tr_format_find(tr_task *task, tr_pool *pool, const char *name, tr_strings options,
                         tr_format_use *out);

/* What DUMP writes with: each row as a tuple, on a line. */
tr_format_use tr_format_for_dump(void);

/* Refuses a path whose ending asks for compression. */
tr_status tr_format_refuse_compressed(tr_task *task, const char *path);

extern const tr_format tr_pig_storage;
extern const tr_format tr_text_loader;
