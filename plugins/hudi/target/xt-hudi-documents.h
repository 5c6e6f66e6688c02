/* xt-hudi-documents.h: the content of a commit's files, apart from the metadata table's records. Each appends to @out.
 */
#pragma once
#include "xt-hudi-plan.h"

/* @indexes: the metadata table's partitions that readers are to use. Keeps what others have set. */
void xt_hudi_put_properties(XtBuffer *out, const XtHudiPlan *plan, const char *indexes);
void xt_hudi_put_metadata_properties(XtBuffer *out, const XtHudiPlan *plan);
void xt_hudi_put_partition_marker(XtBuffer *out, const char *time);
/* The columns by which Hudi 1.x may skip files. */
void xt_hudi_put_index_definitions(XtBuffer *out, const XtHudiPlan *plan);
/* A commit of the metadata table. */
void xt_hudi_put_metadata_commit(XtBuffer *out, gboolean compaction);
/* Makes readers refuse a query as of a time before @first, whose files are no longer listed. */
void xt_hudi_put_clean(XtBuffer *out, const char *time, const char *first, const char *last);
/* A commit that repeats the head; with the new schema, if the layout is about to change. */
void xt_hudi_put_filler(XtBuffer *out, const XtHudiPlan *plan);

/* Writes the replacecommit to the last step of @decision. */
XT_CHECKED gboolean xt_hudi_write_commit(XtHudiDecision *decision, const XtHudiPlan *plan, const char *operation,
                                         GError **error);
