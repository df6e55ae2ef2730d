#include "fs/staging.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <inttypes.h>
#include <poll.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/hash.h"

/* A name can be taken, or another process can remove the parent; neither happens often. */
enum { MAX_CREATE_ATTEMPTS = 16 };

enum { MAX_OPEN_FOLDERS = 16 };

struct tr_staged_entry {
    tr_staged_entry *next;
    bool is_folder;
    char path[];
};

/* A signal handler may not take a mutex, so this is a spin lock. Its holder blocks signals, so a
 * handler can only ever wait for another thread. It covers every change to a staging folder: a
 * folder that is half removed must not be published. */
static atomic_flag is_locked = ATOMIC_FLAG_INIT;
static tr_staging *existing;
static bool is_shut_down;

static sigset_t lock(void)
{
    sigset_t all;
    sigset_t blocked_before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &blocked_before);
    while (atomic_flag_test_and_set(&is_locked))
        poll(NULL, 0, 1);
    return blocked_before;
}

static void unlock(const sigset_t *blocked_before)
{
    atomic_flag_clear(&is_locked);
    pthread_sigmask(SIG_SETMASK, blocked_before, NULL);
}

static int cause_of(int result)
{
    return result < 0 ? errno : 0;
}

static int join(const char *folder, const char *name, char out[static PATH_MAX])
{
    return snprintf(out, PATH_MAX, "%s/%s", folder, name) < PATH_MAX ? 0 : ENAMETOOLONG;
}

static int make_folder_and_parents(const char *path)
{
    char prefix[PATH_MAX];
    for (size_t length = 1; length < sizeof prefix && path[length - 1]; length++) {
        if (path[length] != '/' && path[length] != '\0')
            continue;
        snprintf(prefix, sizeof prefix, "%.*s", (int)length, path);
        if (mkdir(prefix, 0777) != 0 && errno != EEXIST)
            return errno;
    }
    return 0;
}

/* Not mkdtemp, whose private mode the output would keep. */
static int make_unique_folder(const char *parent, char out[static PATH_MAX])
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    char name[64];
    snprintf(name, sizeof name, ".trotter-staging-%d-%016" PRIx64, (int)getpid(),
             tr_hash_mix(tr_hash_mix((uint64_t)now.tv_sec, (uintptr_t)out), (uint64_t)now.tv_nsec));
    int cause = join(parent, name, out);
    return cause ? cause : cause_of(mkdir(out, 0777));
}

static int create_folder(const char *parent, char out[static PATH_MAX])
{
    int cause = 0;
    for (int attempt = 0; attempt < MAX_CREATE_ATTEMPTS; attempt++) {
        cause = make_unique_folder(parent, out);
        if (cause != EEXIST && cause != ENOENT)
            return cause;
        int parent_cause = make_folder_and_parents(parent);
        if (parent_cause)
            return parent_cause;
    }
    return cause;
}

int tr_staging_create(tr_staging *staging, const char *parent)
{
    sigset_t blocked = lock();
    int cause = is_shut_down ? ECANCELED : create_folder(parent, staging->path);
    if (cause) {
        staging->path[0] = '\0';
    } else {
        staging->next = existing;
        existing = staging;
    }
    unlock(&blocked);
    return cause;
}

