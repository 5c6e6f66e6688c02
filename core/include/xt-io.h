/* xt-io.h: all reading and writing of tables. Each call finds the store of its location (xt-location.h), and is
 * thread-safe. Errors name the location; a missing file is XT_ERROR_NOT_FOUND. */
#pragma once
#include "xt-arena.h"
#include "xt-job.h"

typedef struct {
    const char *name; /* in a listing: the last segment */
    gboolean is_folder;
    gint64 size;        /* -1 in a listing without XT_LIST_DETAILS, as is the time */
    gint64 modified_ns; /* since the epoch */
    guint64 revision;   /* with details: changes whenever the content does (the time, or a hash of the ETag) */
} XtEntry;

XT_API gboolean xt_io_stat(XtJob *job, const char *location, XtEntry *entry, GError **error) XT_CHECKED;
XT_API gboolean xt_io_exists(XtJob *job, const char *location, gboolean *exists, GError **error) XT_CHECKED;
/* For what cannot be a folder. It saves the request that looks for one. */
XT_API gboolean xt_io_file_exists(XtJob *job, const char *location, gboolean *exists, GError **error) XT_CHECKED;

/* A sync of a remote table starts with a glance, which only asks whether there is nothing to do. Outside of one, these
 * do nothing and return FALSE. The first lists all below @folder at once, so that later calls need not ask what is
 * there. The second tells whether a look at @location would cost a request: then leave out a check that can wait. */
XT_API void xt_io_expect(XtJob *job, const char *folder);
XT_API gboolean xt_io_spares(XtJob *job, const char *location);

/* Returns: (transfer full): a whole file of at most XT_MAX_DOCUMENT_BYTES. On the local disk, one that fails the
 * checksums in Hadoop's .crc file is XT_ERROR_CORRUPT. */
XT_API GBytes *xt_io_read(XtJob *job, const char *location, GError **error);
/* The same, but a missing file is no error and leaves @content NULL. */
XT_API gboolean xt_io_read_optional(XtJob *job, const char *location, GBytes **content, GError **error) XT_CHECKED;
/* For a file that one can do without: as the last, but one that is too large or fails its checksums reads as empty. */
XT_API gboolean xt_io_read_hint(XtJob *job, const char *location, GBytes **content, GError **error) XT_CHECKED;
/* For a file that users edit: as xt_io_read(), with no look at checksums. */
XT_API GBytes *xt_io_read_unchecked(XtJob *job, const char *location, GError **error);

/* A file that is read in ranges, by any number of threads. */
typedef struct XtInput XtInput;

/* @size: what a listing or metadata says, or -1. It saves a request on remote stores. */
XT_API XtInput *xt_input_open(XtJob *job, const char *location, gint64 size, GError **error);
/* From now on, checks what is read as xt_io_read() does. Call it before other threads get @input. */
XT_API gboolean xt_input_verify(XtInput *input, GError **error) XT_CHECKED;
XT_API guint64 xt_input_size(const XtInput *input);
/* Returns: (transfer full): exactly @len bytes; a range past the end is XT_ERROR_CORRUPT. */
XT_API GBytes *xt_input_read(XtInput *input, guint64 offset, gsize len, GError **error);
/* The same with the signature of an XtParquetReadFunc. */
XT_API GBytes *xt_input_read_func(gpointer input, guint64 offset, gsize len, GError **error);
XT_API void xt_input_free(XtInput *input);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(XtInput, xt_input_free)

typedef enum {
    XT_LIST_NAMES = 0,
    XT_LIST_DETAILS = 1 << 0, /* sizes and times too, which cost a system call per file on the local disk */
    /* A store may give all files below the folder by their paths, in place of its subfolders. If they are too many
     * for a few requests, it fails with XT_ERROR_REPLAN. */
    XT_LIST_DEEP = 1 << 1,
} XtListFlags;

typedef struct {
    XtEntry *entries; /* in byte order of their names */
    gsize count;
    gsize capacity;
    XtArena names;
} XtListing;

/* Returns: (transfer full): the files and folders directly in @folder whose names sort after @after (nullable).
 * A missing folder is empty. */
XT_API XtListing *xt_io_list(XtJob *job, const char *folder, const char *after, XtListFlags flags, GError **error);
XT_API const XtEntry *xt_listing_find(const XtListing *listing, const char *name);
XT_API void xt_listing_free(XtListing *listing);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(XtListing, xt_listing_free)

/* Gets one folder of a walk, on any thread. @path leads from the root to it, and is "" for the root.
 * It adds to @descend the XtEntry pointers of the subfolders to visit. */
typedef gboolean (*XtWalkFunc)(const char *path, const XtListing *listing, GPtrArray *descend, gpointer data,
                               GError **error);

/* Lists @root and the folders below it in parallel, roughly in order. */
XT_API gboolean xt_io_walk(XtJob *job, const char *root, XtListFlags flags, XtWalkFunc func, gpointer data,
                           GError **error) XT_CHECKED;

typedef enum {
    XT_WRITE_CREATE,  /* only if absent; otherwise XT_ERROR_CONFLICT */
    XT_WRITE_REPLACE, /* atomically. Hadoop's stale .crc file goes too */
} XtWriteMode;

/* A file being written, by one thread at a time. Nothing is visible until it is finished; then all of it is, durably.
 * Missing folders are made. Writes are buffered. To write or delete anything but a target's own files
 * (XtTargetOps.folder) is XT_ERROR_REFUSED. */
typedef struct XtOutput XtOutput;

XT_API XtOutput *xt_output_new(XtJob *job, const char *location, XtWriteMode mode, GError **error);
/* Before the first write, for a file that is not read again soon: on the local disk it then costs less, if it is large.
 */
XT_API void xt_output_bypass_cache(XtOutput *output);
XT_API gboolean xt_output_write(XtOutput *output, XtView bytes, GError **error) XT_CHECKED;
XT_API guint64 xt_output_size(const XtOutput *output);
/* If the store's answer is lost, this looks at the file; XT_ERROR_OUTCOME_UNKNOWN means that even that did not tell. */
XT_API gboolean xt_output_finish(XtOutput *output, GError **error) XT_CHECKED;
/* Discards the file unless it was finished. */
XT_API void xt_output_free(XtOutput *output);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(XtOutput, xt_output_free)

XT_API gboolean xt_io_write(XtJob *job, const char *location, XtView content, XtWriteMode mode,
                            GError **error) XT_CHECKED;
/* Deletes a file and its .crc file. A missing one is no error. */
XT_API gboolean xt_io_delete(XtJob *job, const char *location, GError **error) XT_CHECKED;
