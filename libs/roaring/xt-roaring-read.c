#include "xt-compress.h"
#include "xt-cursor.h"
#include "xt-roaring-format.h"
#include "xt-roaring.h"

typedef gboolean (*ReadFunc)(XtCursor *cursor, XtBitmap *bitmap, GError **error);

typedef struct {
    guint count;
    XtView run_flags, descriptions, offsets; /* the first and the last may be empty */
} Header;

static guint16 load_u16(XtView values, gsize index)
{
    return (guint16)xt_load_le(values.data + 2 * index, 2);
}

static gboolean fail_at(const XtCursor *cursor, const char *problem, GError **error)
{
    return xt_fail(error, XT_ERROR_CORRUPT, "%s, near byte %zu", problem, cursor->pos);
}

static gboolean read_header(XtCursor *cursor, Header *header, GError **error)
{
    guint64 cookie, count;
    gboolean has_runs;

    if (!xt_cursor_read_le(cursor, 4, &cookie, error))
        return FALSE;
    has_runs = (cookie & 0xffff) == XT_ROARING_COOKIE_RUNS;
    if (has_runs)
        count = (cookie >> 16) + 1;
    else if (cookie != XT_ROARING_COOKIE_NO_RUNS)
        return fail_at(cursor, "the Roaring cookie is missing", error);
    else if (!xt_cursor_read_le(cursor, 4, &count, error))
        return FALSE;
    if (count > XT_CONTAINER_SPAN)
        return fail_at(cursor, "there are too many containers", error);
    header->count = (guint)count;
    return xt_cursor_take(cursor, has_runs ? (count + 7) / 8 : 0, &header->run_flags, error) &&
           xt_cursor_take(cursor, 4 * count, &header->descriptions, error) &&
           xt_cursor_take(cursor, xt_roaring_has_offsets(has_runs, header->count) ? 4 * count : 0, &header->offsets,
                          error);
}

static gboolean read_runs(XtCursor *cursor, XtContainer *container, GError **error)
{
    guint64 count;
    guint lowest = 0;
    XtView pairs;

    if (!xt_cursor_read_le(cursor, 2, &count, error) || !xt_cursor_take(cursor, 4 * count, &pairs, error))
        return FALSE;
    for (gsize i = 0; i < count; i++) {
        guint first = load_u16(pairs, 2 * i), last = first + load_u16(pairs, 2 * i + 1);

        if (first < lowest || last >= XT_CONTAINER_SPAN)
            return fail_at(cursor, "runs overlap or leave their container", error);
        xt_container_add(container, (XtRun){ (guint16)first, (guint16)last });
        lowest = last + 1;
    }
    return TRUE;
}

static gboolean read_array(XtCursor *cursor, guint count, XtContainer *container, GError **error)
{
    XtView values;

    if (!xt_cursor_take(cursor, 2 * count, &values, error))
        return FALSE;
    for (gsize i = 0; i < count; i++) {
        guint16 value = load_u16(values, i);

        if (i && value <= load_u16(values, i - 1))
            return fail_at(cursor, "values are out of order", error);
        xt_container_add(container, (XtRun){ value, value });
    }
    return TRUE;
}

static gboolean read_bitset(XtCursor *cursor, XtContainer *container, GError **error)
{
    XtView bits;

    if (!xt_cursor_take(cursor, XT_ROARING_BITSET_BYTES, &bits, error))
        return FALSE;
    container->words = g_new(guint64, XT_CONTAINER_WORDS);
    for (gsize i = 0; i < XT_CONTAINER_WORDS; i++) {
        container->words[i] = xt_load_le(bits.data + 8 * i, 8);
        container->cardinality += (guint)__builtin_popcountll(container->words[i]);
    }
    return TRUE;
}

static gboolean read_container(XtCursor *cursor, const Header *header, guint index, XtContainer *container,
                               GError **error)
{
    guint cardinality = load_u16(header->descriptions, 2 * index + 1) + 1U;
    gboolean read;

    if (header->run_flags.len && (header->run_flags.data[index / 8] >> index % 8 & 1))
        read = read_runs(cursor, container, error);
    else if (cardinality <= XT_ROARING_MAX_ARRAY)
        read = read_array(cursor, cardinality, container, error);
    else
        read = read_bitset(cursor, container, error);
    if (read && container->cardinality != cardinality)
        return fail_at(cursor, "a container does not hold as many values as it claims", error);
    return read;
}

/* Adds a 32-bit bitmap under the high 32 bits @high, which exceed all that @bitmap has. */
static gboolean read_part(XtCursor *cursor, guint64 high, XtBitmap *bitmap, GError **error)
{
    gsize start = cursor->pos;
    Header header;

    if (!read_header(cursor, &header, error))
        return FALSE;
    for (guint i = 0; i < header.count; i++) {
        guint16 key = load_u16(header.descriptions, 2 * i);

        if (i && key <= load_u16(header.descriptions, 2 * (i - 1)))
            return fail_at(cursor, "containers are out of order", error);
        if (header.offsets.len && xt_load_le(header.offsets.data + 4 * i, 4) != cursor->pos - start)
            return fail_at(cursor, "a container is not at its offset", error);
        if (!read_container(cursor, &header, i, xt_bitmap_open_container(bitmap, high << 16 | key), error))
            return FALSE;
    }
    return TRUE;
}

