/* xt-test.h: what every unit test needs beside cmocka. */
#pragma once
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "xt-error.h"
#include "xt-view.h"

/* cmocka does not declare that a failed assertion never returns, which the analyzer needs to know. */
#ifdef __clang_analyzer__
#undef assert_true
#undef assert_non_null
#define assert_true(condition) g_assert(condition)
#define assert_non_null(pointer) g_assert((pointer) != NULL)
#endif

/* `assert_ok(xt_call(&error), error)`: shows the message if the call failed. */
#define assert_ok(call, error)                                                                                         \
    do {                                                                                                               \
        if (!(call))                                                                                                   \
            xt_test_fail((error) ? (error)->message : "failed with no error", __FILE__, __LINE__);                     \
    } while (0)

/* @error has this code, and its message holds @part. */
#define assert_error(error, code, part) xt_test_assert_error((error), (code), (part), __FILE__, __LINE__)
#define assert_view(view, want) xt_test_assert_view((view), xt_view_of(want), __FILE__, __LINE__)

/* Runs @func once per row of the array @cases, each under the name in the row's first member, with the row in
 * `*state`. Evaluates to the number of failures. */
#define xt_test_run_cases(cases, func) xt_test_run_rows(#func, (cases), G_N_ELEMENTS(cases), sizeof(cases)[0], (func))

G_NORETURN void xt_test_fail(const char *message, const char *file, int line);
void xt_test_assert_error(const GError *error, XtError code, const char *part, const char *file, int line);
void xt_test_assert_view(XtView got, XtView want, const char *file, int line);
int xt_test_run_rows(const char *group, const void *rows, gsize count, gsize size, CMUnitTestFunction func);

/* Returns: (transfer full): the content of a file, by its path below tests/. */
GBytes *xt_test_read(const char *path);

/* An empty folder, removed with all in it: `g_autoptr(XtTestFolder) folder = xt_test_folder_new();` */
typedef char XtTestFolder;
XtTestFolder *xt_test_folder_new(void);
void xt_test_folder_free(XtTestFolder *folder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(XtTestFolder, xt_test_folder_free)

/* Writes @folder/@name, and the folders on the way. */
void xt_test_write(const char *folder, const char *name, XtView content);
