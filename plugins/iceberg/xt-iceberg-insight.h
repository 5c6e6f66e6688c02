/* xt-iceberg-insight.h: the members of XtInsightOps. */
#pragma once
#include "xt-plugin.h"

XT_CHECKED gboolean xt_iceberg_versions(XtSource *source, XtHistoryFlags flags, XtVersionFunc func, gpointer data,
                                        GError **error);
XT_CHECKED gboolean xt_iceberg_manifests(XtSnapshot *snapshot, XtJsonFunc func, gpointer data, GError **error);
gboolean xt_iceberg_knows_file(const char *location, XtView start);
XT_CHECKED gboolean xt_iceberg_dump(XtJob *job, const char *location, XtJsonFunc func, gpointer data, GError **error);
void xt_iceberg_native(const XtSnapshot *snapshot, char **path, char **schema);
