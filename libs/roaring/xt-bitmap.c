#include "xt-buffer.h"
#include "xt-container.h"

static GArray *new_containers(void)
{
    return g_array_new(FALSE, FALSE, sizeof(XtContainer));
}

XtBitmap *xt_bitmap_new(void)
{
    XtBitmap *bitmap = g_atomic_rc_box_new(XtBitmap);

    bitmap->containers = new_containers();
    return bitmap;
}

XtBitmap *xt_bitmap_copy(const XtBitmap *bitmap)
{
    XtBitmap *copy = xt_bitmap_new();

    xt_bitmap_add_all(copy, bitmap);
    return copy;
}

XtBitmap *xt_bitmap_ref(XtBitmap *bitmap)
{
    return g_atomic_rc_box_acquire(bitmap);
}

static void free_containers(gpointer data)
{
    XtBitmap *bitmap = data;

    for (guint i = 0; i < bitmap->containers->len; i++)
        xt_container_clear(xt_bitmap_container(bitmap, i));
    g_array_unref(bitmap->containers);
}

void xt_bitmap_unref(XtBitmap *bitmap)
{
    if (bitmap)
        g_atomic_rc_box_release_full(bitmap, free_containers);
}

/* Returns: the container, or NULL. @index is where it is or belongs. */
static XtContainer *find_container(const XtBitmap *bitmap, guint64 key, guint *index)
{
    guint count = bitmap->containers->len, high = count;
    guint low = count && xt_bitmap_container(bitmap, count - 1)->key <= key ? count - 1 : 0;

    while (low < high) {
        guint middle = low + (high - low) / 2;

        if (xt_bitmap_container(bitmap, middle)->key < key)
            low = middle + 1;
        else
            high = middle;
    }
    *index = low;
    return low < count && xt_bitmap_container(bitmap, low)->key == key ? xt_bitmap_container(bitmap, low) : NULL;
}

XtContainer *xt_bitmap_open_container(XtBitmap *bitmap, guint64 key)
{
    guint index;

    if (!find_container(bitmap, key, &index))
        g_array_insert_vals(bitmap->containers, index, &(XtContainer){ .key = key }, 1);
    return xt_bitmap_container(bitmap, index);
}

void xt_bitmap_add(XtBitmap *bitmap, guint64 position)
{
    xt_container_add(xt_bitmap_open_container(bitmap, position >> XT_CONTAINER_BITS),
                     (XtRun){ (guint16)position, (guint16)position });
}

/* Merges into a new list, because an insertion for each container would take quadratic time. */
void xt_bitmap_add_all(XtBitmap *bitmap, const XtBitmap *other)
{
    guint count = bitmap->containers->len, moved = 0;
    GArray *merged;

    if (bitmap == other)
        return;
    merged = new_containers();
    for (guint i = 0; i < other->containers->len; i++) {
        const XtContainer *added = xt_bitmap_container(other, i);
        XtContainer sum = { .key = added->key };

        for (; moved < count && xt_bitmap_container(bitmap, moved)->key < sum.key; moved++)
            g_array_append_vals(merged, xt_bitmap_container(bitmap, moved), 1);
        if (moved < count && xt_bitmap_container(bitmap, moved)->key == sum.key)
            sum = *xt_bitmap_container(bitmap, moved++);
        xt_container_add_all(&sum, added);
        g_array_append_val(merged, sum);
    }
    if (moved < count)
        g_array_append_vals(merged, xt_bitmap_container(bitmap, moved), count - moved);
    g_array_unref(bitmap->containers);
    bitmap->containers = merged;
}

void xt_bitmap_remove_all(XtBitmap *bitmap, const XtBitmap *other)
{
    guint kept = 0, index;

    for (guint i = 0; i < bitmap->containers->len; i++) {
        XtContainer *container = xt_bitmap_container(bitmap, i);

        if (bitmap == other)
            xt_container_clear(container);
        else if (find_container(other, container->key, &index))
            xt_container_remove_all(container, xt_bitmap_container(other, index));
        if (container->cardinality)
            *xt_bitmap_container(bitmap, kept++) = *container;
    }
    g_array_set_size(bitmap->containers, kept);
}

gboolean xt_bitmap_contains(const XtBitmap *bitmap, guint64 position)
{
    guint index;
    const XtContainer *container = find_container(bitmap, position >> XT_CONTAINER_BITS, &index);

    return container && xt_container_contains(container, (guint16)position);
}

guint64 xt_bitmap_cardinality(const XtBitmap *bitmap)
{
    guint64 total = 0;

    for (guint i = 0; i < bitmap->containers->len; i++)
        total += xt_bitmap_container(bitmap, i)->cardinality;
    return total;
}

guint64 xt_bitmap_maximum(const XtBitmap *bitmap)
{
    const XtContainer *last;

    if (bitmap->containers->len == 0)
        return 0;
    last = xt_bitmap_container(bitmap, bitmap->containers->len - 1);
    return last->key << XT_CONTAINER_BITS | xt_container_maximum(last);
}

/* Loads the next run, which never spans two containers. */
static gboolean next_run(XtBitmapIter *iter)
{
    for (; iter->container < iter->bitmap->containers->len; iter->container++, iter->cursor = 0) {
        const XtContainer *container = xt_bitmap_container(iter->bitmap, iter->container);
        XtRun run;

        if (xt_container_next_run(container, &iter->cursor, &run)) {
            iter->next = container->key << XT_CONTAINER_BITS | run.first;
            iter->left = xt_run_length(run);
            return TRUE;
        }
    }
    return FALSE;
}

gboolean xt_bitmap_next(XtBitmapIter *iter, guint64 *position)
{
    if (iter->left == 0 && !next_run(iter))
        return FALSE;
    iter->left--;
    *position = iter->next++;
    return TRUE;
}

gboolean xt_bitmap_equal(const XtBitmap *a, const XtBitmap *b)
{
    XtBitmapIter in_a = xt_bitmap_iter(a), in_b = xt_bitmap_iter(b);

    while (next_run(&in_a)) {
        if (!next_run(&in_b) || in_a.next != in_b.next || in_a.left != in_b.left)
            return FALSE;
    }
    return !next_run(&in_b);
}

/* A chain: each container's key and runs are hashed together with the digest so far. */
XtDigest xt_bitmap_digest(const XtBitmap *bitmap)
{
    g_auto(XtBuffer) bytes = { 0 };
    XtDigest digest = xt_digest(xt_view_of(""));

    for (guint i = 0; i < bitmap->containers->len; i++) {
        const XtContainer *container = xt_bitmap_container(bitmap, i);
        XtRun run;

        bytes.len = 0;
        xt_buffer_put_le(&bytes, digest.high, 8);
        xt_buffer_put_le(&bytes, digest.low, 8);
        xt_buffer_put_le(&bytes, container->key, 8);
        for (guint cursor = 0; xt_container_next_run(container, &cursor, &run);) {
            xt_buffer_put_le(&bytes, run.first, 2);
            xt_buffer_put_le(&bytes, run.last, 2);
        }
        digest = xt_digest(xt_buffer_view(&bytes));
    }
    return digest;
}
