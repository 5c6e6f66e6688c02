/* xt-iceberg-rewrite.h: what becomes of a table's manifests in one commit. Most are kept as they are; those that lose
 * entries are written anew, and small ones are merged. */
#pragma once
#include "xt-iceberg-plan.h"
#include "xt-iceberg-writer.h"

typedef struct XtIcebergRewrite XtIcebergRewrite;

/* All arguments must outlive it. With @removes_all, every entry goes. */
XtIcebergRewrite *xt_iceberg_rewrite_new(XtIcebergStage *stage, const XtIcebergPlan *plan, const GPtrArray *list,
                                         XtAvroCache *cache, gboolean removes_all);
/* Notes data files to remove, together with their delete files. Thread-safe. */
XT_CHECKED gboolean xt_iceberg_rewrite_remove(XtIcebergRewrite *rewrite, const XtFileList *files, GError **error);
/* Writes the manifests that change, and adds them and the kept ones to @list. Fails with XT_ERROR_REPLAN if a file to
 * remove is not there. @removed_bytes: (out): the size of the files that went. */
XT_CHECKED gboolean xt_iceberg_rewrite_finish(XtIcebergRewrite *rewrite, GPtrArray *list, gint64 *removed_bytes,
                                              GError **error);
void xt_iceberg_rewrite_free(XtIcebergRewrite *rewrite);
