/* xt-delta-insight.h: the members of XtInsightOps. */
#pragma once
#include "xt-plugin.h"

gboolean xt_delta_versions(XtSource *source, XtHistoryFlags flags, XtVersionFunc func, gpointer data,
                           GError **error) XT_CHECKED;
gboolean xt_delta_manifests(XtSnapshot *snapshot, XtJsonFunc func, gpointer data, GError **error) XT_CHECKED;
gboolean xt_delta_knows_file(const char *location, XtView start);
gboolean xt_delta_dump(XtJob *job, const char *location, XtJsonFunc func, gpointer data, GError **error) XT_CHECKED;
void xt_delta_native(const XtSnapshot *snapshot, char **path, char **schema);
