#include "xt-footer-cache.h"

#include <fcntl.h>
#include <unistd.h>

#include "xt-hash.h"

#define MAX_BYTES ((guint32)2 << 30)

typedef struct {
    XtDigest key;
    guint32 offset, len;
} Place;

struct XtFooterCache {
    GMutex lock;
    GHashTable *places; /* a set of Place */
    int fd;             /* -1 until the first footer comes */
    guint32 used;
};

static guint hash_place(gconstpointer place)
{
    return (guint)((const Place *)place)->key.low;
}

static gboolean places_equal(gconstpointer a, gconstpointer b)
{
    return xt_digest_equal(((const Place *)a)->key, ((const Place *)b)->key);
}

static XtDigest key_of(const char *location, guint64 size)
{
    XtDigest key = xt_digest(xt_view_of(location));

    key.high ^= size;
    return key;
}

XtFooterCache *xt_footer_cache_new(void)
{
    XtFooterCache *cache = g_new(XtFooterCache, 1);

    *cache = (XtFooterCache){ .places = g_hash_table_new_full(hash_place, places_equal, g_free, NULL), .fd = -1 };
    g_mutex_init(&cache->lock);
    return cache;
}

void xt_footer_cache_clear(XtFooterCache *cache)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&cache->lock);

    g_hash_table_remove_all(cache->places);
    if (cache->fd >= 0)
        close(cache->fd);
    cache->fd = -1;
    cache->used = 0;
}

void xt_footer_cache_free(XtFooterCache *cache)
{
    xt_footer_cache_clear(cache);
    g_hash_table_unref(cache->places);
    g_mutex_clear(&cache->lock);
    g_free(cache);
}

void xt_footer_cache_add(XtFooterCache *cache, const char *location, guint64 size, XtView tail)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&cache->lock);
    const Place place = { key_of(location, size), cache->used, (guint32)tail.len };

    if (tail.len > MAX_BYTES - cache->used)
        return;
    if (cache->fd < 0)
        cache->fd = open(g_get_tmp_dir(), O_TMPFILE | O_RDWR | O_CLOEXEC, 0600);
    if (pwrite(cache->fd, tail.data, tail.len, place.offset) != (gssize)tail.len) {
        cache->used = MAX_BYTES;
        return;
    }
    cache->used += place.len;
    g_hash_table_add(cache->places, g_memdup2(&place, sizeof place));
}

GBytes *xt_footer_cache_find(XtFooterCache *cache, const char *location, guint64 size)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&cache->lock);
    const Place *place = g_hash_table_lookup(cache->places, &(Place){ key_of(location, size) });
    g_autofree guint8 *tail = place ? g_malloc(place->len) : NULL;

    if (!place || pread(cache->fd, tail, place->len, place->offset) != (gssize)place->len)
        return NULL;
    return g_bytes_new_take(g_steal_pointer(&tail), place->len);
}
