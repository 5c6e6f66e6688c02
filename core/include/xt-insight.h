/* xt-insight.h: what a format's plugin shows of a table beyond what a sync needs, for xt-inspect and xt-verify. */
#pragma once
#include "xt-source.h"

/* One commit, or one attempt at it. Everything is borrowed for the call. */
typedef struct {
    const char *version; /* as XtSnapshot.version */
    const char *token;   /* for XtSourceOps.load; NULL if it is no version that one can read, as a pending instant */
    const char *watermark_id; /* as XtSnapshot.watermark_id */
    gint64 time_ms;           /* 0 if unknown */
    const char *operation;    /* in the format's own words, or NULL */
    const char *pending;      /* how far it has got, such as "inflight"; NULL once it is complete */

    /* With XT_HISTORY_DETAILS; -1 or NULL where the metadata does not tell: */
    gint64 files_added, files_removed, rows_added, rows_removed;
    const char *watermark, *state; /* the two keys that a sync stored with this very commit */
} XtVersion;

#define XT_VERSION_INIT                                                                                                \
    {                                                                                                                  \
        .files_added = -1, .files_removed = -1, .rows_added = -1, .rows_removed = -1                                   \
    }

typedef enum {
    XT_HISTORY_NAMES = 0,        /* only @version, @token, @watermark_id and @pending count, so read no more */
    XT_HISTORY_TIMES = 1 << 0,   /* @time_ms too */
    XT_HISTORY_DETAILS = 1 << 1, /* all */
} XtHistoryFlags;

/* These two return FALSE to stop, also when the reader has seen enough. Pass the error on unchanged. */
typedef gboolean (*XtVersionFunc)(const XtVersion *version, gpointer data, GError **error);
/* @json: one JSON object, on one line. */
typedef gboolean (*XtJsonFunc)(XtView json, gpointer data, GError **error);

/* Grows only at the end, and every member is optional. Each streams: it gives its first answer before it has read the
 * rest, in order, and from one thread at a time. */
typedef struct {
    gsize struct_size;

    /* The commits that lead to the source's newest version and are still on record, and pending ones; newest first. */
    gboolean (*versions)(XtSource *source, XtHistoryFlags flags, XtVersionFunc func, gpointer data, GError **error);
    /* The files that list a snapshot's data files. Each object has "path", "kind" and "bytes" first, and then what the
     * format knows of it. Values are not nested. */
    gboolean (*manifests)(XtSnapshot *snapshot, XtJsonFunc func, gpointer data, GError **error);
    /* Whether @location is one of this format's metadata files, by its name and by @start, its first 64 kB. */
    gboolean (*knows_file)(const char *location, XtView start);
    /* Such a file in the format's own terms, with bounds and binary rows decoded: first an object whose "kind" says
     * what the file is, with any header, and then one for each record. */
    gboolean (*dump)(XtJob *job, const char *location, XtJsonFunc func, gpointer data, GError **error);
    /* For the newest version. @path: (out): the file or folder at which engines open it. @schema: (out) (nullable): its
     * schema in the format's own JSON. The caller frees both. */
    void (*native)(const XtSnapshot *snapshot, char **path, char **schema);
} XtInsightOps;
