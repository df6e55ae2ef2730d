#include "interp/report.h"

#include <stdio.h>

static void start_message(tr_position position, const char *severity)
{
    if (position.line > 0)
        fprintf(stderr, "%s:%u:%u: %s: ", position.file, position.line, position.column, severity);
    else
        fprintf(stderr, "trotter: %s: ", severity);
}

void tr_report_failure(const tr_task *task, tr_status status)
{
    if (status == TR_NO_MEMORY) {
        start_message(task->position, "error");
        fprintf(stderr, "out of memory; the limit is %zu MB, and -Dtrotter.memory=SIZE sets it\n",
                task->budget->limit_bytes / TR_MIB);
        return;
    }
    start_message(task->error.position, "error");
    fprintf(stderr, "%s\n", task->error.message);
}

void tr_report_warnings(tr_task *task)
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
        if (warning->input_path[0])
            fprintf(stderr, " in %s", warning->input_path);
        if (warning->sample[0])
            fprintf(stderr, " for '%s'", warning->sample);
        fputs(warning->count > 1 && !warning->input_path[0] && !warning->sample[0] ? " here)\n"
                                                                                   : ")\n",
              stderr);
        warning->count = 0;
    }
}
