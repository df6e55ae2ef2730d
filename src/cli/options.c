#include "cli/options.h"

#include <stdio.h>
#include <stdlib.h>
#include <strings.h>
#include <unistd.h>

static const char usage[] =
    "Usage: trotter [options] script.pig\n"
    "       trotter [options] -e 'statements'\n"
    "       trotter [options] < script.pig\n"
    "\n"
    "  -p, -param NAME=VALUE    give $NAME a value\n"
    "  -m, -param_file PATH     read such values from a file\n"
    "  -DNAME=VALUE             set a property, such as trotter.threads=4 or trotter.memory=2g\n"
    "  -P, -propertyFile PATH   read properties from a file\n"
    "  -e, -execute TEXT        run the rest of the command line as the script\n"
    "  -f, -file PATH           the script\n"
    "  -c, -check               check the script, and run nothing\n"
    "  -r, -dryrun              write the script with its parameters and macros filled in\n"
    "  -F, -stop_on_failure     stop at the first STORE that fails\n"
    "  -M, -no_multiquery       run each STORE by itself\n"
    "  -t, -optimizer_off RULE  switch off a rewrite rule, or all\n"
    "  -x, -exectype local      run on this machine, which is the default\n"
    "  -stats PATH              write counts of files, splits, bytes and rows there, as JSON\n"
    "  -printCmdDebug           show the command line, and run nothing\n"
    "  -h, -help [properties]   show this text, or the properties\n"
    "  -i, -version             show the version\n"
    "\n"
    "Accepted from Pig, without effect: -4 -log4jconf PATH, -b -brief, -d -debug LEVEL,\n"
    "-l -logfile PATH, -v -verbose, -w -warning, -N -no_fetch\n";

static const char properties_help[] =
    "Set these with -DNAME=VALUE, -P PATH, pig.properties or SET.\n"
    "\n"
    "  trotter.threads               the most threads; default: one for each core\n"
    "  trotter.memory                the memory budget; default: 3/4 of the machine's\n"
    "  trotter.rules.off             rewrite rules to switch off, or all\n"
    "  trotter.batch.rows            rows in a batch\n"
    "  trotter.read.bytes            bytes read at a time\n"
    "  trotter.split.bytes           bytes of input that a thread takes at a time\n"
    "  trotter.spill.bytes           spill once a thread holds this much for an operator\n"
    "  pig.temp.dir                  where to spill; default: $TMPDIR or /tmp\n"
    "  pig.tmpfilecompression        true compresses what is spilled\n"
    "  stop.on.failure               true is as -F\n"
    "  opt.multiquery                false is as -M\n"
    "  pig.optimizer.rules.disabled  as -t, with commas between the rules\n"
    "  pig.maxCombinedSplitSize      the most bytes of small files that are read as one split\n"
    "  pig.splitCombination          false reads each file by itself\n"
    "  pig.datetime.default.tz       the zone of datetimes that name none\n"
    "  pig.import.search.path        folders for IMPORT, with commas between them\n"
    "  pig.load.default.statements   the file to read in place of ~/.pigbootup\n"
    "  udf.import.list               packages for short function names, with colons between them\n"
    "\n"
    "Loaders and storers read Hadoop's properties for compression and record delimiters.\n"
    "Other properties are accepted and ignored.\n";

typedef enum flag_kind {
    FLAG_IGNORED,
    FLAG_UNSUPPORTED,
    FLAG_CHECK,
    FLAG_DEFINE,
    FLAG_DRY_RUN,
    FLAG_EXECUTE,
    FLAG_EXECUTION_TYPE,
    FLAG_FILE,
    FLAG_HELP,
    FLAG_NO_MULTIQUERY,
    FLAG_OPTIMIZER_OFF,
    FLAG_PARAMETER,
    FLAG_PARAMETER_FILE,
    FLAG_PRINT_COMMAND,
    FLAG_PROPERTY_FILE,
    FLAG_STATS,
    FLAG_STOP_ON_FAILURE,
    FLAG_VERSION,
} flag_kind;

typedef struct flag {
    const char *short_name;
    const char *long_name;
    flag_kind kind;
    bool takes_value;
} flag;

