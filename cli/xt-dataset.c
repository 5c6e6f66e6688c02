#include "xt-dataset.h"

#include "xt-xtable-catalog.h"

static gboolean goes_to_request(const XtOption *option)
{
    return (option->key || option->traits & XT_OPTION_FOR_INSPECT) && !(option->traits & XT_OPTION_NO_EFFECT);
}

void xt_settings_add_pair(XtSettings *settings, XtOptionId id, const char *key, const char *value)
{
    g_autofree char *earlier = settings->values[id];
    g_autofree char *plain_key = g_uri_escape_string(key, NULL, FALSE),
                    *plain_value = g_uri_escape_string(value, NULL, FALSE);

    settings->values[id] = g_strconcat(earlier ? earlier : "", plain_key, "=", plain_value, "\n", NULL);
}

static gboolean add_written_pair(XtSettings *settings, XtOptionId id, const char *text, GError **error)
{
    g_auto(GStrv) pair = g_strsplit(text, "=", 2);

    if (g_strv_length(pair) != 2 || !*pair[0])
        return xt_fail(error, XT_ERROR_USAGE, "it takes the form KEY=VALUE");
    xt_settings_add_pair(settings, id, pair[0], pair[1]);
    return TRUE;
}

gboolean xt_settings_set(XtSettings *settings, XtOptionId id, const char *value, GError **error)
{
    const XtOption *option = &xt_options[id];
    const char *plain = option->argument ? value : xt_option_parse_switch(value);

    if (option->traits & XT_OPTION_MAP)
        return add_written_pair(settings, id, value, error);
    if (!plain)
        return xt_fail(error, XT_ERROR_USAGE, "'%s' is neither true nor false", value);
    if (goes_to_request(option)) {
        /* Tried here, where the caller still knows which flag or line to blame. */
        g_autoptr(XtRequest) trial = xt_request_new();

        if (!xt_request_set(trial, option->flag, plain, error))
            return FALSE;
    }
    g_free(settings->values[id]);
    settings->values[id] = g_strdup(plain);
    return TRUE;
}

void xt_settings_inherit(XtSettings *settings, const XtSettings *defaults)
{
    for (XtOptionId id = 0; id < XT_OPTION_COUNT; id++) {
        g_autofree char *own = g_steal_pointer(&settings->values[id]);

        /* In a map, a later pair wins. */
        if (own && defaults->values[id] && xt_options[id].traits & XT_OPTION_MAP)
            settings->values[id] = g_strconcat(defaults->values[id], own, NULL);
        else
            settings->values[id] = g_strdup(own ? own : defaults->values[id]);
    }
}

gboolean xt_settings_is_on(const XtSettings *settings, XtOptionId id)
{
    return g_strcmp0(settings->values[id], "true") == 0;
}

gboolean xt_settings_keep_syncing(const XtSettings *flags)
{
    return flags->program == XT_PROGRAM_SERVE || xt_settings_is_on(flags, XT_OPTION_CONTINUOUS);
}

gsize xt_settings_size(const XtSettings *settings)
{
    gsize size = 0;

    for (XtOptionId id = 0; id < XT_OPTION_COUNT; id++)
        size += settings->values[id] ? strlen(settings->values[id]) : 0;
    return size;
}

void xt_settings_clear(XtSettings *settings)
{
    for (XtOptionId id = 0; id < XT_OPTION_COUNT; id++)
        g_clear_pointer(&settings->values[id], g_free);
}

/* The pairs of --storage-option become options "storage.KEY". */
static gboolean each_pair(const XtOption *option, const char *pairs, XtSettingFunc func, gpointer data, GError **error)
{
    g_auto(GStrv) parts = g_strsplit_set(pairs, "=\n", -1);

    for (char **part = parts; part[0] && part[1]; part += 2) {
        g_autofree char *key = g_uri_unescape_string(part[0], NULL), *value = g_uri_unescape_string(part[1], NULL);
        g_autofree char *name = g_strdup_printf("%.*s.%s", (int)strcspn(option->flag, "-"), option->flag, key);

        if (!func(data, name, value, error))
            return FALSE;
    }
    return TRUE;
}

gboolean xt_settings_each(const XtSettings *settings, XtSettingFunc func, gpointer data, GError **error)
{
    for (XtOptionId id = 0; id < XT_OPTION_COUNT; id++) {
        const XtOption *option = &xt_options[id];
        const char *value = goes_to_request(option) ? settings->values[id] : NULL;

        if (value && !(option->traits & XT_OPTION_MAP ? each_pair(option, value, func, data, error)
                                                      : func(data, option->flag, value, error)))
            return FALSE;
    }
    return TRUE;
}

