/* Which paths the file commands refuse to remove. Only the predicate runs; nothing is removed. */
#include "folder_fixture.h"
#include "fs/path.h"
#include "fs/tree.h"

static const char *protection(fixture *f, const char *folder, const char *location)
{
    tr_pool *pool = &f->pool;
    const char *reason =
        tr_tree_protection(pool, tr_path_absolute(pool, folder),
                           tr_path_absolute(pool, tr_path_of_location(pool, location)));
    return reason ? reason : "none";
}

static void roots_are_protected(void **state)
{
    static const char *const roots[] = {"/", "//", "/.", "/..", "/usr/..", "file:///", "/proc"};
    for (size_t i = 0; i < TR_LENGTH(roots); i++)
        assert_string_equal(protection(*state, ".", roots[i]), "the root of a file system");
    assert_string_equal(protection(*state, ".", "/*"), "all that the root folder holds");
}

static void working_folders_are_protected(void **state)
{
    static const char *const reason = "the working folder or holds it";
    fixture *f = *state;
    assert_ok(f, tr_tree_make_folder(&f->task, &f->pool, tr_path_absolute(&f->pool, "a/b")));
    make_link("here", ".");
    assert_string_equal(protection(f, "/", "."), reason);
    assert_string_equal(protection(f, "a/b", "a"), reason);
    assert_string_equal(protection(f, "a/b", "here/a/b/"), reason);
    assert_string_not_equal(protection(f, ".", ".."), "none");

    assert_string_equal(protection(f, ".", "a"), "none");
    assert_string_equal(protection(f, "a/b", "a/bc"), "none");
    assert_string_equal(protection(f, ".", "here"), "none");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FOLDER_TEST(roots_are_protected),
        FOLDER_TEST(working_folders_are_protected),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