static const flag flags[] = {
    {"4", "log4jconf", FLAG_IGNORED, true},
    {"b", "brief", FLAG_IGNORED, false},
    {"c", "check", FLAG_CHECK, false},
    {"d", "debug", FLAG_IGNORED, true},
    {"e", "execute", FLAG_EXECUTE, true},
    {"f", "file", FLAG_FILE, true},
    {"g", "embedded", FLAG_UNSUPPORTED, false},
    {"h", "help", FLAG_HELP, false},
    {"i", "version", FLAG_VERSION, false},
    {"l", "logfile", FLAG_IGNORED, true},
    {"m", "param_file", FLAG_PARAMETER_FILE, true},
    {"p", "param", FLAG_PARAMETER, true},
    {"r", "dryrun", FLAG_DRY_RUN, false},
    {"t", "optimizer_off", FLAG_OPTIMIZER_OFF, true},
    {"v", "verbose", FLAG_IGNORED, false},
    {"w", "warning", FLAG_IGNORED, false},
    {"x", "exectype", FLAG_EXECUTION_TYPE, true},
    {"D", "D", FLAG_DEFINE, true},
    {"F", "stop_on_failure", FLAG_STOP_ON_FAILURE, false},
    {"M", "no_multiquery", FLAG_NO_MULTIQUERY, false},
    {"N", "no_fetch", FLAG_IGNORED, false},
    {"P", "propertyFile", FLAG_PROPERTY_FILE, true},
    {"secretDebugCmd", "printCmdDebug", FLAG_PRINT_COMMAND, false},
    {"stats", "stats", FLAG_STATS, true},
    {"useHCatalog", "useHCatalog", FLAG_UNSUPPORTED, false},
};

typedef struct reader {
    tr_pool *pool;
    char **all_words;
    char **words; /* those not read yet */
    tr_options *options;
} reader;

static int refuse(int code, const char *format, const char *word)
{
    fputs("trotter: error: ", stderr);
    fprintf(stderr, format, word);
    fputs("; see trotter -help\n", stderr);
    return code;
}

static int show(const char *text)
{
    return fputs(text, stdout) < 0 || fflush(stdout) != 0 ? TROTTER_IO_ERROR : EXIT_SUCCESS;
}

static void add_words(tr_pool *pool, tr_text *text, char **words)
{
    for (; *words; words++)
        tr_text_printf(pool, text, "%s%s", *words, words[1] ? " " : "\n");
}

/* Pig takes a flag with one dash or two. */
static const flag *find_flag(const char *word)
{
    word += word[1] == '-' ? 2 : 1;
    for (size_t i = 0; i < TR_LENGTH(flags); i++) {
        if (strcmp(word, flags[i].short_name) == 0 || strcmp(word, flags[i].long_name) == 0)
            return &flags[i];
    }
    return NULL;
}

static int add(reader *r, tr_strings *list, const char *value)
{
    TR_APPEND(r->pool, list, value);
    return TR_KEEP_GOING;
}

static int define(reader *r, const char *definition)
{
    if (*definition == '=' || !strchr(definition, '='))
        return refuse(TR_EXIT_ILLEGAL_ARGUMENTS, "'%s' is not of the form NAME=VALUE", definition);
    return add(r, &r->options->definitions, definition);
}

static int take_path(reader *r, const char *path)
{
    static const char *const endings[] = {".py", ".js", ".groovy", ".rb"};
    const char *ending = strrchr(path, '.');
    if (r->options->path)
        return refuse(TR_EXIT_ILLEGAL_ARGUMENTS, "'%s' would be a second script", path);
    for (size_t i = 0; ending && i < TR_LENGTH(endings); i++) {
        if (strcmp(ending, endings[i]) == 0)
            return refuse(TR_EXIT_ILLEGAL_ARGUMENTS,
                          "Pig embedded in another language, as in '%s', is not supported yet",
                          path);
    }
    r->options->path = path;
    return TR_KEEP_GOING;
}

