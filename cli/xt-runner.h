/* xt-runner.h: works on tables on worker threads, and hands their results back on the thread that made it.
 * While a runner exists, SIGINT and SIGTERM stop it. A second SIGINT ends the process at once. */
#pragma once
#include "xt-console.h"
#include "xt-crew.h"
#include "xt-dataset.h"

typedef struct XtRunner XtRunner;

/* What is done to each table. */
typedef struct {
    gpointer (*run)(XtContext *context, const XtRequest *request, XtEventFunc on_event, gpointer data);
    gboolean (*has_failed)(gconstpointer result);
    GDestroyNotify free_result;
} XtErrand;

/* Its results are XtResult. */
extern const XtErrand xt_sync_errand;

/* @tag is what xt_runner_start() was given. @result is NULL if the runner was stopped before the errand succeeded. */
typedef void (*XtRunnerFunc)(gpointer tag, gconstpointer result, gpointer data);

/* Runs as many tables at a time as @context has threads. @context and @console must outlive the runner. */
XtRunner *xt_runner_new(const XtErrand *errand, XtContext *context, XtConsole *console, XtRunnerFunc on_done,
                        gpointer data);

/* A program that has other work for the runner's threads. */
typedef struct {
    /* Returns: (transfer full): the table's key in the crew, or NULL. */
    char *(*key_of)(const XtDataset *dataset, gpointer data);
    /* Called on the worker, while the table still has its turn. */
    void (*saw)(const XtDataset *dataset, gconstpointer result, gpointer data);
    gboolean is_patient; /* stopping the runner leaves it to the host to cancel the context */
    gpointer data;
} XtHost;

/* Call before any table is started. Returns: (transfer none): the runner's threads. */
XtCrew *xt_runner_share(XtRunner *runner, const XtHost *host);
/* Queues a table. If @labelled, its messages name the table. */
void xt_runner_start(XtRunner *runner, XtDataset *dataset, gboolean labelled, gpointer tag);
/* Hands back results until none is outstanding. */
void xt_runner_drain(XtRunner *runner);
/* Hands back results until the monotonic time @deadline. Returns: FALSE, at once, when the runner is stopped. */
gboolean xt_runner_wait_until(XtRunner *runner, gint64 deadline);
/* Cancels the running errands, and drops the queued ones. */
void xt_runner_stop(XtRunner *runner);
/* No table may be outstanding. */
void xt_runner_free(XtRunner *runner);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(XtRunner, xt_runner_free)

/* Runs each of @datasets once, with its position as the tag. Returns: the signal that stopped that, or 0. */
int xt_runner_run_all(const XtErrand *errand, XtContext *context, XtConsole *console, const GPtrArray *datasets,
                      XtRunnerFunc on_done, gpointer data);
