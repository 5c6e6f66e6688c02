/* xtkit.h: what programs call. Nothing here prints or exits, and a context may serve several threads at once. */
#pragma once
#include "xt-error.h"

G_BEGIN_DECLS

XT_API const char *xt_version(void);

/* Worker threads, loaded plugins and stores, shared by any number of syncs. */
typedef struct XtContext XtContext;

/* @threads: how many threads one sync keeps busy, the calling one included; 0 for one per core. */
XT_API XtContext *xt_context_new(guint threads);
XT_API guint xt_context_threads(const XtContext *context);
/* Makes every sync of this context fail soon with XT_ERROR_CANCELLED. Safe in a signal handler. */
XT_API void xt_context_cancel(XtContext *context);
/* Confines @context: once it has a prefix, its calls touch only what lies at or below one, after links are followed.
 * That holds for what a table's metadata points to as well. Call this before any other use of @context. */
XT_API gboolean xt_context_allow(XtContext *context, const char *prefix, GError **error) XT_CHECKED;
/* Returns: (transfer full): the one name of a path or URL, whatever links or schemes lead there.
 * Fails with XT_ERROR_FORBIDDEN outside the allowed prefixes. */
XT_API char *xt_context_resolve(XtContext *context, const char *path, GError **error);
XT_API void xt_context_free(XtContext *context);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(XtContext, xt_context_free)

/* One table to sync, and how. */
typedef struct XtRequest XtRequest;

XT_API XtRequest *xt_request_new(void);
XT_API XtRequest *xt_request_copy(const XtRequest *request);
/* @option is a per-table flag of xt-sync without its dashes, and @value its argument: lists are separated by commas,
 * and a switch is "true" or "false". Fails with XT_ERROR_USAGE; the message does not repeat the option's name.
 *
 *   basepath, targets, sourceformat, datapath, targetpath, tablename, namespace, partitionspec,
 *   stats (complete | source), mode (incremental | full), view (snapshot | read-optimized), accept, readers,
 *   max-replay, retention (hours), max-versions, dry-run, force, strict, and FORMAT-version for a target format;
 *   hadoopConfig (a local file), and storage.KEY for one setting of the stores;
 *   catalog (a URI), catalog.KEY for one of its settings, table (in place of basepath), and register-as;
 *   verify, deep and max-lag; and those of xt_inspect(). */
XT_API gboolean xt_request_set(XtRequest *request, const char *option, const char *value, GError **error) XT_CHECKED;
/* Fails with XT_ERROR_USAGE unless the request names its table in just one way. Every call checks this too. */
XT_API gboolean xt_request_check(const XtRequest *request, GError **error) XT_CHECKED;
/* Publishes the targets in one more catalog. Of @catalog, which is copied, these options count: catalog, catalog.KEY,
 * register-as, and targets, which picks some of the request's. */
XT_API void xt_request_add_catalog(XtRequest *request, const XtRequest *catalog);
/* As xt_context_cancel(), for the calls that were given this very request. Safe from any thread. */
XT_API void xt_request_cancel(XtRequest *request);
XT_API void xt_request_free(XtRequest *request);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(XtRequest, xt_request_free)

/* Returns: (transfer full): the file at @location, a local path or a URL. @request (nullable) has the stores' settings.
 */
XT_API GBytes *xt_read(XtContext *context, const XtRequest *request, const char *location, GError **error);

/* Whether the option "table" stands for a whole namespace, as db.* does. */
XT_API gboolean xt_request_has_wildcard(const XtRequest *request);
/* Returns: (transfer full): for such a request, the name of each table that it could take as a source. Views, entries
 * that a sync published, and tables of another format than "sourceformat" are left out. */
XT_API GStrv xt_list_tables(XtContext *context, const XtRequest *request, GError **error);

typedef enum {
    XT_EVENT_WARNING,  /* the user should know */
    XT_EVENT_ADVICE,   /* how to use a target that was just written, such as its reader options */
    XT_EVENT_DETAIL,   /* what the sync decided, for --verbose */
    XT_EVENT_PROGRESS, /* @text names the stage, and @files counts the files that it has handled */
} XtEventKind;

typedef struct {
    XtEventKind kind;
    const char *text; /* may hold any bytes of a user's names: escape it for a terminal */
    guint64 files;
} XtEvent;

/* Called on any thread, but one at a time for one sync. */
typedef void (*XtEventFunc)(const XtEvent *event, gpointer data);

typedef enum {
    XT_STATUS_SYNCED, /* in a dry run: would be synced */
    XT_STATUS_UP_TO_DATE,
    XT_STATUS_SKIPPED, /* its plugin is missing */
    XT_STATUS_REFUSED,
    XT_STATUS_FAILED,
    XT_STATUS_INVALID, /* the request is wrong */
} XtStatus;

/* Results are allocated by the library and only grow at their end. A string that does not apply is NULL. */
typedef struct {
    char *format;
    XtStatus status;
    char *error; /* unless synced or up to date */
    char *root;
    const char *mode;                     /* "incremental", "full", or "none" if nothing was to do */
    char *reason;                         /* why the mode is "full" */
    gint64 version_before, version_after; /* -1: no table */
    guint commits;
    gint64 files_added, files_removed;
    gint64 rows_added, rows_removed; /* live rows of those files; -1: unknown */
    double seconds;
    gint64 source_time_ms; /* of the source's version that the last of @commits mirrors; 0 if none, or unknown */
} XtTargetResult;

