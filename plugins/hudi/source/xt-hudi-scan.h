/* xt-hudi-scan.h: XtSourceOps.scan and changes, for a snapshot that xt-hudi-snapshot.h has loaded. */
#pragma once
#include "xt-source.h"

XT_CHECKED gboolean xt_hudi_scan(XtSnapshot *loaded, XtScan *scan, GError **error);
XT_CHECKED gboolean xt_hudi_changes(XtSnapshot *loaded, XtScan *scan, GError **error);
