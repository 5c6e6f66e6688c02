#include "xt-hudi-merged.h"

#include "xt-bitmap.h"

#define CACHE_BYTES ((gsize)32 << 20)
#define BYTES_PER_ENTRY 512
#define BYTES_PER_MASKED_ROW 2

struct XtHudiMergeCache {
    GMutex lock;
    GHashTable *entries;
    gsize bytes;
};

void xt_hudi_merged_clear(XtHudiMerged *merged)
{
    xt_bitmap_unref(merged->mask);
    g_clear_pointer(&merged->content, g_bytes_unref);
    g_free(merged->content_name);
}

static XtHudiMerged copy(const XtHudiMerged *merged)
{
    XtHudiMerged same = *merged;

    same.mask = merged->mask ? xt_bitmap_ref(merged->mask) : NULL;
    same.content = merged->content ? g_bytes_ref(merged->content) : NULL;
    same.content_name = g_strdup(merged->content_name);
    return same;
}

static void entry_free(gpointer entry)
{
    xt_hudi_merged_clear(entry);
    g_free(entry);
}

XtHudiMergeCache *xt_hudi_merge_cache_new(void)
{
    XtHudiMergeCache *cache = g_new0(XtHudiMergeCache, 1);

    g_mutex_init(&cache->lock);
    cache->entries = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, entry_free);
    return cache;
}

gboolean xt_hudi_merge_cache_get(XtHudiMergeCache *cache, const char *key, XtHudiMerged *merged)
{
    const XtHudiMerged *entry;

    g_mutex_lock(&cache->lock);
    if ((entry = g_hash_table_lookup(cache->entries, key)))
        *merged = copy(entry);
    g_mutex_unlock(&cache->lock);
    return entry != NULL;
}

void xt_hudi_merge_cache_put(XtHudiMergeCache *cache, const char *key, const XtHudiMerged *merged)
{
    gsize bytes = BYTES_PER_ENTRY + (merged->content ? g_bytes_get_size(merged->content) : 0) +
                  (merged->mask ? BYTES_PER_MASKED_ROW * xt_bitmap_cardinality(merged->mask) : 0);

    g_mutex_lock(&cache->lock);
    if (cache->bytes + bytes <= CACHE_BYTES) {
        XtHudiMerged entry = copy(merged);

        cache->bytes += bytes;
        g_hash_table_insert(cache->entries, g_strdup(key), g_memdup2(&entry, sizeof entry));
    }
    g_mutex_unlock(&cache->lock);
}

void xt_hudi_merge_cache_free(XtHudiMergeCache *cache)
{
    g_hash_table_unref(cache->entries);
    g_mutex_clear(&cache->lock);
    g_free(cache);
}
