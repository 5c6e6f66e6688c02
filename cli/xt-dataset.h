/* xt-dataset.h: one table to sync, made from the values of its options. */
#pragma once
#include "xt-option.h"
#include "xtkit.h"

/* What one place (the command line, a file's top level, a dataset) says. Start from `g_auto(XtSettings) s = { 0 };`. */
typedef struct {
    char *values[XT_OPTION_COUNT]; /* NULL: not given. A switch is "true" or "false", and a map has a line for each pair
                                    */
    XtProgram program;             /* in those of the command line */
} XtSettings;

/* Fails with XT_ERROR_USAGE if the option cannot have this value; the message does not name the option. */
gboolean xt_settings_set(XtSettings *settings, XtOptionId id, const char *value, GError **error) XT_CHECKED;
/* Adds to a map. It cannot fail, so no message holds the value. */
void xt_settings_add_pair(XtSettings *settings, XtOptionId id, const char *key, const char *value);
/* Calls @func with each option that @settings give a request, as xt_request_set() takes it, until one call fails. */
typedef gboolean (*XtSettingFunc)(gpointer data, const char *option, const char *value, GError **error);
gboolean xt_settings_each(const XtSettings *settings, XtSettingFunc func, gpointer data, GError **error) XT_CHECKED;
/* Returns: (transfer full): a request with all that @settings say, whether or not they name a table. */
XtRequest *xt_settings_to_request(const XtSettings *settings, GError **error);
/* Takes over from @defaults what @settings does not say. */
void xt_settings_inherit(XtSettings *settings, const XtSettings *defaults);
gboolean xt_settings_is_on(const XtSettings *settings, XtOptionId id);
/* Whether the program goes on round after round. */
gboolean xt_settings_keep_syncing(const XtSettings *flags);
/* Returns: the bytes of all its values. */
gsize xt_settings_size(const XtSettings *settings);
void xt_settings_clear(XtSettings *settings);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(XtSettings, xt_settings_clear)

/* Immutable, and counted by reference. */
typedef struct {
    XtRequest *request;
    char *label;         /* its path or name, as the user wrote it */
    char *fingerprint;   /* equal for datasets with the same settings */
    GStrv paths;         /* its base path, then any data and target path; NULL for a table of a catalog */
    XtSettings settings; /* as declared; empty for one table of a namespace */
} XtDataset;

/* Returns: (transfer full): NULL with XT_ERROR_USAGE if @settings name no table, or do not agree. */
XtDataset *xt_dataset_new(const XtSettings *settings, GError **error);
/* The same, for a table that is also published as each XtSettings of @catalogs says. */
XtDataset *xt_dataset_new_with_catalogs(const XtSettings *settings, const GPtrArray *catalogs, GError **error);
/* Returns: (transfer full): the same as @all, which stands for a namespace, for one of its tables. */
XtDataset *xt_dataset_new_for_table(const XtDataset *all, const char *table, GError **error);
XtDataset *xt_dataset_ref(XtDataset *dataset);
void xt_dataset_unref(XtDataset *dataset);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(XtDataset, xt_dataset_unref)

/* Returns: (transfer full): an empty array that owns the datasets added to it. */
GPtrArray *xt_dataset_array_new(void);
