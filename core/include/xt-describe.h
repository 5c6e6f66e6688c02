/* xt-describe.h: what catalogs, and the formats' entries in them, have in common. */
#pragma once
#include "xt-catalog.h"

/* The two parameters by which engines tell formats apart. */
#define XT_CATALOG_TYPE_KEY "table_type"
#define XT_CATALOG_PROVIDER_KEY "spark.sql.sources.provider"

/* Whether the user wants the target in @format published in some catalog. */
XT_API gboolean xt_job_publishes(const XtJob *job, const char *format);

/* Leaves @count alone unless the catalog has the setting @key, which must then be from 1 to a million. */
XT_API gboolean xt_catalog_read_count(const XtCatalog *catalog, const char *key, gint64 *count,
                                      GError **error) XT_CHECKED;

/* Returns: (transfer none): what the parameters of @entry call its format, in any case, or NULL. */
XT_API const char *xt_catalog_entry_format(const XtCatalogEntry *entry);
XT_API gboolean xt_catalog_entry_is_format(const XtCatalogEntry *entry, const char *format);
/* Returns: (transfer full): the table's folder, or NULL. Spark keeps it in the serde's "path", and may put a
 * placeholder in the location. */
XT_API char *xt_catalog_entry_path(const XtCatalogEntry *entry);

/* Returns: (transfer full): @location with a scheme, since a metastore takes a bare path for one on its own store. */
XT_API char *xt_catalog_location(const char *location);
/* Adds @field as catalogs store a column: its name in lower case, and its comment as one short line.
 * Returns: (transfer none): NULL if @columns has that name already. */
XT_API XtCatalogColumn *xt_catalog_add_field(GPtrArray *columns, const XtField *field);
