/* xt-hudi-insight.h: the members of XtInsightOps. */
#pragma once
#include "xt-insight.h"

XT_CHECKED gboolean xt_hudi_versions(XtSource *source, XtHistoryFlags flags, XtVersionFunc func, gpointer data,
                                     GError **error);
