/* xt-hudi-slice.h: which files of a partition make up a version. A listing shows what exists; the active commits say
 * what should exist, which of a task's attempts counts, and which file groups were replaced. */
#pragma once
#include "xt-hudi-name.h"
#include "xt-hudi-table.h"

/* What some commits did, by partition. Immutable. It borrows from its table. */
typedef struct XtHudiLedger XtHudiLedger;

/* Reads the @commits, which are instants of the table's timeline. Returns: (transfer full) */
XtHudiLedger *xt_hudi_ledger_new(XtHudiTable *table, const GPtrArray *commits, GError **error);
gboolean xt_hudi_ledger_knows(const XtHudiLedger *ledger, XtView partition);
/* Returns: (transfer container): the path (an XtView) of each partition that it knows. */
GList *xt_hudi_ledger_partitions(const XtHudiLedger *ledger);
void xt_hudi_ledger_free(XtHudiLedger *ledger);

typedef struct {
    XtView name; /* as listed */
    gint64 size;
    gint64 modified_ms; /* 0 if unknown */
    /* The last commit of the ledger that wrote to it, and what it says; NULL if none did. */
    const XtHudiInstant *writer;
    const XtHudiWrite *write;
} XtHudiSliceFile;

/* The live files of one file group. All zero if it has none. */
typedef struct {
    XtHudiSliceFile base;  /* its name is empty if there are only logs */
    XtHudiSliceFile *logs; /* in the order in which they are read */
    guint log_count;
    gboolean is_guess; /* several attempts wrote the base file, and no commit of the ledger says which counts */
} XtHudiSlice;

static inline gboolean xt_hudi_slice_is_empty(const XtHudiSlice *slice)
{
    return slice->base.name.len == 0 && slice->log_count == 0;
}

/* The files of one partition. One thread at a time: add them all, and then go through its file groups. */
typedef struct XtHudiFolder XtHudiFolder;

/* Borrows @path, and each name that is added. It deals the file groups into @shares, and keeps only @share, from 0. */
XtHudiFolder *xt_hudi_folder_new(const XtHudiLedger *ledger, XtView path, guint share, guint shares);
void xt_hudi_folder_add(XtHudiFolder *folder, XtView name, gint64 size, gint64 modified_ms);
/* Moves to the next file group. Returns: FALSE after the last. */
gboolean xt_hudi_folder_next(XtHudiFolder *folder);
/* Gives the slice that the current group has in @version, which lives as long as the folder. A file of it that a
 * commit wrote and that is not listed is XT_ERROR_NOT_FOUND. */
XT_CHECKED gboolean xt_hudi_folder_slice(XtHudiFolder *folder, const XtHudiRevision *version, XtHudiSlice *slice,
                                         GError **error);

typedef struct {
    gboolean wrote;
    gboolean replaced;
    XtView previous; /* the time of the base file that its own base file follows, if any */
} XtHudiEffect;

/* What @commit did to the current group. */
XtHudiEffect xt_hudi_folder_effect(const XtHudiFolder *folder, const XtHudiInstant *commit);
void xt_hudi_folder_free(XtHudiFolder *folder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(XtHudiFolder, xt_hudi_folder_free)

/* Replaces what @out holds by the location of the listed file @name, and a NUL that is not counted. A name or a
 * partition that leads out of the table is XT_ERROR_CORRUPT. */
XT_CHECKED gboolean xt_hudi_locate(XtBuffer *out, const char *root, XtView partition, XtView name, GError **error);
/* Fails with XT_ERROR_NOT_FOUND, for a live @file that has a writer. */
gboolean xt_hudi_fail_missing(const char *root, XtView partition, const XtHudiSliceFile *file, GError **error);
