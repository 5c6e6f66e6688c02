/* xt-iceberg-insight.h: the members of XtInsightOps. */
#pragma once
#include "xt-plugin.h"

XT_CHECKED gboolean xt_iceberg_versions(XtSource *source, XtHistoryFlags flags, XtVersionFunc func, gpointer data,
                                        GError **error);
