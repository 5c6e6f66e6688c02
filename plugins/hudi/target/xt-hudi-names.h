/* xt-hudi-names.h: turns a change into records of `column_stats`, after checking its file names against the listed
 * ones.
 *
 * Spark matches statistics with files by the bare name, so those of files that share a name are hidden from it. */
#pragma once
#include "xt-hfile-writer.h"
#include "xt-hudi-change.h"

/* Marks in XtHudiClashes.marks. */
typedef enum {
    XT_HUDI_NAME_SHARED = 1 << 0,  /* on the digest of an XtHudiNameHash: the statistics of its files are hidden */
    XT_HUDI_NAME_STALE = 1 << 1,   /* the same: the statistics that it has so far must go */
    XT_HUDI_FILE_REVIVED = 1 << 2, /* on a file's digest: it is added while an earlier commit has it as replaced */
    XT_HUDI_FILE_GONE = 1 << 3,    /* the same: it leaves the listing */
} XtHudiMark;

typedef struct {
    XtDigestSet *marks;
    guint64 shared, stale, revived; /* how many have each mark */
    guint64 rewritten;              /* paths that are both removed and added */
    GArray *gone; /* of XtHudiFileKey: those with that mark; not all of them, once it has XT_HUDI_MOST_GONE */
} XtHudiClashes;

#define XT_HUDI_MOST_GONE 100000

/* Writes the name records of @change. @listed is `column_stats` so far, or NULL if it is started anew.
 * The removal of a file that is not listed is XT_ERROR_REPLAN. */
XT_CHECKED gboolean xt_hudi_names_resolve(XtHudiChange *change, const XtHudiIndex *listed, XtHFileWriter *writer,
                                          XtHudiClashes *clashes, GError **error);
/* Adds to @change a record of each added column, for the files that keep their statistics. */
XT_CHECKED gboolean xt_hudi_names_extend(XtHudiChange *change, const XtHudiIndex *listed, const XtHudiClashes *clashes,
                                         GError **error);
/* Writes the records of the columns. */
XT_CHECKED gboolean xt_hudi_names_write_stats(XtJob *job, XtHudiChange *change, const XtHudiClashes *clashes,
                                              XtHFileWriter *writer, GError **error);
/* An HFile needs a record, so an empty one gets the name record of no file. */
XT_CHECKED gboolean xt_hudi_names_pad(XtHFileWriter *writer, GError **error);

static inline gboolean xt_hudi_name_has(const XtHudiClashes *clashes, XtHudiNameHash name, XtHudiMark mark)
{
    return (xt_digest_set_mark(clashes->marks, xt_digest(XT_HUDI_KEY(name)), 0) & mark) != 0;
}

static inline gboolean xt_hudi_file_has(const XtHudiClashes *clashes, XtHudiFileKey file, XtHudiMark mark)
{
    return (xt_digest_set_mark(clashes->marks, xt_hudi_file_digest(file), 0) & mark) != 0;
}
