/* xt-hudi-content.h: the Parquet file for rows that exist only in logs. */
#pragma once
#include "xt-hudi-cell.h"

/* Writes @rows of @schema, without the top-level fields named in @omitted.
 * @digest: (inout): takes in the columns and every value, but nothing of how they are encoded.
 * Returns: (transfer full): the file. A null in a required column is XT_ERROR_REFUSED. */
GBytes *xt_hudi_content_write(const XtSchema *schema, const char *const *omitted, const GPtrArray *rows,
                              XtDigest *digest, GError **error);
