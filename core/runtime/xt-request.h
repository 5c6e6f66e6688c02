/* xt-request.h: reading a request. Values are checked and in normal form: locations absolute, formats in capitals,
 * words in lower case, and lists without spaces or empty items. */
#pragma once
#include "xtkit.h"

/* Returns: the value, or NULL if it is not set. */
const char *xt_request_get(const XtRequest *request, const char *option);
gboolean xt_request_is(const XtRequest *request, const char *option, const char *value);
/* Whether "targets" names @format. */
gboolean xt_request_has_target(const XtRequest *request, const char *format);
guint64 xt_request_number(const XtRequest *request, const char *option, guint64 fallback);

gboolean xt_request_is_cancelled(const XtRequest *request);
/* Returns: those of xt_request_add_catalog(). */
const GPtrArray *xt_request_catalogs(const XtRequest *request);

typedef enum {
    XT_PROPERTIES_STORAGE, /* the Hadoop file as it is now, and over it each "storage.KEY" */
    XT_PROPERTIES_CATALOG, /* each "catalog.KEY" */
    XT_PROPERTIES_COUNT,
} XtPropertyKind;

/* Returns: (transfer full): see xt-properties.h. */
GHashTable *xt_request_properties(const XtRequest *request, XtPropertyKind kind, GError **error);

/* Returns: (transfer full): a digest of the options that decide what a target of @format holds or refuses. */
char *xt_request_fingerprint(const XtRequest *request, const char *format);

/* Returns: (transfer full): a user's path or URL as a location. Fails with XT_ERROR_USAGE. */
char *xt_request_resolve_path(const char *path, GError **error);
