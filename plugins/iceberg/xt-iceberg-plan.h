/* xt-iceberg-plan.h: how one commit expresses the source's table. */
#pragma once
#include "xt-iceberg-mapping.h"
#include "xt-iceberg-spec.h"

/* The property that is set while the table's field ids are the source's own. */
#define XT_ICEBERG_SOURCE_IDS_KEY "xtkit.source-ids"

/* Where the files of one of the source's specs go. */
typedef struct {
    const XtIcebergSpec *spec; /* NULL if the table has none for them */
    guint spec_index;
    guint *from; /* for each of its fields, the position in the source's spec */
} XtIcebergRoute;

/* Start from `g_auto(XtIcebergPlan) plan = { 0 };`. */
typedef struct {
    gint32 format;
    XtSchema *schema; /* the source's, field for field, with the target's ids and types */
    char *schema_json;
    gint32 schema_id;
    gboolean schema_is_new;
    gint32 last_column_id;
    gboolean has_source_ids;
    char *mapping; /* NULL: as it was */

    GPtrArray *specs;       /* of XtIcebergSpec: all that the table will list */
    XtIcebergRoute *routes; /* by XtSpec.index */
    guint route_count;
    gint32 spec_id;
    gint32 last_partition_id;

    /* The earlier snapshots would no longer read as they did, so they expire. */
    gboolean drops_history;
    /* And no entry, schema or spec of theirs is kept. */
    gboolean starts_over;
} XtIcebergPlan;

/* Sets XtCommit.rewrite if the old entries do not suit the plan. */
XT_CHECKED gboolean xt_iceberg_plan_make(XtIcebergPlan *plan, XtCommit *commit, GError **error);
void xt_iceberg_plan_clear(XtIcebergPlan *plan);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(XtIcebergPlan, xt_iceberg_plan_clear)

/* Refuses what Spark would read wrongly, and names the other readers that fail. */
XT_CHECKED gboolean xt_iceberg_limits_check(const XtIcebergPlan *plan, const XtCommit *commit, GError **error);
