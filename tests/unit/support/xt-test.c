#include "xt-test.h"

#include <ftw.h>
#include <stdio.h>

void xt_test_fail(const char *message, const char *file, int line)
{
    print_error("%s\n", message);
    _fail(file, line);
    g_abort();
}

void xt_test_assert_error(const GError *error, XtError code, const char *part, const char *file, int line)
{
    if (!error)
        xt_test_fail("no error was reported", file, line);
    if (!xt_error_is(error, code) || !strstr(error->message, part))
        xt_test_fail(g_strdup_printf("error %d \"%s\" is not %d \"%s\"", error->code, error->message, code, part), file,
                     line);
}

void xt_test_assert_view(XtView got, XtView want, const char *file, int line)
{
    if (!xt_view_equal(got, want))
        xt_test_fail(g_strdup_printf("\"%.*s\" is not \"%.*s\"", XT_VIEW_ARGS(got), XT_VIEW_ARGS(want)), file, line);
}

int xt_test_run_rows(const char *group, const void *rows, gsize count, gsize size, CMUnitTestFunction func)
{
    g_autofree struct CMUnitTest *tests = g_new0(struct CMUnitTest, count);

    for (gsize i = 0; i < count; i++) {
        gpointer row = (char *)rows + i * size;

        tests[i] = (struct CMUnitTest){ .name = *(const char **)row, .test_func = func, .initial_state = row };
    }
    return _cmocka_run_group_tests(group, tests, count, NULL, NULL);
}

GBytes *xt_test_read(const char *path)
{
    const char *root = g_getenv("XT_TEST_SOURCE_DIR");
    g_autofree char *file = g_build_filename(root ? root : "tests", path, NULL);
    g_autoptr(GError) error = NULL;
    g_autofree char *content = NULL;
    gsize len;

    assert_ok(g_file_get_contents(file, &content, &len, &error), error);
    return g_bytes_new(content, len); /* the exact size, so that ASan sees an overread */
}

XtTestFolder *xt_test_folder_new(void)
{
    g_autoptr(GError) error = NULL;
    char *folder = g_dir_make_tmp("xt-test-XXXXXX", &error);

    assert_ok(folder, error);
    return folder;
}

static int remove_entry(const char *path, const struct stat *info, int kind, struct FTW *walk)
{
    return remove(path);
}

void xt_test_folder_free(XtTestFolder *folder)
{
    nftw(folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
    g_free(folder);
}

void xt_test_write(const char *folder, const char *name, XtView content)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    g_autofree char *parent = g_path_get_dirname(path);
    g_autoptr(GError) error = NULL;

    assert_int_equal(g_mkdir_with_parents(parent, 0777), 0);
    remove(path); /* GLib 2.74 leaves the tail of a longer file in place */
    assert_ok(g_file_set_contents_full(path, content.len ? content.text : "", (gssize)content.len,
                                       G_FILE_SET_CONTENTS_NONE, 0666, &error),
              error);
}
