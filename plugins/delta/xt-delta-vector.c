#include "xt-delta-vector.h"

#include "xt-delta-path.h"
#include "xt-encoding.h"
#include "xt-roaring.h"

#define UUID_Z85_LENGTH 20
#define FILE_VERSION 1
#define FIRST_OFFSET 1 /* after the version byte */
#define MAX_INLINE_BYTES 512

gboolean xt_delta_vector_locate(const XtDeltaVector *vector, const char *root, XtBuffer *out, GError **error)
{
    g_auto(XtBuffer) uuid = { 0 };
    g_auto(XtBuffer) path = { 0 };
    gsize prefix = vector->text.len - UUID_Z85_LENGTH;

    if (vector->storage == 'p')
        return xt_delta_path_resolve(out, root, vector->text, error);
    if (vector->text.len < UUID_Z85_LENGTH ||
        !xt_z85_parse(&uuid, xt_view_slice(vector->text, prefix, UUID_Z85_LENGTH)))
        return xt_fail(error, XT_ERROR_CORRUPT, "\"%.*s\" does not end in a UUID", XT_VIEW_ARGS(vector->text));
    xt_buffer_put_text(&path, "./");
    xt_buffer_put(&path, vector->text.data, prefix);
    xt_buffer_put_text(&path, "/deletion_vector_");
    xt_uuid_put(&path, uuid.data);
    xt_buffer_put_text(&path, ".bin");
    return xt_location_resolve(out, root, xt_buffer_view(&path), error);
}

static XtBitmap *read_inline(const XtDeltaVector *vector, GError **error)
{
    g_auto(XtBuffer) bytes = { 0 };

    if (!xt_z85_parse(&bytes, vector->text) || (guint64)vector->size > bytes.len) {
        xt_fail(error, XT_ERROR_CORRUPT, "its text is not the Z85 of %" G_GINT64_FORMAT " bytes", vector->size);
        return NULL;
    }
    return xt_roaring_read_vector(xt_view(bytes.data, (gsize)vector->size), NULL, error);
}

static XtBitmap *read_stored(XtJob *job, const char *root, const XtDeltaVector *vector, GError **error)
{
    guint64 offset = vector->offset < 0 ? FIRST_OFFSET : (guint64)vector->offset;
    g_auto(XtBuffer) location = { 0 };
    g_autoptr(XtInput) input = NULL;
    g_autoptr(GBytes) blob = NULL;
    XtBitmap *mask;

    if ((guint64)vector->size > XT_MAX_BLOCK_BYTES) {
        xt_fail(error, XT_ERROR_CORRUPT, "its size of %" G_GINT64_FORMAT " bytes " XT_PAST_BLOCK, vector->size);
        return NULL;
    }
    if (!xt_delta_vector_locate(vector, root, &location, error) ||
        !(input = xt_input_open(job, xt_buffer_text(&location), -1, error)) ||
        !(blob = xt_input_read(input, offset, (gsize)vector->size + XT_ROARING_BLOB_OVERHEAD, error)))
        return NULL;
    if (!(mask = xt_roaring_read_blob(xt_view_of_bytes(blob), NULL, error)))
        g_prefix_error(error, "%s: ", xt_buffer_text(&location));
    return mask;
}

XtBitmap *xt_delta_vector_read(XtJob *job, const char *root, const XtDeltaVector *vector, GError **error)
{
    g_autoptr(XtBitmap) mask =
        vector->storage == 'i' ? read_inline(vector, error) : read_stored(job, root, vector, error);

    if (mask && xt_bitmap_cardinality(mask) != (guint64)vector->cardinality) {
        xt_fail(error, XT_ERROR_CORRUPT, "it deletes %" G_GUINT64_FORMAT " rows, but the log says %" G_GINT64_FORMAT,
                xt_bitmap_cardinality(mask), vector->cardinality);
        return NULL;
    }
    return g_steal_pointer(&mask);
}

/* The folder from the table's root, and a UUID made of the path and the content. */
static void put_stored_name(XtBuffer *out, const XtTarget *target, XtView path, XtView content)
{
    g_auto(XtBuffer) bytes = { 0 };
    XtView folder = { 0 };
    XtDigest digest;

    xt_buffer_put_view(&bytes, path);
    xt_buffer_put_view(&bytes, content);
    digest = xt_digest(xt_buffer_view(&bytes));
    bytes.len = 0;
    xt_buffer_put_be(&bytes, digest.high, sizeof digest.high);
    xt_buffer_put_be(&bytes, digest.low, sizeof digest.low);
    xt_location_below(xt_view_of(target->side_folder), xt_view_of(target->root), &folder);
    xt_buffer_put_view(out, folder);
    xt_z85_put(out, xt_buffer_view(&bytes));
}

gboolean xt_delta_vector_write(const XtTarget *target, XtView path, const XtBitmap *mask, gboolean store,
                               XtArena *arena, XtDeltaVector *vector, GError **error)
{
    g_auto(XtBuffer) file = { 0 };
    g_auto(XtBuffer) text = { 0 };
    gboolean is_inline;
    XtView content;

    xt_buffer_put_byte(&file, FILE_VERSION);
    xt_roaring_write_blob(&file, mask);
    content = xt_view(file.data + FIRST_OFFSET + sizeof(guint32), file.len - FIRST_OFFSET - XT_ROARING_BLOB_OVERHEAD);
    is_inline = content.len <= MAX_INLINE_BYTES;
    if (is_inline)
        xt_z85_put(&text, content);
    else
        put_stored_name(&text, target, path, content);
    *vector = (XtDeltaVector){ .storage = is_inline ? 'i' : 'u',
                               .text = xt_arena_copy(arena, xt_buffer_view(&text)),
                               .offset = is_inline ? -1 : FIRST_OFFSET,
                               .size = (gint64)content.len,
                               .cardinality = (gint64)xt_bitmap_cardinality(mask) };
    if (is_inline || !store)
        return TRUE;
    /* One that is already there has the same bytes. Writing it again makes it young, so upkeep leaves it alone. */
    text.len = 0;
    return xt_delta_vector_locate(vector, target->root, &text, error) &&
           xt_io_write(target->job, xt_buffer_text(&text), xt_buffer_view(&file), XT_WRITE_REPLACE, error);
}
