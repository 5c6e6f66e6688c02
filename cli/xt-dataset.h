/* xt-dataset.h: one table to sync, made from the values of its options. */
#pragma once
#include "xt-option.h"
#include "xtkit.h"

/* What one place (the command line, a file's top level, a dataset) says. Start from `g_auto(XtSettings) s = { 0 };`. */
typedef struct {
    char *values[XT_OPTION_COUNT]; /* NULL: not given. A switch is "true" or "false" */
} XtSettings;

/* Fails with XT_ERROR_USAGE if the option cannot have this value; the message does not name the option. */
gboolean xt_settings_set(XtSettings *settings, XtOptionId id, const char *value, GError **error) XT_CHECKED;
/* Takes over from @defaults what @settings does not say. */
void xt_settings_inherit(XtSettings *settings, const XtSettings *defaults);
gboolean xt_settings_is_on(const XtSettings *settings, XtOptionId id);
void xt_settings_clear(XtSettings *settings);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(XtSettings, xt_settings_clear)

/* Immutable, and counted by reference. */
typedef struct {
    XtRequest *request;
    char *base_path;   /* as the user wrote it */
    char *fingerprint; /* equal for datasets with the same settings */
} XtDataset;

/* @settings has a base path and targets. Returns: (transfer full): NULL with XT_ERROR_USAGE if they do not agree. */
XtDataset *xt_dataset_new(const XtSettings *settings, GError **error);
XtDataset *xt_dataset_ref(XtDataset *dataset);
void xt_dataset_unref(XtDataset *dataset);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(XtDataset, xt_dataset_unref)

/* Returns: (transfer full): an empty array that owns the datasets added to it. */
GPtrArray *xt_dataset_array_new(void);
