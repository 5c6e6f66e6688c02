/* xt-plain-partitions.h: the partition columns that folder names give, by `name=value` or by --partitionspec.
 * Call observe for every folder, add_columns, add_spec, and then read from any thread. */
#pragma once
#include "xt-folders.h"

/* The types that the values of one column suggest. Start from zeros. */
typedef struct {
    guint kinds;      /* bit (1 << XtTypeKind) for each */
    gint32 precision; /* the most digits of a decimal */
} XtPlainGuess;

void xt_plain_guess_add(XtPlainGuess *guess, XtView text);
/* The type that Spark infers; a string if there were only nulls. */
XtType xt_plain_guess_type(const XtPlainGuess *guess);

typedef struct XtPlainPartitions XtPlainPartitions;

/* @partition_spec may be NULL. @files: the fields that the files hold, which need not be sealed.
 * Fails with XT_ERROR_USAGE. */
XtPlainPartitions *xt_plain_partitions_new(const char *partition_spec, const XtSchema *files, GError **error);
/* @path: of a file, from the root. Folders that disagree on the columns are XT_ERROR_REFUSED. */
XT_CHECKED gboolean xt_plain_partitions_observe(XtPlainPartitions *partitions, XtView path, GError **error);
/* For a folder with no files: the `name=value` columns that it had. */
void xt_plain_partitions_assume(XtPlainPartitions *partitions, const GPtrArray *names);
/* Returns: (transfer none): the names of the columns, as strings. */
GPtrArray *xt_plain_partitions_names(const XtPlainPartitions *partitions);

/* Appends the columns that the files lack. */
void xt_plain_partitions_add_columns(const XtPlainPartitions *partitions, XtSchema *schema);
XT_CHECKED gboolean xt_plain_partitions_add_spec(const XtPlainPartitions *partitions, XtTable *table, GError **error);
/* Fills in a value for each field of that @spec. A folder that does not fit is XT_ERROR_REFUSED. */
XT_CHECKED gboolean xt_plain_partitions_read(const XtPlainPartitions *partitions, const XtSpec *spec, XtView folder,
                                             XtArena *arena, XtNullable *values, GError **error);
void xt_plain_partitions_free(XtPlainPartitions *partitions);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(XtPlainPartitions, xt_plain_partitions_free)
