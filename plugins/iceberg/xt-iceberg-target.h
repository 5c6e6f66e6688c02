/* xt-iceberg-target.h: writing Iceberg tables. */
#pragma once
#include "xt-iceberg-head.h"
#include "xt-iceberg-list.h"

extern const XtTargetOps xt_iceberg_target_ops;

/* The property that says what our last commit left current: xt_iceberg_target_mark(). */
#define XT_ICEBERG_MARK_KEY "xtkit.head"
/* In the summary of our snapshots. */
#define XT_ICEBERG_ENGINE_KEY "engine-name"
#define XT_ICEBERG_ENGINE "xtkit"

/* XtTarget.data. */
typedef struct {
    XtIcebergHead head;
    /* NULL if there is no table. For a damaged one, the newest version that can be read, if any. */
    XtIcebergMetadata *metadata;
    GPtrArray *list;    /* of the current snapshot; empty unless a sync wrote the table and it is whole */
    gboolean inherited; /* XTable made the last commit */
    char *metadata_folder;
    XtAvroCache *cache;
} XtIcebergTarget;

/* Returns: (transfer full) */
char *xt_iceberg_target_mark(const char *watermark, gint64 snapshot_id, gint32 schema_id, gint32 spec_id);
/* Returns: (transfer full): what someone else has done to the table of @metadata since the last sync, or NULL. */
char *xt_iceberg_target_foreign_change(XtIcebergMetadata *metadata);

XT_CHECKED gboolean xt_iceberg_upkeep(XtTarget *target, GError **error);
