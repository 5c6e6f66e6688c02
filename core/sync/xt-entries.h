/* xt-entries.h: the live entries of one target, as digests of path, size, partition and mask, to be matched with the
 * source's files. The calls that take a file may run on many threads at once. */
#pragma once
#include "xt-step.h"

typedef struct XtEntries XtEntries;

/* Scans the lane's target, unless there is none or it is damaged. Without a state of ours, the entries are also checked
 * against the data files, and those that are wrong will match nothing. If the scan finds damage, that is noted in the
 * lane, and there are no entries. */
XtEntries *xt_entries_read(const XtStep *step, XtLane *lane, GError **error);
void xt_entries_free(XtEntries *entries);

guint64 xt_entries_count(const XtEntries *entries);
guint64 xt_entries_matched(const XtEntries *entries);
/* Marks the entry for the source's @file, if there is one, as one to keep. */
void xt_entries_match(XtEntries *entries, const XtFile *file);
gboolean xt_entries_keep(const XtEntries *entries, const XtFile *file);

/* Sends the lane's commit every entry that matched nothing, or all if it is a rewrite.
 * @source_paths: the digests of xt_step_path_key() of the source's files. */
gboolean xt_entries_send_removals(XtEntries *entries, XtDigestSet *source_paths, GError **error) XT_CHECKED;
