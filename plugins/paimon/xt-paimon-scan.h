/* xt-paimon-scan.h: emits the files of a version, or what one commit changed. */
#pragma once
#include "xt-paimon-merge.h"

typedef struct {
    const XtPaimonVersion *version;
    const XtTable *table; /* the version's */
    XtPaimonMerger *merger;
    XtScan *scan;
} XtPaimonScan;

XT_CHECKED gboolean xt_paimon_scan_all(const XtPaimonScan *scan, GError **error);
/* @previous has the same snapshot, or the one before it. Fails as XtSourceOps.changes does. */
XT_CHECKED gboolean xt_paimon_scan_changes(const XtPaimonScan *scan, const XtPaimonVersion *previous, GError **error);
