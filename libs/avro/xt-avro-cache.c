#include "xt-avro-schema.h"
#include "xt-hash.h"

/* A parsed schema takes some ten times the room of its text. */
#define MAX_CACHED_TEXT ((gsize)32 << 20)

struct XtAvroCache {
    GMutex lock;
    GHashTable *schemas; /* by an XtView of their own text */
    gsize text_size;
};

XtAvroCache *xt_avro_cache_new(void)
{
    XtAvroCache *cache = g_new0(XtAvroCache, 1);

    g_mutex_init(&cache->lock);
    cache->schemas =
        g_hash_table_new_full(xt_view_key_hash, xt_view_key_equal, g_free, (GDestroyNotify)xt_avro_schema_unref);
    return cache;
}

void xt_avro_cache_free(XtAvroCache *cache)
{
    g_hash_table_unref(cache->schemas);
    g_mutex_clear(&cache->lock);
    g_free(cache);
}

static XtAvroSchema *find_or_parse(XtAvroCache *cache, XtView text, GError **error)
{
    XtAvroSchema *schema = g_hash_table_lookup(cache->schemas, &text);

    if (schema)
        return xt_avro_schema_ref(schema);
    schema = xt_avro_schema_parse(text, error);
    if (schema && text.len <= MAX_CACHED_TEXT - cache->text_size) {
        XtView key = xt_avro_schema_text(schema);

        g_hash_table_insert(cache->schemas, g_memdup2(&key, sizeof key), xt_avro_schema_ref(schema));
        cache->text_size += text.len;
    }
    return schema;
}

XtAvroSchema *xt_avro_cache_parse(XtAvroCache *cache, XtView text, GError **error)
{
    XtAvroSchema *schema;

    if (!cache)
        return xt_avro_schema_parse(text, error);
    /* Held while parsing: threads that start together nearly always want the same schema. */
    g_mutex_lock(&cache->lock);
    schema = find_or_parse(cache, text, error);
    g_mutex_unlock(&cache->lock);
    return schema;
}
