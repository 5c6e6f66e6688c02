/* xt-iceberg-spec.h: partition specs, bound to one schema. */
#pragma once
#include "xt-iceberg-metadata.h"

#define XT_ICEBERG_FIRST_PARTITION_ID 1000

typedef struct {
    gint32 id, source_id;
    char *name;
    char *transform_text;
    /* NULL if the values say nothing about a column of the schema: the transform is void or unknown, or its column is
     * gone. The members below are then not set. */
    const XtField *source;
    XtTransform transform;
    gint32 width;
    XtType type; /* of the values */
} XtIcebergPartition;

typedef struct {
    gint32 id;
    XtIcebergPartition *fields;
    guint count;
} XtIcebergSpec;

XtIcebergSpec *xt_iceberg_spec_new(gint32 id);
/* Adds a field with no name and no id. Returns: (transfer none): the field, valid until the next is added. */
XtIcebergPartition *xt_iceberg_spec_add(XtIcebergSpec *spec, const XtField *source, XtTransform transform,
                                        gint32 width);
void xt_iceberg_spec_free(XtIcebergSpec *spec);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(XtIcebergSpec, xt_iceberg_spec_free)

/* Whether all its fields are void, so that its equality deletes apply to the whole table. */
gboolean xt_iceberg_spec_is_unpartitioned(const XtIcebergSpec *spec);
/* Whether every field has a source. */
gboolean xt_iceberg_spec_is_bound(const XtIcebergSpec *spec);
/* Returns: (transfer full): the JSON list of its fields. */
char *xt_iceberg_spec_print_fields(const XtIcebergSpec *spec);

/* @metadata may be NULL. @schema must outlive the result. Returns: (transfer full): of XtIcebergSpec. */
GPtrArray *xt_iceberg_specs_parse(const XtIcebergMetadata *metadata, const XtSchema *schema, GError **error);
/* Returns: the spec with @id, or NULL. @index (nullable) gets its position. */
const XtIcebergSpec *xt_iceberg_specs_find(const GPtrArray *specs, gint64 id, guint *index);
