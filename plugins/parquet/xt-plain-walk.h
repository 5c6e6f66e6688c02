/* xt-plain-walk.h: finds the data files below a folder, and tells them from everything else that lies there. */
#pragma once
#include "xt-plain-listing.h"

/* Whether a file or subfolder of @folder, a path from the root, may hold rows. */
gboolean xt_plain_is_data(XtView folder, const XtEntry *entry);

/* @tables: gets the location (a string that it frees) of each folder that holds some table format's metadata.
 * Returns: (transfer full) */
XtPlainListing *xt_plain_walk(XtJob *job, const char *root, GPtrArray *tables, GError **error);
