/* Trotter as a library: a session runs Pig Latin scripts, one after the other.
 *
 * What DUMP, DESCRIBE and EXPLAIN give goes to standard output. Errors and warnings go to standard
 * error. A session belongs to one thread at a time. */
#ifndef TROTTER_H
#define TROTTER_H

#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

#define TROTTER_VERSION "0.1.0"

typedef struct trotter_session trotter_session;

/* How a script ended. The numbers are Pig's exit codes. */
typedef enum trotter_result {
    TROTTER_SUCCESS = 0,
    TROTTER_ALL_STORES_FAILED = 2,
    TROTTER_SOME_STORES_FAILED = 3,
    TROTTER_IO_ERROR = 5,     /* in reading a script, in its parameters, or in a command */
    TROTTER_SCRIPT_ERROR = 6, /* any other that stops the script */
} trotter_result;

typedef enum trotter_mode {
    TROTTER_RUN,
    TROTTER_CHECK,   /* only resolve names and types */
    TROTTER_DRY_RUN, /* only write the script with its parameters and macros filled in */
} trotter_mode;

/* NULL if there is no memory. */
trotter_session *trotter_open(void);
void trotter_close(trotter_session *session);

/* As SET does. The functions that return a bool give false, after a message, if they fail. */
bool trotter_set_property(trotter_session *session, const char *name, const char *value);

/* Sets the properties in a file, as -propertyFile does. */
bool trotter_load_properties(trotter_session *session, const char *path);

/* Sets the properties that Pig finds by itself: in ~/.pigrc, pig.properties and $PIG_OPTS. */
bool trotter_load_configuration(trotter_session *session);

/* Gives `$name` a value in the scripts that follow. */
void trotter_set_parameter(trotter_session *session, const char *name, const char *value);

/* As -param and -param_file do: a value may be quoted, use parameters, or run a command. */
bool trotter_assign_parameter(trotter_session *session, const char *assignment);
bool trotter_load_parameters(trotter_session *session, const char *path);

/* Runs a script, with all its STOREs. Messages call it `name`. */
trotter_result trotter_run(trotter_session *session, const char *name, const char *text,
                           size_t length);

/* Likewise for a file, or with NULL for standard input. Any ~/.pigbootup goes before it. */
trotter_result trotter_run_file(trotter_session *session, const char *path, trotter_mode mode);

/* Writes the counters of all that the session has run, as -stats does. */
bool trotter_write_stats(trotter_session *session, const char *path);

/* Removes the unfinished outputs of every session. Meant for a handler of a fatal signal. */
void trotter_abandon_outputs(void);

#ifdef __cplusplus
}
#endif

#endif
