/* xt-partitions.h: making a catalog's partitions those of a snapshot. */
#pragma once
#include "xt-link.h"

/* @entry: as it was loaded. Adds what it changes to the counts of @result. */
gboolean xt_partitions_reconcile(XtLink *link, const XtTableName *name, const XtCatalogEntry *entry,
                                 XtSnapshot *snapshot, XtRegistration *result, GError **error) XT_CHECKED;
