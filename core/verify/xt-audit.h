/* xt-audit.h: checking what a table says of its data files against the files themselves. Thread-safe. */
#pragma once
#include "xt-findings.h"
#include "xt-job.h"
#include "xt-survey.h"

typedef struct XtAudit XtAudit;

/* Borrows all. @findings may be NULL, to learn only the layouts. */
XtAudit *xt_audit_new(XtJob *job, const XtTable *table, XtFindings *findings);
void xt_audit_free(XtAudit *audit);

/* Reads the file's footer, notes what contradicts it, and fills in an unknown row count.
 * @layout: (out) (transfer none): how the table reads the file, for as long as @audit lives; NULL if it cannot.
 * Returns: FALSE only if the store fails. */
gboolean xt_audit_file(XtAudit *audit, XtFile *file, const XtLayout **layout, GError **error) XT_CHECKED;
/* Only fills in the row count, which stays unknown if the file is missing or broken. */
gboolean xt_audit_count_rows(XtAudit *audit, XtFile *file, GError **error) XT_CHECKED;
