/* xt-table.h: what one version of a table looks like, apart from its files. */
#pragma once
#include "xt-schema.h"

typedef enum {
    XT_TRANSFORM_IDENTITY, /* every row of the file has this value, whether or not the file holds the column */
    XT_TRANSFORM_YEAR,     /* these four count from 1970, in UTC */
    XT_TRANSFORM_MONTH,
    XT_TRANSFORM_DAY,
    XT_TRANSFORM_HOUR,
    XT_TRANSFORM_BUCKET, /* as Iceberg defines these two. No other format's buckets are partitions */
    XT_TRANSFORM_TRUNCATE,
} XtTransform;

typedef struct {
    const XtField *source; /* one of the schema's columns */
    XtTransform transform;
    gint32 width; /* the number of buckets, or the length to truncate to */
    XtType type;  /* of its values: the source's for identity and truncate, else int */
    char *name;   /* the source's own name for it, or NULL */
} XtPartitionField;

/* One way to partition. It may have no fields. */
typedef struct {
    guint index; /* in XtTable.specs */
    XtPartitionField *fields;
    guint count;
} XtSpec;

/* How the source's reader finds a field in a data file. */
typedef enum {
    XT_MATCH_NAME, /* by its stored names, or else its name; exactly, or else ignoring case. Ids in files mean nothing
                    */
    XT_MATCH_ID,   /* by id in files that have ids, and in the others exactly by its stored names, or else its name */
} XtMatch;

/* Owns its members. */
typedef struct {
    char *name; /* the source's own, or NULL */
    char *comment;
    XtSchema *schema;
    XtMatch match;
    GPtrArray *specs;   /* of XtSpec: all that live files may have */
    const XtSpec *spec; /* the one for new files */
    GPtrArray *keys;    /* of const XtField: the record key, if there is one */
    /* Partition values were read from folder names, so the core checks them against the files' bounds. */
    gboolean partitioned_by_folders;
} XtTable;

/* Takes a reference to the sealed @schema. The table has no spec yet; it needs at least one. */
XT_API XtTable *xt_table_new(const XtSchema *schema);
/* Returns: (transfer none): a new spec with no fields. The first becomes XtTable.spec. */
XT_API XtSpec *xt_table_add_spec(XtTable *table);
/* Returns: (transfer none): the new last field, valid until the next is added. */
XT_API XtPartitionField *xt_spec_add(XtSpec *spec, const XtField *source, XtTransform transform, gint32 width);
/* Returns: the position in @spec of the identity partition on @source, or -1. */
XT_API gint xt_spec_find_identity(const XtSpec *spec, const XtField *source);
XT_API void xt_table_free(XtTable *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(XtTable, xt_table_free)

/* "identity", "year", and so on. */
XT_API const char *xt_transform_name(XtTransform transform);
/* The year, month, day or hour of a date or timestamp. */
XT_API gint64 xt_transform_time(XtTransform transform, const XtType *type, gint64 value);
