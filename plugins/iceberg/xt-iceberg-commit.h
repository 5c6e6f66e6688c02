/* xt-iceberg-commit.h: one commit to an Iceberg table: the steps of XtTargetOps, and the metadata that they lead to. */
#pragma once
#include "xt-iceberg-clusters.h"
#include "xt-iceberg-rewrite.h"
#include "xt-iceberg-target.h"

/* XtCommit.data. */
typedef struct {
    XtIcebergPlan plan;
    XtIcebergStage stage;
    XtIcebergRewrite *rewrite;
    XtIcebergClusters *clusters;
    GPtrArray *writers; /* for each of the plan's specs, one of data and one of delete manifests */

    GMutex lock;     /* of the next two */
    gboolean *loose; /* by column: a bound was written that no row has */
    gint64 added_bytes;

    /* Once all files are written: */
    gint64 removed_bytes;
    GPtrArray *list;
    char *list_location;
    char *uuid; /* of the table */
    gint64 first_row_id, next_row_id;
} XtIcebergCommit;

gboolean xt_iceberg_commit_begin(XtCommit *commit, GError **error);
gboolean xt_iceberg_commit_observe(XtCommit *commit, const XtFileList *files, GError **error);
gboolean xt_iceberg_commit_plan(XtCommit *commit, GError **error);
gboolean xt_iceberg_commit_remove(XtCommit *commit, const XtFileList *files, GError **error);
gboolean xt_iceberg_commit_add(XtCommit *commit, const XtFileList *files, GError **error);
gboolean xt_iceberg_commit_publish(XtCommit *commit, GError **error);
void xt_iceberg_commit_end(XtCommit *commit);

/* Returns: (transfer full): the table's metadata after a commit whose files are all written. It touches no store. */
JsonObject *xt_iceberg_update_metadata(const XtCommit *commit, GError **error);
