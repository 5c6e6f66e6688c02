/* xt-xtable-catalog.h: catalogs as XTable's files describe them, by Java classes, in terms of our options.
 * Every error is XT_ERROR_USAGE, and starts with "line N: ". */
#pragma once
#include "xt-dataset.h"
#include "xt-yaml.h"

/* Reads the file of --icebergCatalogConfig into the catalog, and the options of the catalog and the stores. */
gboolean xt_xtable_read_iceberg_catalog(XtView text, XtSettings *settings, GError **error) XT_CHECKED;
/* That catalog serves only Iceberg tables, which go by their namespace and name. If the source of @table is one, it is
 * changed to be found so. If a target is, the empty @entry gets the settings that publish it. This error has no line.
 */
gboolean xt_xtable_use_iceberg_catalog(XtSettings *table, XtSettings *entry, GError **error) XT_CHECKED;

/* Reads one of the catalogs in the file of --catalogSyncConfig. For STORAGE it sets nothing.
 * @id: (out) (transfer none): its catalogId, or NULL. */
gboolean xt_xtable_read_catalog(const XtYamlNode *node, XtSettings *settings, const char **id,
                                GError **error) XT_CHECKED;
