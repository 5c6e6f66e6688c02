#include "xt-loader.h"

#include <dlfcn.h>
#include <gmodule.h>
#include <link.h>

#include "xt-config.h"

#define PLUGIN_SUFFIX ".so"

static const struct {
    const char *word, *prefix, *ours;
} kinds[XT_PLUGIN_KINDS] = {
    [XT_PLUGIN_FORMAT] = { "format", "libxt-", XT_FORMATS },
    [XT_PLUGIN_STORE] = { "store", "libxt-store-", XT_STORES },
    [XT_PLUGIN_CATALOG] = { "catalog", "libxt-catalog-", XT_CATALOGS },
};

typedef struct {
    XtPluginKind kind;
    char *path;
    XtFormat format; /* has the name, whatever the kind */
    XtStoreOps store;
    XtCatalogOps catalog;
} Loaded;

G_LOCK_DEFINE_STATIC(loaded);
static GSList *loaded;

/* XT_PLUGIN_PATH replaces the default, which is found from this library's own place, so that a tree can be moved. */
static GStrv search_path(void)
{
    const char *setting = g_getenv("XT_PLUGIN_PATH");
    g_autofree char *home = NULL, *installed = NULL, *built = NULL;
    Dl_info self = { 0 };

    if (setting && *setting)
        return g_strsplit(setting, G_SEARCHPATH_SEPARATOR_S, -1);
    if (!dladdr(&loaded, &self) || !self.dli_fname)
        return g_new0(char *, 1);
    home = g_path_get_dirname(self.dli_fname);
    installed = g_build_filename(home, XT_PLUGIN_FOLDER, NULL);
    built = g_build_filename(home, "..", "plugins", NULL); /* in a build folder */
    if (!g_file_test(installed, G_FILE_TEST_IS_DIR) && g_str_has_suffix(home, "/core"))
        return g_strdupv((char *[]){ built, NULL });
    return g_strdupv((char *[]){ installed, NULL });
}

static char *find_file(const char *name, GError **error)
{
    g_auto(GStrv) folders = search_path();
    g_autofree char *searched = NULL;

    for (char **folder = folders; *folder; folder++) {
        g_autofree char *path = g_build_filename(*folder, name, NULL);

        if (**folder && g_file_test(path, G_FILE_TEST_EXISTS))
            return g_steal_pointer(&path);
    }
    searched = g_strjoinv(" or ", folders);
    xt_fail(error, XT_ERROR_NO_PLUGIN, "there is no %s in %s", name, searched);
    return NULL;
}

/* dlopen() dies of SIGBUS on a file that was cut short. Linkers put the section headers last, so they show that. */
static gboolean check_whole(const char *path, GError **error)
{
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, NULL);
    gsize size = file ? g_mapped_file_get_length(file) : 0;
    ElfW(Ehdr) header;

    if (size < sizeof header)
        return TRUE; /* dlopen() says what is wrong */
    memcpy(&header, g_mapped_file_get_contents(file), sizeof header);
    if (memcmp(header.e_ident, ELFMAG, SELFMAG) == 0 && header.e_shoff > size)
        return xt_fail(error, XT_ERROR_NO_PLUGIN, "%s is cut short", path);
    return TRUE;
}

/* @ops (nullable) starts with its size, as every table of a plugin does. */
static void copy_ops(void *into, gsize size, const void *ops)
{
    if (ops)
        memcpy(into, ops, MIN(*(const gsize *)ops, size));
}

/* Returns: the first table that lacks a function which the core calls without asking, or NULL. */
static const char *find_incomplete(const XtPlugin *plugin, const Loaded *copy)
{
    const XtSourceOps *source = &copy->format.source;
    const XtTargetOps *target = &copy->format.target;
    const XtInsightOps *insight = &copy->format.insight;
    const XtStoreOps *store = &copy->store;
    const XtCatalogOps *catalog = &copy->catalog;

    if (plugin->source && !(source->probe && source->open && source->close && source->load && source->scan))
        return "XtSourceOps";
    if (plugin->target && !(target->open && target->close && target->begin && target->plan && target->remove &&
                            target->add && target->publish && target->end))
        return "XtTargetOps";
    if (insight->knows_file && !insight->dump)
        return "XtInsightOps";
    if (plugin->cataloging && !copy->format.cataloging.locate)
        return "XtCatalogingOps";
    if (plugin->store && !(store->open && store->close && store->stat && store->list && store->read &&
                           store->open_input && store->read_input && store->close_input && store->open_output &&
                           store->write_output && store->finish_output && store->close_output && store->remove))
        return "XtStoreOps";
    if (plugin->catalog && !(catalog->open && catalog->close && catalog->list && catalog->load && catalog->create &&
                             catalog->update && catalog->drop))
        return "XtCatalogOps";
    return NULL;
}

