/* Finding the files of a location, and reading them. */
#include "folder_fixture.h"
#include "fs/input.h"

static void write_tree(fixture *f)
{
    static const char *const paths[] = {
        "logs/top.txt",
        "logs/2021/b.txt",
        "logs/2020/b.csv",
        "logs/2020/a.txt",
        "logs/_SUCCESS",
        "logs/.hidden/a.txt",
        "f/1",
        "f/2",
        "f/10",
        "f/é",
        "f/a,b",
        "f/x[1]",
        "f/*",
    };
    for (size_t i = 0; i < TR_LENGTH(paths); i++)
        write_file(f, paths[i], "");
}

static const char *list(fixture *f, const char *location)
{
    tr_file_entries files;
    assert_ok(f, tr_list_files(&f->task, &f->pool, location, &files));
    tr_text text = {0};
    for (uint32_t i = 0; i < files.count; i++)
        tr_text_printf(&f->pool, &text, "%s%s", i ? " " : "", files.items[i].path);
    return tr_text_get(&text);
}

static tr_status try_list(fixture *f, const char *location)
{
    tr_file_entries files;
    return tr_list_files(&f->task, &f->pool, location, &files);
}

static void folders_globs_and_lists(void **state)
{
    static const char *const cases[][2] = {
        {"logs/", "logs/2020/a.txt logs/2020/b.csv logs/2021/b.txt logs/top.txt"},
        {"logs/*", "logs/2020/a.txt logs/2020/b.csv logs/2021/b.txt logs/top.txt"},
        {"logs/*/a.txt", "logs/2020/a.txt"},
        {"*/*1/*.t*t", "logs/2021/b.txt"},
        {"logs/_SUCCESS,logs/.hidden", "logs/_SUCCESS logs/.hidden/a.txt"},
        {"logs/.*", "logs/.hidden/a.txt"},
        {"./logs/none/..//top.txt", "logs/top.txt"},
        {"f/?", "f/* f/1 f/2 f/é"},
        {"f/[1-2], f/[^1-2*] ,f/[!2é*]", "f/1 f/2 f/é f/1"},
        {"f/\\*,f/a\\,b,f/a[,]b", "f/* f/a,b f/a,b"},
        {"f/x[1]", "f/x[1]"},
        {"{f/{2,1{,0},1,9},logs/top.*}", "f/1 f/10 f/2 logs/top.txt"},
        {"file:f/1", "f/1"},
    };
    fixture *f = *state;
    write_tree(f);
    for (size_t i = 0; i < TR_LENGTH(cases); i++)
        assert_string_equal(list(f, cases[i][0]), cases[i][1]);
}

static void absolute_paths_and_file_uris(void **state)
{
    static const char *const prefixes[] = {"", "file:", "file://", "FILE://localhost", "/.."};
    fixture *f = *state;
    write_file(f, "a:b 50%", "");
    const char *path = tr_pool_printf(&f->pool, "%s/a:b 50%%", test_folder());
    for (size_t i = 0; i < TR_LENGTH(prefixes); i++)
        assert_string_equal(list(f, tr_pool_printf(&f->pool, "%s%s*", prefixes[i], path)), path);
    assert_string_equal(list(f, "."), "a:b 50%");
}

