/* The command: flags, and where the script comes from. */
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "trotter.h"

/* As Pig's ReturnCode has them. */
enum { EXIT_FAILED = 2, EXIT_BAD_ARGUMENTS = 4, KEEP_GOING = -1 };

enum { LARGEST_SCRIPT_BYTES = 64 << 20 };

static const char usage[] =
    "Usage: trotter [options] script.pig\n"
    "       trotter [options] -e 'statements'\n"
    "       trotter [options] < script.pig\n"
    "\n"
    "  -p, -param NAME=VALUE  give $NAME a value\n"
    "  -DNAME=VALUE           set a property, such as trotter.threads=4 or trotter.memory=2g\n"
    "  -e, -execute TEXT      run the rest of the command line as the script\n"
    "  -f, -file PATH         the script\n"
    "  -x, -exectype local    run on this machine, which is the default\n"
    "  -h, -help              show this text\n"
    "  -i, -version           show the version\n";

typedef struct command {
    trotter_session *session;
    char **words; /* those not read yet */
    const char *path;
    char **statements;
} command;

static int refuse(const char *format, const char *word)
{
    fputs("trotter: error: ", stderr);
    fprintf(stderr, format, word);
    fputs("; see trotter -help\n", stderr);
    return EXIT_BAD_ARGUMENTS;
}

/* Pig takes a long flag with one dash or two. */
static bool is_flag(const char *word, const char *short_name, const char *long_name)
{
    word += word[1] == '-' ? 2 : 1;
    return strcmp(word, short_name) == 0 || strcmp(word, long_name) == 0;
}

static int assign(command *run, char *assignment, bool is_property)
{
    char *equals = strchr(assignment, '=');
    if (!equals || equals == assignment)
        return refuse("'%s' is not of the form NAME=VALUE", assignment);
    char *name = strndup(assignment, (size_t)(equals - assignment));
    bool is_set = name != NULL;
    if (name && is_property)
        is_set = trotter_set_property(run->session, name, equals + 1);
    else if (name)
        trotter_set_parameter(run->session, name, equals + 1);
    free(name);
    return is_set ? KEEP_GOING : EXIT_BAD_ARGUMENTS;
}

static int take_path(command *run, const char *path)
{
    if (run->path)
        return refuse("'%s' would be a second script", path);
    run->path = path;
    return KEEP_GOING;
}

static int read_flag(command *run, char *flag)
{
    if (is_flag(flag, "h", "help"))
        return fputs(usage, stdout) < 0 ? EXIT_FAILED : EXIT_SUCCESS;
    if (is_flag(flag, "i", "version"))
        return puts("Trotter " TROTTER_VERSION) < 0 ? EXIT_FAILED : EXIT_SUCCESS;
    if (flag[1] == 'D' && flag[2])
        return assign(run, flag + 2, true);

    bool is_parameter = is_flag(flag, "p", "param");
    bool is_mode = is_flag(flag, "x", "exectype");
    bool is_execute = is_flag(flag, "e", "execute");
    if (!is_parameter && !is_mode && !is_execute && flag[1] != 'D' && !is_flag(flag, "f", "file"))
        return refuse("the option %s is unknown or not supported yet", flag);
    if (!*run->words)
        return refuse("%s needs a value", flag);
    if (is_execute) {
        run->statements = run->words;
        return KEEP_GOING;
    }
    char *value = *run->words++;
    if (is_mode)
        return strcasecmp(value, "local") == 0 ? KEEP_GOING
                                               : refuse("-x %s is not supported yet", value);
    return is_parameter || flag[1] == 'D' ? assign(run, value, !is_parameter)
                                          : take_path(run, value);
}

static int read_words(command *run)
{
    int code = KEEP_GOING;
    while (code == KEEP_GOING && *run->words && !run->statements) {
        char *word = *run->words++;
        code = word[0] == '-' && word[1] ? read_flag(run, word) : take_path(run, word);
    }
    if (code == KEEP_GOING && run->statements && run->path)
        return refuse("-e cannot be combined with the script '%s'", run->path);
    if (code == KEEP_GOING && !run->statements && !run->path && isatty(STDIN_FILENO))
        return refuse("%s", "no script was given");
    return code;
}

/* Returns 0, or an error number. */
static int copy_script(const command *run, bool is_standard_input, FILE *text)
{
    if (run->statements) {
        for (char **word = run->statements; *word; word++)
            fprintf(text, "%s ", *word);
        return 0;
    }
    FILE *file = is_standard_input ? stdin : fopen(run->path, "re");
    if (!file)
        return errno;
    char piece[16384];
    size_t total = 0;
    while (total <= LARGEST_SCRIPT_BYTES && !feof(file) && !ferror(file))
        total += fwrite(piece, 1, fread(piece, 1, sizeof piece, file), text);
    int error = ferror(file) ? errno : 0;
    fclose(file);
    return total > LARGEST_SCRIPT_BYTES ? EFBIG : error;
}

static int run_script(const command *run)
{
    bool is_standard_input = !run->path || strcmp(run->path, "-") == 0;
    const char *name = is_standard_input ? "<stdin>" : run->path;
    char *text = NULL;
    size_t length = 0;
    FILE *stream = open_memstream(&text, &length);
    int error = stream ? copy_script(run, is_standard_input, stream) : errno;
    if (stream && fclose(stream) != 0)
        error = errno;
    if (error)
        fprintf(stderr, "trotter: error: cannot read the script %s: %s\n", name, strerror(error));
    bool has_succeeded =
        !error && trotter_run(run->session, run->statements ? "<-e>" : name, text, length);
    free(text);
    return has_succeeded ? EXIT_SUCCESS : EXIT_FAILED;
}

static void stop_cleanly(int number)
{
    trotter_abandon_outputs(); // NOLINT(bugprone-signal-handler,cert-sig30-c): it is safe in a
                               // handler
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
    command run = {.session = trotter_open(), .words = words + (count > 0)};
    if (!run.session) {
        fputs("trotter: error: out of memory\n", stderr);
        return EXIT_FAILED;
    }
    catch_fatal_signals();
    int code = read_words(&run);
    if (code == KEEP_GOING)
        code = run_script(&run);
    trotter_close(run.session);
    return code;
}
