/* xt-remote.h: makes a store out of the requests of one service. This layer does the paging, buffering, looking up
 * of lost replies, testing of the commit condition, counting and wording. A plugin is then:
 *
 *     static gpointer open_store(const char *origin, GHashTable *properties, GError **error)
 *     {
 *         return xt_remote_open(&service_ops, origin, properties, error);
 *     }
 *     static const XtStoreOps ops = XT_REMOTE_STORE_OPS(open_store);
 */
#pragma once
#include "xt-http.h"
#include "xt-store.h"

typedef struct XtRemote XtRemote;

/* One operation on one file or folder. */
typedef struct {
    XtRemote *remote;
    gpointer service;   /* what XtRemoteOps.open returned */
    const char *key;    /* the path without its first slash or any escapes; "" for the root */
    const char *action; /* for messages: "read it" */
    XtJob *job;
    XtHttpCaller caller;
    guint attempts; /* fewer than usual while tidying up */
} XtRemoteCall;

/* What a service tells when it is opened. Texts need to last only until xt_remote_open() returns. */
typedef struct {
    XtHttpSettings settings;    /* filled from the shared keys; the service adds its own where they are unset */
    XtHttpService service;      /* for every request that names none itself */
    gboolean honours_condition; /* it is known to, so the test is left out */
} XtRemoteSetup;

/* One page of a folder. */
typedef struct {
    const char *prefix;      /* the folder's key and a slash; "" for the root */
    const char *start_after; /* a key, or NULL. A service may ignore it */
    guint limit;             /* how many entries are enough, or 0. A service may ignore it */
    const char *token;       /* NULL on the first page */
    gboolean deep;           /* all keys with the prefix, so with no delimiter */
    gboolean omits_empty;    /* subfolders that hold nothing may be left out */
    char *next_token;        /* (out): NULL on the last page */
    struct XtRemoteListing *listing;
} XtRemotePage;

/* @key starts with the prefix. A final slash marks a folder too. @entry's name is ignored. Markers of the folder
 * itself, and empty files that only mark a subfolder, are dropped. */
void xt_remote_page_add(XtRemotePage *page, const char *key, const XtEntry *entry);
/* For XtEntry.revision. Quotes around @etag (nullable) do not count. */
guint64 xt_remote_revision(const char *etag);

/* Some bytes of a file. */
typedef struct {
    gint64 offset; /* XT_REMOTE_WHOLE, XT_REMOTE_TAIL, or where they start */
    gsize len;     /* above 0; for the first two, the most that is wanted */

    XtBuffer bytes;   /* (out) */
    gint64 size;      /* (out): of the whole file; stays -1 if the reply does not tell */
    guint64 revision; /* (out): stays 0 if the reply does not tell */
} XtRemoteRange;

#define XT_REMOTE_WHOLE (-1)
#define XT_REMOTE_TAIL (-2)

/* One part of an upload. They come in order, one at a time, and none is empty. */
typedef struct {
    guint index;
    guint64 offset;
    XtView bytes; /* a multiple of 8 MiB, unless it is the last */
    gboolean is_last;
} XtRemotePart;

typedef struct {
    gboolean has_folders; /* stat knows every folder, so no listing need look for one */
    gboolean lists_deep;  /* list heeds XtRemotePage.deep */
    gboolean has_tails;   /* get serves XT_REMOTE_TAIL */

    gpointer (*open)(const char *origin, GHashTable *properties, XtRemoteSetup *setup, GError **error);
    void (*close)(gpointer service);
    /* Nullable. What a failed reply means. @usual is XT_ERROR_NOT_FOUND for 404, XT_ERROR_CONFLICT for 412,
     * XT_ERROR_REFUSED for 501 and else XT_ERROR_IO. A missing bucket must be XT_ERROR_IO. */
    XtError (*classify)(const XtHttpReply *reply, XtError usual);

    gboolean (*stat)(const XtRemoteCall *call, XtEntry *entry, GError **error);
    /* XT_ERROR_NOT_FOUND counts as empty, here and in remove. */
    gboolean (*list)(const XtRemoteCall *call, XtRemotePage *page, GError **error);
    gboolean (*get)(const XtRemoteCall *call, XtRemoteRange *range, GError **error);
    gboolean (*remove)(const XtRemoteCall *call, GError **error);

    /* A file of one part is put, and a larger one is uploaded. In put and complete_upload, the request that makes the
     * file visible is marked `once`. After XT_ERROR_OUTCOME_UNKNOWN this layer looks, and may call them again.
     * With XT_WRITE_CREATE, any of the four may fail with XT_ERROR_CONFLICT. */
    gboolean (*put)(const XtRemoteCall *call, XtView bytes, XtWriteMode mode, GError **error);
    gpointer (*begin_upload)(const XtRemoteCall *call, XtWriteMode mode, GError **error);
    gboolean (*upload_part)(const XtRemoteCall *call, gpointer upload, const XtRemotePart *part, GError **error);
    /* The bytes of the last part are still valid, for a service that publishes by sending them. */
    gboolean (*complete_upload)(const XtRemoteCall *call, gpointer upload, XtWriteMode mode, GError **error);
    /* Frees @upload; unless it is @completed, after discarding its parts as far as that goes. */
    void (*end_upload)(const XtRemoteCall *call, gpointer upload, gboolean completed);
} XtRemoteOps;

