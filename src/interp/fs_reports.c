#include "interp/fs_reports.h"

#include <errno.h>
#include <sys/stat.h>
#include <time.h>

#include "fs/tree.h"

/* The lines about what one operand matches. */
typedef struct report {
    const tr_fs_call *call;
    tr_task *task;
    tr_pool *pool;
    const char *pattern;
    tr_text text;
} report;

typedef tr_status path_report(report *out, const char *path);

typedef struct totals {
    unsigned long long folders;
    unsigned long long files;
    unsigned long long bytes;
} totals;

static tr_status report_each(const tr_fs_call *call, path_report *add)
{
    trotter_session *session = call->session;
    const char *here = ".";
    tr_strings patterns = call->operands.count ? call->operands : (tr_strings){&here, 1};
    for (uint32_t i = 0; i < patterns.count; i++) {
        report out = {call, &session->task, &session->pool, .pattern = patterns.items[i]};
        tr_strings paths;
        TR_TRY(tr_match_operands(session, (tr_strings){&patterns.items[i], 1}, false, &paths));
        for (uint32_t j = 0; j < paths.count; j++)
            TR_TRY(add(&out, paths.items[j]));
        TR_TRY(tr_session_print(session, tr_text_get(&out.text)));
    }
    return TR_OK;
}

static tr_status inspect(const report *out, const char *path, struct stat *info)
{
    return lstat(path, info) == 0 ? TR_OK : tr_fail_to_read(out->task, path, strerror(errno));
}

static void end_line(report *out, const char *path)
{
    tr_text_printf(out->pool, &out->text, "%s\n", tr_fs_shown_path(out->call, out->pattern, path));
}

static const char *show_size(const report *out, unsigned long long bytes)
{
    if (bytes < TR_KIB || !tr_fs_has_option(out->call, "-h"))
        return tr_pool_printf(out->pool, "%llu", bytes);
    int power = (63 - __builtin_clzll(bytes)) / 10;
    return tr_pool_printf(out->pool, "%.1f %c", (double)bytes / (double)(1ULL << 10 * power),
                          "KMGTPE"[power - 1]);
}

/* -ls */

static void add_details(report *out, const struct stat *info)
{
    char mode[] = "drwxrwxrwx";
    mode[0] = S_ISDIR(info->st_mode) ? 'd' : '-';
    for (int bit = 0; bit < 9; bit++) {
        if (!(info->st_mode >> bit & 1))
            mode[9 - bit] = '-';
    }
    struct tm local;
    char changed[32] = "";
    if (localtime_r(&info->st_mtime, &local))
        strftime(changed, sizeof changed, "%Y-%m-%d %H:%M", &local);
    tr_text_printf(out->pool, &out->text, "%s   %c %u %u %10s %s ", mode,
                   S_ISDIR(info->st_mode) ? '-' : '1', info->st_uid, info->st_gid,
                   show_size(out, (unsigned long long)info->st_size), changed);
}

static bool lists_recursively(const report *out)
{
    return (tr_fs_has_option(out->call, "-R") || strcmp(out->call->name, "-lsr") == 0) &&
           !tr_fs_has_option(out->call, "-d");
}

static tr_status list_content(report *out, const char *folder);

static tr_status list_entry(report *out, const char *path)
{
    struct stat info;
    TR_TRY(inspect(out, path, &info));
    if (!tr_fs_has_option(out->call, "-C"))
        add_details(out, &info);
    end_line(out, path);
    return S_ISDIR(info.st_mode) && lists_recursively(out) ? list_content(out, path) : TR_OK;
}

static tr_status list_content(report *out, const char *folder)
{
    tr_strings content;
    TR_TRY(tr_tree_list(out->task, out->pool, folder, &content));
    if (content.count && !lists_recursively(out) && !tr_fs_has_option(out->call, "-C"))
        tr_text_printf(out->pool, &out->text, "Found %u items\n", content.count);
    for (uint32_t i = 0; i < content.count; i++)
        TR_TRY(list_entry(out, content.items[i]));
    return TR_OK;
}

static tr_status list_operand(report *out, const char *path)
{
    bool opens = tr_tree_is_folder(path) && !tr_fs_has_option(out->call, "-d");
    return opens ? list_content(out, path) : list_entry(out, path);
}

tr_status tr_fs_list(const tr_fs_call *call)
{
    return report_each(call, list_operand);
}

/* -du and -count */

static tr_status add_up(report *out, const char *path, totals *sum)
{
    struct stat info;
    TR_TRY(inspect(out, path, &info));
    if (!S_ISDIR(info.st_mode)) {
        sum->files++;
        sum->bytes += (unsigned long long)info.st_size;
        return TR_OK;
    }
    tr_strings content;
    TR_TRY(tr_tree_list(out->task, out->pool, path, &content));
    sum->folders++;
    for (uint32_t i = 0; i < content.count; i++)
        TR_TRY(add_up(out, content.items[i], sum));
    return TR_OK;
}

static tr_status measure_operand(report *out, const char *path)
{
    tr_strings parts = {&path, 1};
    if (tr_tree_is_folder(path) && !tr_fs_has_option(out->call, "-s"))
        TR_TRY(tr_tree_list(out->task, out->pool, path, &parts));
    for (uint32_t i = 0; i < parts.count; i++) {
        totals sum = {0};
        TR_TRY(add_up(out, parts.items[i], &sum));
        const char *size = show_size(out, sum.bytes);
        tr_text_printf(out->pool, &out->text, "%s  %s  ", size, size);
        end_line(out, parts.items[i]);
    }
    return TR_OK;
}

tr_status tr_fs_usage(const tr_fs_call *call)
{
    return report_each(call, measure_operand);
}

static tr_status count_operand(report *out, const char *path)
{
    totals sum = {0};
    TR_TRY(add_up(out, path, &sum));
    tr_text_printf(out->pool, &out->text, "%12llu %12llu %18llu ", sum.folders, sum.files,
                   sum.bytes);
    end_line(out, path);
    return TR_OK;
}

tr_status tr_fs_count(const tr_fs_call *call)
{
    return report_each(call, count_operand);
}
