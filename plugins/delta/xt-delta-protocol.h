/* xt-delta-protocol.h: which tables we can read and write, and the lowest protocol for what we write. */
#pragma once
#include "xt-json-tree.h"

#define XT_DELTA_COLUMN_MAPPING "columnMapping"
#define XT_DELTA_DELETION_VECTORS "deletionVectors"
#define XT_DELTA_TIMESTAMP_NTZ "timestampNtz"

/* Both fail with XT_ERROR_REFUSED, and name the version or feature. */
gboolean xt_delta_protocol_check_read(JsonObject *protocol, GError **error) XT_CHECKED;
gboolean xt_delta_protocol_check_write(JsonObject *protocol, GError **error) XT_CHECKED;

/* Whether readers of the table must know @feature. */
gboolean xt_delta_protocol_has(JsonObject *protocol, const char *feature);
/* Returns: (transfer full): the protocol of a plain table. */
JsonObject *xt_delta_protocol_new(void);
/* Replaces *@protocol with the lowest one that has all its features, and the reader feature @feature too. */
void xt_delta_protocol_require(JsonObject **protocol, const char *feature);
