/* xt-continuous.h: rounds of syncs at a fixed rate. Each table keeps its own pace: one that is still running sits a
 * round out, and one that fails waits longer each time. */
#pragma once
#include "xt-report.h"
#include "xt-roster.h"

/* @roster is loaded, and is loaded again for each later round. Runs until a signal, or until standard output fails. */
XtExit xt_continuous_run(XtRoster *roster, GTimeSpan interval, XtReport *report);

/* Returns: after how many rounds a sync is tried again, once it has failed @failures times in a row. */
guint64 xt_continuous_backoff(guint failures, GTimeSpan interval);
