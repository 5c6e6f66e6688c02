#include "xt-dataset.h"

static gboolean goes_to_request(const XtOption *option)
{
    return option->key && !(option->traits & XT_OPTION_NO_EFFECT);
}

gboolean xt_settings_set(XtSettings *settings, XtOptionId id, const char *value, GError **error)
{
    const XtOption *option = &xt_options[id];
    const char *plain = option->argument ? value : xt_option_parse_switch(value);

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
        if (!settings->values[id])
            settings->values[id] = g_strdup(defaults->values[id]);
    }
}

gboolean xt_settings_is_on(const XtSettings *settings, XtOptionId id)
{
    return g_strcmp0(settings->values[id], "true") == 0;
}

void xt_settings_clear(XtSettings *settings)
{
    for (XtOptionId id = 0; id < XT_OPTION_COUNT; id++)
        g_clear_pointer(&settings->values[id], g_free);
}

XtDataset *xt_dataset_new(const XtSettings *settings, GError **error)
{
    g_autoptr(XtDataset) dataset = g_atomic_rc_box_new0(XtDataset);
    g_auto(XtBuffer) fingerprint = { 0 };

    dataset->request = xt_request_new();
    for (XtOptionId id = 0; id < XT_OPTION_COUNT; id++) {
        const char *value = settings->values[id];

        if (!value || !goes_to_request(&xt_options[id]))
            continue;
        if (!xt_request_set(dataset->request, xt_options[id].flag, value, error))
            return NULL;
        xt_buffer_printf(&fingerprint, "%s=%s\n", xt_options[id].flag, value);
    }
    if (!xt_request_check(dataset->request, error))
        return NULL;
    dataset->base_path = g_strdup(settings->values[XT_OPTION_BASEPATH]);
    dataset->fingerprint = g_strdup(xt_buffer_text(&fingerprint));
    return g_steal_pointer(&dataset);
}

XtDataset *xt_dataset_ref(XtDataset *dataset)
{
    return g_atomic_rc_box_acquire(dataset);
}

static void clear_dataset(gpointer data)
{
    XtDataset *dataset = data;

    xt_request_free(dataset->request);
    g_free(dataset->base_path);
    g_free(dataset->fingerprint);
}

void xt_dataset_unref(XtDataset *dataset)
{
    g_atomic_rc_box_release_full(dataset, clear_dataset);
}

GPtrArray *xt_dataset_array_new(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)xt_dataset_unref);
}
