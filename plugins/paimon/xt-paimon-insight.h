/* xt-paimon-insight.h: what stands behind XtInsightOps. */
#pragma once
#include "xt-paimon-log.h"

XT_CHECKED gboolean xt_paimon_versions(XtPaimonLog *log, XtHistoryFlags flags, XtVersionFunc func, gpointer data,
                                       GError **error);
XT_CHECKED gboolean xt_paimon_list_manifests(XtSnapshot *snapshot, XtJsonFunc func, gpointer data, GError **error);
gboolean xt_paimon_knows_file(const char *location, XtView start);
XT_CHECKED gboolean xt_paimon_dump(XtJob *job, const char *location, XtJsonFunc func, gpointer data, GError **error);