/* Sends with the store's client, and counts. A status other than 2xx fails with the code from classify, the service's
 * reason and the source of the credentials; @reply is filled even then. A request that is `once` and in doubt fails
 * with XT_ERROR_OUTCOME_UNKNOWN. */
gboolean xt_remote_send(const XtRemoteCall *call, XtHttpRequest *request, XtHttpReply *reply,
                        GError **error) XT_CHECKED;
/* A get for services that know the Range header. */
gboolean xt_remote_get_range(const XtRemoteCall *call, XtHttpRequest *request, XtRemoteRange *range,
                             GError **error) XT_CHECKED;
/* Fills @entry from Content-Length, Last-Modified and ETag. */
gboolean xt_remote_describe(const XtRemoteCall *call, const XtHttpReply *reply, XtEntry *entry,
                            GError **error) XT_CHECKED;
/* The same from their nullable values. Returns: FALSE if the size or the time is not valid. */
gboolean xt_remote_parse_entry(const char *length, const char *date, const char *etag, XtEntry *entry) XT_CHECKED;
/* Fails with XT_ERROR_IO: the reply is not what the service's API promises. */
gboolean xt_remote_fail_reply(const XtRemoteCall *call, const char *what, GError **error);

/* Returns: (transfer full): the checksum in base64, as headers have it. */
char *xt_remote_checksum(GChecksumType type, XtView bytes);
/* Sends a request that undoes something, even after a cancellation. Returns: whether it succeeded. */
gboolean xt_remote_try(const XtRemoteCall *call, XtHttpRequest *request);
/* Returns: FALSE with XT_ERROR_CONFLICT if the file exists. */
gboolean xt_remote_check_absent(const XtRemoteCall *call, GError **error);

/* A begin_upload, upload_part and end_upload for a service that can neither repeat nor discard a part safely. They
 * collect it on the local disk, and complete_upload gets all of it from xt_remote_spooled(). */
gpointer xt_remote_begin_spool(const XtRemoteCall *call, XtWriteMode mode, GError **error);
gboolean xt_remote_spool_part(const XtRemoteCall *call, gpointer upload, const XtRemotePart *part, GError **error);
void xt_remote_end_spool(const XtRemoteCall *call, gpointer upload, gboolean completed);
XtView xt_remote_spooled(gpointer upload);

gpointer xt_remote_open(const XtRemoteOps *ops, const char *origin, GHashTable *properties, GError **error);

/* The members of XT_REMOTE_STORE_OPS. */
void xt_remote_close(gpointer store);
gboolean xt_remote_stat(gpointer store, XtJob *job, const char *location, XtEntry *entry, GError **error);
gboolean xt_remote_list(gpointer store, XtJob *job, const char *folder, const char *after, XtListFlags flags,
                        XtListing *listing, GError **error);
GBytes *xt_remote_read(gpointer store, XtJob *job, const char *location, gsize limit, GError **error);
gpointer xt_remote_open_input(gpointer store, XtJob *job, const char *location, gint64 *size, GError **error);
gboolean xt_remote_read_input(gpointer data, guint64 offset, guint8 *into, gsize len, GError **error);
void xt_remote_close_input(gpointer data);
gpointer xt_remote_open_output(gpointer store, XtJob *job, const char *location, XtWriteMode mode, GError **error);
gboolean xt_remote_write_output(gpointer data, XtView bytes, GError **error);
gboolean xt_remote_finish_output(gpointer data, GError **error);
void xt_remote_close_output(gpointer data);
gboolean xt_remote_remove(gpointer store, XtJob *job, const char *location, GError **error);

#define XT_REMOTE_STORE_OPS(open_store)                                                                                \
    {                                                                                                                  \
        .struct_size = sizeof(XtStoreOps), .parallel_requests = 64, .open = (open_store), .close = xt_remote_close,    \
        .stat = xt_remote_stat, .list = xt_remote_list, .read = xt_remote_read, .open_input = xt_remote_open_input,    \
        .read_input = xt_remote_read_input, .close_input = xt_remote_close_input,                                      \
        .open_output = xt_remote_open_output, .write_output = xt_remote_write_output,                                  \
        .finish_output = xt_remote_finish_output, .close_output = xt_remote_close_output, .remove = xt_remote_remove,  \
    }
