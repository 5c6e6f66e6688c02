/* xt-hudi-snapshot.h: all that is needed to give the files of one version. Threads may share it. */
#pragma once
#include "xt-hudi-evolution.h"
#include "xt-hudi-merged.h"
#include "xt-hudi-partitioning.h"
#include "xt-hudi-rules.h"

typedef struct {
    XtHudiTable *source;
    const XtHudiRevision *version;
    const XtTable *table; /* the core owns it */
    const char *avro;     /* its schema as Hudi recorded it, or NULL; @source owns it */
    gboolean external;    /* xt_hudi_table_is_external() */
    GStrv unstored;       /* the columns that only folder names hold */
    XtHudiPartitioning *partitioning;
    XtHudiEvolution *evolution; /* NULL without schema on read */
    XtHudiRules *rules;         /* NULL if logs cannot be merged */
    GError *no_rules;           /* and why, which matters only once a log is live */
    XtAvroCache *avro_cache;
    XtHudiMergeCache *merges;

    XtHudiRevision *older; /* private: @version, unless it is the newest */
} XtHudiSnapshot;

/* XtSourceOps.load and unload. The former leaves an XtHudiSnapshot in XtSnapshot.data. */
XT_CHECKED gboolean xt_hudi_snapshot_load(XtSnapshot *loaded, GError **error);
void xt_hudi_snapshot_unload(XtSnapshot *loaded);

/* Sets what the listed @name of a base file tells of @file: its format, and the schema that it was written with. */
void xt_hudi_snapshot_describe(const XtHudiSnapshot *snapshot, XtView name, XtFile *file);
