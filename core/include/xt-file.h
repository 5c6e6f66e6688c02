/* xt-file.h: data files, which travel in batches. */
#pragma once
#include "xt-table.h"

typedef struct XtBitmap XtBitmap;

typedef enum {
    XT_STAT_MIN = 1 << 0,
    XT_STAT_MAX = 1 << 1,
    XT_STAT_NULLS = 1 << 2,
    XT_STAT_NANS = 1 << 3,
    XT_STAT_BYTES = 1 << 4,
    XT_STAT_LOOSE = 1 << 5, /* the bounds are safe, but perhaps no row has them: they were cut or widened */
} XtStatFlags;

/* What is known of one column over all rows of a file, masked ones included. All zero means nothing.
 * Bounds leave out null and NaN. Where there may be NaN, engines that sort it above all must get no maximum. */
typedef struct {
    XtValue min, max;
    gint64 nulls; /* rows where it is null, or a struct around it is */
    gint64 nans;
    gint64 bytes;  /* on disk */
    guint32 known; /* XtStatFlags */
} XtStat;

typedef enum {
    XT_FORMAT_PARQUET,
    XT_FORMAT_ORC,
    XT_FORMAT_AVRO,
} XtFileFormat;

typedef enum {
    XT_FILE_REMOVED = 1 << 0,     /* from XtSourceOps.changes: the commit removes it */
    XT_FILE_REPLACED = 1 << 1,    /* for XtTargetOps.remove: the same commit adds this path again */
    XT_FILE_FOOTER_READ = 1 << 2, /* the statistics are all that its footer can give */
} XtFileFlags;

/* Everything that it points to lives as long as its batch. */
typedef struct {
    XtView path; /* a location in normal form, followed by a NUL */
    XtFileFormat format;
    guint32 flags;               /* XtFileFlags */
    gint64 size;                 /* a source always gives it, except for a removal: then it may be -1 */
    gint64 rows;                 /* masked ones included; -1 if unknown. A target always gets it for a file to add */
    gint64 modified_ms;          /* 0 if unknown */
    const XtSpec *spec;          /* one of its table's. NULL only for a removal whose partition is unknown */
    const XtNullable *partition; /* a value for each field of the spec */
    XtStat *stats;               /* one for each column of the schema, or NULL */
    XtBitmap *mask;              /* its dead rows: a reference that the batch drops; NULL if none, never empty */

    /* For a file whose columns have no ids: the table's schema when it was written, if that says which id each name
     * stood for. It must live as long as the snapshot. */
    const XtSchema *written_schema;
    /* For rows that exist in no data file: a Parquet file that holds them, as a reference that the batch drops.
     * @path is then a bare file name that depends only on these rows. Each target gets the file, in its side folder. */
    GBytes *content;
    /* With XT_SCAN_NATIVE: whatever helps the same plugin's target to remove this very entry. */
    XtView native;
} XtFile;

/* Some hundred files of one table. One thread at a time. */
typedef struct {
    const XtTable *table;
    XtFile **files;
    guint count;
    guint capacity;
    XtArena arena; /* for paths, partition values and bounds */
} XtBatch;

XT_API XtBatch *xt_batch_new(const XtTable *table);
/* Returns: (transfer none): a new Parquet file with a copy of @path, the table's spec, and unknown size and rows. */
XT_API XtFile *xt_batch_add(XtBatch *batch, XtView path);
/* Gives @file the @spec. Returns: (transfer none): its values, to fill in; all are null at first. */
XT_API XtNullable *xt_batch_add_partition(XtBatch *batch, XtFile *file, const XtSpec *spec);
/* Returns: (transfer none): the statistics of @file, made unknown if it had none. */
XT_API XtStat *xt_batch_add_stats(XtBatch *batch, XtFile *file);
XT_API gboolean xt_batch_is_full(const XtBatch *batch);
XT_API void xt_batch_free(XtBatch *batch);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(XtBatch, xt_batch_free)

/* Some files of a batch, borrowed for one call. */
typedef struct {
    const XtTable *table;
    const XtFile *const *files;
    guint count;
} XtFileList;

/* Returns: its rows without the masked ones, or -1 if unknown. */
gint64 xt_file_live_rows(const XtFile *file);
