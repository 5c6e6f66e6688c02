/* xt-open.h: the lives of the sources, snapshots and targets that the core allocates for plugins. */
#pragma once
#include "xt-loader.h"

/* @settings: the members of XtSource that come before open(). Its strings must outlive the result. */
XtSource *xt_source_open(const XtFormat *format, const XtSource *settings, GError **error);
const XtFormat *xt_source_format(const XtSource *source);
void xt_source_close(XtSource *source);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(XtSource, xt_source_close)

XtSnapshot *xt_snapshot_load(XtSource *source, const char *token, GError **error);
/* Sends the live files to @receive, or with @changes what the snapshot's commit changed. */
gboolean xt_snapshot_scan(XtSnapshot *snapshot, gboolean changes, XtScanFlags flags, XtBatchFunc receive, gpointer data,
                          GError **error) XT_CHECKED;
void xt_snapshot_unload(XtSnapshot *snapshot);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(XtSnapshot, xt_snapshot_unload)

/* @settings: the members of XtTarget that come before open(), but for the side folder. */
XtTarget *xt_target_open(const XtFormat *format, const XtTarget *settings, GError **error);
/* Lets the job write and delete the target's own files, once it is known to be no one else's. */
void xt_target_claim(const XtTarget *target);
void xt_target_close(XtTarget *target);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(XtTarget, xt_target_close)
