/* xt-hudi-change.h: the files that one commit adds and removes, sorted on their way into the metadata table and the
 * commit's own file. */
#pragma once
#include "xt-digest-set.h"
#include "xt-hudi-columns.h"
#include "xt-spool.h"

typedef enum {
    XT_HUDI_REMOVED = 1 << 0,
    XT_HUDI_ADDED = 1 << 1,
    XT_HUDI_INHERITED = 1 << 2, /* XTable listed it, so it has no name record yet */
    XT_HUDI_MEASURED = 1 << 3,  /* statistics come with it */
    XT_HUDI_USABLE = 1 << 4,    /* which are safe for Spark, if its name is unique */
} XtHudiFate;

typedef struct {
    const char *root;
    XtHudiColumns *columns;
    XtSpool *paths; /* by partition and name: a fate, size and row count */
    XtSpool *names; /* by XtHudiNameKey, without the column: a fate, row count and name */
    XtSpool *stats; /* by XtHudiFileKey: a name, and what xt_hudi_columns_put_file() gives and returns */
} XtHudiChange;

/* A value of @paths, and the start of a value of @names. */
typedef struct {
    gint64 size, rows;
    guint64 fate; /* XtHudiFate */
} XtHudiFacts;

/* Borrows its arguments. */
XtHudiChange *xt_hudi_change_new(const char *root, XtHudiColumns *columns);
void xt_hudi_change_free(XtHudiChange *change);

/* Thread-safe. @fate is one of the first three. */
XT_CHECKED gboolean xt_hudi_change_add(XtHudiChange *change, const XtFileList *files, XtHudiFate fate, GError **error);

/* One path, with all that happens to it. Valid only during the call. */
typedef struct {
    XtView partition; /* as a key */
    XtView name;
    XtHudiFacts facts;
} XtHudiPath;

typedef gboolean (*XtHudiPathFunc)(const XtHudiPath *path, gpointer data, GError **error);

/* Ends the adding and removing. Calls @func for each such path, in order of partition and name. */
XT_CHECKED gboolean xt_hudi_change_for_each(XtHudiChange *change, XtHudiPathFunc func, gpointer data, GError **error);

static inline XtDigest xt_hudi_file_digest(XtHudiFileKey key)
{
    return xt_digest(XT_HUDI_KEY(key));
}
