/* xt-hudi-config.h: hoodie.properties, in the syntax of Java's properties files. */
#pragma once
#include "xt-buffer.h"
#include "xt-io.h"

#define XT_HUDI_FOLDER ".hoodie"
#define XT_HUDI_CONFIG_FILE XT_HUDI_FOLDER "/hoodie.properties"
#define XT_HUDI_PARTITION_FIELDS_KEY "hoodie.table.partition.fields"

/* Immutable, so threads may share it. */
typedef struct {
    GHashTable *values; /* UTF-8 strings by key */
    gint64 version;     /* of the table */
    gint64 layout;      /* of the timeline: 2 has completion times in its file names */
    char *timeline;     /* the timeline's folder, from the table's root */
    gboolean merge_on_read;
    gboolean meta_fields; /* files hold the five _hoodie_ columns */
    gboolean hive_style;
    gboolean url_encoded;
    gboolean drops_partition_columns;
} XtHudiConfig;

/* Returns: (transfer full): the strings of any such file, by key. */
GHashTable *xt_hudi_properties_parse(XtView text, GError **error);
/* Fails with XT_ERROR_CORRUPT on a malformed file or a wrong checksum, and XT_ERROR_REFUSED on a version that is too
 * new. Returns: (transfer full) */
XtHudiConfig *xt_hudi_config_parse(XtView text, GError **error);
/* Reads that of the table at @root, or the backup that Hudi keeps while it rewrites it. Errors name the file; with
 * neither file it is XT_ERROR_NOT_FOUND. Returns: (transfer full) */
XtHudiConfig *xt_hudi_config_read(XtJob *job, const char *root, GError **error);
void xt_hudi_config_free(XtHudiConfig *config);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(XtHudiConfig, xt_hudi_config_free)

/* Returns: (transfer none): @fallback if the key is missing or its value is empty. */
const char *xt_hudi_config_get(const XtHudiConfig *config, const char *key, const char *fallback);
gboolean xt_hudi_config_flag(const XtHudiConfig *config, const char *key, gboolean fallback);
/* Returns: (transfer full): the trimmed items of a list with commas, without empty ones. Never NULL. */
GStrv xt_hudi_config_list(const XtHudiConfig *config, const char *key);

/* The value of hoodie.table.checksum. @database may be NULL. */
guint32 xt_hudi_config_checksum(const char *database, const char *table_name);
/* Appends one line, in ASCII with escapes. Both strings are valid UTF-8. */
void xt_hudi_config_put(XtBuffer *out, const char *key, const char *value);
