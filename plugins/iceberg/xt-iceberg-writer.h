/* xt-iceberg-writer.h: writes the manifests of one commit. Threads encode and compress entries in chunks of their own,
 * and take turns only to append them. */
#pragma once
#include "xt-avro-writer.h"
#include "xt-iceberg-tally.h"

/* After this many bytes a manifest is ended. */
#define XT_ICEBERG_MANIFEST_BYTES ((gint64)8 << 20)

/* What all files of one commit share. It borrows its strings. */
typedef struct {
    XtJob *job;
    const char *folder; /* of data manifests and the list */
    const char *side_folder;
    const char *id;
    gint64 version; /* that the commit aims at */
    gint32 format;
    const char *schema; /* its JSON */
    gint32 schema_id;
    XtIcebergSnapshot snapshot;
    XtAvroFraming framing;
    gint file_count; /* atomic */
} XtIcebergStage;

/* Returns: (transfer full): a new location in @folder, named PREFIX ID-xtVERSION-KIND NUMBER.SUFFIX. */
char *xt_iceberg_stage_name(XtIcebergStage *stage, const char *folder, const char *prefix, char kind,
                            const char *suffix);
/* Returns: the version that a file of such a @name aimed at, or -1 for any other name. */
gint64 xt_iceberg_stage_version_of(const char *name);

/* Manifests of one spec and content. Thread-safe. */
typedef struct XtIcebergWriter XtIcebergWriter;

/* @stage and @spec must outlive it. @limit: the size at which it starts another manifest. */
XtIcebergWriter *xt_iceberg_writer_new(XtIcebergStage *stage, const XtIcebergSpec *spec, gboolean holds_deletes,
                                       gint64 limit);
/* Writes one whole manifest, of Avro @blocks in the stage's framing. */
XT_CHECKED gboolean xt_iceberg_writer_write(XtIcebergWriter *writer, XtView blocks, const XtIcebergTally *tally,
                                            GError **error);
/* Ends the open manifest, and adds all that were written to @list. */
XT_CHECKED gboolean xt_iceberg_writer_finish(XtIcebergWriter *writer, GPtrArray *list, GError **error);
void xt_iceberg_writer_free(XtIcebergWriter *writer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(XtIcebergWriter, xt_iceberg_writer_free)

/* Appends the Avro record of @entry. */
void xt_iceberg_entry_put(XtBuffer *out, const XtIcebergEntry *entry, const XtIcebergSpec *spec, gint32 format);

/* Entries on their way to a writer. One thread at a time. */
typedef struct XtIcebergChunk XtIcebergChunk;

XtIcebergChunk *xt_iceberg_chunk_new(XtIcebergWriter *writer);
/* An entry with no sequence number inherits the commit's. */
XT_CHECKED gboolean xt_iceberg_chunk_add(XtIcebergChunk *chunk, const XtIcebergEntry *entry, GError **error);
/* Hands over what it holds. It may be used again. */
XT_CHECKED gboolean xt_iceberg_chunk_flush(XtIcebergChunk *chunk, GError **error);
void xt_iceberg_chunk_free(XtIcebergChunk *chunk);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(XtIcebergChunk, xt_iceberg_chunk_free)
