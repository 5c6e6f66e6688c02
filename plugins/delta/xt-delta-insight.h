/* xt-delta-insight.h: the members of XtInsightOps. */
#pragma once
#include "xt-plugin.h"

gboolean xt_delta_versions(XtSource *source, XtHistoryFlags flags, XtVersionFunc func, gpointer data,
                           GError **error) XT_CHECKED;
