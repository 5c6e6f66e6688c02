/* xt-selection.h: the live files of a snapshot that pass the option "partition", each with its row count. */
#pragma once
#include "xt-enquiry.h"

/* Fails with XT_ERROR_USAGE if the filter names something that none of @tables, which ends with NULL, partitions by. */
gboolean xt_selection_check(const XtEnquiry *enquiry, const XtTable *const *tables, GError **error) XT_CHECKED;
gboolean xt_selection_has(const XtEnquiry *enquiry, const XtFile *file);

/* Called on any thread, several at once. */
typedef gboolean (*XtFilesFunc)(const XtFileList *files, gpointer data, GError **error);

gboolean xt_selection_scan(XtEnquiry *enquiry, XtSnapshot *snapshot, XtFilesFunc func, gpointer data,
                           GError **error) XT_CHECKED;

/* The members "partition", as one text, and "values". */
void xt_selection_write_partition(XtJsonWriter *json, const XtFile *file);