static gboolean set_in_request(gpointer request, const char *option, const char *value, GError **error)
{
    return xt_request_set(request, option, value, error);
}

XtRequest *xt_settings_to_request(const XtSettings *settings, GError **error)
{
    g_autoptr(XtRequest) request = xt_request_new();

    return xt_settings_each(settings, set_in_request, request, error) ? g_steal_pointer(&request) : NULL;
}

static void put_fingerprint(XtBuffer *out, const XtSettings *settings)
{
    for (XtOptionId id = 0; id < XT_OPTION_COUNT; id++)
        if (settings->values[id] && goes_to_request(&xt_options[id]))
            xt_buffer_printf(out, "%s=%s\n", xt_options[id].flag, settings->values[id]);
}

static GStrv list_paths(const XtSettings *settings)
{
    static const XtOptionId ids[] = { XT_OPTION_BASEPATH, XT_OPTION_DATAPATH, XT_OPTION_TARGETPATH };
    g_autoptr(GStrvBuilder) paths = g_strv_builder_new();

    for (gsize i = 0; i < G_N_ELEMENTS(ids); i++)
        if (settings->values[ids[i]])
            g_strv_builder_add(paths, settings->values[ids[i]]);
    return g_strv_builder_end(paths);
}

XtDataset *xt_dataset_new_with_catalogs(const XtSettings *settings, const GPtrArray *catalogs, GError **error)
{
    const char *path = settings->values[XT_OPTION_BASEPATH];
    g_autoptr(XtDataset) dataset = g_atomic_rc_box_new0(XtDataset);
    g_auto(XtBuffer) fingerprint = { 0 };

    if (!(dataset->request = xt_settings_to_request(settings, error)) || !xt_request_check(dataset->request, error))
        return NULL;
    put_fingerprint(&fingerprint, settings);
    for (guint i = 0; i < catalogs->len; i++) {
        g_autoptr(XtRequest) catalog = xt_settings_to_request(catalogs->pdata[i], error);

        if (!catalog)
            return NULL;
        xt_request_add_catalog(dataset->request, catalog);
        put_fingerprint(&fingerprint, catalogs->pdata[i]);
    }
    xt_settings_inherit(&dataset->settings, settings);
    dataset->label = g_strdup(path ? path : settings->values[XT_OPTION_TABLE]);
    dataset->paths = path ? list_paths(settings) : NULL;
    dataset->fingerprint = g_strdup(xt_buffer_text(&fingerprint));
    return g_steal_pointer(&dataset);
}

XtDataset *xt_dataset_new(const XtSettings *settings, GError **error)
{
    g_autoptr(GPtrArray) catalogs = g_ptr_array_new();
    g_auto(XtSettings) table = { 0 }, entry = { 0 };

    xt_settings_inherit(&table, settings);
    if (settings->values[XT_OPTION_ICEBERG_CATALOG_CONFIG] && !xt_xtable_use_iceberg_catalog(&table, &entry, error))
        return NULL;
    if (entry.values[XT_OPTION_CATALOG])
        g_ptr_array_add(catalogs, &entry);
    return xt_dataset_new_with_catalogs(&table, catalogs, error);
}

XtDataset *xt_dataset_new_for_table(const XtDataset *all, const char *table, GError **error)
{
    g_autoptr(XtDataset) dataset = g_atomic_rc_box_new0(XtDataset);

    *dataset = (XtDataset){ xt_request_copy(all->request), g_strdup(table), g_strdup(all->fingerprint) };
    return xt_request_set(dataset->request, "table", table, error) ? g_steal_pointer(&dataset) : NULL;
}

XtDataset *xt_dataset_ref(XtDataset *dataset)
{
    return g_atomic_rc_box_acquire(dataset);
}

static void clear_dataset(gpointer data)
{
    XtDataset *dataset = data;

    xt_request_free(dataset->request);
    g_free(dataset->label);
    g_free(dataset->fingerprint);
    g_strfreev(dataset->paths);
    xt_settings_clear(&dataset->settings);
}

void xt_dataset_unref(XtDataset *dataset)
{
    g_atomic_rc_box_release_full(dataset, clear_dataset);
}

GPtrArray *xt_dataset_array_new(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)xt_dataset_unref);
}