static int check_execution_type(const char *type)
{
    static const char *const local_types[] = {"local", "tez_local", "spark_local"};
    for (size_t i = 0; i < TR_LENGTH(local_types); i++) {
        if (strcasecmp(type, local_types[i]) == 0)
            return TR_KEEP_GOING;
    }
    return refuse(TR_EXIT_ILLEGAL_ARGUMENTS, "-x %s is not supported yet", type);
}

static int apply_flag(reader *r, flag_kind kind, const char *word, const char *value)
{
    tr_options *options = r->options;
    tr_text line = {0};
    switch (kind) {
    case FLAG_IGNORED:
        break;
    case FLAG_UNSUPPORTED:
        return refuse(TR_EXIT_ILLEGAL_ARGUMENTS, "the option %s is not supported yet", word);
    case FLAG_CHECK:
    case FLAG_DRY_RUN:
        options->mode = kind == FLAG_CHECK ? TROTTER_CHECK : TROTTER_DRY_RUN;
        break;
    case FLAG_DEFINE:
        return define(r, value);
    case FLAG_EXECUTE:
        add_words(r->pool, &options->statements, r->words - 1);
        break;
    case FLAG_EXECUTION_TYPE:
        return check_execution_type(value);
    case FLAG_FILE:
        return take_path(r, value);
    case FLAG_HELP:
        return show(*r->words && strcasecmp(*r->words, "properties") == 0 ? properties_help
                                                                          : usage);
    case FLAG_NO_MULTIQUERY:
        return add(r, &options->switches, "opt.multiquery=false");
    case FLAG_OPTIMIZER_OFF:
        return add(r, &options->switches,
                   tr_pool_printf(r->pool, "pig.optimizer.rules.disabled=%s", value));
    case FLAG_PARAMETER:
        return add(r, &options->assignments, value);
    case FLAG_PARAMETER_FILE:
        return add(r, &options->parameter_files, value);
    case FLAG_PRINT_COMMAND:
        add_words(r->pool, &line, r->all_words);
        return show(tr_text_get(&line));
    case FLAG_PROPERTY_FILE:
        return add(r, &options->property_files, value);
    case FLAG_STATS:
        options->stats_path = value;
        break;
    case FLAG_STOP_ON_FAILURE:
        return add(r, &options->switches, "stop.on.failure=true");
    case FLAG_VERSION:
        return show("Trotter " TROTTER_VERSION "\n");
    }
    return TR_KEEP_GOING;
}

static int read_word(reader *r)
{
    const char *word = *r->words++;
    if (word[0] != '-' || !word[1])
        return take_path(r, word);
    if (word[1] == 'D' && word[2])
        return define(r, word + 2);
    const flag *found = find_flag(word);
    if (!found)
        return refuse(TR_EXIT_UNKNOWN_FLAG, "the option %s is unknown", word);
    if (found->takes_value && !*r->words)
        return refuse(TR_EXIT_UNKNOWN_FLAG, "%s needs a value", word);
    return apply_flag(r, found->kind, word, found->takes_value ? *r->words++ : "");
}

static int check_script_source(tr_options *options)
{
    if (options->statements.chars && options->path)
        return refuse(TR_EXIT_ILLEGAL_ARGUMENTS, "-e cannot be combined with the script '%s'",
                      options->path);
    if (options->statements.chars && options->mode != TROTTER_RUN)
        return refuse(TR_EXIT_ILLEGAL_ARGUMENTS, "-e cannot be combined with %s",
                      "-check or -dryrun");
    if (!options->statements.chars && !options->path && isatty(STDIN_FILENO))
        return refuse(TR_EXIT_ILLEGAL_ARGUMENTS, "%s", "no script was given");
    if (options->path && strcmp(options->path, "-") == 0)
        options->path = NULL;
    return TR_KEEP_GOING;
}

int tr_read_options(tr_pool *pool, char **words, tr_options *out)
{
    *out = (tr_options){0};
    reader r = {pool, words, words + (*words != NULL), out};
    int code = TR_KEEP_GOING;
    while (code == TR_KEEP_GOING && *r.words && !out->statements.chars)
        code = read_word(&r);
    return code == TR_KEEP_GOING ? check_script_source(out) : code;
}
