/* xt-properties.h: settings of stores and catalogs, as a GHashTable of text to text. Case does not count in a key.
 * Any value may be a secret, so no message repeats one. */
#pragma once
#include "xt-hash.h"

GHashTable *xt_properties_new(void);
/* Copies both. */
void xt_properties_set(GHashTable *properties, const char *key, const char *value);
void xt_properties_set_all(GHashTable *properties, GHashTable *more);
/* Returns: the value of the first of the keys that has one that is not empty, or NULL. */
const char *xt_properties_find(GHashTable *properties, const char *key, ...) G_GNUC_NULL_TERMINATED;
/* Equal for equal settings. */
XtDigest xt_properties_digest(GHashTable *properties);

/* Adds those of a Hadoop configuration file, with ${key} and ${env.NAME} filled in. Fails with XT_ERROR_USAGE. */
gboolean xt_properties_read_hadoop(GHashTable *properties, XtView xml, GError **error) XT_CHECKED;
