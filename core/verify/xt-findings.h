/* xt-findings.h: what is wrong with one table. All are counted, and the first few are kept, in an order that does not
 * depend on threads. Thread-safe. */
#pragma once
#include "xtkit.h"

/* In the order of the report: a cause comes before its effects. */
typedef enum {
    XT_FAULT_SCHEMA,
    XT_FAULT_MISSING_DATA,
    XT_FAULT_BROKEN_DATA,
    XT_FAULT_MISSING_FILE,
    XT_FAULT_EXTRA_FILE,
    XT_FAULT_DOUBLED_FILE,
    XT_FAULT_FILE_SIZE,
    XT_FAULT_ROW_COUNT,
    XT_FAULT_DELETES,
    XT_FAULT_PARTITION_VALUE,
    XT_FAULT_COLUMN_ID,
    XT_FAULT_BOUND,
    XT_FAULT_NULL_COUNT,
    XT_FAULT_PARTITION_ROWS,
    XT_FAULT_KINDS,
} XtFaultKind;

typedef struct XtFindings XtFindings;

XtFindings *xt_findings_new(void);
/* @findings, @file and @column may be NULL. Without the first, nothing is noted. */
void xt_findings_add(XtFindings *findings, XtFaultKind kind, const char *file, const char *column, const char *format,
                     ...) G_GNUC_PRINTF(5, 6);
guint64 xt_findings_count(const XtFindings *findings, XtFaultKind kind);
/* Moves them into @check. */
void xt_findings_hand_over(XtFindings *findings, XtFormatCheck *check);
void xt_findings_free(XtFindings *findings);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(XtFindings, xt_findings_free)

void xt_finding_free(gpointer data);
