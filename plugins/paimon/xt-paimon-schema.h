/* xt-paimon-schema.h: one file of a table's schema/ folder. Immutable. */
#pragma once
#include "xt-paimon-type.h"
#include "xt-schema.h"

/* Some top-level fields of a schema, in the order of a binary row. */
typedef struct {
    const XtField **fields;
    const XtPaimonType **types;
    guint count;
} XtPaimonColumns;

typedef struct {
    gint64 id;
    XtDigest digest; /* of the file */
    gint64 time_ms;
    char *comment;
    XtSchema *fields;    /* sealed, with ids */
    GArray *types;       /* of XtPaimonType, by XtField.index */
    char *unsupported;   /* describes a column whose type the model lacks, and which @fields has as binary; or NULL */
    GHashTable *by_name; /* the top-level fields */
    GHashTable *options; /* of strings */
    XtPaimonColumns partition;
    XtPaimonColumns primary_key;
    XtPaimonColumns bucket_key; /* the primary key without the partition columns, by which files are sorted */
} XtPaimonSchema;

/* Returns: (transfer full): NULL with XT_ERROR_CORRUPT; the caller adds the file's name. */
XtPaimonSchema *xt_paimon_schema_parse(XtView text, GError **error);
void xt_paimon_schema_free(XtPaimonSchema *schema);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(XtPaimonSchema, xt_paimon_schema_free)

static inline const XtPaimonType *xt_paimon_schema_type(const XtPaimonSchema *schema, const XtField *field)
{
    return &g_array_index(schema->types, XtPaimonType, field->index);
}

const char *xt_paimon_schema_option(const XtPaimonSchema *schema, const char *key, const char *fallback);
/* Whether the option is "true". */
gboolean xt_paimon_schema_flag(const XtPaimonSchema *schema, const char *key);

/* Returns: the child of @parent that is @field in another version of the schema, or NULL. */
XtField *xt_paimon_counterpart(const XtField *parent, const XtField *field, guint position);
/* Returns: (transfer full): the fields of the last of @count schemas, with the names and fields that they had before.
 */
XtSchema *xt_paimon_schema_with_history(const XtPaimonSchema *const *schemas, guint count, GError **error);