static gboolean read32(XtCursor *cursor, XtBitmap *bitmap, GError **error)
{
    return read_part(cursor, 0, bitmap, error);
}

static gboolean read64(XtCursor *cursor, XtBitmap *bitmap, GError **error)
{
    guint64 count, high, lowest = 0;

    if (!xt_cursor_read_le(cursor, 8, &count, error))
        return FALSE;
    for (guint64 i = 0; i < count; i++) {
        if (!xt_cursor_read_le(cursor, 4, &high, error))
            return FALSE;
        if (high < lowest)
            return fail_at(cursor, "32-bit bitmaps are out of order", error);
        if (!read_part(cursor, high, bitmap, error))
            return FALSE;
        lowest = high + 1;
    }
    return TRUE;
}

static gboolean read_u32(XtCursor *cursor, gboolean big_endian, guint64 *value, GError **error)
{
    return big_endian ? xt_cursor_read_be(cursor, 4, value, error) : xt_cursor_read_le(cursor, 4, value, error);
}

/* A count, then each 32-bit bitmap after its size, for the high keys from 0 up. Spark writes these numbers
 * little-endian, and the example in Delta's protocol has them big-endian. */
static gboolean read_native(XtCursor *cursor, gboolean big_endian, XtBitmap *bitmap, GError **error)
{
    guint64 count, size;

    if (!read_u32(cursor, big_endian, &count, error))
        return FALSE;
    for (guint64 high = 0; high < count; high++) {
        gsize start = cursor->pos + 4;

        if (!read_u32(cursor, big_endian, &size, error) || !read_part(cursor, high, bitmap, error))
            return FALSE;
        if (cursor->pos - start != size)
            return fail_at(cursor, "a 32-bit bitmap is not as long as it claims", error);
    }
    return TRUE;
}

static gboolean read_vector(XtCursor *cursor, XtBitmap *bitmap, GError **error)
{
    guint64 little, big;

    if (!xt_cursor_read_le(cursor, 4, &little, error))
        return FALSE;
    big = GUINT32_SWAP_LE_BE((guint32)little);
    if (little == XT_VECTOR_MAGIC_PORTABLE)
        return read64(cursor, bitmap, error);
    if (little == XT_VECTOR_MAGIC_NATIVE || big == XT_VECTOR_MAGIC_NATIVE)
        return read_native(cursor, big == XT_VECTOR_MAGIC_NATIVE, bitmap, error);
    if (big == XT_VECTOR_MAGIC_PAIMON)
        return read32(cursor, bitmap, error);
    return fail_at(cursor, "the magic number is not that of a deletion vector", error);
}

static gboolean expect_end(const XtCursor *cursor, GError **error)
{
    return xt_cursor_left(cursor) == 0 || fail_at(cursor, "other bytes follow it", error);
}

static gboolean read_blob(XtCursor *cursor, XtBitmap *bitmap, GError **error)
{
    guint64 size, crc;
    XtCursor inner;
    XtView vector;

    if (!xt_cursor_read_be(cursor, 4, &size, error) || !xt_cursor_take(cursor, size, &vector, error) ||
        !xt_cursor_read_be(cursor, 4, &crc, error))
        return FALSE;
    if (crc != xt_crc32(0, vector))
        return fail_at(cursor, "the checksum does not match", error);
    inner = xt_cursor(vector);
    return read_vector(&inner, bitmap, error) && expect_end(&inner, error);
}

static XtBitmap *read_with(ReadFunc read, XtView bytes, gsize *consumed, GError **error)
{
    g_autoptr(XtBitmap) bitmap = xt_bitmap_new();
    XtCursor cursor = xt_cursor(bytes);

    if (!read(&cursor, bitmap, error) || (!consumed && !expect_end(&cursor, error))) {
        g_prefix_error(error, "damaged bitmap: ");
        return NULL;
    }
    if (consumed)
        *consumed = cursor.pos;
    return g_steal_pointer(&bitmap);
}

XtBitmap *xt_roaring_read32(XtView bytes, gsize *consumed, GError **error)
{
    return read_with(read32, bytes, consumed, error);
}

XtBitmap *xt_roaring_read64(XtView bytes, gsize *consumed, GError **error)
{
    return read_with(read64, bytes, consumed, error);
}

XtBitmap *xt_roaring_read_vector(XtView bytes, gsize *consumed, GError **error)
{
    return read_with(read_vector, bytes, consumed, error);
}

XtBitmap *xt_roaring_read_blob(XtView bytes, gsize *consumed, GError **error)
{
    return read_with(read_blob, bytes, consumed, error);
}
