#include "xt-hive-client.h"

#include "xt-describe.h"
#include "xt-properties.h"

#define DEFAULT_PORT 9083
/* How other kinds of server start their answer to a plain call. */
#define SASL_BAD 3
#define SASL_ERROR 4
#define TLS_ALERT 0x15

static gboolean check_first_byte(guint8 first, GError **error)
{
    if (first == SASL_BAD || first == SASL_ERROR)
        return xt_fail(error, XT_ERROR_REFUSED,
                       "the metastore demands SASL (Kerberos, a delegation token or a password), which this plugin "
                       "lacks; use one of its instances that has hive.metastore.sasl.enabled=false, or a REST catalog "
                       "in front of it");
    return first != TLS_ALERT ||
           xt_fail(error, XT_ERROR_REFUSED,
                   "the metastore demands TLS, which this plugin lacks; connect through a local TLS proxy");
}

static XtWire *receive(XtHiveClient *client, GError **error)
{
    g_autoptr(XtWire) reply = NULL;
    XtWireHeader header;
    guint8 first;

    if (!xt_hive_socket_peek(client->socket, &first, error) || !check_first_byte(first, error) ||
        !(reply = xt_wire_read_message(xt_hive_socket_read, client->socket, &header, error)))
        return NULL;
    if (header.sequence != client->sequence || (header.kind != XT_WIRE_REPLY && header.kind != XT_WIRE_EXCEPTION)) {
        xt_fail(error, XT_ERROR_CORRUPT, "the metastore's message is no reply to our call");
        return NULL;
    }
    /* A failure that the method does not declare looks like the others from here on. */
    if (header.kind == XT_WIRE_EXCEPTION) {
        XtWire *wrapped = xt_wire_new();

        xt_wire_put_copy(wrapped, G_MAXINT16, reply);
        return wrapped;
    }
    return g_steal_pointer(&reply);
}

/* After a failure nothing tells where the next reply would start, so the connection ends. */
static XtWire *exchange(XtHiveClient *client, const XtHiveMethod *method, const XtWire *arguments, GError **error)
{
    g_auto(XtBuffer) request = { 0 };
    XtWire *reply = NULL;

    xt_wire_write_message(&request, (XtWireHeader){ XT_WIRE_CALL, ++client->sequence }, method->name, arguments);
    if (!xt_hive_socket_send(client->socket, xt_buffer_view(&request), !(method->manner & XT_HIVE_PERSISTS), error) ||
        !(reply = receive(client, error)))
        g_clear_pointer(&client->socket, xt_hive_socket_free);
    return reply;
}

/* Says who we are, as Hive's own client does. Any reply shows that a metastore is there. */
static gboolean greet(XtHiveClient *client, GUri *uri, XtHiveManner manner, GError **error)
{
    g_autoptr(XtWire) arguments = xt_wire_new();
    g_autoptr(XtWire) reply = NULL;
    int port = g_uri_get_port(uri) < 0 ? DEFAULT_PORT : g_uri_get_port(uri);

    xt_wire_put_text(arguments, 1, client->user);
    xt_wire_put_list(arguments, 2, XT_WIRE_STRING);
    client->socket = xt_hive_socket_connect(client->job, g_uri_get_host(uri), port, client->timeout_s * 1000,
                                            !(manner & XT_HIVE_PERSISTS), error);
    reply = client->socket ? exchange(client, &(XtHiveMethod){ "set_ugi", manner }, arguments, error) : NULL;
    if (reply)
        return TRUE;
    g_prefix_error(error, "%s:%d: ", g_uri_get_host(uri), port);
    return FALSE;
}

static gboolean connect_any(XtHiveClient *client, XtHiveManner manner, GError **error)
{
    g_autoptr(GString) causes = g_string_new(NULL);

    for (guint i = 0; i < client->uris->len; i++, client->current++) {
        g_autoptr(GError) failure = NULL;

        if (greet(client, client->uris->pdata[client->current % client->uris->len], manner, &failure))
            return TRUE;
        if (!xt_error_is(failure, XT_ERROR_IO) && !xt_error_is(failure, XT_ERROR_CORRUPT)) {
            g_propagate_error(error, g_steal_pointer(&failure));
            return FALSE;
        }
        g_string_append_printf(causes, "%s%s", i > 0 ? "; " : "", failure->message);
    }
    return xt_fail(error, XT_ERROR_IO, "no metastore answers in plain, unframed binary Thrift (%s)", causes->str);
}