static void what_cannot_be_listed_is_an_error(void **state)
{
    fixture *f = *state;
    write_tree(f);
    assert_int_equal(mkdir("empty", 0777), 0);
    assert_string_equal(list(f, "empty"), "");
    assert_fails(f, try_list(f, "empty/*"), "no file matches the input 'empty/*'");
    assert_fails(f, try_list(f, "f/1,f/3"), "the input 'f/3' does not exist");
    assert_fails(f, try_list(f, "f/1/x"), "does not exist");
    assert_fails(f, try_list(f, "f/{1"), "no file matches");
    assert_fails(f, try_list(f, ""), "the path is empty");
    assert_fails(f, try_list(f, "f/1,"), "the path is empty");
    assert_fails(f, try_list(f, "s3a://bucket/key"), "the s3a file system is not supported yet");
    assert_fails(f, try_list(f, "file://f/1"), "not a local path");

    assert_int_equal(mkfifo("f/pipe", 0666), 0);
    assert_fails(f, try_list(f, "f"), "'f/pipe': it is not a file or a folder");
    assert_fails(f, try_list(f, "f/pipe"), "it is not a file or a folder");

    tr_text braces = {0};
    for (int i = 0; i < 40; i++)
        tr_text_printf(&f->pool, &braces, "{a,b}");
    assert_fails(f, try_list(f, braces.chars), "too many paths");
}

static void links_are_followed(void **state)
{
    fixture *f = *state;
    write_file(f, "data/a", "");
    write_file(f, "in/z", "");
    make_link("in/file", "../data/a");
    make_link("in/one", "../data");
    make_link("in/two", "../data");
    assert_string_equal(list(f, "in"), "in/file in/one/a in/two/a in/z");
    assert_string_equal(list(f, "in/*/a"), "in/one/a in/two/a");

    make_link("data/up", "..");
    assert_fails(f, try_list(f, "in"), "links back");
    make_link("dangling", "nothing");
    assert_fails(f, try_list(f, "dangling"), "'dangling': it is a link to nothing");
    assert_fails(f, try_list(f, "dang*"), "it is a link to nothing");
    make_link("self", "self");
    assert_fails(f, try_list(f, "self"), "cannot read 'self'");
}

static void a_location_reaches_a_folder_that_is_still_to_come(void **state)
{
    static const char *const reaching[] = {
        "out/a", "./out//a/",   "out",        ".",          "out/a/part-*",
        "o*/?",  "x,out/{b,a}", "link/out/a", "file:out/a",
    };
    static const char *const missing[] = {"out/ab", "out/b",      "ou", "*/b",
                                          "out/a?", "s3://out/a", ""};
    fixture *f = *state;
    make_link("link", ".");
    for (size_t i = 0; i < TR_LENGTH(reaching); i++)
        assert_true(tr_location_reaches(&f->pool, reaching[i], "out/a"));
    for (size_t i = 0; i < TR_LENGTH(missing); i++)
        assert_false(tr_location_reaches(&f->pool, missing[i], "out/a"));
    assert_true(tr_location_reaches(&f->pool, "l*/out", "link/out"));
    assert_true(
        tr_location_reaches(&f->pool, "out", tr_pool_printf(&f->pool, "%s/out", test_folder())));
}

static void a_file_is_read_as_it_was_listed(void **state)
{
    fixture *f = *state;
    write_file(f, "in", "0123456789");
    tr_file_entries files;
    assert_ok(f, tr_list_files(&f->task, &f->pool, "in", &files));
    assert_int_equal(files.items[0].bytes, 10);

    tr_input input;
    char bytes[4];
    assert_ok(f, tr_input_open(&f->task, files.items, &input));
    assert_ok(f, tr_input_read(&f->task, &input, 6, 4, bytes));
    assert_memory_equal(bytes, "6789", 4);
    write_file(f, "in", "01234567");
    assert_fails(f, tr_input_read(&f->task, &input, 6, 4, bytes), "'in': it has shrunk");
    tr_input_close(&input);

    assert_int_equal(unlink("in"), 0);
    assert_fails(f, tr_input_open(&f->task, files.items, &input), "'in': No such file");
    tr_input_close(&input);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FOLDER_TEST(folders_globs_and_lists),
        FOLDER_TEST(absolute_paths_and_file_uris),
        FOLDER_TEST(what_cannot_be_listed_is_an_error),
        FOLDER_TEST(links_are_followed),
        FOLDER_TEST(a_location_reaches_a_folder_that_is_still_to_come),
        FOLDER_TEST(a_file_is_read_as_it_was_listed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
