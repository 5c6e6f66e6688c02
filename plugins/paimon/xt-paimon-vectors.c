#include "xt-paimon-vectors.h"

#include "xt-roaring.h"

static XtView copy_member(XtPaimonVectors *vectors, const XtAvroValue *record, const char *name)
{
    XtView view = xt_avro_as_view(xt_avro_get(record, name));

    return view.data ? xt_arena_copy(&vectors->arena, view) : view;
}

static gboolean add_vector(XtPaimonVectors *vectors, const XtPaimonVector *file, const XtAvroValue *range,
                           GError **error)
{
    XtPaimonVector *vector = xt_arena_new0(&vectors->arena, XtPaimonVector, 1);
    XtView name = xt_avro_as_view(xt_avro_get(range, "f0"));
    g_auto(XtBuffer) place = { 0 };

    *vector = *file;
    vector->offset = xt_avro_as_long(xt_avro_get(range, "f1"), -1);
    vector->length = xt_avro_as_long(xt_avro_get(range, "f2"), -1);
    if (name.len == 0 || vector->offset < 0 || vector->length < 0 || (guint64)vector->length > XT_MAX_BLOCK_BYTES)
        return xt_fail(error, XT_ERROR_CORRUPT, "a vector in %s has no valid file, offset or length",
                       file->index_name.text);
    xt_paimon_put_place(&place, file->partition, file->bucket, name);
    vector->place = xt_arena_copy(&vectors->arena, xt_buffer_view(&place));
    vector->data_name = xt_view_slice(vector->place, place.len - name.len, name.len);
    if (!g_hash_table_insert(vectors->by_place, &vector->place, vector))
        return xt_fail(error, XT_ERROR_CORRUPT, "%.*s has two deletion vectors", XT_VIEW_ARGS(name));
    return TRUE;
}

static gboolean add_index_file(const XtAvroValue *record, gpointer data, GError **error)
{
    XtPaimonVectors *vectors = data;
    const XtAvroValue *ranges = xt_avro_get(record, "_DELETIONS_VECTORS_RANGES");
    XtView type = xt_avro_as_view(xt_avro_get(record, "_INDEX_TYPE"));
    XtPaimonVector file = { .bucket = xt_avro_as_long(xt_avro_get(record, "_BUCKET"), G_MININT64) };

    if (!type.data)
        return xt_fail(error, XT_ERROR_CORRUPT, "an entry has no index type");
    if (!xt_view_is(type, "DELETION_VECTORS"))
        return TRUE;
    file.partition = copy_member(vectors, record, "_PARTITION");
    file.index_name = copy_member(vectors, record, "_FILE_NAME");
    file.external_path = copy_member(vectors, record, "_EXTERNAL_PATH");
    if (!file.partition.data || file.index_name.len == 0 || file.bucket == G_MININT64 ||
        xt_avro_as_long(xt_avro_get(record, "_KIND"), -1) != XT_PAIMON_ADD)
        return xt_fail(error, XT_ERROR_CORRUPT, "an entry has no valid kind, name, partition or bucket");
    if (!ranges && xt_avro_as_long(xt_avro_get(record, "_ROW_COUNT"), -1) != 0)
        return xt_fail(error, XT_ERROR_CORRUPT, "the entry of %s does not list its vectors", file.index_name.text);
    for (gsize i = 0; i < xt_avro_count(ranges); i++) {
        if (!add_vector(vectors, &file, xt_avro_at(ranges, i), error))
            return FALSE;
    }
    return TRUE;
}

XtPaimonVectors *xt_paimon_vectors_read(XtJob *job, const char *root, const char *index_manifest, GError **error)
{
    g_autoptr(XtPaimonVectors) vectors = g_new0(XtPaimonVectors, 1);

    vectors->by_place = g_hash_table_new(xt_view_key_hash, xt_view_key_equal);
    if (index_manifest && !xt_paimon_read_records(job, root, index_manifest, add_index_file, vectors, error))
        return NULL;
    return g_steal_pointer(&vectors);
}

const XtPaimonVector *xt_paimon_vectors_find(const XtPaimonVectors *vectors, const XtPaimonEntry *entry,
                                             XtBuffer *scratch)
{
    XtView place;

    if (g_hash_table_size(vectors->by_place) == 0)
        return NULL;
    scratch->len = 0;
    xt_paimon_put_place(scratch, entry->partition, entry->bucket, entry->name);
    place = xt_buffer_view(scratch);
    return g_hash_table_lookup(vectors->by_place, &place);
}

void xt_paimon_vectors_free(XtPaimonVectors *vectors)
{
    g_hash_table_unref(vectors->by_place);
    xt_arena_clear(&vectors->arena);
    g_free(vectors);
}

gboolean xt_paimon_vector_equal(const XtPaimonVector *a, const XtPaimonVector *b)
{
    return a && b ? xt_view_equal(a->index_name, b->index_name) && a->offset == b->offset : a == b;
}

XtBitmap *xt_paimon_vector_load(XtJob *job, const char *location, const XtPaimonVector *vector, gint64 rows,
                                GError **error)
{
    g_autoptr(XtInput) input = xt_input_open(job, location, -1, error);
    g_autoptr(GBytes) blob = NULL;
    g_autoptr(XtBitmap) dead = NULL;
    guint64 offset = (guint64)vector->offset, len = (guint64)vector->length;
    gsize consumed;

    if (!input)
        return NULL;
    /* The length of a 64-bit vector counts the blob's own length and checksum, and that of a 32-bit one does not. */
    if (offset + len + XT_ROARING_BLOB_OVERHEAD <= xt_input_size(input))
        len += XT_ROARING_BLOB_OVERHEAD;
    blob = xt_input_read(input, offset, len, error);
    if (!blob)
        return NULL;
    dead = xt_roaring_read_blob(xt_view_of_bytes(blob), &consumed, error);
    if (dead && (xt_bitmap_cardinality(dead) == 0 || xt_bitmap_maximum(dead) < (guint64)rows ||
                 xt_fail(error, XT_ERROR_CORRUPT, "it deletes a row that the file does not have")))
        return g_steal_pointer(&dead);
    g_prefix_error(error, "%s, the vector of %.*s: ", location, XT_VIEW_ARGS(vector->data_name));
    return NULL;
}
