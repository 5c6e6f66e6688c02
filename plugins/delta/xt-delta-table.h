/* xt-delta-table.h: a metaData action in the model's terms. Read-only, so threads may share it. */
#pragma once
#include "xt-json-tree.h"
#include "xt-plugin.h"

#define XT_DELTA_MODE_KEY "delta.columnMapping.mode"
#define XT_DELTA_MAX_ID_KEY "delta.columnMapping.maxColumnId"
#define XT_DELTA_ID_KEY "delta.columnMapping.id"
#define XT_DELTA_PHYSICAL_NAME_KEY "delta.columnMapping.physicalName"

/* Of column mapping. */
typedef enum {
    XT_DELTA_MODE_NONE,
    XT_DELTA_MODE_NAME,
    XT_DELTA_MODE_ID,
} XtDeltaMode;

typedef struct {
    const XtField *field;
    XtView physical_name; /* which keys statistics and partition values; followed by a NUL */
    gboolean was_float;   /* it is a double now, but old bounds have only the digits of a float */
    GHashTable *members;  /* of a struct: from physical name to XtDeltaField */
} XtDeltaField;

typedef struct {
    XtTable *table; /* owned, unless the caller has taken it; then it must outlive this */
    XtSchema *schema;
    const XtSpec *spec;
    XtDeltaMode mode;
    XtDeltaField root;
    XtDeltaField *fields; /* by XtField.index */
} XtDeltaTable;

/* Returns: (transfer full): NULL with XT_ERROR_REFUSED for a type that the model lacks. The caller adds the table. */
XtDeltaTable *xt_delta_table_new(JsonObject *metadata, GError **error);
/* Whether both have the same partition columns in the same order, under the same keys. */
gboolean xt_delta_table_same_partitioning(const XtDeltaTable *a, const XtDeltaTable *b);
void xt_delta_table_free(XtDeltaTable *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(XtDeltaTable, xt_delta_table_free)

/* The physical name of the partition column at @position. */
static inline XtView xt_delta_table_partition_key(const XtDeltaTable *table, guint position)
{
    return table->fields[table->spec->fields[position].source->index].physical_name;
}

const char *xt_delta_mode_name(XtDeltaMode mode);
/* Returns: (transfer full): what Delta calls a primitive type, or NULL if it has none for it. */
char *xt_delta_type_name(const XtType *type);
