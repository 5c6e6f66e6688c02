/* xt-key-merge.h: turns deletes and updates by key into row masks, reading only the columns that decide. */
#pragma once
#include "xt-file.h"
#include "xt-job.h"

/* Which columns to read. @table says how to find them in a file; it may be one made just for this, with fields that
 * the synced table hides. A column that the file lacks reads as its identity partition value, or else as null. */
typedef struct {
    const XtTable *table;
    const XtField *const *columns; /* of the table's schema: first the key, then any others, such as a sequence */
    guint key_count;
    guint count;
} XtRowQuery;

/* Valid during one call. */
typedef struct {
    guint64 position;
    XtView key;               /* xt_value_put_key() of the key columns */
    const XtNullable *values; /* one for each column of the query */
} XtRow;

typedef gboolean (*XtRowFunc)(const XtRow *row, gpointer data, GError **error);

/* Calls @func for each row of the Parquet @file in order, masked ones too. Other formats are XT_ERROR_REFUSED. */
XT_API gboolean xt_rows_read(XtJob *job, const XtRowQuery *query, const XtFile *file, XtRowFunc func, gpointer data,
                             GError **error) XT_CHECKED;

/* Keys, each with an entry of the caller's: what it knows of the newest write to that key. One thread adds; after
 * that, any number may look keys up and mask files. */
typedef struct XtKeyMerge XtKeyMerge;

XT_API XtKeyMerge *xt_key_merge_new(gsize entry_size);
/* Returns: (transfer none): the entry of @key, which is zeroed if it is new. @is_new may be NULL. */
XT_API gpointer xt_key_merge_add(XtKeyMerge *merge, XtView key, gboolean *is_new);
XT_API gpointer xt_key_merge_find(const XtKeyMerge *merge, XtView key);
XT_API void xt_key_merge_free(XtKeyMerge *merge);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(XtKeyMerge, xt_key_merge_free)

/* Whether what @entry records makes @row dead. */
typedef gboolean (*XtSupersedesFunc)(gpointer entry, const XtRow *row, gpointer data);

/* Adds to the mask of @file each row whose key is in @merge and is superseded. A mask that it had is not changed, but
 * replaced by a larger one. */
XT_API gboolean xt_key_merge_mask(const XtKeyMerge *merge, XtJob *job, const XtRowQuery *query, XtFile *file,
                                  XtSupersedesFunc supersedes, gpointer data, GError **error) XT_CHECKED;
