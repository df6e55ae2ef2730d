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

/* NULL if there is no memory. */
trotter_session *trotter_open(void);
void trotter_close(trotter_session *session);

/* As SET does. Returns false, after a message, if the value cannot be used. */
bool trotter_set_property(trotter_session *session, const char *name, const char *value);

/* Gives `$name` a value in the scripts that follow. */
void trotter_set_parameter(trotter_session *session, const char *name, const char *value);

/* Runs a script, with all its STOREs. Messages call it `name`. Returns whether it succeeded. */
bool trotter_run(trotter_session *session, const char *name, const char *text, size_t length);

/* Removes the unfinished outputs of every session. Meant for a handler of a fatal signal. */
void trotter_abandon_outputs(void);

#ifdef __cplusplus
}
#endif

#endif
