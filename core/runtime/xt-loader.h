/* xt-loader.h: finds and loads plugins, each at most once per process. Formats are named in capitals. Thread-safe. */
#pragma once
#include "xt-plugin.h"

/* A plugin's tables at this release's size, so that every member can be read. Never freed. */
typedef struct {
    char *format;
    XtSourceOps source;
    XtTargetOps target;
    gboolean has_target;
} XtFormat;

/* Fails with XT_ERROR_NO_PLUGIN and a message that names the package to install. */
const XtFormat *xt_loader_load(const char *format, GError **error);
/* Returns: (transfer full): the sorted names of the project's formats, installed or not, and of any other plugin. */
GStrv xt_loader_formats(void);
