#include "xt-store-cache.h"

#include "xt-loader.h"
#include "xt-properties.h"

/* Credentials from a catalog differ each time, so a process that runs for months would collect stores. */
#define MAX_IDLE_STORES 16

typedef struct {
    XtStore store;
    char *origin;
    XtDigest settings;
    guint borrowers;
} Cached;

struct XtStoreCache {
    GMutex lock;
    GQueue stores; /* of Cached, the last used first */
};

static void cached_free(gpointer data)
{
    Cached *cached = data;

    cached->store.ops->close(cached->store.data);
    g_free(cached->origin);
    g_free(cached);
}

XtStoreCache *xt_store_cache_new(void)
{
    XtStoreCache *cache = g_new0(XtStoreCache, 1);

    g_mutex_init(&cache->lock);
    return cache;
}

void xt_store_cache_free(XtStoreCache *cache)
{
    g_queue_clear_full(&cache->stores, cached_free);
    g_mutex_clear(&cache->lock);
    g_free(cache);
}

/* Any other scheme is served by the plugin of its own name. */
static const XtStoreOps *load_for(const char *origin, GError **error)
{
    static const char *const plugins[][2] = {
        { "S3A", "S3" },     { "S3N", "S3" },      { "GS", "GCS" },       { "ABFS", "AZURE" },    { "ABFSS", "AZURE" },
        { "WASB", "AZURE" }, { "WASBS", "AZURE" }, { "WEBHDFS", "HDFS" }, { "SWEBHDFS", "HDFS" },
    };
    g_autofree char *scheme = g_ascii_strup(origin, (gssize)strcspn(origin, ":"));
    g_auto(GStrv) known = xt_loader_names(XT_PLUGIN_STORE);
    const char *name = scheme;

    for (gsize i = 0; i < G_N_ELEMENTS(plugins); i++)
        if (strcmp(scheme, plugins[i][0]) == 0)
            name = plugins[i][1];
    if (g_strv_contains((const char *const *)known, name))
        return xt_loader_load_store(name, error);
    xt_fail(error, XT_ERROR_NO_PLUGIN, "no store serves the scheme \"%.*s\"; use a local path, s3, gs, abfss or hdfs",
            (int)strlen(scheme), origin);
    return NULL;
}

const XtStore *xt_store_cache_lend(XtStoreCache *cache, const char *origin, GHashTable *properties, GError **error)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&cache->lock);
    Cached wanted = { .settings = xt_properties_digest(properties), .borrowers = 1 };

    for (GList *link = cache->stores.head; link; link = link->next) {
        Cached *cached = link->data;

        if (xt_digest_equal(cached->settings, wanted.settings) && strcmp(cached->origin, origin) == 0) {
            g_queue_unlink(&cache->stores, link);
            g_queue_push_head_link(&cache->stores, link);
            cached->borrowers++;
            return &cached->store;
        }
    }
    if (!(wanted.store.ops = load_for(origin, error)) ||
        !(wanted.store.data = wanted.store.ops->open(origin, properties, error)))
        return NULL;
    wanted.origin = g_strdup(origin);
    g_queue_push_head(&cache->stores, g_memdup2(&wanted, sizeof wanted));
    return cache->stores.head->data;
}

void xt_store_cache_return(XtStoreCache *cache, const XtStore *store)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&cache->lock);
    guint idle = 0;

    ((Cached *)store)->borrowers--;
    for (GList *link = cache->stores.head, *next; link; link = next) {
        next = link->next;
        if (((Cached *)link->data)->borrowers == 0 && ++idle > MAX_IDLE_STORES) {
            cached_free(link->data);
            g_queue_delete_link(&cache->stores, link);
        }
    }
}
