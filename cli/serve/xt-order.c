#include "xt-order.h"

#include "xt-json-tree.h"
#include "xt-location.h"
#include "xt-reply.h"
#include "xt-spelling.h"

#define MAX_VALUE_BYTES 4096
#define PATH_KEY "source-table-path"
#define TARGETS_KEY "target-formats"
#define SETTINGS_KEY "configurations"

static const struct {
    const char *key;
    XtOptionId id;
} members[] = {
    { PATH_KEY, XT_OPTION_BASEPATH },
    { "source-format", XT_OPTION_SOURCEFORMAT },
    { "source-table-name", XT_OPTION_TABLENAME },
    { "source-data-path", XT_OPTION_DATAPATH },
};

/* All that a client may set. None of them reads a file, starts a program, names an endpoint or drops history. */
static const XtOptionId harmless[] = {
    XT_OPTION_PARTITIONSPEC, XT_OPTION_TARGETPATH, XT_OPTION_NAMESPACE, XT_OPTION_MODE,
    XT_OPTION_MAX_REPLAY,    XT_OPTION_STATS,      XT_OPTION_VIEW,      XT_OPTION_ICEBERG_VERSION,
    XT_OPTION_ACCEPT,        XT_OPTION_READERS,    XT_OPTION_VERIFY,    XT_OPTION_DEEP,
};

/* Java's clients write null for what they leave out. */
static gboolean check_kind(JsonNode *node, const char *key, XtJsonKind wanted, gboolean required, GError **error)
{
    XtJsonKind kind = xt_json_node_kind(node);

    if (kind == wanted || (kind <= XT_JSON_NULL && !required))
        return TRUE;
    return xt_reject(error, XT_FAULT_BAD_REQUEST, "%s: expected %s", key, xt_json_kind_name(wanted));
}

static gboolean check_shape(JsonObject *body, const GList *setting_keys, GError **error)
{
    JsonArray *targets = xt_json_get_array(body, TARGETS_KEY);

    for (gsize i = 0; i < G_N_ELEMENTS(members); i++)
        if (!check_kind(xt_json_get(body, members[i].key), members[i].key, XT_JSON_STRING,
                        members[i].id == XT_OPTION_BASEPATH, error))
            return FALSE;
    if (!check_kind(xt_json_get(body, TARGETS_KEY), TARGETS_KEY, XT_JSON_ARRAY, TRUE, error) ||
        !check_kind(xt_json_get(body, SETTINGS_KEY), SETTINGS_KEY, XT_JSON_OBJECT, FALSE, error))
        return FALSE;
    for (guint i = 0; i < xt_json_length(targets); i++)
        if (!check_kind(xt_json_element(targets, i), "each of " TARGETS_KEY, XT_JSON_STRING, TRUE, error))
            return FALSE;
    for (const GList *key = setting_keys; key; key = key->next)
        if (!check_kind(xt_json_get(xt_json_get_object(body, SETTINGS_KEY), key->data), key->data, XT_JSON_STRING,
                        FALSE, error))
            return FALSE;
    return TRUE;
}

static gboolean is_path(XtOptionId id)
{
    return id == XT_OPTION_BASEPATH || id == XT_OPTION_DATAPATH || id == XT_OPTION_TARGETPATH;
}

static gboolean set_value(XtSettings *settings, XtOptionId id, const char *key, const char *value, GError **error)
{
    if (!value || (!*value && id == XT_OPTION_DATAPATH))
        return TRUE;
    if (strlen(value) > MAX_VALUE_BYTES || !g_utf8_validate(value, -1, NULL))
        return xt_reject(error, XT_FAULT_INVALID, "%s: expected at most %d bytes, and no NUL", key, MAX_VALUE_BYTES);
    if (is_path(id) && value[0] != '/' && !strstr(value, ":/"))
        return xt_reject(error, XT_FAULT_INVALID, "%s: expected an absolute path or a URL", key);
    if (xt_settings_set(settings, id, value, error))
        return TRUE;
    g_prefix_error(error, "%s: ", key);
    return FALSE;
}

static gboolean read_formats(XtOrder *order, JsonArray *formats, XtSettings *settings, GError **error)
{
    g_autofree char *list = NULL;

    order->formats = g_new0(char *, xt_json_length(formats) + 1);
    for (guint i = 0; i < xt_json_length(formats); i++)
        order->formats[i] = g_strstrip(g_ascii_strup(xt_json_node_string(xt_json_element(formats, i)), -1));
    for (char **format = order->formats; *format; format++)
        if (!**format || strchr(*format, ','))
            return xt_reject(error, XT_FAULT_INVALID, TARGETS_KEY ": expected one format in each string");
    list = g_strjoinv(",", order->formats);
    return set_value(settings, XT_OPTION_TARGETS, TARGETS_KEY, list, error);
}

static gboolean names_option(const char *key, const XtOption *option)
{
    return xt_spelling_same(key, option->flag) || xt_spelling_same(key, option->key);
}

