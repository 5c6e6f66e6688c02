/* xt-delta-scan.h: turns file actions into the model's files, and emits them. */
#pragma once
#include "xt-delta-action.h"
#include "xt-delta-log.h"
#include "xt-delta-table.h"

typedef struct {
    const XtDeltaLog *log;
    const XtTable *model;
    const XtDeltaTable *table;
    XtScan *scan;
    gboolean ignores_stats; /* the table's writer is known for wrong ones */
} XtDeltaScan;

/* What replay has to read for @scan. */
XtDeltaReadFlags xt_delta_scan_read_flags(const XtDeltaScan *scan);
/* An XtDeltaActionsFunc for an XtDeltaScan. XtFile.native is the `add` as a line of JSON, without statistics. */
gboolean xt_delta_scan_emit(XtDeltaActions *actions, gpointer data, GError **error) XT_CHECKED;
