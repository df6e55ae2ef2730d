/* The fixture for tests that touch files: each runs in an empty working folder of its own. */
#pragma once

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "fixture.h"

static inline char *test_folder(void)
{
    static char path[64];
    return path;
}

static inline int folder_set_up(void **state)
{
    snprintf(test_folder(), 64, "%s/trotter-test-XXXXXX", P_tmpdir);
    if (!mkdtemp(test_folder()) || chdir(test_folder()) != 0)
        return -1;
    return fixture_set_up(state);
}

static inline int remove_entry(const char *path, const struct stat *info, int type,
                               struct FTW *walk)
{
    (void)info;
    (void)type;
    (void)walk;
    return remove(path);
}

static inline int folder_tear_down(void **state)
{
    if (chdir("/") != 0 || nftw(test_folder(), remove_entry, 16, FTW_DEPTH | FTW_PHYS) != 0)
        return -1;
    return fixture_tear_down(state);
}

#define FOLDER_TEST(test) cmocka_unit_test_setup_teardown(test, folder_set_up, folder_tear_down)

/* Creates the file, and the folders that it lies in. */
static inline void write_file(fixture *f, const char *path, const char *content)
{
    for (const char *slash = strchr(path, '/'); slash; slash = strchr(slash + 1, '/'))
        mkdir(tr_pool_copy(&f->pool, path, (size_t)(slash - path)), 0777);
    FILE *file = fopen(path, "w");
    assert_true(file && fputs(content, file) >= 0);
    assert_true(file && fclose(file) == 0);
}

static inline void make_link(const char *path, const char *target)
{
    assert_int_equal(symlink(target, path), 0);
}