/* One target's entry in one catalog. */
typedef struct {
    char *catalog, *name, *format;
    XtStatus status;
    char *error;
    guint64 partitions_added, partitions_dropped;
} XtRegistration;

typedef struct XtVerification XtVerification;

typedef struct {
    char *name;
    char *base_path;
    char *source_format;
    char *source_version;
    XtStatus status; /* the worst of its targets'. A skipped one counts as failed if "strict" is set or none is left */
    char *error;     /* what stopped all targets at once; each of them repeats it */
    gboolean dry_run;
    GPtrArray *targets;  /* of XtTargetResult, in the request's order */
    GPtrArray *warnings; /* of char *: the text of each XT_EVENT_WARNING */
    double seconds;
    guint64 requests, bytes_sent, bytes_received; /* to and from remote stores */
    GPtrArray *registrations;                     /* of XtRegistration; they count for @status too */
    XtVerification *verification;                 /* with the option "verify". Any fault makes @status a failure */
    gboolean forbidden;                           /* it failed at a location outside those of xt_context_allow() */
    gboolean absent;                              /* it failed because no such table is there */
} XtResult;

/* Brings every target of @request up to date with its source. @on_event may be NULL.
 * Returns: (transfer full): never NULL; failures are in the result. */
XT_API XtResult *xt_sync(XtContext *context, const XtRequest *request, XtEventFunc on_event, gpointer data);
/* Returns: (transfer full): @result as one JSON object on one line. */
XT_API char *xt_result_to_json(const XtResult *result);
XT_API void xt_result_free(XtResult *result);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(XtResult, xt_result_free)

/* "synced", "up-to-date", "skipped", "refused", "failed" or "invalid". */
XT_API const char *xt_status_name(XtStatus status);

/* From the best to the worst. */
typedef enum {
    XT_VERDICT_AGREES,    /* perhaps behind, within "max-lag" */
    XT_VERDICT_BEHIND,    /* right for the version that it mirrors */
    XT_VERDICT_UNCHECKED, /* it is absent or unreadable, or that version is gone */
    XT_VERDICT_DIFFERS,
    XT_VERDICT_INVALID, /* the request is wrong */
} XtVerdict;

/* "agrees", "behind", "unchecked", "differs" or "invalid". */
XT_API const char *xt_verdict_name(XtVerdict verdict);

typedef struct {
    const char *kind; /* a fixed word, such as "missing-file": docs/xt-verify.md lists them */
    char *file, *column;
    char *text; /* a sentence that names both */
} XtFinding;

/* -1: unknown. */
typedef struct {
    gint64 files, bytes;
    gint64 rows; /* live ones */
    gint64 deleted_rows;
} XtTotals;

typedef struct {
    char *format, *root;
    char *version;
    XtVerdict verdict;
    char *error; /* why it is unchecked */
    XtTotals totals;

    /* For a target: */
    char *mirrors;     /* the source's version that it was compared with */
    gint64 behind;     /* commits; -1 if the source does not tell */
    XtTotals expected; /* the source's, at that version */

    guint64 finding_count;
    GPtrArray *findings; /* of XtFinding: the first few */
    char *remedy;
} XtFormatCheck;

struct XtVerification {
    char *base_path;
    XtVerdict verdict; /* the worst of its formats' */
    char *error;       /* what stopped the whole check */
    gboolean deep;
    GPtrArray *formats;  /* of XtFormatCheck, the source first */
    GPtrArray *warnings; /* of char * */
    double seconds;
};

/* Compares with its source each format that is found or that "targets" names. It writes nothing.
 * Returns: (transfer full): never NULL; failures are in the result. */
XT_API XtVerification *xt_verify(XtContext *context, const XtRequest *request, XtEventFunc on_event, gpointer data);
XT_API char *xt_verification_to_json(const XtVerification *verification);
XT_API void xt_verification_free(XtVerification *verification);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(XtVerification, xt_verification_free)

/* @json: one object on one line. Called on any thread, but one at a time. Returns: FALSE if it has seen enough. */
typedef gboolean (*XtRecordFunc)(const char *json, gpointer data);

/* Streams what a table holds, and writes nothing. docs/xt-inspect.md lists the keys of each record.
 *
 *   @subject    gives a record for each                       further options
 *   overview    format that is there, the source first
 *   history     commit, newest first                          format, at
 *   schema      field, parents first                          format, at
 *   partitions  partition                                     format, at, partition
 *   files       live file, in no order                        format, at, partition, with-stats
 *   diff        change of the schema, then of a file          format, from, at, partition
 *   manifests   file that lists data files                    format, at
 *   native      table: metadata's "path", own "schema"    format
 *   dump        record of the metadata file at "basepath"     format
 *   check       target format, then size class of files       targets
 *   plugins     plugin; the request may be empty
 *
 * "at" and "from" are a version or a time; "partition" is COLUMN=VALUE, or several with slashes between them. */
XT_API gboolean xt_inspect(XtContext *context, const XtRequest *request, const char *subject, XtRecordFunc on_record,
                           XtEventFunc on_event, gpointer data, GError **error) XT_CHECKED;

G_END_DECLS
