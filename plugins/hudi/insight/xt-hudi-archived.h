/* xt-hudi-archived.h: the completed instants that have left the active timeline, in any table version. */
#pragma once
#include "xt-hudi-table.h"

/* @commit: the metadata of a write, if it was asked for and can be read; else NULL. All is borrowed for the call. */
typedef void (*XtHudiArchivedFunc)(XtView time, XtView action, const XtHudiCommit *commit, gpointer data);

/* Calls @func in no promised order, and perhaps twice for an instant. A file that is damaged, or that an archiver has
 * merged away meanwhile, gives a warning. */
XT_CHECKED gboolean xt_hudi_archived_for_each(const XtHudiTable *table, gboolean with_commits, XtHudiArchivedFunc func,
                                              gpointer data, GError **error);
