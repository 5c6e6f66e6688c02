/* xt-report.h: the results of a run, as lines for people or JSON for programs, and as an exit status.
 * One thread at a time. */
#pragma once
#include "xt-program.h"

typedef struct XtReport XtReport;

/* @console must outlive the report. */
XtReport *xt_report_new(XtConsole *console, gboolean json);
/* Tells of one table: at once in lines, and at @position among the tables of the JSON document.
 * @label names the table; it is NULL if the run has no other. */
void xt_report_add_table(XtReport *report, guint position, const char *label, const XtResult *result);
/* Whether the sync failed or changed anything. */
gboolean xt_report_is_news(const XtResult *result);
/* Tells of what stops the whole run. @status is XT_STATUS_INVALID or XT_STATUS_FAILED. */
void xt_report_add_error(XtReport *report, XtStatus status, const char *message);
/* Prints the JSON document, if one was asked for, and empties the report. Returns: the status of what it held. */
XtExit xt_report_finish(XtReport *report);
void xt_report_free(XtReport *report);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(XtReport, xt_report_free)

static inline gboolean xt_status_is_success(XtStatus status)
{
    return status <= XT_STATUS_SKIPPED;
}
