#include "xt-delta-protocol.h"

#include "xt-plugin.h"

#define READER_WITH_MAPPING 2
#define READER_WITH_FEATURES 3
#define PLAIN_WRITER 2
#define WRITER_WITH_MAPPING 5
#define WRITER_WITH_FEATURES 7

/* A variant column is refused with the schema, so the feature alone does no harm. */
static const char *const reader_features[] = {
    XT_DELTA_COLUMN_MAPPING,    XT_DELTA_DELETION_VECTORS,
    XT_DELTA_TIMESTAMP_NTZ,     "typeWidening",
    "typeWidening-preview",     "v2Checkpoint",
    "vacuumProtocolCheck",      "variantType",
    "variantType-preview",      "variantShredding",
    "variantShredding-preview", NULL,
};

/* What each writer version before table features implies. None asks anything of a writer that adds no rows itself. */
static const struct {
    const char *name;
    gint64 writer;
} legacy_features[] = {
    { "appendOnly", 2 },      { "invariants", 2 },       { "checkConstraints", 3 },
    { "changeDataFeed", 4 },  { "generatedColumns", 4 }, { XT_DELTA_COLUMN_MAPPING, WRITER_WITH_MAPPING },
    { "identityColumns", 6 },
};

static gboolean can_read(const char *feature)
{
    return g_strv_contains(reader_features, feature);
}

static gboolean can_write(const char *feature)
{
    for (gsize i = 0; i < G_N_ELEMENTS(legacy_features); i++) {
        if (g_str_equal(feature, legacy_features[i].name))
            return TRUE;
    }
    return can_read(feature);
}

static gboolean check(JsonObject *protocol, const char *role, const char *version_key, gint64 highest,
                      gboolean (*is_known)(const char *), GError **error)
{
    g_autofree char *features_key = g_strconcat(role, "Features", NULL);
    JsonArray *features = NULL;
    gint64 version;

    if (!xt_json_require_int64(protocol, version_key, &version, error))
        return FALSE;
    if (version > highest)
        return xt_fail(error, XT_ERROR_REFUSED,
                       "the table needs Delta %s version %" G_GINT64_FORMAT ", and xtkit knows up to %" G_GINT64_FORMAT,
                       role, version, highest);
    if (xt_json_get(protocol, features_key) && !(features = xt_json_require_array(protocol, features_key, error)))
        return FALSE;
    for (guint i = 0; i < xt_json_length(features); i++) {
        const char *feature = xt_json_string_at(features, i, error);

        if (!feature)
            return FALSE;
        if (!is_known(feature))
            return xt_fail(error, XT_ERROR_REFUSED,
                           "the table needs the Delta %s feature %s, which xtkit does not support; "
                           "drop it with ALTER TABLE ... DROP FEATURE",
                           role, feature);
    }
    return TRUE;
}

gboolean xt_delta_protocol_check_read(JsonObject *protocol, GError **error)
{
    return check(protocol, "reader", "minReaderVersion", READER_WITH_FEATURES, can_read, error);
}

gboolean xt_delta_protocol_check_write(JsonObject *protocol, GError **error)
{
    return xt_delta_protocol_check_read(protocol, error) &&
           check(protocol, "writer", "minWriterVersion", WRITER_WITH_FEATURES, can_write, error);
}

static GPtrArray *listed_features(JsonObject *protocol, const char *key)
{
    JsonArray *features = xt_json_get_array(protocol, key);
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);

    for (guint i = 0; i < xt_json_length(features); i++) {
        const char *name = xt_json_string_at(features, i, NULL);

        if (name)
            xt_names_add(names, name);
    }
    return names;
}

static GPtrArray *features_for_readers(JsonObject *protocol)
{
    GPtrArray *names = listed_features(protocol, "readerFeatures");

    if (xt_json_get_int64(protocol, "minReaderVersion", 0) == READER_WITH_MAPPING)
        xt_names_add(names, XT_DELTA_COLUMN_MAPPING);
    return names;
}

gboolean xt_delta_protocol_has(JsonObject *protocol, const char *feature)
{
    g_autoptr(GPtrArray) names = features_for_readers(protocol);

    return xt_names_contain(names, feature);
}

static JsonObject *protocol_of(gint64 reader, gint64 writer)
{
    JsonObject *protocol = json_object_new();

    json_object_set_int_member(protocol, "minReaderVersion", reader);
    json_object_set_int_member(protocol, "minWriterVersion", writer);
    return protocol;
}

JsonObject *xt_delta_protocol_new(void)
{
    return protocol_of(1, PLAIN_WRITER);
}

static void set_features(JsonObject *protocol, const char *key, const GPtrArray *names)
{
    JsonArray *features = json_array_new();

    for (guint i = 0; i < names->len; i++)
        json_array_add_string_element(features, names->pdata[i]);
    json_object_set_array_member(protocol, key, features);
}

static JsonObject *raised(JsonObject *old, const char *feature)
{
    gint64 writer = xt_json_get_int64(old, "minWriterVersion", PLAIN_WRITER);
    g_autoptr(GPtrArray) for_readers = features_for_readers(old);
    g_autoptr(GPtrArray) for_writers = listed_features(old, "writerFeatures");
    JsonObject *protocol;

    if (writer < WRITER_WITH_FEATURES && g_str_equal(feature, XT_DELTA_COLUMN_MAPPING))
        return protocol_of(READER_WITH_MAPPING, MAX(writer, WRITER_WITH_MAPPING));
    for (gsize i = 0; writer < WRITER_WITH_FEATURES && i < G_N_ELEMENTS(legacy_features); i++) {
        if (legacy_features[i].writer <= writer)
            xt_names_add(for_writers, legacy_features[i].name);
    }
    xt_names_add(for_readers, feature);
    xt_names_add(for_writers, feature);
    protocol = protocol_of(READER_WITH_FEATURES, WRITER_WITH_FEATURES);
    set_features(protocol, "readerFeatures", for_readers);
    set_features(protocol, "writerFeatures", for_writers);
    return protocol;
}

void xt_delta_protocol_require(JsonObject **protocol, const char *feature)
{
    if (!xt_delta_protocol_has(*protocol, feature)) {
        g_autoptr(JsonObject) old = *protocol;

        *protocol = raised(old, feature);
    }
}
