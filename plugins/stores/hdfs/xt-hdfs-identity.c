/* Who asks: a delegation token, a Kerberos ticket, or a mere name. A ticket is exchanged for one token, as in Hadoop's
 * client, since a namenode would otherwise issue and keep a token for each file that is opened. */
#include "xt-hdfs-site.h"
#include "xt-hdfs.h"
#include "xt-json-tree.h"
#include "xt-remote-settings.h"

#define CANCEL_TIMEOUT_MS 5000

static void add_unless_there(XtHttpRequest *request, const char *name, const char *value)
{
    g_autofree char *field = g_strconcat("&", name, "=", NULL);
    g_autofree char *query = g_strconcat("&", xt_buffer_text(&request->query), NULL);

    if (!strstr(query, field))
        xt_http_add_query(request, name, value);
}

void xt_hdfs_identify(const XtHdfs *hdfs, XtHttpRequest *request, const XtCredential *credential)
{
    if (credential && credential->token) {
        add_unless_there(request, "delegation", credential->token);
        return;
    }
    request->negotiate = !credential || !credential->id;
    add_unless_there(request, "user.name", credential ? credential->id : NULL);
    add_unless_there(
        request, "doas",
        either(xt_properties_find(hdfs->site, "hdfs_proxy_user", NULL), from_environment("HADOOP_PROXY_USER")));
}

static XtCredential *from_kerberos(XtHdfs *hdfs, const XtHttpCaller *caller, GError **error)
{
    const XtHttpService service = xt_hdfs_service(hdfs, NULL);
    g_auto(XtHttpRequest) request = xt_hdfs_request("GET", "", "GETDELEGATIONTOKEN");
    g_autoptr(JsonObject) reply = NULL;
    g_autofree char *text = NULL;

    request.service = &service;
    if (!(text = xt_http_fetch(hdfs->http, caller, &request, error))) {
        g_prefix_error(error, "Kerberos gives no credentials; run kinit, or set the option hdfs_delegation_token: ");
        return NULL;
    }
    /* A cluster that has Kerberos only on its web servers issues none. */
    reply = xt_json_parse_object(xt_view_of(text), NULL);
    g_free(hdfs->own_token);
    hdfs->own_token = g_strdup(xt_json_get_string(xt_json_get_object(reply, "Token"), "urlString", NULL));
    return xt_credential_new("the Kerberos ticket", NULL, NULL, hdfs->own_token);
}

void xt_hdfs_cancel_token(XtHdfs *hdfs)
{
    const XtHttpService service = xt_hdfs_service(hdfs, NULL);
    g_auto(XtHttpRequest) request = xt_hdfs_request("PUT", "", "CANCELDELEGATIONTOKEN");
    g_autofree char *token = g_steal_pointer(&hdfs->own_token);
    g_autoptr(GError) failure = NULL; /* then it ends by itself within a day */

    xt_http_add_query(&request, "token", token);
    request.service = &service;
    request.attempts = 1;
    request.timeout_ms = CANCEL_TIMEOUT_MS;
    if (token)
        g_free(xt_http_fetch(hdfs->http, NULL, &request, &failure));
}

XtCredential *xt_hdfs_fetch_credential(gpointer data, const XtHttpCaller *caller, GError **error)
{
    XtHdfs *hdfs = data;
    const char *given = xt_properties_find(hdfs->site, "hdfs_delegation_token", NULL);
    const char *file = from_environment("HADOOP_TOKEN_FILE_LOCATION");
    const char *user = either(
        either(xt_properties_find(hdfs->site, "hdfs.user", "hdfs_user", NULL), from_environment("HADOOP_USER_NAME")),
        g_get_user_name());
    g_autofree char *token = NULL, *source = NULL;

    if (given)
        return xt_credential_new("the delegation token in the settings", NULL, NULL, given);
    if (file && !xt_hdfs_find_token(file, hdfs->authority, &token, error)) {
        g_prefix_error(error, "HADOOP_TOKEN_FILE_LOCATION gives no credentials: ");
        return NULL;
    }
    if (!token && g_atomic_int_get(&hdfs->needs_kerberos))
        return from_kerberos(hdfs, caller, error);
    source =
        token ? g_strconcat("the delegation token in ", file, NULL) : g_strdup_printf("the user name \"%s\"", user);
    return xt_credential_new(source, token ? NULL : user, NULL, token);
}