/* To ignore one of these would be to do something else than what was asked, or somewhere else. */
static gboolean is_operators(const char *key)
{
    for (const XtOption *option = xt_options; option->key; option++)
        if (names_option(key, option) && !(option->traits & XT_OPTION_NO_EFFECT))
            return TRUE;
    return g_str_has_prefix(key, "storage.") || g_str_has_prefix(key, "catalog.");
}

static gboolean read_setting(XtOrder *order, const char *key, const char *value, XtSettings *settings, GError **error)
{
    for (gsize i = 0; i < G_N_ELEMENTS(harmless); i++)
        if (names_option(key, &xt_options[harmless[i]]))
            return set_value(settings, harmless[i], key, value, error);
    if (is_operators(key))
        return xt_reject(error, XT_FAULT_FORBIDDEN, SETTINGS_KEY ": a request cannot set %s", key);
    g_ptr_array_add(order->ignored, g_strdup(key));
    return TRUE;
}

static gboolean read_body(XtOrder *order, XtView text, XtSettings *settings, GError **error)
{
    g_autoptr(GError) failure = NULL;
    g_autoptr(JsonObject) body = xt_json_parse_object(text, &failure);
    JsonObject *given = xt_json_get_object(body, SETTINGS_KEY);
    g_autoptr(GList) keys = given ? json_object_get_members(given) : NULL;

    if (!body)
        return xt_reject(error, XT_FAULT_BAD_REQUEST, "the body is no JSON object: %s", failure->message);
    if (!check_shape(body, keys, error))
        return FALSE;
    for (const GList *key = keys; key; key = key->next)
        if (!read_setting(order, key->data, xt_json_get_string(given, key->data, NULL), settings, error))
            return FALSE;
    for (gsize i = 0; i < G_N_ELEMENTS(members); i++)
        if (!set_value(settings, members[i].id, members[i].key, xt_json_get_string(body, members[i].key, NULL), error))
            return FALSE;
    return read_formats(order, xt_json_get_array(body, TARGETS_KEY), settings, error);
}

/* Catalogs are for the operator's own tables: a client would choose the names in them. */
static void take_flags(XtSettings *settings, const XtSettings *flags)
{
    for (XtOptionId id = 0; xt_options[id].key; id++)
        if (id != XT_OPTION_CATALOG && id != XT_OPTION_CATALOG_OPTION && id != XT_OPTION_REGISTER_AS)
            settings->values[id] = g_strdup(flags->values[id]);
}

char *xt_table_key(XtContext *context, const char *path, GError **error)
{
    g_autofree char *name = xt_context_resolve(context, path, error);
    XtView table = xt_view_of(name ? name : "");

    /* An Iceberg table may be given by one of its metadata files. */
    if (strstr(xt_location_name(table).text, ".metadata.json") &&
        xt_view_is(xt_location_name(xt_location_folder(table)), "metadata"))
        table = xt_location_folder(xt_location_folder(table));
    return name ? g_utf8_make_valid(table.text, (gssize)table.len) : NULL;
}

static gboolean check_paths(XtOrder *order, XtContext *context, GError **error)
{
    for (char **path = order->dataset->paths; *path; path++) {
        g_autofree char *key = xt_table_key(context, *path, error);

        if (!key)
            return FALSE;
        if (!order->key)
            order->key = g_steal_pointer(&key);
    }
    return TRUE;
}

gboolean xt_order_read(XtOrder *order, XtView body, const XtSettings *flags, XtContext *context, GError **error)
{
    g_auto(XtSettings) asked = { 0 }, settings = { 0 };

    order->ignored = g_ptr_array_new_with_free_func(g_free);
    if (!read_body(order, body, &asked, error))
        return FALSE;
    if (!flags->values[XT_OPTION_ALLOW])
        return xt_reject(error, XT_FAULT_FORBIDDEN, "the server was started without --allow, so it converts nothing");
    take_flags(&settings, flags);
    if (!(order->stores = xt_settings_to_request(&settings, error))) {
        /* The operator's file has gone bad since the start, and what is wrong with it is not for clients to read. */
        g_clear_error(error);
        return xt_reject(error, XT_FAULT_FAILED, "the file of the server's --hadoopConfig can no longer be read");
    }
    xt_settings_inherit(&settings, &asked);
    return xt_settings_set(&settings, XT_OPTION_STRICT, "true", error) &&
           (order->dataset = xt_dataset_new(&settings, error)) && check_paths(order, context, error);
}

void xt_order_clear(XtOrder *order)
{
    g_clear_pointer(&order->dataset, xt_dataset_unref);
    g_clear_pointer(&order->key, g_free);
    g_clear_pointer(&order->formats, g_strfreev);
    g_clear_pointer(&order->stores, xt_request_free);
    g_clear_pointer(&order->ignored, g_ptr_array_unref);
}
