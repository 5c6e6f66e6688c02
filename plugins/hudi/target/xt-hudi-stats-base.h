/* xt-hudi-stats-base.h: a new base file for `column_stats`, as xt-hudi-base.h has them for `files`. */
#pragma once
#include "xt-hudi-names.h"

/* Writes the records of @listed (nullable), but for those of the files marked as gone. @listed must outlive @writer. */
XT_CHECKED gboolean xt_hudi_stats_base_write(const XtHudiIndex *listed, const XtHudiClashes *clashes,
                                             XtHFileWriter *writer, GError **error);
