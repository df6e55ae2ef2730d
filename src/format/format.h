/* What loaders and storers are, and the registry that finds them by name.
 *
 * A format is configured anew for each LOAD or STORE, when the statement is bound. `configure` gets
 * a tr_format_setup, and answers by filling in a tr_format_use. Then `read` or `write` runs on many
 * threads at once, with the settings that `configure` made, which must not change any more.
 *
 * For loaders, see also format/field_source.h, format/line_walk.h and fs/byte_stream.h. */
#pragma once

#include "base/buffer.h"
#include "base/name_map.h"
#include "data/batch.h"
#include "fs/codec.h"
#include "fs/splits.h"

/* As field numbers, in a relation without a schema: the whole row, and how many fields it has. */
#define TR_WHOLE_ROW UINT32_MAX
#define TR_ROW_WIDTH (UINT32_MAX - 1)

/* A value that the plan may ask of a loader. Asking for a cast or a single map key here lets the
 * loader go straight from its own form to the value that is used. tr_scan_send answers all such
 * requests for a loader that only knows its own fields. */
typedef struct tr_scan_column {
    uint32_t field;
    const tr_str *map_key; /* if set, the field is a map and this key's value is wanted */
    const tr_type *type;
    tr_position position; /* where the script asked for this type */

    /* Where a later step parses the column's text: whether that has met a fault. */
    atomic_bool *has_late_fault;
} tr_scan_column;

typedef struct tr_scan_request {
    const tr_scan_column *columns; /* a batch has these, and produces each only on demand */
    uint32_t column_count;
    uint32_t declared_width; /* the number of fields in the schema, or 0 without one */
    uint32_t batch_rows;     /* the most in one batch */
    size_t read_bytes;       /* how much to read at a time; tests make it as small as 1 */
    tr_batch_sink sink;
} tr_scan_request;

typedef struct tr_bytes {
    const char *bytes;
    size_t length;
} tr_bytes;

/* A file beside the part file, such as .pig_schema. */
typedef struct tr_side_file {
    const char *name;
    tr_bytes content;
} tr_side_file;

/* How a row is made of the text of its fields. */
typedef struct tr_line_style {
    const char *opening;
    tr_bytes delimiter;
    const char *closing;
} tr_line_style;

typedef struct tr_format tr_format;

/* A format as one statement uses it. All is zero when `configure` starts, unless noted. What it
 * points to lives in the setup's pool. */
typedef struct tr_format_use {
    const tr_format *format; /* already set */
    const void *settings;    /* what the format's other functions get */

    /* In a LOAD, what the loader gives, at first tr_type_text_row():
     * - A tuple is the loader's own schema. AS must have as many fields; it renames them, and casts
     *   them after the scan.
     * - A row means that it has none: the text row, or tr_type_of(TR_ROW) for values that carry
     *   their own types. With AS, the scan asks for each position in the declared type.
     * In a STORE, the setup's schema, which stays. */
    const tr_type *schema;

    /* For a LOAD. */
    bool reads_whole_files; /* no file can be split */

    /* For a STORE. The header and trailer are written even if there are no rows. */
    tr_bytes header;
    tr_bytes trailer;
    TR_LIST(tr_side_file) side_files;
    const char *part_ending; /* such as ".avro", after "part-m-00000" */
    bool overwrites;         /* what is at the location is replaced, once the output is complete */

    /* The part file is compressed as the location's ending or the properties ask, and gets the
     * codec's ending, unless `has_own_codec` is set: then `codec` holds, which may be none. */
    bool has_own_codec;
    tr_codec codec;

    /* Set if `write` does no more than that. A bag too large for memory is then written in pieces.
     */
    tr_line_style line_style;

    /* There is no part file: `write` appends a tr_file_record (see fs/file_set.h) for each row. */
    bool names_own_files;
} tr_format_use;

/* What `configure` may look at. */
typedef struct tr_format_setup {
    tr_pool *pool;
    const char *name;   /* as the script wrote it, with its package if it has one */
    tr_strings options; /* the constructor's arguments */
    bool is_store;

    /* To their text. The map stays in place, and later SETs change it, but never during a run. */
    const tr_name_map *properties;

    /* `location` is ready for tr_list_files, though its files need not exist before the run. Other
     * paths, such as one in an argument, go through tr_location_resolve with `folder`. */
    const char *location;
    const char *folder;

    /* In a STORE, the relation's: a tuple with the script's names at every depth, or a row if it
     * has no schema. The vectors that `write` gets have the same layout, but any names.
     * In a LOAD, the tuple after AS, or NULL. */
    const tr_type *schema;

    /* In a LOAD: the latest STORE that is yet to write what `location` reads, or NULL. Its format,
     * settings, schema and side files stand in for files that are not there yet. */
    const tr_format_use *waiting_store;
} tr_format_setup;

struct tr_format {
    const char *name; /* the class, without its package */

    /* The packages that it is in, with blanks between them; NULL means TR_BUILTIN_PACKAGE. A class
     * with several names, or whose packages differ in behaviour, has an entry for each. Every entry
     * is also found by `name` alone; of several, the first. */
    const char *packages;

    /* Checks the arguments, and fills in `use`. */
    tr_status (*configure)(tr_task *task, const tr_format_setup *setup, tr_format_use *use);

    /* Optional. Refuses an input that cannot be read, before any work starts. */
    tr_status (*check_input)(tr_task *task, tr_pool *pool, const void *settings,
                             tr_file_entries files);

    /* Sends a split's rows to the request's sink, in order. NULL if the format only stores. */
    tr_status (*read)(tr_task *task, const void *settings, const tr_scan_request *request,
                      const tr_split *split);

    /* In place of `read`, for a loader that can fill a batch from several splits. It sets the
     * task's origin itself, as tr_walk_lines does. */
    tr_status (*read_combined)(tr_task *task, const void *settings, const tr_scan_request *request,
                               tr_splits splits);

    /* Appends the encoding of tuples or rows. NULL if the format only loads. */
    tr_status (*write)(tr_task *task, const void *settings, const tr_vec *rows, tr_buffer *out);

    /* Optional. The results of `write` gather into pieces of some 256 KB. This appends what goes
     * into the file in place of one piece, such as a block with its length. */
    tr_status (*frame)(tr_task *task, const void *settings, tr_bytes piece, uint64_t row_count,
                       tr_buffer *out);
};

#define TR_BUILTIN_PACKAGE "org.apache.pig.builtin"
#define TR_PIGGYBANK_PACKAGE "org.apache.pig.piggybank.storage"

/* Finds the format that the setup names, and configures it. */
tr_status tr_format_find(tr_task *task, const tr_format_setup *setup, tr_format_use *out);

/* What DUMP writes with: each row as a tuple, on a line. */
tr_format_use tr_format_for_dump(void);

/* The registry. Each table ends with {0}. */
extern const tr_format tr_pig_storage_formats[];
extern const tr_format tr_text_loader_formats[];
extern const tr_format tr_multi_storage_formats[];
extern const tr_format tr_csv_formats[];
extern const tr_format tr_fixed_width_formats[];
extern const tr_format tr_regex_formats[];
extern const tr_format tr_xml_formats[];
extern const tr_format tr_json_formats[];
extern const tr_format tr_bin_formats[];
extern const tr_format tr_avro_formats[];
extern const tr_format tr_inter_formats[];
