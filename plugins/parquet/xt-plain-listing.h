/* xt-plain-listing.h: the data files of a plain Parquet folder, sorted by path, in bounded memory. */
#pragma once
#include "xt-plugin.h"

typedef struct {
    XtView path; /* from the folder */
    gint64 size;
    gint64 modified_ms;
    guint64 revision;
    guint32 layout; /* which of a snapshot's schemas the file has; 0 until its footer is read */
} XtPlainFile;

/* One thread adds at a time. */
typedef struct {
    XtSpool *spool;
    XtDigest sum; /* of the digests of all paths, sizes and revisions, so their order does not matter */
    gint64 newest_ms;
} XtPlainListing;

XtPlainListing *xt_plain_listing_new(void);
XT_CHECKED gboolean xt_plain_listing_add(XtPlainListing *listing, const XtPlainFile *file, GError **error);
/* Returns: (transfer full): what names these files when they are read with @partition_spec (nullable). */
char *xt_plain_listing_token(const XtPlainListing *listing, const char *partition_spec);
void xt_plain_listing_free(XtPlainListing *listing);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(XtPlainListing, xt_plain_listing_free)

/* Gets one path, as each listing has it or NULL. The files are valid during the call. */
typedef gboolean (*XtPlainPairFunc)(const XtPlainFile *before, const XtPlainFile *after, gpointer data, GError **error);

/* Calls @func for each path of either listing, in byte order. @before may be NULL. Ends the adding. */
XT_CHECKED gboolean xt_plain_listing_join(const XtPlainListing *before, const XtPlainListing *after,
                                          XtPlainPairFunc func, gpointer data, GError **error);

static inline gboolean xt_plain_file_unchanged(const XtPlainFile *before, const XtPlainFile *after)
{
    return before && after && before->size == after->size && before->revision == after->revision;
}
