/* xt-listed-folders.h: a catalog's table of plain files is its partitions, but we read it as its folder. */
#pragma once
#include "xt-link.h"

/* Fails with XT_ERROR_REFUSED unless the table's partitions, if it has any, hold just the files below @root, or the
 * user accepts that risk. */
gboolean xt_listed_folders_check(XtLink *link, const XtTableName *name, const char *root, GError **error) XT_CHECKED;
