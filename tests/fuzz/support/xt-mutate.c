/* Chooses a part of the input, and the way to change it. */
#include "xt-mutate.h"

#include "xt-compress.h"
#include "xt-cursor.h"
#include "xt-parts.h"
#include "xt-roaring-format.h"
#include "xt-utf8.h"

#define MAX_GROWTH 64
#define MAX_PLAIN_BYTES ((gsize)1 << 20)
#define WINDOW_BYTES 16
/* A manifest's size is in its list, and the list's in a snapshot. */
#define SIZE_REFERENCE_DEPTH 2

static GRand *dice;

gsize xt_dice(gsize count)
{
    return count ? g_rand_int(dice) % count : 0;
}

gint64 xt_mutate_number(gint64 number)
{
    static const guint widths[] = { 0, 1, 2, 7, 8, 15, 16, 20, 31, 31, 32, 53, 62, 63, 63 };
    guint64 edge = ((guint64)1 << xt_dice_pick(widths)) - xt_dice(2);

    if (xt_dice(3) == 0)
        return (gint64)((guint64)number + xt_dice(5) - 2);
    return (gint64)(xt_dice(3) ? edge : 0 - edge);
}

void xt_mutate_bytes(XtBuffer *out, XtView bytes)
{
    guint8 *room = xt_buffer_reserve(out, bytes.len + MAX_GROWTH);

    if (bytes.len)
        memcpy(room, bytes.data, bytes.len);
    out->len += LLVMFuzzerMutate(room, bytes.len, bytes.len + MAX_GROWTH);
}

/* Most of a Hudi file is the text of a schema, or padding. */
static gboolean is_dull(XtView window)
{
    gsize zeroes = 0, letters = 0;

    for (gsize i = 0; i < window.len; i++) {
        zeroes += window.data[i] == 0;
        letters += g_ascii_isprint(window.data[i]) != 0;
    }
    return zeroes == window.len || letters == window.len;
}

static void mend_vector_checksums(guint8 *data, gsize len)
{
    for (gsize at = 4; at + 8 <= len; at++) {
        gsize size = xt_load_be(data + at - 4, 4);
        guint32 crc;

        if ((xt_load_le(data + at, 4) != XT_VECTOR_MAGIC_PORTABLE &&
             xt_load_be(data + at, 4) != XT_VECTOR_MAGIC_PAIMON) ||
            size > len - at - 4)
            continue;
        crc = GUINT32_TO_BE(xt_crc32(0, xt_view(data + at, size)));
        memcpy(data + at + size, &crc, sizeof crc);
    }
}

/* Lengths and offsets stay true. */
static void mutate_in_place(XtBuffer *out, XtView file)
{
    gsize len = MIN(file.len, WINDOW_BYTES), at = xt_dice(file.len - len + 1), start = out->len;

    for (guint tries = 0; tries < 16 && is_dull(xt_view_slice(file, at, len)); tries++)
        at = xt_dice(file.len - len + 1);
    xt_buffer_put_view(out, file);
    LLVMFuzzerMutate(out->data + start + at, len, len);
    mend_vector_checksums(out->data + start, file.len);
}

static void mutate_file(XtBuffer *out, XtView file)
{
    g_auto(XtBuffer) plain = { 0 }, changed = { 0 };
    gsize way = xt_dice(16);

    if (way == 0 || file.len == 0) {
        xt_mutate_bytes(out, file);
    } else if (xt_view_has_prefix(file, "\x1f\x8b") &&
               xt_decompress(XT_CODEC_GZIP, file, MAX_PLAIN_BYTES, &plain, NULL)) {
        xt_mutate_text(&changed, xt_buffer_view(&plain));
        xt_compress(XT_CODEC_GZIP, xt_buffer_view(&changed), out);
    } else if (xt_utf8_is_valid(file) && !memchr(file.data, 0, file.len)) {
        xt_mutate_text(out, file);
    } else if (!(way > 1 && xt_mutate_avro(out, file)) && !(way > 10 && xt_mutate_parquet(out, file))) {
        mutate_in_place(out, file);
    }
}

static gboolean replace_json_number(XtBuffer *out, XtView file, gsize from, gsize to)
{
    g_autofree char *old = g_strdup_printf("%zu,", from), *new = g_strdup_printf("%zu,", to);
    const char *found = xt_view_has_prefix(file, "{") ? memmem(file.data, file.len, old, strlen(old)) : NULL;

    if (!found || g_ascii_isdigit(found[-1]))
        return FALSE;
    xt_splice(out, file, xt_view(found, strlen(old)), xt_view_of(new));
    return TRUE;
}

/* Takes the bytes of @content into @kept. Files that state the part's size get the new one. */
static void set_content(GArray *parts, guint index, XtBuffer *content, GPtrArray *kept, guint depth)
{
    gsize from = xt_part(parts, index)->content.len, to = content->len;
    gboolean is_json = xt_view_has_prefix(xt_buffer_view(content), "{");

    g_ptr_array_add(kept, xt_buffer_steal_text(content));
    xt_part(parts, index)->content = xt_view(kept->pdata[kept->len - 1], to);
    for (guint i = 1; from != to && from > MAX_GROWTH && !is_json && depth > 0 && i < parts->len; i++) {
        g_auto(XtBuffer) mended = { 0 };
        XtView other = xt_part(parts, i)->content;

        if (i != index && (xt_replace_avro_longs(&mended, other, (gint64)from, (gint64)to) ||
                           replace_json_number(&mended, other, from, to)))
            set_content(parts, i, &mended, kept, depth - 1);
    }
}

/* Data files, empty files and the steps of a script are many, and say little. */
static guint choose_part(const GArray *parts)
{
    guint index = 0;

    for (guint tries = 0; tries < 3; tries++) {
        const XtPart *part = xt_part(parts, index = (guint)xt_dice(parts->len));

        if (index > 0 && part->content.len > 0 && !xt_view_has_prefix(part->name, "!") &&
            (tries > 0 || !xt_view_has_suffix(part->name, ".parquet")))
            break;
    }
    return index;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned int seed)
{
    g_autoptr(GArray) parts = xt_parts_split(xt_view(data, size));
    g_autoptr(GPtrArray) kept = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GRand) own_dice = dice = g_rand_new_with_seed(seed);
    g_auto(XtBuffer) changed = { 0 }, out = { 0 };
    guint index = choose_part(parts);
    XtPart part = *xt_part(parts, index);
    gsize way = index > 0 ? xt_dice(32) : G_MAXSIZE;

    if (way == 0) {
        g_array_remove_index(parts, index);
    } else if (way <= 2) {
        xt_mutate_text(&changed, part.name);
        if (way == 1)
            g_array_insert_val(parts, index, part);
        xt_part(parts, index)->name = xt_buffer_view(&changed);
    } else if (way == 3) {
        xt_part(parts, index)->content = xt_part(parts, choose_part(parts))->content;
    } else {
        mutate_file(&changed, part.content);
        set_content(parts, index, &changed, kept, SIZE_REFERENCE_DEPTH);
    }
    xt_parts_join(parts, &out);
    if (out.len == 0 || out.len > max_size)
        return LLVMFuzzerMutate(data, size, max_size);
    memcpy(data, out.data, out.len);
    return out.len;
}
