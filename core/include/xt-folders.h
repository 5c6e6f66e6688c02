/* xt-folders.h: partition values from folder names, for sources that keep them nowhere else. */
#pragma once
#include "xt-table.h"

typedef struct {
    char *path; /* of the column, dotted */
    XtTransform transform;
    char *pattern; /* for a time transform: Java's date pattern, read in UTC; NULL for yyyy-MM-dd-HH or its start */
} XtFolderLevel;

/* What the folders below a table's root stand for, from the left. Read-only use is thread-safe. */
typedef struct {
    XtFolderLevel *levels;
    guint count;
    gboolean escaped; /* %XX in a value stands for a byte. FALSE at first */
} XtFolderScheme;

XT_API XtFolderScheme *xt_folder_scheme_new(void);
/* Fails with XT_ERROR_USAGE on a pattern that we cannot read, or that is too coarse for the transform. */
XT_API gboolean xt_folder_scheme_add(XtFolderScheme *scheme, const char *path, XtTransform transform,
                                     const char *pattern, GError **error) XT_CHECKED;
/* Parses --partitionspec: `path:TYPE[:pattern]`, separated by commas. Fails with XT_ERROR_USAGE. */
XT_API XtFolderScheme *xt_folder_scheme_parse(const char *text, GError **error);
XT_API void xt_folder_scheme_free(XtFolderScheme *scheme);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(XtFolderScheme, xt_folder_scheme_free)

/* Adds a spec with one field per level to @table, and marks the table as partitioned by folders. Fails with
 * XT_ERROR_USAGE if a column is missing, or its type does not suit the transform. Returns: (transfer none) */
XT_API const XtSpec *xt_folder_scheme_add_spec(const XtFolderScheme *scheme, XtTable *table, GError **error);

/* Reads a value for each field of that @spec from @folder, a path from the root. A leading `path=` is dropped at each
 * level, and __HIVE_DEFAULT_PARTITION__ is null. A time level takes as many segments as its pattern has; a value
 * takes one, or all if it is the only level and a string. Dates and timestamps may also be numbers.
 * A folder that does not fit is XT_ERROR_REFUSED. */
XT_API gboolean xt_folder_scheme_read(const XtFolderScheme *scheme, const XtSpec *spec, XtView folder, XtArena *arena,
                                      XtNullable *values, GError **error) XT_CHECKED;
