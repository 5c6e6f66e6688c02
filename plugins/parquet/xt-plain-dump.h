/* xt-plain-dump.h: the footer of any Parquet file as JSON. These are members of XtInsightOps. */
#pragma once
#include "xt-plugin.h"

gboolean xt_plain_knows_file(const char *location, XtView start);
XT_CHECKED gboolean xt_plain_dump(XtJob *job, const char *location, XtJsonFunc func, gpointer data, GError **error);
