/* xt-iceberg-reader.h: the entries of one manifest, decoded by a plan that is made from its Avro schema. */
#pragma once
#include "xt-avro-reader.h"
#include "xt-iceberg-entry.h"

typedef struct XtIcebergStep XtIcebergStep;

/* Holds the whole file. Any number of threads may read ranges of its blocks. */
typedef struct {
    const XtIcebergManifest *manifest;
    const XtIcebergSpec *spec;
    guint spec_index;
    GArray *blocks; /* of XtAvroBlock */

    /* The rest is private. */
    GBytes *content;
    XtAvroReader *avro;
    GArray *steps;
    XtType *partition_types;
} XtIcebergReader;

/* @manifest and @specs must outlive the reader. Errors name the file. Returns: (transfer full) */
XtIcebergReader *xt_iceberg_reader_open(XtJob *job, XtAvroCache *cache, const XtIcebergManifest *manifest,
                                        const GPtrArray *specs, GError **error);
void xt_iceberg_reader_free(XtIcebergReader *reader);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(XtIcebergReader, xt_iceberg_reader_free)

/* @entry is valid during the call, and has inherited its snapshot and sequence numbers. */
typedef gboolean (*XtIcebergEntryFunc)(const XtIcebergReader *reader, const XtIcebergEntry *entry, gpointer data,
                                       GError **error);

/* Calls @func for each entry of the blocks from @first up to, but without, @end. */
XT_CHECKED gboolean xt_iceberg_reader_read(const XtIcebergReader *reader, guint first, guint end,
                                           XtIcebergEntryFunc func, gpointer data, GError **error);
/* Some blocks of one manifest: a few hundred entries. */
typedef struct {
    const XtIcebergReader *reader;
    guint first, end;
} XtIcebergSlice;

typedef gboolean (*XtIcebergSliceFunc)(const XtIcebergSlice *slice, gpointer data, GError **error);

/* Opens @manifest, and calls @func for each slice of it, in parallel. */
XT_CHECKED gboolean xt_iceberg_reader_for_each_slice(XtJob *job, XtAvroCache *cache, const XtIcebergManifest *manifest,
                                                     const GPtrArray *specs, XtIcebergSliceFunc func, gpointer data,
                                                     GError **error);
/* Opens @manifest and reads all of it. */
XT_CHECKED gboolean xt_iceberg_reader_for_each(XtJob *job, XtAvroCache *cache, const XtIcebergManifest *manifest,
                                               const GPtrArray *specs, XtIcebergEntryFunc func, gpointer data,
                                               GError **error);

/* Appends bytes that are equal just for entries of one spec and partition. */
void xt_iceberg_reader_put_partition(const XtIcebergReader *reader, const XtIcebergEntry *entry, XtBuffer *key);
/* Fails with XT_ERROR_REFUSED for a file format that the model lacks. */
XT_CHECKED gboolean xt_iceberg_entry_format(const XtIcebergEntry *entry, XtFileFormat *format, GError **error);
