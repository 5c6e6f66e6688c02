/* xt-runner.h: syncs tables on worker threads, and hands their results back on the thread that made it.
 * While a runner exists, SIGINT and SIGTERM stop it. A second SIGINT ends the process at once. */
#pragma once
#include "xt-console.h"
#include "xt-dataset.h"

typedef struct XtRunner XtRunner;

/* @tag is what xt_runner_start() was given. @result is NULL if the runner was stopped before the sync succeeded. */
typedef void (*XtRunnerFunc)(gpointer tag, const XtResult *result, gpointer data);

/* Runs as many tables at a time as @context has threads. @context and @console must outlive the runner. */
XtRunner *xt_runner_new(XtContext *context, XtConsole *console, XtRunnerFunc on_done, gpointer data);
/* Queues a sync. If @labelled, its messages name the table. */
void xt_runner_start(XtRunner *runner, XtDataset *dataset, gboolean labelled, gpointer tag);
/* Hands back results until none is outstanding. */
void xt_runner_drain(XtRunner *runner);
/* Hands back results until the monotonic time @deadline. Returns: FALSE, at once, when the runner is stopped. */
gboolean xt_runner_wait_until(XtRunner *runner, gint64 deadline);
/* Cancels the running syncs, and drops the queued ones. */
void xt_runner_stop(XtRunner *runner);
/* Returns: the signal that stopped the runner, or 0. */
int xt_runner_signal(const XtRunner *runner);
/* No sync may be outstanding. */
void xt_runner_free(XtRunner *runner);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(XtRunner, xt_runner_free)
