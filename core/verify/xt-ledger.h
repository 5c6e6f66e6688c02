/* xt-ledger.h: the live files of one snapshot, sorted by place in bounded memory, so that two can be walked in step. */
#pragma once
#include "xt-audit.h"
#include "xt-open.h"

typedef enum {
    XT_LEDGER_DEEP = 1 << 0,    /* audit every file */
    XT_LEDGER_AS_READ = 1 << 1, /* take even doubtful values as the format's readers do */
} XtLedgerFlags;

typedef struct {
    XtSnapshot *snapshot;
    XtAudit *audit;
    XtSpool *spool;
    XtTotals totals;
} XtLedger;

/* Borrows all. @target is NULL unless the snapshot is a target's. @findings (nullable) gets what the files contradict,
 * and each that is listed twice. */
XtLedger *xt_ledger_new(XtSnapshot *snapshot, const XtTarget *target, XtLedgerFlags flags, XtFindings *findings,
                        GError **error);
void xt_ledger_free(XtLedger *ledger);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(XtLedger, xt_ledger_free)

/* Valid until the next is read. */
typedef struct {
    XtFile file; /* with no statistics and no mask */
    guint64 deleted;
    XtDigest mask;
    const XtLayout *layout; /* NULL unless it was audited */
} XtLedgerEntry;

static inline gint64 xt_ledger_live_rows(const XtLedgerEntry *entry)
{
    return entry->file.rows < 0 ? -1 : MAX(entry->file.rows - (gint64)entry->deleted, 0);
}

/* Gets each place that either ledger lists, in order, with NULL for the side that does not. An entry that repeats the
 * one before it comes alone, with @is_repeat. */
typedef gboolean (*XtLedgerFunc)(const XtLedgerEntry *left, const XtLedgerEntry *right, gboolean is_repeat,
                                 gpointer data, GError **error);

/* @right may be NULL, as an empty ledger. */
gboolean xt_ledgers_walk(const XtLedger *left, const XtLedger *right, XtLedgerFunc func, gpointer data,
                         GError **error) XT_CHECKED;

/* Adds one file; an unknown count makes the total unknown. */
void xt_totals_add_file(XtTotals *totals, const XtFile *file);
void xt_totals_add(XtTotals *totals, const XtTotals *more);
