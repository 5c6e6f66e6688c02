/* xt-hudi-listing.h: fills an HFile with the records of `files`, from files that come in order of their partitions.
 * Start from `g_auto(XtHudiListing) listing = xt_hudi_listing(writer);`. */
#pragma once
#include "xt-hfile-writer.h"

typedef struct {
    XtHFileRun files, partitions;
    XtBuffer key;        /* of the open record */
    XtBuffer *file_list; /* its value, or NULL if there is none */
    XtBuffer *partition_list;
} XtHudiListing;

XtHudiListing xt_hudi_listing(XtHFileWriter *writer);
/* @partition is a key, as xt_hudi_partition_key() gives it. */
XT_CHECKED gboolean xt_hudi_listing_add(XtHudiListing *listing, XtView partition, XtView name, gint64 size,
                                        GError **error);
XT_CHECKED gboolean xt_hudi_listing_finish(XtHudiListing *listing, GError **error);
void xt_hudi_listing_clear(XtHudiListing *listing);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(XtHudiListing, xt_hudi_listing_clear)
