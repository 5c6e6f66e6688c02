#include "xt-plain-listing.h"

/* A sync holds up to three listings: the folder's, the last sync's, and the snapshot's. */
#define SPOOL_MEMORY ((gsize)12 << 20)

typedef struct {
    gint64 size;
    gint64 modified_ms;
    guint64 revision;
    guint64 layout;
} Record;

XtPlainListing *xt_plain_listing_new(void)
{
    XtPlainListing *listing = g_new0(XtPlainListing, 1);

    listing->spool = xt_spool_new(SPOOL_MEMORY);
    return listing;
}

static XtDigest digest_with(XtView text, guint64 first, guint64 second)
{
    XtDigest digest = xt_digest(text);
    guint64 words[] = { GUINT64_TO_LE(digest.high), GUINT64_TO_LE(digest.low), GUINT64_TO_LE(first),
                        GUINT64_TO_LE(second) };

    return xt_digest(xt_view(words, sizeof words));
}

gboolean xt_plain_listing_add(XtPlainListing *listing, const XtPlainFile *file, GError **error)
{
    Record record = { file->size, file->modified_ms, file->revision, file->layout };
    XtDigest digest = digest_with(file->path, (guint64)file->size, file->revision);

    listing->sum.high += digest.high;
    listing->sum.low += digest.low;
    listing->newest_ms = MAX(listing->newest_ms, file->modified_ms);
    return xt_spool_add(listing->spool, file->path, xt_view(&record, sizeof record), error);
}

char *xt_plain_listing_token(const XtPlainListing *listing, const char *partition_spec)
{
    XtView spec = xt_view_of(partition_spec ? partition_spec : "");

    return xt_digest_text(digest_with(spec, listing->sum.high, listing->sum.low));
}

void xt_plain_listing_free(XtPlainListing *listing)
{
    xt_spool_free(listing->spool);
    g_free(listing);
}

/* Returns: @file, filled in, or NULL at the end. */
static const XtPlainFile *next_file(XtSpoolReader *reader, XtPlainFile *file)
{
    XtView path, value;
    Record record;

    if (!reader || !xt_spool_reader_next(reader, &path, &value))
        return NULL;
    memcpy(&record, value.data, sizeof record);
    *file = (XtPlainFile){ path, record.size, record.modified_ms, record.revision, (guint32)record.layout };
    return file;
}

gboolean xt_plain_listing_join(const XtPlainListing *before, const XtPlainListing *after, XtPlainPairFunc func,
                               gpointer data, GError **error)
{
    g_autoptr(XtSpoolReader) old_reader = before ? xt_spool_read(before->spool) : NULL;
    g_autoptr(XtSpoolReader) new_reader = xt_spool_read(after->spool);
    XtPlainFile old_room, new_room;
    const XtPlainFile *old = next_file(old_reader, &old_room);
    const XtPlainFile *new = next_file(new_reader, &new_room);

    while (old || new) {
        int order = !old ? 1 : !new ? -1 : xt_view_compare(old->path, new->path);

        if (!func(order <= 0 ? old : NULL, order >= 0 ? new : NULL, data, error))
            return FALSE;
        if (order <= 0)
            old = next_file(old_reader, &old_room);
        if (order >= 0)
            new = next_file(new_reader, &new_room);
    }
    return (!old_reader || xt_spool_reader_check(old_reader, error)) && xt_spool_reader_check(new_reader, error);
}
