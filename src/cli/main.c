/* The command: sets a session up as the flags say, and runs the script in it. */
#include <signal.h>
#include <stdio.h>

#include "cli/options.h"

typedef bool setting(trotter_session *session, const char *word);

static bool apply_each(trotter_session *session, setting *apply, tr_strings words)
{
    for (uint32_t i = 0; i < words.count; i++) {
        if (!apply(session, words.items[i]))
            return false;
    }
    return true;
}

static bool define_properties(trotter_session *session, tr_pool *pool, tr_strings definitions)
{
    for (uint32_t i = 0; i < definitions.count; i++) {
        const char *definition = definitions.items[i];
        size_t length = strcspn(definition, "=");
        if (!trotter_set_property(session, tr_pool_copy(pool, definition, length),
                                  definition + length + 1))
            return false;
    }
    return true;
}

static trotter_result run_script(trotter_session *session, const tr_options *options)
{
    if (options->statements.chars)
        return trotter_run(session, "<-e>", options->statements.chars, options->statements.length);
    return trotter_run_file(session, options->path, options->mode);
}

/* Later settings override earlier ones, so the order is Pig's precedence. */
static int run(trotter_session *session, tr_pool *pool, const tr_options *options)
{
    if (!trotter_load_configuration(session) ||
        !define_properties(session, pool, options->definitions) ||
        !apply_each(session, trotter_load_properties, options->property_files) ||
        !define_properties(session, pool, options->switches))
        return TR_EXIT_ILLEGAL_ARGUMENTS;
    if (!apply_each(session, trotter_load_parameters, options->parameter_files) ||
        !apply_each(session, trotter_assign_parameter, options->assignments))
        return TROTTER_IO_ERROR;
    trotter_result result = run_script(session, options);
    bool has_stats = !options->stats_path || trotter_write_stats(session, options->stats_path);
    return (int)(has_stats || result != TROTTER_SUCCESS ? result : TROTTER_IO_ERROR);
}

static void stop_cleanly(int number)
{
    // NOLINTNEXTLINE(bugprone-signal-handler,cert-sig30-c,cert-msc54-cpp): written for handlers
    trotter_abandon_outputs();
    signal(number, SIG_DFL);
    raise(number);
}

static void catch_fatal_signals(void)
{
    static const int numbers[] = {SIGHUP, SIGINT, SIGPIPE, SIGTERM};
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++) {
        if (signal(numbers[i], stop_cleanly) == SIG_IGN)
            signal(numbers[i], SIG_IGN);
    }
    /* A file past the size limit then gives an error from write, as a full disk does. */
    signal(SIGXFSZ, SIG_IGN);
}

int main(int count, char **words)
{
    (void)count;
    trotter_session *session = trotter_open();
    if (!session) {
        fputs("trotter: error: out of memory\n", stderr);
        return TROTTER_ALL_STORES_FAILED;
    }
    catch_fatal_signals();
    tr_pool pool;
    tr_pool_init(&pool);
    tr_options options;
    int code = tr_read_options(&pool, words, &options);
    if (code == TR_KEEP_GOING)
        code = run(session, &pool, &options);
    tr_pool_destroy(&pool);
    trotter_close(session);
    return code;
}
