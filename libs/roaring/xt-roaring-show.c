#include "xt-roaring-show.h"

#include "xt-roaring.h"

#define POSITIONS_PER_OBJECT 65536
#define FILE_VERSION 1

gboolean xt_roaring_dump(XtJsonStream *out, const XtBitmap *bitmap, GError **error)
{
    XtBitmapIter iter = xt_bitmap_iter(bitmap);
    guint64 position;
    gboolean more = xt_bitmap_next(&iter, &position);
    XtJsonMark start;

    xt_json_member_int64(&out->json, "cardinality", (gint64)xt_bitmap_cardinality(bitmap));
    xt_json_member_array(&out->json, "positions");
    start = xt_json_mark(&out->json);
    do {
        xt_json_take_back(&out->json, start);
        for (guint i = 0; more && i < POSITIONS_PER_OBJECT; i++, more = xt_bitmap_next(&iter, &position))
            xt_json_write_int64(&out->json, (gint64)position);
        xt_json_end_array(&out->json);
        if (!xt_json_stream_end(out, error))
            return FALSE;
    } while (more);
    return TRUE;
}

gboolean xt_roaring_dump_blobs(XtJsonStream *out, const char *kind, XtView file, GError **error)
{
    if (file.len == 0 || file.data[0] != FILE_VERSION)
        return xt_fail(error, XT_ERROR_CORRUPT, "it does not start as a file of deletion vectors does");
    xt_json_member_int64(xt_json_stream_begin_header(out, kind), "version", FILE_VERSION);
    if (!xt_json_stream_end(out, error))
        return FALSE;
    for (gsize offset = 1, size; offset < file.len; offset += size) {
        g_autoptr(XtBitmap) bitmap = xt_roaring_read_blob(xt_view_slice(file, offset, file.len - offset), &size, error);

        if (!bitmap) {
            g_prefix_error(error, "the vector at byte %zu: ", offset);
            return FALSE;
        }
        xt_json_member_int64(xt_json_stream_begin(out), "offset", (gint64)offset);
        xt_json_member_int64(&out->json, "size", (gint64)(size - XT_ROARING_BLOB_OVERHEAD));
        if (!xt_roaring_dump(out, bitmap, error))
            return FALSE;
    }
    return TRUE;
}