/* Fills in the tables of @into, which has its kind. */
static gboolean adopt(Loaded *into, const XtPlugin *exported, const char *name, const char *path, GError **error)
{
    XtPlugin plugin = { 0 };
    const char *incomplete;

    if (exported->abi_version != XT_PLUGIN_ABI)
        return xt_fail(error, XT_ERROR_NO_PLUGIN, "%s is built for plugin interface %u, not %u", path,
                       exported->abi_version, XT_PLUGIN_ABI);
    memcpy(&plugin, exported, MIN(exported->struct_size, sizeof plugin));
    if (g_strcmp0(plugin.name, name) != 0 ||
        !(const void *[]){ plugin.source, plugin.store, plugin.catalog }[into->kind])
        return xt_fail(error, XT_ERROR_NO_PLUGIN, "%s does not provide that %s", path, kinds[into->kind].word);
    into->format.has_target = plugin.target != NULL;
    copy_ops(&into->format.source, sizeof into->format.source, plugin.source);
    copy_ops(&into->format.target, sizeof into->format.target, plugin.target);
    copy_ops(&into->format.insight, sizeof into->format.insight, plugin.insight);
    copy_ops(&into->format.cataloging, sizeof into->format.cataloging, plugin.cataloging);
    copy_ops(&into->store, sizeof into->store, plugin.store);
    copy_ops(&into->catalog, sizeof into->catalog, plugin.catalog);
    incomplete = find_incomplete(&plugin, into);
    return !incomplete ||
           xt_fail(error, XT_ERROR_NO_PLUGIN, "the %s of %s lacks a required function", incomplete, path);
}

static Loaded *open_plugin(XtPluginKind kind, const char *name, const char *path, GError **error)
{
    GModule *module = g_module_open(path, G_MODULE_BIND_LOCAL);
    const XtPlugin *plugin = NULL;
    Loaded result = { kind };

    if (!module || !g_module_symbol(module, "xt_plugin", (gpointer *)&plugin) || !plugin)
        xt_fail(error, XT_ERROR_NO_PLUGIN, "%s", g_module_error());
    if (!plugin || !adopt(&result, plugin, name, path, error)) {
        if (module)
            g_module_close(module);
        return NULL;
    }
    g_module_make_resident(module); /* its per-thread state has destructors */
    result.path = g_strdup(path);
    result.format.format = g_strdup(name);
    return g_memdup2(&result, sizeof result);
}

static gboolean is_ours(XtPluginKind kind, const char *name)
{
    g_auto(GStrv) ours = g_strsplit(kinds[kind].ours, ",", -1);

    return g_strv_contains((const char *const *)ours, name);
}

static const Loaded *load(XtPluginKind kind, const char *name, GError **error)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&G_LOCK_NAME(loaded));
    g_autofree char *lower = g_ascii_strdown(name, -1);
    g_autofree char *file = g_strconcat(kinds[kind].prefix, lower, PLUGIN_SUFFIX, NULL);
    g_autofree char *path = NULL;
    g_autoptr(GError) cause = NULL;
    Loaded *result;

    for (GSList *link = loaded; link; link = link->next) {
        result = link->data;
        if (result->kind == kind && strcmp(result->format.format, name) == 0)
            return result;
    }
    path = find_file(file, &cause);
    result = path && check_whole(path, &cause) ? open_plugin(kind, name, path, &cause) : NULL;
    if (cause) {
        g_autofree char *remedy = is_ours(kind, name) ? g_strconcat("install the package xtkit-", lower, NULL)
                                                      : g_strdup("build it against this release, or remove it");

        xt_fail(error, XT_ERROR_NO_PLUGIN, "the %s plugin cannot be loaded (%s); %s", name, cause->message, remedy);
        return NULL;
    }
    loaded = g_slist_prepend(loaded, result);
    return result;
}

const XtFormat *xt_loader_load(const char *format, GError **error)
{
    const Loaded *plugin = load(XT_PLUGIN_FORMAT, format, error);

    return plugin ? &plugin->format : NULL;
}

const XtStoreOps *xt_loader_load_store(const char *name, GError **error)
{
    const Loaded *plugin = load(XT_PLUGIN_STORE, name, error);

    return plugin ? &plugin->store : NULL;
}

const XtCatalogOps *xt_loader_load_catalog(const char *name, GError **error)
{
    const Loaded *plugin = load(XT_PLUGIN_CATALOG, name, error);

    return plugin ? &plugin->catalog : NULL;
}

const char *xt_loader_path(XtPluginKind kind, const char *name, GError **error)
{
    const Loaded *plugin = load(kind, name, error);

    return plugin ? plugin->path : NULL;
}

const char *xt_plugin_kind_name(XtPluginKind kind)
{
    return kinds[kind].word;
}

static void add_plugins_in(const char *folder, const char *prefix, GPtrArray *names)
{
    g_autoptr(GDir) dir = g_dir_open(folder, 0, NULL);
    const char *file;

    while (dir && (file = g_dir_read_name(dir))) {
        if (g_str_has_prefix(file, prefix) && g_str_has_suffix(file, PLUGIN_SUFFIX)) {
            g_autofree char *name =
                g_ascii_strup(file + strlen(prefix), (gssize)(strlen(file) - strlen(prefix) - strlen(PLUGIN_SUFFIX)));

            if (!strchr(name, '-')) /* or it is of another kind */
                xt_names_add(names, name);
        }
    }
}

static int compare_names(gconstpointer a, gconstpointer b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

GStrv xt_loader_names(XtPluginKind kind)
{
    g_auto(GStrv) ours = g_strsplit(kinds[kind].ours, ",", -1);
    g_auto(GStrv) folders = search_path();
    GPtrArray *names = g_ptr_array_new();

    for (char **name = ours; *name; name++)
        xt_names_add(names, *name);
    for (char **folder = folders; *folder; folder++)
        add_plugins_in(*folder, kinds[kind].prefix, names);
    g_ptr_array_sort(names, compare_names);
    g_ptr_array_add(names, NULL);
    return (GStrv)g_ptr_array_free(names, FALSE);
}
