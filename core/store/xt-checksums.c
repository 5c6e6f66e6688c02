#include "xt-checksums.h"

#include "xt-compress.h"
#include "xt-cursor.h"
#include "xt-local-store.h"
#include "xt-location.h"

#define MAGIC "crc" /* with its NUL */
#define SUM_BYTES 4
#define HEADER_BYTES (sizeof MAGIC + 4)
#define LARGEST_CHUNK ((guint32)16 << 20)
#define SUMS_AT_ONCE 1024

struct XtChecksums {
    char *location;
    gpointer input;
    guint64 sum_bytes;
    guint32 chunk_size;
};

char *xt_checksums_locate(const char *location)
{
    const XtView name = xt_location_name(xt_view_of(location));
    g_auto(XtBuffer) out = { 0 };

    xt_buffer_put(&out, location, (gsize)(name.text - location));
    xt_buffer_put_byte(&out, '.');
    xt_buffer_put_view(&out, name);
    xt_buffer_put_text(&out, ".crc");
    return xt_buffer_steal_text(&out);
}

XtChecksums *xt_checksums_open(const char *location)
{
    g_autoptr(XtChecksums) checksums = NULL;
    guint8 header[HEADER_BYTES];
    gint64 size = -1;

    if (!xt_location_is_local(xt_view_of(location)))
        return NULL;
    checksums = g_new0(XtChecksums, 1);
    checksums->location = xt_checksums_locate(location);
    /* One with no header is still being written, and Hadoop passes over it too. */
    if (!(checksums->input = xt_local_store_ops.open_input(NULL, NULL, checksums->location, &size, NULL)) ||
        !xt_local_store_ops.read_input(checksums->input, 0, header, sizeof header, NULL) ||
        memcmp(header, MAGIC, sizeof MAGIC) != 0 || size < (gint64)HEADER_BYTES)
        return NULL;
    checksums->sum_bytes = (guint64)size - HEADER_BYTES;
    checksums->chunk_size = (guint32)xt_load_be(header + sizeof MAGIC, 4);
    return checksums->chunk_size > 0 && checksums->chunk_size <= LARGEST_CHUNK ? g_steal_pointer(&checksums) : NULL;
}

guint32 xt_checksums_chunk_size(const XtChecksums *checksums)
{
    return checksums->chunk_size;
}

static gboolean fail_mismatch(const XtChecksums *checksums, const char *what, GError **error)
{
    return xt_fail(error, XT_ERROR_CORRUPT,
                   "%s Hadoop's checksums in %s; restore the file, or delete those if it was changed on purpose", what,
                   xt_location_name(xt_view_of(checksums->location)).text);
}

gboolean xt_checksums_check_size(const XtChecksums *checksums, guint64 size, GError **error)
{
    return (size + checksums->chunk_size - 1) / checksums->chunk_size * SUM_BYTES == checksums->sum_bytes ||
           fail_mismatch(checksums, "its size does not fit", error);
}

gboolean xt_checksums_check(const XtChecksums *checksums, guint64 offset, XtView bytes, GError **error)
{
    const gsize chunk = checksums->chunk_size;

    for (gsize done = 0; done < bytes.len;) {
        const gsize count = MIN((bytes.len - done + chunk - 1) / chunk, SUMS_AT_ONCE);
        guint8 sums[SUMS_AT_ONCE * SUM_BYTES];

        if (!xt_local_store_ops.read_input(checksums->input, HEADER_BYTES + (offset + done) / chunk * SUM_BYTES, sums,
                                           count * SUM_BYTES, error))
            return FALSE;
        for (gsize i = 0; i < count; i++, done += chunk) {
            if (xt_crc32(0, xt_view_slice(bytes, done, MIN(chunk, bytes.len - done))) !=
                xt_load_be(sums + i * SUM_BYTES, SUM_BYTES))
                return fail_mismatch(checksums, "it is cut short or damaged, as it fails", error);
        }
    }
    return TRUE;
}

void xt_checksums_free(XtChecksums *checksums)
{
    if (!checksums)
        return;
    if (checksums->input)
        xt_local_store_ops.close_input(checksums->input);
    g_free(checksums->location);
    g_free(checksums);
}
