/* xt-compare.h: how a target differs from one version of its source. */
#pragma once
#include "xt-ledger.h"

gboolean xt_compare(const XtLedger *source, const XtLedger *target, XtFindings *findings, GError **error) XT_CHECKED;
