/* xt-request.h: reading a request. Values are checked and in normal form: locations absolute, formats in capitals,
 * words in lower case, and lists without spaces or empty items. */
#pragma once
#include "xtkit.h"

/* Returns: the value, or NULL if it is not set. */
const char *xt_request_get(const XtRequest *request, const char *option);
gboolean xt_request_is(const XtRequest *request, const char *option, const char *value);
guint64 xt_request_number(const XtRequest *request, const char *option, guint64 fallback);

/* Returns: (transfer full): a digest of the options that decide what a target of @format holds or refuses. */
char *xt_request_fingerprint(const XtRequest *request, const char *format);

/* Returns: (transfer full): a user's path or URL as a location. Fails with XT_ERROR_USAGE. */
char *xt_request_resolve_path(const char *path, GError **error);