/* Creates a file if `descriptor` is set, and otherwise a folder. */
static int create_entry(tr_staging *staging, const char *path, size_t length, int *descriptor)
{
    tr_staged_entry *entry = calloc(1, sizeof *entry + length + 1);
    if (!entry)
        return ENOMEM;
    memcpy(entry->path, path, length);
    if (descriptor)
        *descriptor = open(entry->path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    int cause = cause_of(descriptor ? *descriptor : mkdir(entry->path, 0777));
    if (cause) {
        free(entry);
        return cause;
    }
    entry->is_folder = !descriptor;
    entry->next = staging->entries;
    staging->entries = entry;
    return 0;
}

static int open_file(tr_staging *staging, const char *name, int *descriptor)
{
    char path[PATH_MAX];
    int cause = join(staging->path, name, path);
    if (cause)
        return cause;
    *descriptor = open(path, O_WRONLY | O_APPEND | O_CLOEXEC);
    if (*descriptor >= 0 || errno != ENOENT)
        return cause_of(*descriptor);
    for (size_t length = strlen(staging->path) + 1; path[length]; length++) {
        cause = path[length] == '/' ? create_entry(staging, path, length, NULL) : 0;
        if (cause && cause != EEXIST)
            return cause;
    }
    return create_entry(staging, path, strlen(path), descriptor);
}

int tr_staging_add_file(tr_staging *staging, const char *name, int *descriptor)
{
    sigset_t blocked = lock();
    int cause = is_shut_down ? ECANCELED : open_file(staging, name, descriptor);
    unlock(&blocked);
    return cause;
}

static void forget(tr_staging *staging)
{
    tr_staging **link = &existing;
    while (*link != staging)
        link = &(*link)->next;
    *link = staging->next;
    staging->path[0] = '\0';
}

static bool lacks_flag(int cause)
{
    return cause == EINVAL || cause == ENOSYS || cause == EOPNOTSUPP;
}

static int rename_without_replacing(const char *from, const char *to)
{
    int cause = cause_of(renameat2(AT_FDCWD, from, AT_FDCWD, to, RENAME_NOREPLACE));
    if (!lacks_flag(cause))
        return cause;

    /* NFS and others lack the flag. A plain rename replaces an empty folder, so claim the name
     * with one of our own. */
    if (mkdir(to, 0777) != 0)
        return errno;
    cause = cause_of(rename(from, to));
    if (cause)
        rmdir(to);
    return cause == ENOTEMPTY ? EEXIST : cause;
}

int tr_staging_publish(tr_staging *staging, const char *path)
{
    sigset_t blocked = lock();
    int cause = is_shut_down ? ECANCELED : rename_without_replacing(staging->path, path);
    if (!cause)
        forget(staging);
    unlock(&blocked);
    return cause;
}

/* Puts the staging folder at `path`, and what was there at `old`. */
static int exchange(const tr_staging *staging, const char *path, char old[static PATH_MAX])
{
    memcpy(old, staging->path, PATH_MAX);
    int cause = cause_of(renameat2(AT_FDCWD, old, AT_FDCWD, path, RENAME_EXCHANGE));
    if (!lacks_flag(cause))
        return cause;
    if (snprintf(old, PATH_MAX, "%s-old", staging->path) >= PATH_MAX)
        return ENAMETOOLONG;
    if (rename(path, old) != 0)
        return errno;
    cause = cause_of(rename(staging->path, path));
    return cause && rename(old, path) != 0 ? EIO : cause;
}

static int remove_entry(const char *path, const struct stat *info, int kind, struct FTW *place)
{
    (void)info;
    (void)kind;
    (void)place;
    return cause_of(remove(path));
}

int tr_staging_replace(tr_staging *staging, const char *path)
{
    char old[PATH_MAX];
    sigset_t blocked = lock();
    int cause = is_shut_down ? ECANCELED : exchange(staging, path, old);
    if (!cause)
        forget(staging);
    unlock(&blocked);
    if (cause)
        return cause == ENOENT ? tr_staging_publish(staging, path) : cause;
    /* The output is in place. What cannot be deleted stays under its hidden name. */
    nftw(old, remove_entry, MAX_OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
    return 0;
}

static void remove_folder(tr_staging *staging)
{
    for (const tr_staged_entry *entry = staging->entries; entry; entry = entry->next)
        unlinkat(AT_FDCWD, entry->path, entry->is_folder ? AT_REMOVEDIR : 0);
    rmdir(staging->path);
    forget(staging);
}

void tr_staging_remove(tr_staging *staging)
{
    sigset_t blocked = lock();
    if (staging->path[0])
        remove_folder(staging);
    unlock(&blocked);
    while (staging->entries) {
        tr_staged_entry *first = staging->entries;
        staging->entries = first->next;
        free(first);
    }
}

void tr_staging_shut_down(void)
{
    int interrupted_errno = errno;
    sigset_t blocked = lock();
    is_shut_down = true;
    while (existing)
        remove_folder(existing);
    unlock(&blocked);
    errno = interrupted_errno;
}
