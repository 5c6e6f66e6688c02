/* xt-hudi-metadata.h: reads the metadata table, which lists a table's files and holds their column statistics.
 * Table versions 6, 8 and 9. Once open, it may serve several threads. Errors name the file. */
#pragma once
#include "xt-file.h"
#include "xt-hudi-index.h"

#define XT_HUDI_METADATA_FOLDER XT_HUDI_FOLDER "/metadata"
typedef struct XtHudiMetadata XtHudiMetadata;

/* Opens that of the table at @root. @config and @timeline are the data table's, and must outlive it.
 * Sets @metadata to NULL if the table declares none, or it lacks one of the timeline's commits, or its listing has
 * blocks that we do not read. */
XT_CHECKED gboolean xt_hudi_metadata_open(XtJob *job, const char *root, const XtHudiConfig *config,
                                          const XtHudiTimeline *timeline, XtHudiMetadata **metadata, GError **error);
void xt_hudi_metadata_free(XtHudiMetadata *metadata);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(XtHudiMetadata, xt_hudi_metadata_free)

typedef struct {
    XtView name; /* as listed, so perhaps an external one. No NUL follows */
    gint64 size;
} XtHudiListedFile;

/* What a listing of one folder would give: base and log files of every version, replaced ones too. */
typedef struct {
    XtView path;             /* from the table's root, and empty for the root. A NUL follows */
    XtHudiListedFile *files; /* in byte order of their names */
    gsize count;
} XtHudiPartition;

/* @partition is valid only during the call. */
typedef gboolean (*XtHudiPartitionFunc)(const XtHudiPartition *partition, gpointer data, GError **error);

/* Calls @func on this thread for each partition that has files. Memory holds one partition at a time. */
XT_CHECKED gboolean xt_hudi_metadata_list(XtHudiMetadata *metadata, XtHudiPartitionFunc func, gpointer data,
                                          GError **error);
/* The same for one partition, if it has files. */
XT_CHECKED gboolean xt_hudi_metadata_list_one(XtHudiMetadata *metadata, XtView path, XtHudiPartitionFunc func,
                                              gpointer data, GError **error);

/* Returns: (transfer none): `files`. */
const XtHudiIndex *xt_hudi_metadata_files(const XtHudiMetadata *metadata);
/* Sets @index to `column_stats`, which the caller frees, or to NULL if the table has none that we can read. */
XT_CHECKED gboolean xt_hudi_metadata_open_stats(XtHudiMetadata *metadata, XtHudiIndex **index, GError **error);

/* The column statistics of all files, by file. Read-only use is thread-safe. */
typedef struct XtHudiStats XtHudiStats;

/* Reads them all, so it is for a whole scan; large ones go to a temporary file. Columns are matched with those of
 * @schema, which must outlive it, by path. With NULL it reads only the row counts that our own targets keep.
 * A table without that index gives an empty result. */
XtHudiStats *xt_hudi_stats_load(XtHudiMetadata *metadata, const XtSchema *schema, GError **error);
/* Gives @file, which is in @batch, its row count and its statistics, as far as they are known and can be trusted.
 * Its name is the last segment of its path. */
XT_CHECKED gboolean xt_hudi_stats_fill(const XtHudiStats *stats, XtView partition, XtBatch *batch, XtFile *file,
                                       GError **error);
void xt_hudi_stats_free(XtHudiStats *stats);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(XtHudiStats, xt_hudi_stats_free)
