#include "fs/process.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "fs/file.h"

/* Gives 0 or an errno value. */
static int start(const char *shell, const char *command, int output, pid_t *out)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);

    /* The command `trotter` ignores this signal, which its children should not inherit. */
    sigset_t restored;
    sigemptyset(&restored);
    sigaddset(&restored, SIGXFSZ);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigdefault(&attributes, &restored);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF);

    char *const words[] = {(char *)shell, "-c", "--", (char *)command, NULL};
    int error = posix_spawnp(out, shell, &actions, &attributes, words, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return error;
}

static tr_status fail_to_run(tr_task *task, const char *command, int error)
{
    return TR_FAIL(task, "cannot run the command `%.200s`: %s", command, strerror(error));
}

static tr_status wait_for(tr_task *task, const char *command, pid_t child)
{
    int status;
    while (waitpid(child, &status, 0) < 0) {
        if (errno != EINTR)
            return fail_to_run(task, command, errno);
    }
    if (WIFSIGNALED(status))
        return TR_FAIL(task, "the command `%.200s` was ended by signal %d", command,
                       WTERMSIG(status));
    if (WEXITSTATUS(status) != 0)
        return TR_FAIL(task, "the command `%.200s` failed with status %d", command,
                       WEXITSTATUS(status));
    return TR_OK;
}

tr_status tr_process_run(tr_task *task, const char *command)
{
    pid_t child;
    int error = start("/bin/sh", command, STDOUT_FILENO, &child);
    return error ? fail_to_run(task, command, error) : wait_for(task, command, child);
}

tr_status tr_process_capture(tr_task *task, tr_pool *pool, const char *command, size_t most_bytes,
                             tr_text *out)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return fail_to_run(task, command, errno);
    pid_t child;
    int error = start("bash", command, ends[1], &child);
    if (error == ENOENT)
        error = start("/bin/sh", command, ends[1], &child);
    close(ends[1]);
    int read_error = error ? 0 : tr_file_read_rest(pool, ends[0], most_bytes, out);
    close(ends[0]);
    if (error)
        return fail_to_run(task, command, error);

    if (read_error)
        kill(child, SIGKILL);
    tr_status status = wait_for(task, command, child);
    if (read_error == EFBIG)
        return TR_FAIL(task, "the command `%.200s` prints more than %zu MB", command,
                       most_bytes / TR_MIB);
    if (read_error)
        return fail_to_run(task, command, read_error);
    if (strlen(tr_text_get(out)) != out->length)
        return TR_FAIL(task, "the command `%.200s` prints a zero byte", command);
    return status;
}
