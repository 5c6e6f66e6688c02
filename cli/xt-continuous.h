/* xt-continuous.h: rounds of syncs at a fixed rate. Each table keeps its own pace: one that is still running sits a
 * round out, and one that fails waits longer each time. */
#pragma once
#include "xt-report.h"
#include "xt-roster.h"
#include "xt-runner.h"

typedef struct XtContinuous XtContinuous;

/* Called before each round. @trouble: why the roster is out of date or incomplete, or NULL. */
typedef void (*XtRoundFunc)(const GPtrArray *datasets, const char *trouble, gpointer data);

/* @roster is loaded, and is loaded again for each later round. */
XtContinuous *xt_continuous_new(XtRoster *roster, GTimeSpan interval, XtReport *report);
/* Returns: (transfer none) */
XtRunner *xt_continuous_runner(XtContinuous *loop);
/* Starts rounds until a signal, or until standard output fails. @on_round may be NULL. */
void xt_continuous_run(XtContinuous *loop, XtRoundFunc on_round, gpointer data);
/* Waits for the syncs that are still running. */
XtExit xt_continuous_finish(XtContinuous *loop);
void xt_continuous_free(XtContinuous *loop);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(XtContinuous, xt_continuous_free)

/* Returns: after how many rounds a sync is tried again, once it has failed @failures times in a row. */
guint64 xt_continuous_backoff(guint failures, GTimeSpan interval);
