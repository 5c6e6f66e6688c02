/* xt-rest-difference.h: the commit that brings a catalog's copy of a table's metadata up to date. */
#pragma once
#include "xt-json-tree.h"

/* Returns: (transfer full): a request with "requirements", which hold only while the table is as in @have, and
 * "updates", which make it @want and are empty if it is. Of the entry's @parameters, the core's own become properties.
 * What no commit can do is XT_ERROR_REFUSED. */
JsonObject *xt_rest_difference(JsonObject *have, JsonObject *want, GHashTable *parameters, GError **error);
