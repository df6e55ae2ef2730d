#include "interp/configuration.h"

#include <stdlib.h>
#include <unistd.h>
#include <unistr.h>

#include "fs/file.h"
#include "lang/scan.h"

/* The format of properties */

/* Moves over any backslash that ends a line, and the start of the next line. */
static const char *skip_continuations(const char *at)
{
    while (at[0] == '\\' && (at[1] == '\r' || at[1] == '\n')) {
        at += at[1] == '\r' && at[2] == '\n' ? 3 : 2;
        at += strspn(at, TR_BLANKS);
    }
    return at;
}

static const char *skip_blanks(const char *at)
{
    return skip_continuations(at + strspn(at, TR_BLANKS));
}

/* Adds what the escape after a backslash stands for, and gives its length. */
static size_t add_escape(tr_pool *pool, const char *escape, tr_text *text)
{
    static const char letters[] = "tnrf";
    char digits[5] = {0};
    if (*escape == 'u' && strspn(escape + 1, "0123456789abcdefABCDEF") >= 4) {
        uint8_t bytes[4];
        memcpy(digits, escape + 1, 4);
        int length = u8_uctomb(bytes, (ucs4_t)strtoul(digits, NULL, 16), sizeof bytes);
        tr_text_add(pool, text, (const char *)bytes, length > 0 ? (size_t)length : 0);
        return sizeof digits;
    }
    const char *letter = strchr(letters, *escape);
    tr_text_add(pool, text, letter ? &"\t\n\r\f"[letter - letters] : escape, 1);
    return 1;
}

/* Reads up to one of `stops` that is not escaped. */
static const char *read_part(tr_pool *pool, const char **at, const char *stops)
{
    tr_text text = {0};
    while (!strchr(stops, *(*at = skip_continuations(*at)))) {
        const char *first = (*at)++;
        if (*first != '\\')
            tr_text_add(pool, &text, first, 1);
        else if (**at)
            *at += add_escape(pool, *at, &text);
    }
    return tr_text_get(&text);
}

tr_status tr_load_properties(trotter_session *session, const char *path)
{
    tr_task *task = &session->task;
    tr_pool *pool = &session->pool;
    tr_text text;
    const char *at;
    tr_position position = {path, 1, 1};
    TR_TRY(tr_file_read_text(task, pool, "the property file", path, &text));
    TR_TRY(tr_source_check_text(task, pool, tr_text_get(&text), text.length, position, &at));
    for (const char *located = at; *(at += strspn(at, TR_BLANKS TR_LINE_BREAKS));) {
        tr_position_advance(&position, located, at);
        located = at;
        if (*at == '#' || *at == '!') {
            at += strcspn(at, TR_LINE_BREAKS);
            continue;
        }
        const char *name = read_part(pool, &at, "=:" TR_BLANKS TR_LINE_BREAKS);
        at = skip_blanks(at);
        at = skip_blanks(at + (*at == '=' || *at == ':'));
        task->position = position;
        TR_TRY(tr_session_set_property(session, name, read_part(pool, &at, TR_LINE_BREAKS)));
    }
    task->position = (tr_position){0};
    return TR_OK;
}

/* Where the files are */

static const char *if_present(const char *path)
{
    return access(path, F_OK) == 0 ? path : NULL;
}

/* The file `name` in the folder that an environment variable names, if both exist. */
static const char *find_under(tr_pool *pool, const char *variable, const char *name)
{
    const char *folder = getenv(variable);
    return folder && *folder ? if_present(tr_pool_printf(pool, "%s/%s", folder, name)) : NULL;
}

static const char *find_pig_properties(tr_pool *pool)
{
    if (getenv("PIG_CONF_DIR"))
        return find_under(pool, "PIG_CONF_DIR", "pig.properties");
    const char *path = find_under(pool, "PIG_HOME", "conf/pig.properties");
    return path ? path : if_present("/etc/pig/pig.properties");
}

static tr_status read_java_options(trotter_session *session, const char *options)
{
    for (const char *at = options; *(at += strspn(at, TR_BLANKS TR_LINE_BREAKS));) {
        size_t length = strcspn(at, TR_BLANKS TR_LINE_BREAKS);
        char *word = tr_pool_copy(&session->pool, at, length);
        char *equals = strchr(word, '=');
        if (equals && strncmp(word, "-D", 2) == 0) {
            *equals = '\0';
            TR_TRY(tr_session_set_property(session, word + 2, equals + 1));
        }
        at += length;
    }
    return TR_OK;
}

tr_status tr_load_configuration(trotter_session *session)
{
    const char *paths[] = {find_under(&session->pool, "HOME", ".pigrc"),
                           find_pig_properties(&session->pool)};
    for (size_t i = 0; i < TR_LENGTH(paths); i++) {
        if (paths[i])
            TR_TRY(tr_load_properties(session, paths[i]));
    }
    const char *options = getenv("PIG_OPTS");
    return options ? read_java_options(session, options) : TR_OK;
}

const char *tr_find_bootup_script(trotter_session *session)
{
    const char *path = tr_name_map_get(&session->binder.properties, "pig.load.default.statements");
    return path ? if_present(path) : find_under(&session->pool, "HOME", ".pigbootup");
}
