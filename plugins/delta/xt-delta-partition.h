/* xt-delta-partition.h: which columns partition a target, and the text of their values. */
#pragma once
#include <stdatomic.h>

#include "xt-delta-table.h"

/* Any transform but the identity is a column that XTable added to the schema. We keep those, and add none. */
typedef struct {
    const char *name;      /* borrowed from one of the two schemas */
    const XtField *source; /* in the source's schema */
    XtTransform transform;
} XtDeltaPartition;

typedef struct {
    GArray *columns; /* of XtDeltaPartition */
    /* Some files lack a column that is no partition column. They read right only if it is null for them. */
    gboolean must_probe;
} XtDeltaPartitioning;

/* Finds what the target's partition column @name stands for. Returns: FALSE if nothing in @schema does. */
gboolean xt_delta_partition_bind(const XtSchema *schema, const char *name, XtDeltaPartition *partition);
/* Appends the value of @file, or nothing for null. Returns: FALSE if it has none that Delta can hold. */
gboolean xt_delta_partition_put(const XtDeltaPartition *partition, const XtFile *file, XtBuffer *out);
/* The type of a column that XTable added. */
XtType xt_delta_partition_added_type(XtTransform transform);

/* Sets @spoiled, which goes by XtField.column, for each identity partition of @file that Delta cannot hold. */
void xt_delta_partitioning_observe(const XtFile *file, atomic_bool *spoiled);
/* Chooses from the commit's survey, and keeps the order of @old (nullable). With @only_needed it adds no column to
 * those of @old unless files lack it. Fails with XT_ERROR_REFUSED if they lack one that cannot partition the table. */
gboolean xt_delta_partitioning_choose(XtDeltaPartitioning *partitioning, const XtCommit *commit,
                                      const XtDeltaTable *old, const atomic_bool *spoiled, gboolean only_needed,
                                      GError **error) XT_CHECKED;
gboolean xt_delta_partitioning_has(const XtDeltaPartitioning *partitioning, const XtField *field);
void xt_delta_partitioning_clear(XtDeltaPartitioning *partitioning);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(XtDeltaPartitioning, xt_delta_partitioning_clear)
