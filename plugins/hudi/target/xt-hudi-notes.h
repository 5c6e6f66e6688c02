/* xt-hudi-notes.h: what each of our commits tells the next about the table, as JSON in its extraMetadata. */
#pragma once
#include "xt-error.h"

#define XT_HUDI_NOTES_KEY "xtkit.hudi"

typedef struct {
    gint64 version;
    gint64 files;         /* that are live */
    char *start;          /* the first commit that the timeline keeps */
    gint64 commits;       /* from there on */
    char *earlier;        /* the commit before this one, or "" */
    gint64 earlier_bytes; /* of the commits from the start to that one */
    char *base;           /* the instant of the metadata table's base files */
    gint64 logs;          /* how many commits have added log files to those */
    gint64 bytes;         /* of all those files */
    char *layout;         /* the partition fields, as in hoodie.properties */
    char *source_partitioning;
    char *narrowed;       /* the last commit that dropped a column, or "" */
    GPtrArray *unindexed; /* of strings: the columns for which some file has made-up bounds */
    GPtrArray *ignored;   /* of strings: the columns that files hold and the schema lacks, in lower case */
} XtHudiNotes;

/* Returns: (transfer full): empty notes, with no NULL member. */
XtHudiNotes *xt_hudi_notes_new(void);
/* Notes of a newer xtkit are XT_ERROR_REFUSED. Returns: (transfer full) */
XtHudiNotes *xt_hudi_notes_parse(const char *text, GError **error);
/* Returns: (transfer full) */
char *xt_hudi_notes_print(const XtHudiNotes *notes);
void xt_hudi_notes_free(XtHudiNotes *notes);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(XtHudiNotes, xt_hudi_notes_free)

/* Replaces one of its strings with a copy of @text. */
void xt_hudi_notes_set(char **member, const char *text);
