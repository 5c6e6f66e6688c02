/* xt-paimon-folders.h: where the files of a partition lie. Manifests hold only its values, which writers spell in
 * different ways; where the spellings differ, the store says which one is there. Thread-safe. */
#pragma once
#include "xt-paimon-schema.h"
#include "xt-plugin.h"

typedef enum {
    XT_PAIMON_SPELLING_LEGACY, /* Java's toString(): dates are day numbers */
    XT_PAIMON_SPELLING_CAST,   /* SQL's cast to a string, with partition.legacy-name=false */
    XT_PAIMON_SPELLING_PYTHON, /* Python's str() with no escapes, as older versions of pypaimon write */
    XT_PAIMON_SPELLINGS,
} XtPaimonSpelling;

/* Appends "name=value/" for each partition column of @schema. */
void xt_paimon_put_folder(XtBuffer *out, const XtPaimonSchema *schema, const XtNullable *values,
                          XtPaimonSpelling spelling);

/* Lives as long as its XtPaimonFolders. */
typedef struct {
    XtView row;
    XtNullable *values;
    const char *folders[XT_PAIMON_SPELLINGS]; /* the locations that may hold its buckets */
    guint folder_count;
    gboolean certain;     /* its files are in the first folder */
    const char *expected; /* unless certain: where the options say that they are */
} XtPaimonPartition;

typedef struct XtPaimonFolders XtPaimonFolders;

/* Borrows its arguments. */
XtPaimonFolders *xt_paimon_folders_new(XtJob *job, const char *root, const XtPaimonSchema *schema);
/* @row: a binary row from a manifest. Returns: (transfer none) */
const XtPaimonPartition *xt_paimon_folders_partition(XtPaimonFolders *folders, XtView row, GError **error);
/* Replaces @location with that of the file @name in a bucket. Fails with XT_ERROR_NOT_FOUND if it could be in several
 * places and is in none. */
XT_CHECKED gboolean xt_paimon_folders_locate(const XtPaimonFolders *folders, const XtPaimonPartition *partition,
                                             gint64 bucket, XtView name, XtBuffer *location, GError **error);
void xt_paimon_folders_free(XtPaimonFolders *folders);
