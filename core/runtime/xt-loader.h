/* xt-loader.h: finds and loads plugins, each at most once per process. They are named in capitals. Thread-safe. */
#pragma once
#include "xt-plugin.h"

typedef enum {
    XT_PLUGIN_FORMAT,
    XT_PLUGIN_STORE,
    XT_PLUGIN_CATALOG,
    XT_PLUGIN_KINDS,
} XtPluginKind;

typedef struct {
    char *format;
    XtSourceOps source;
    XtTargetOps target;
    XtInsightOps insight;
    XtCatalogingOps cataloging;
    gboolean has_target;
} XtFormat;

/* These give a plugin's tables at this release's size, so that every member can be read. They are never freed.
 * They fail with XT_ERROR_NO_PLUGIN and a message that names the package to install. */
const XtFormat *xt_loader_load(const char *format, GError **error);
const XtStoreOps *xt_loader_load_store(const char *name, GError **error);
const XtCatalogOps *xt_loader_load_catalog(const char *name, GError **error);
/* Loads the plugin too. Returns: its file. */
const char *xt_loader_path(XtPluginKind kind, const char *name, GError **error);

/* Returns: (transfer full): the sorted names of the project's plugins of a kind, installed or not, and of any other. */
GStrv xt_loader_names(XtPluginKind kind);
/* "format", "store" or "catalog". */
const char *xt_plugin_kind_name(XtPluginKind kind);
