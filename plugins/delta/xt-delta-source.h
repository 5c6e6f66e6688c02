/* xt-delta-source.h: what the rest of the plugin needs of an open source. */
#pragma once
#include "xt-delta-log.h"

/* Returns: (transfer none) */
XtDeltaLog *xt_delta_source_log(const XtSource *source);
/* Returns: (transfer full): the token of a listed @version. */
char *xt_delta_token_of(const XtDeltaLog *log, gint64 version, GError **error);
/* Returns: XT_DELTA_NO_VERSION for text that is no token. */
gint64 xt_delta_token_version(const char *token);