static gboolean check_reply(const XtHiveMethod *method, const XtWire *reply, GError **error)
{
    const XtWire *thrown = xt_wire_at(reply, 0, XT_WIRE_STRUCT);
    const char *message = xt_wire_get_text(thrown, 1);
    XtError code = XT_ERROR_IO;

    if (!thrown || thrown->id == 0)
        return TRUE;
    if (thrown->id == method->not_found)
        code = XT_ERROR_NOT_FOUND;
    else if (thrown->id == method->conflict)
        code = XT_ERROR_CONFLICT;
    else if (thrown->id == method->refused)
        code = XT_ERROR_REFUSED;
    message = message ? message : "it gives no cause";
    /* Java's stack trace may follow. */
    return xt_fail(error, code, "%s failed in the metastore: %.*s", method->name,
                   (int)MIN(strcspn(message, "\n"), 1000), message);
}

XtWire *xt_hive_call(XtHiveClient *client, const XtHiveMethod *method, const XtWire *arguments, GError **error)
{
    for (guint attempt = 1; client->socket || connect_any(client, method->manner, error); attempt++) {
        g_autoptr(GError) failure = NULL;
        g_autoptr(XtWire) reply = exchange(client, method, arguments, &failure);

        if (reply)
            return check_reply(method, reply, error) ? g_steal_pointer(&reply) : NULL;
        client->current++;
        if (xt_error_is(failure, XT_ERROR_IO) && method->manner & XT_HIVE_ONCE)
            failure->code = XT_ERROR_OUTCOME_UNKNOWN;
        if (!xt_error_is(failure, XT_ERROR_IO) || attempt > 1) {
            g_propagate_prefixed_error(error, g_steal_pointer(&failure), "%s: ", method->name);
            break;
        }
    }
    return NULL;
}

gboolean xt_hive_run(XtHiveClient *client, const XtHiveMethod *method, const XtWire *arguments, GError **error)
{
    g_autoptr(XtWire) reply = xt_hive_call(client, method, arguments, error);

    return reply != NULL;
}

void xt_hive_put_name(XtWire *parent, gint16 first_id, const XtTableName *name)
{
    g_autofree char *database = g_ascii_strdown(name->levels[0], -1);
    g_autofree char *table = g_ascii_strdown(name->table, -1);

    xt_wire_put_text(parent, first_id, database);
    xt_wire_put_text(parent, (gint16)(first_id + 1), table);
}

/* ---- Settings ---- */

static gboolean read_uris(XtHiveClient *client, const char *list, GError **error)
{
    g_auto(GStrv) texts = g_strsplit(list, ",", -1);

    for (char **text = texts; *text; text++) {
        GUri *uri = g_uri_parse(g_strstrip(*text), G_URI_FLAGS_NONE, NULL);

        if (uri)
            g_ptr_array_add(client->uris, uri);
        if (!uri || !g_uri_get_host(uri) || !*g_uri_get_host(uri) || strlen(g_uri_get_path(uri)) > 1 ||
            (strcmp(g_uri_get_scheme(uri), "thrift") != 0 && strcmp(g_uri_get_scheme(uri), "hive") != 0))
            return xt_fail(error, XT_ERROR_USAGE, "\"%s\" is not of the form thrift://HOST:PORT", *text);
    }
    return TRUE;
}

static gboolean read_settings(XtHiveClient *client, const XtCatalog *catalog, GError **error)
{
    const char *locks = xt_properties_find(catalog->properties, "lock", "iceberg.engine.hive.lock-enabled", NULL);

    if (!(client->user = xt_properties_find(catalog->properties, "user", NULL)) &&
        !(client->user = g_getenv("HADOOP_USER_NAME")))
        client->user = g_get_user_name();
    client->locks = !locks || g_ascii_strcasecmp(locks, "false") != 0;
    return xt_catalog_read_count(catalog, "timeout", &client->timeout_s, error) &&
           xt_catalog_read_count(catalog, "lock-wait", &client->lock_wait_s, error) &&
           xt_catalog_read_count(catalog, "lock-lease", &client->lock_lease_s, error) &&
           xt_catalog_read_count(catalog, "externalCatalog.hms.max_partitions_per_request", &client->batch, error) &&
           read_uris(client, catalog->uri, error);
}

XtHiveClient *xt_hive_client_new(const XtCatalog *catalog, GError **error)
{
    XtHiveClient *client = g_new(XtHiveClient, 1);

    /* A lease outlasts any call of its holder, and a wait outlasts a lease. */
    *client = (XtHiveClient){ catalog->job, .timeout_s = 60, .lock_lease_s = 120, .lock_wait_s = 180, .batch = 1000 };
    client->uris = g_ptr_array_new_with_free_func((GDestroyNotify)g_uri_unref);
    if (read_settings(client, catalog, error) && connect_any(client, 0, error))
        return client;
    xt_hive_client_free(client);
    return NULL;
}

void xt_hive_client_free(XtHiveClient *client)
{
    if (!client)
        return;
    xt_hive_socket_free(client->socket);
    g_ptr_array_unref(client->uris);
    g_free(client);
}
