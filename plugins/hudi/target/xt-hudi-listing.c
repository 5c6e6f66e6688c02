#include "xt-hudi-listing.h"
#include "xt-hudi-record.h"

XtHudiListing xt_hudi_listing(XtHFileWriter *writer)
{
    return (XtHudiListing){ .files = { .writer = writer }, .partitions = { .writer = writer } };
}

static XtBuffer *partition_list(XtHudiListing *listing)
{
    if (!listing->partition_list) {
        listing->partition_list = xt_hfile_run_begin(&listing->partitions, xt_view_of(XT_HUDI_PARTITIONS_KEY));
        xt_hudi_record_begin_list(listing->partition_list, TRUE);
    }
    return listing->partition_list;
}

static gboolean end_partition(XtHudiListing *listing, GError **error)
{
    if (!listing->file_list)
        return TRUE;
    xt_hudi_record_end_list(g_steal_pointer(&listing->file_list));
    return xt_hfile_run_end(&listing->files, error);
}

static gboolean begin_partition(XtHudiListing *listing, XtView partition, GError **error)
{
    XtView list_key = xt_view_of(XT_HUDI_PARTITIONS_KEY);
    /* The list of partitions is known last, and gets a block of its own where its key belongs. */
    gboolean passes_list =
        xt_view_compare(xt_buffer_view(&listing->key), list_key) < 0 && xt_view_compare(partition, list_key) > 0;

    if (!end_partition(listing, error) || (passes_list && !xt_hfile_run_flush(&listing->files, error)))
        return FALSE;
    listing->key.len = 0;
    xt_buffer_put_view(&listing->key, partition);
    xt_hudi_record_put_entry(partition_list(listing), partition, 0);
    listing->file_list = xt_hfile_run_begin(&listing->files, partition);
    xt_hudi_record_begin_list(listing->file_list, FALSE);
    return TRUE;
}

gboolean xt_hudi_listing_add(XtHudiListing *listing, XtView partition, XtView name, gint64 size, GError **error)
{
    if (!xt_view_equal(partition, xt_buffer_view(&listing->key)) && !begin_partition(listing, partition, error))
        return FALSE;
    xt_hudi_record_put_entry(listing->file_list, name, size);
    return TRUE;
}

gboolean xt_hudi_listing_finish(XtHudiListing *listing, GError **error)
{
    xt_hudi_record_end_list(partition_list(listing));
    return end_partition(listing, error) && xt_hfile_run_flush(&listing->files, error) &&
           xt_hfile_run_end(&listing->partitions, error) && xt_hfile_run_flush(&listing->partitions, error);
}

void xt_hudi_listing_clear(XtHudiListing *listing)
{
    xt_hfile_run_clear(&listing->files);
    xt_hfile_run_clear(&listing->partitions);
    xt_buffer_clear(&listing->key);
}
