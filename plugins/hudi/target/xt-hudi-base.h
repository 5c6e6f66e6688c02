/* xt-hudi-base.h: new base files for the metadata table. They list the table as it stands, so that they may take effect
 * before the commit does, but without the files that only expired versions have. */
#pragma once
#include "xt-hudi-head.h"
#include "xt-hudi-metadata.h"
#include "xt-hudi-names.h"

/* Adds @marks to each file that the completed @commit replaced, or with 0 only looks. @had gets the marks that they
 * had, and @keys (nullable) their XtHudiFileKey, until it has XT_HUDI_MOST_GONE. */
XT_CHECKED gboolean xt_hudi_base_mark_replaced(XtJob *job, const XtHudiTimeline *timeline, const XtHudiInstant *commit,
                                               XtDigestSet *files, guint8 marks, GArray *keys, guint8 *had,
                                               GError **error);

/* Leaves out the files marked as gone. @first is the oldest commit that stays. */
XT_CHECKED gboolean xt_hudi_base_write_files(XtHudiMetadata *metadata, const XtHudiTimeline *timeline,
                                             const char *first, const XtHudiClashes *clashes, XtHFileWriter *writer,
                                             GError **error);

/* Adds what XTable listed to @change. The live files that the commit leaves alone get statistics from their footers,
 * since XTable's may lack columns and cannot say "unknown". */
XT_CHECKED gboolean xt_hudi_base_inherit(const XtCommit *commit, const XtHudiTimeline *timeline,
                                         XtHudiMetadata *metadata, XtHudiChange *change, GError **error);
