/* xt-hudi-insight.h: the members of XtInsightOps. */
#pragma once
#include "xt-insight.h"

XT_CHECKED gboolean xt_hudi_versions(XtSource *source, XtHistoryFlags flags, XtVersionFunc func, gpointer data,
                                     GError **error);
XT_CHECKED gboolean xt_hudi_manifests(XtSnapshot *loaded, XtJsonFunc func, gpointer data, GError **error);
gboolean xt_hudi_knows_file(const char *location, XtView start);
XT_CHECKED gboolean xt_hudi_dump(XtJob *job, const char *location, XtJsonFunc func, gpointer data, GError **error);
void xt_hudi_native(const XtSnapshot *loaded, char **path, char **schema);
