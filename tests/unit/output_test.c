/* An output appears whole or not at all. */
#include <errno.h>
#include <glob.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "folder_fixture.h"
#include "fs/output.h"

static bool lacks_rename_flags;

/* Takes the place of the C library's, to stand in for a file system such as NFS. */
// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
int renameat2(int from_folder, const char *from, int to_folder, const char *to, unsigned flags)
{
    if (!lacks_rename_flags)
        return (int)syscall(SYS_renameat2, from_folder, from, to_folder, to, flags);
    errno = EINVAL;
    return -1;
}

/* The paths that match, with blanks between them. */
static const char *find(fixture *f, const char *pattern)
{
    glob_t found = {0};
    glob(pattern, GLOB_BRACE, NULL, &found);
    tr_text text = {0};
    for (size_t i = 0; i < found.gl_pathc; i++)
        tr_text_printf(&f->pool, &text, "%s%s", i ? " " : "", found.gl_pathv[i]);
    globfree(&found);
    return tr_text_get(&text);
}

static const char *working_folder_content(fixture *f)
{
    return find(f, "{*,.[!.]*}");
}

static tr_output *prepare(fixture *f, const char *location)
{
    tr_output *output = NULL;
    assert_ok(f, tr_output_prepare(&f->task, &f->pool, location, &output));
    return output;
}

static tr_output *start(fixture *f, const char *location)
{
    tr_output *output = prepare(f, location);
    assert_ok(f, tr_output_open(&f->task, output, "part"));
    assert_ok(f, tr_output_write(&f->task, output, "row\n", 4));
    return output;
}

static struct stat info_of(const char *path)
{
    struct stat info;
    assert_int_equal(stat(path, &info), 0);
    return info;
}

static void commit_makes_the_folder_appear(void **state)
{
    fixture *f = *state;
    umask(022);
    tr_output *output = start(f, "./a/b/out/");
    assert_string_equal(find(f, "a/b/*"), "");
    assert_ok(f, tr_output_commit(&f->task, output));
    tr_output_close(output);
    assert_string_equal(find(f, "a/b/{*,.[!.]*}/*"), "a/b/out/_SUCCESS a/b/out/part");
    assert_int_equal(info_of("a/b/out/part").st_size, 4);
    assert_int_equal(info_of("a/b/out").st_mode & 0777, 0755);
}

static void closing_early_leaves_nothing(void **state)
{
    fixture *f = *state;
    tr_output_close(prepare(f, "a/out"));
    tr_output *output = start(f, "out");
    assert_string_not_equal(working_folder_content(f), "");
    tr_output_close(output);
    tr_output_close(output);
    assert_string_equal(working_folder_content(f), "");
}

static void a_bad_location_fails_before_any_work(void **state)
{
    static const char *const cases[][2] = {
        {"file", "the output 'file' already exists"},
        {"dangling/", "the output 'dangling/' already exists"},
        {".", "already exists"},
        {"file/out", "cannot write 'file/out': Not a directory"},
        {"", "the path is empty"},
        {"hdfs:///out", "not supported yet"},
    };
    fixture *f = *state;
    write_file(f, "file", "");
    make_link("dangling", "nothing");
    for (size_t i = 0; i < TR_LENGTH(cases); i++) {
        tr_output *output;
        assert_fails(f, tr_output_prepare(&f->task, &f->pool, cases[i][0], &output), cases[i][1]);
    }
}

static void overlapping_outputs_are_recognised(void **state)
{
    fixture *f = *state;
    make_link("link", ".");
    tr_output *output = prepare(f, "out/a");
    assert_true(tr_output_overlaps(output, prepare(f, "link/out/./a/")));
    assert_true(tr_output_overlaps(output, prepare(f, "out")));
    assert_true(tr_output_overlaps(output, prepare(f, "out/a/b")));
    assert_false(tr_output_overlaps(output, prepare(f, "out/ab")));
    assert_false(tr_output_overlaps(output, tr_output_standard(&f->pool)));
}

static void commit_never_replaces_a_folder(void **state)
{
    fixture *f = *state;
    tr_output *output = start(f, "out");
    assert_int_equal(mkdir("out", 0777), 0);
    assert_fails(f, tr_output_commit(&f->task, output), "already exists");
    tr_output_close(output);
    assert_string_equal(working_folder_content(f), "out");
    assert_string_equal(find(f, "out/*"), "");
}

static void commit_works_without_rename_flags(void **state)
{
    lacks_rename_flags = true;
    commit_never_replaces_a_folder(state);
    commit_makes_the_folder_appear(state);
    lacks_rename_flags = false;
}

static void a_failed_write_names_the_output_and_the_cause(void **state)
{
    fixture *f = *state;
    tr_output *output = start(f, "out");
    struct rlimit usual;
    getrlimit(RLIMIT_FSIZE, &usual);
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){6, usual.rlim_max});
    tr_status status = tr_output_write(&f->task, output, "more\n", 5);
    setrlimit(RLIMIT_FSIZE, &usual);
    assert_fails(f, status, "cannot write 'out': File too large");
    tr_output_close(output);
}

static void abandon(int signal_number)
{
    (void)signal_number;
    tr_output_abandon_all(); // NOLINT(bugprone-signal-handler,cert-sig30-c,cert-msc54-cpp)
}

/* Abandoning is final, so it happens in a child process. */
static void a_signal_handler_can_abandon_all_outputs(void **state)
{
    fixture *f = *state;
    tr_output *outputs[] = {start(f, "done"), start(f, "one"), start(f, "two"), prepare(f, "late")};
    assert_ok(f, tr_output_commit(&f->task, outputs[0]));

    pid_t child = fork();
    if (child == 0) {
        signal(SIGTERM, abandon);
        raise(SIGTERM);
        _exit(tr_output_commit(&f->task, outputs[1]) != TR_FAILED ||
              tr_output_open(&f->task, outputs[3], "part") != TR_FAILED);
    }
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
    assert_string_equal(working_folder_content(f), "done");
    for (size_t i = 0; i < TR_LENGTH(outputs); i++)
        tr_output_close(outputs[i]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FOLDER_TEST(commit_makes_the_folder_appear),
        FOLDER_TEST(closing_early_leaves_nothing),
        FOLDER_TEST(a_bad_location_fails_before_any_work),
        FOLDER_TEST(overlapping_outputs_are_recognised),
        FOLDER_TEST(commit_never_replaces_a_folder),
        FOLDER_TEST(commit_works_without_rename_flags),
        FOLDER_TEST(a_failed_write_names_the_output_and_the_cause),
        FOLDER_TEST(a_signal_handler_can_abandon_all_outputs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
