/* xt-hudi-storage-test.h: a job and a scratch folder, for as long as the variable is in scope. */
#pragma once
#include <glib/gstdio.h>

#include "xt-job-private.h"
#include "xt-location.h"
#include "xt-test.h"

#define FIXTURES "unit/plugins/hudi/storage/fixtures/"

typedef struct {
    XtContext *context;
    XtJob *job;
    XtTestFolder *folder;
} Bench;

static inline Bench bench_new(void)
{
    XtContext *context = xt_context_new(2);

    return (Bench){ context, xt_job_new(context, NULL, NULL, NULL), xt_test_folder_new() };
}

static inline void bench_clear(Bench *bench)
{
    xt_test_folder_free(bench->folder);
    xt_job_free(bench->job);
    xt_context_free(bench->context);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Bench, bench_clear)

/* Returns: (transfer full): the location of a scratch file with this @content. */
static inline char *bench_write(const Bench *bench, XtView content)
{
    char *location = xt_location_join(bench->folder, "file");

    g_unlink(location);
    assert_true(g_file_set_contents_full(location, content.len ? content.text : "", (gssize)content.len,
                                         G_FILE_SET_CONTENTS_NONE, 0600, NULL));
    return location;
}
