#include "interp/report.h"

#include <stdio.h>

static void start_message(tr_position position, const char *severity)
{
    if (position.line > 0)
        fprintf(stderr, "%s:%u:%u: %s: ", position.file, position.line, position.column, severity);
    else
        fprintf(stderr, "trotter: %s: ", severity);
}

void tr_report_note(tr_position position, const char *severity, const char *message)
{
    start_message(position, severity);
    fprintf(stderr, "%s\n", message);
}

static void report_calls(const tr_expander *macros, tr_position position)
{
    for (const tr_statement *call; (call = tr_expander_find_call(macros, position));) {
        position = call->position;
        start_message(position, "note");
        fprintf(stderr, "in the macro '%s', which is called here\n", call->macro.name);
    }
}

void tr_report_failure(const tr_task *task, const tr_expander *macros, tr_status status)
{
    tr_position position = status == TR_NO_MEMORY ? task->position : task->error.position;
    start_message(position, "error");
    if (status == TR_NO_MEMORY)
        fprintf(stderr, "out of memory; the limit is %zu MB, and -Dtrotter.memory=SIZE sets it\n",
                task->budget->limit_bytes / TR_MIB);
    else
        fprintf(stderr, "%s\n", task->error.message);
    report_calls(macros, position);
}

void tr_report_warnings(tr_task *task, const tr_expander *macros)
{
    for (int kind = 0; kind < TR_WARNING_KIND_COUNT; kind++) {
        tr_warning *warning = &task->warnings[kind];
        if (warning->count == 0)
            continue;
        start_message(warning->position, "warning");
        fprintf(stderr, "%s (", tr_warning_describe((tr_warning_kind)kind));
        if (warning->count == 1)
            fputs("once", stderr);
        else
            fprintf(stderr, "%llu times, first", (unsigned long long)warning->count);
        if (warning->place_name[0])
            fprintf(stderr, " in %s", warning->place_name);
        if (warning->sample[0])
            fprintf(stderr, " for '%s'", warning->sample);
        fputs(warning->count > 1 && !warning->place_name[0] && !warning->sample[0] ? " here)\n"
                                                                                   : ")\n",
              stderr);
        report_calls(macros, warning->position);
        warning->count = 0;
    }
}
