/* From the authority of a location, which names RPC servers, to the namenodes' web servers. */
#include "xt-hdfs-site.h"

#include "xt-http.h"
#include "xt-remote-settings.h"

#define RPC_ADDRESS "dfs.namenode.rpc-address"

static gboolean read_file(GHashTable *site, const char *folder, const char *name, GError **error)
{
    g_autofree char *path = g_build_filename(folder, name, NULL), *xml = NULL;

    if (!g_file_test(path, G_FILE_TEST_EXISTS))
        return TRUE;
    if (!(xml = xt_credential_read_file(path, error)))
        return FALSE;
    if (xt_properties_read_hadoop(site, xt_view_of(xml), error))
        return TRUE;
    g_prefix_error(error, "%s: ", path);
    return FALSE;
}

GHashTable *xt_hdfs_read_site(GHashTable *properties, GError **error)
{
    const char *home = from_environment("HADOOP_HOME");
    g_autofree char *of_home = home ? g_build_filename(home, "etc/hadoop", NULL) : NULL;
    const char *folder = either(from_environment("HADOOP_CONF_DIR"), of_home);
    g_autoptr(GHashTable) site = xt_properties_new();

    if (folder &&
        (!read_file(site, folder, "core-site.xml", error) || !read_file(site, folder, "hdfs-site.xml", error)))
        return NULL;
    xt_properties_set_all(site, properties);
    return g_steal_pointer(&site);
}

char *xt_hdfs_authority(GHashTable *site, const char *origin, GError **error)
{
    const char *usual = either(xt_properties_find(site, "fs.defaultFS", "fs.default.name", NULL), "");
    const char *text = strrchr(origin, '/') + 1;
    g_autofree char *authority = NULL;

    if (!*text && g_str_has_prefix(usual, "hdfs://"))
        text = usual + strlen("hdfs://");
    authority = g_strndup(text, strcspn(text, "/"));
    if (*authority && !authority[strspn(authority, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-_.:[]")])
        return g_steal_pointer(&authority);
    xt_fail(error, XT_ERROR_USAGE,
            "it names no namenode; write hdfs://HOST:PORT/PATH or hdfs://NAME_SERVICE/PATH, or set fs.defaultFS");
    return NULL;
}

/* Returns: the ":port" at the end, or "". */
static const char *port_of(const char *address)
{
    const char *colon = strrchr(address, ':');

    return colon && !strchr(colon, ']') ? colon : address + strlen(address);
}

char *xt_hdfs_host_of(const char *address)
{
    return g_strndup(address, (gsize)(port_of(address) - address));
}

typedef struct {
    GHashTable *site;
    gboolean has_tls;
    GPtrArray *urls;
} Search;

static const char *setting(const Search *search, const char *key, const char *suffix)
{
    g_autofree char *whole = g_strconcat(key, suffix, NULL);

    return xt_properties_find(search->site, whole, NULL);
}

static const char *web_address(const Search *search, const char *suffix)
{
    return setting(search, search->has_tls ? "dfs.namenode.https-address" : "dfs.namenode.http-address", suffix);
}

static void add_url(Search *search, const char *host, const char *port)
{
    const char *usual = port_of(either(web_address(search, ""), ""));

    if (!*port)
        port = *usual ? usual : search->has_tls ? ":9871" : ":9870";
    g_ptr_array_add(search->urls, g_strconcat(search->has_tls ? "https://" : "http://", host, port, NULL));
}

/* Adds the namenode whose keys end in @suffix, if there is one. One that listens everywhere has the host of its RPC. */
static void add_namenode(Search *search, const char *suffix)
{
    const char *web = either(web_address(search, suffix), "0.0.0.0"), *rpc = setting(search, RPC_ADDRESS, suffix);
    const char *address = g_str_has_prefix(web, "0.0.0.0") ? rpc : web;
    g_autofree char *host = address ? xt_hdfs_host_of(address) : NULL;

    if (host)
        add_url(search, host, port_of(web));
}

static void add_name_service(Search *search, const char *name)
{
    g_autofree char *suffix = g_strconcat(".", name, NULL);
    g_auto(GStrv) ids = g_strsplit(either(setting(search, "dfs.ha.namenodes", suffix), ""), ",", -1);

    for (char **id = ids; *id; id++) {
        g_autofree char *of_node = g_strconcat(suffix, ".", g_strstrip(*id), NULL);

        add_namenode(search, of_node);
    }
    if (!*ids)
        add_namenode(search, suffix);
}

static void add_by_rpc_address(Search *search, const char *authority)
{
    g_autofree char *address = g_strconcat(authority, *port_of(authority) ? "" : ":8020", NULL);
    GHashTableIter iter;
    gpointer key, value;

    g_hash_table_iter_init(&iter, search->site);
    while (search->urls->len == 0 && g_hash_table_iter_next(&iter, &key, &value))
        if (g_str_has_prefix(key, RPC_ADDRESS) && is(value, address))
            add_namenode(search, (const char *)key + strlen(RPC_ADDRESS));
}

/* Returns: whether the settings know the cluster. */
static gboolean add_namenodes(Search *search, const char *origin, const char *authority)
{
    g_autofree char *usual = xt_hdfs_authority(search->site, "hdfs://", NULL);
    const gboolean is_rpc = g_str_has_prefix(origin, "hdfs:");
    g_autofree char *host = xt_hdfs_host_of(authority);

    search->has_tls =
        is_rpc ? is(setting(search, "dfs.http.policy", ""), "HTTPS_ONLY") : g_str_has_prefix(origin, "swebhdfs:");
    add_name_service(search, host);
    if (is_rpc)
        add_by_rpc_address(search, authority);
    if (search->urls->len > 0)
        return TRUE;
    add_url(search, host, is_rpc ? "" : port_of(authority));
    return is(usual, authority);
}

GStrv xt_hdfs_find_namenodes(GHashTable *site, const char *origin, const char *authority, GError **error)
{
    const char *given = xt_properties_find(site, "webhdfs_url", NULL);
    Search search = { site, .urls = given ? NULL : g_ptr_array_new() };
    g_auto(GStrv) urls = given ? g_strsplit(given, ",", -1) : NULL;

    if (!given) {
        const gboolean is_known = add_namenodes(&search, origin, authority);

        g_ptr_array_add(search.urls, NULL);
        urls = (GStrv)g_ptr_array_free(search.urls, FALSE);
        /* A table's metadata may name any host. */
        if (!is_known && xt_properties_find(site, "hdfs_delegation_token", NULL)) {
            xt_fail(error, XT_ERROR_USAGE,
                    "no setting names the cluster %s; to send it your delegation token, set the option webhdfs_url",
                    authority);
            return NULL;
        }
    }
    for (char **url = urls; *url; url++) {
        char *checked = xt_http_endpoint(g_strstrip(*url), NULL, "the web address of a namenode", error);

        if (!checked)
            return NULL;
        g_free(*url);
        *url = checked;
    }
    return g_steal_pointer(&urls);
}
