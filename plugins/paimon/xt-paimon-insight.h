/* xt-paimon-insight.h: what stands behind XtInsightOps. */
#pragma once
#include "xt-paimon-log.h"

XT_CHECKED gboolean xt_paimon_versions(XtPaimonLog *log, XtHistoryFlags flags, XtVersionFunc func, gpointer data,
                                       GError **error);
