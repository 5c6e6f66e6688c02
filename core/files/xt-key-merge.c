#include "xt-key-merge.h"

#include "xt-bitmap.h"

/* The caller's entry follows its key's digest. */
typedef struct {
    XtDigest digest;
    guint64 entry[];
} Item;

struct XtKeyMerge {
    GHashTable *items;
    gsize entry_size;
    XtArena arena;
};

static guint hash_digest(gconstpointer digest)
{
    return (guint)((const XtDigest *)digest)->low;
}

static gboolean equal_digests(gconstpointer a, gconstpointer b)
{
    return xt_digest_equal(*(const XtDigest *)a, *(const XtDigest *)b);
}

XtKeyMerge *xt_key_merge_new(gsize entry_size)
{
    XtKeyMerge *merge = g_new0(XtKeyMerge, 1);

    merge->items = g_hash_table_new(hash_digest, equal_digests);
    merge->entry_size = entry_size;
    return merge;
}

void xt_key_merge_free(XtKeyMerge *merge)
{
    if (!merge)
        return;
    g_hash_table_unref(merge->items);
    xt_arena_clear(&merge->arena);
    g_free(merge);
}

gpointer xt_key_merge_add(XtKeyMerge *merge, XtView key, gboolean *is_new)
{
    XtDigest digest = xt_digest(key);
    Item *item = g_hash_table_lookup(merge->items, &digest);

    if (is_new)
        *is_new = item == NULL;
    if (!item) {
        item = xt_arena_alloc0(&merge->arena, 1, sizeof *item + merge->entry_size);
        item->digest = digest;
        g_hash_table_add(merge->items, item);
    }
    return item->entry;
}

gpointer xt_key_merge_find(const XtKeyMerge *merge, XtView key)
{
    XtDigest digest = xt_digest(key);
    Item *item = g_hash_table_lookup(merge->items, &digest);

    return item ? item->entry : NULL;
}

typedef struct {
    const XtKeyMerge *merge;
    XtSupersedesFunc supersedes;
    gpointer data;
    XtBitmap *dead;
} Masking;

static gboolean mask_row(const XtRow *row, gpointer data, GError **error)
{
    Masking *masking = data;
    gpointer entry = xt_key_merge_find(masking->merge, row->key);

    if (entry && masking->supersedes(entry, row, masking->data))
        xt_bitmap_add(masking->dead, row->position);
    return TRUE;
}

gboolean xt_key_merge_mask(const XtKeyMerge *merge, XtJob *job, const XtRowQuery *query, XtFile *file,
                           XtSupersedesFunc supersedes, gpointer data, GError **error)
{
    g_autoptr(XtBitmap) dead = xt_bitmap_new();
    Masking masking = { merge, supersedes, data, dead };

    if (!xt_rows_read(job, query, file, mask_row, &masking, error))
        return FALSE;
    if (xt_bitmap_cardinality(dead) == 0)
        return TRUE;
    if (file->mask)
        xt_bitmap_add_all(dead, file->mask);
    xt_bitmap_unref(file->mask);
    file->mask = g_steal_pointer(&dead);
    return TRUE;
}
