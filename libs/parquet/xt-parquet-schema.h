/* xt-parquet-schema.h: the tree of fields, as read from a footer or built for a writer. Immutable once finished. */
#pragma once
#include "xt-arena.h"

/* The first eight are the format's own numbers. */
typedef enum {
    XT_PARQUET_BOOLEAN,
    XT_PARQUET_INT32,
    XT_PARQUET_INT64,
    XT_PARQUET_INT96,
    XT_PARQUET_FLOAT,
    XT_PARQUET_DOUBLE,
    XT_PARQUET_BYTE_ARRAY,
    XT_PARQUET_FIXED,
    XT_PARQUET_GROUP,
} XtParquetType;

typedef enum {
    XT_PARQUET_REQUIRED,
    XT_PARQUET_OPTIONAL,
    XT_PARQUET_REPEATED,
} XtParquetRepetition;

typedef enum {
    XT_PARQUET_LOGICAL_NONE,
    XT_PARQUET_LOGICAL_STRING,
    XT_PARQUET_LOGICAL_ENUM,
    XT_PARQUET_LOGICAL_JSON,
    XT_PARQUET_LOGICAL_BSON,
    XT_PARQUET_LOGICAL_UUID,
    XT_PARQUET_LOGICAL_DATE,
    XT_PARQUET_LOGICAL_TIME,
    XT_PARQUET_LOGICAL_TIMESTAMP,
    XT_PARQUET_LOGICAL_INTEGER,
    XT_PARQUET_LOGICAL_DECIMAL,
    XT_PARQUET_LOGICAL_FLOAT16,
    XT_PARQUET_LOGICAL_LIST,
    XT_PARQUET_LOGICAL_MAP,
    XT_PARQUET_LOGICAL_MAP_KEY_VALUE, /* only on the repeated group of a map; anywhere else it is read as MAP */
    XT_PARQUET_LOGICAL_VARIANT,
    XT_PARQUET_LOGICAL_NULL,  /* the format's UNKNOWN: every value is null */
    XT_PARQUET_LOGICAL_OTHER, /* an interval, a geometry, something newer, or a misfit for the physical type */
} XtParquetLogicalKind;

typedef enum {
    XT_PARQUET_MILLIS,
    XT_PARQUET_MICROS,
    XT_PARQUET_NANOS,
} XtParquetTimeUnit;

/* The logical type where the file has one, else what its converted type means. */
typedef struct {
    XtParquetLogicalKind kind;
    XtParquetTimeUnit unit;  /* TIME, TIMESTAMP */
    gboolean is_utc;         /* TIME, TIMESTAMP: adjusted to UTC, as all converted types are */
    gint32 bit_width;        /* INTEGER: 8, 16, 32 or 64 */
    gboolean is_signed;      /* INTEGER */
    gint32 precision, scale; /* DECIMAL; the precision may be above 38 */
} XtParquetLogical;

typedef struct XtParquetField XtParquetField;
struct XtParquetField {
    XtView name; /* as the file has it: neither NUL-terminated nor checked to be UTF-8 */
    XtParquetRepetition repetition;
    XtParquetType type;
    gint32 type_length; /* FIXED */
    gboolean has_id;
    gint32 id;
    XtParquetLogical logical;

    /* The rest is derived, and ignored by xt_parquet_schema_add(). */
    guint max_definition; /* the level at or above which this field is present */
    guint max_repetition;
    guint leaf;     /* index among the leaves; for a group, that of its first leaf */
    guint n_leaves; /* 1 for a leaf */
    guint n_children;
    const XtParquetField *parent; /* NULL for the root */
    const XtParquetField *first_child, *last_child;
    const XtParquetField *next; /* sibling */
};

typedef struct {
    const XtParquetField *root;
    const XtParquetField **leaves; /* depth first, the order of a row group's chunks */
    guint n_leaves;
    guint n_fields; /* groups and the root included */
    XtArena arena;
} XtParquetSchema;

/* ---- Looking at a schema ---- */

/* Returns: the first child of @group with exactly this name. NULL if there is none, or if @group is NULL. */
const XtParquetField *xt_parquet_field_child(const XtParquetField *group, const char *name);
/* Returns: (transfer full): the dotted names below the root, as valid UTF-8, for messages. */
char *xt_parquet_field_path(const XtParquetField *field);
/* Returns: the bytes of one plain-encoded value; 1 for BOOLEAN, 0 for BYTE_ARRAY and groups. */
gsize xt_parquet_field_width(const XtParquetField *field);
/* Returns: the format's name, such as "INT64". */
const char *xt_parquet_type_name(XtParquetType type);

typedef enum {
    XT_PARQUET_LIST_STANDARD,    /* LIST { repeated group list { element } } */
    XT_PARQUET_LIST_THREE_LEVEL, /* the same under other names, such as Hive's bag and array_element or Arrow's item */
    XT_PARQUET_LIST_TWO_LEVEL,   /* LIST { repeated element }: a primitive, several fields, `array` or NAME_tuple */
    XT_PARQUET_LIST_BARE,        /* a repeated field with no LIST around it */
    XT_PARQUET_MAP_STANDARD,     /* MAP { repeated group key_value { key, value } } */
    XT_PARQUET_MAP_LEGACY,       /* the same under other names, such as `map` */
} XtParquetLayout;

typedef struct {
    XtParquetLayout layout;
    /* Its max_definition is reached when there is an entry, and its max_repetition marks each further entry. */
    const XtParquetField *repeated;
    /* Lists. In the two-level and bare layouts this is @repeated itself, to be read as a required field. */
    const XtParquetField *element;
    /* Maps. A map of keys alone has no value. Some writers mark the key optional. */
    const XtParquetField *key, *value;
} XtParquetCollection;

/* Interprets a LIST group, a MAP group or a bare repeated field by the format's compatibility rules. A repeated LIST or
 * MAP group, which is the element of a two-level list, is interpreted by its annotation.
 * Returns: FALSE with XT_ERROR_CORRUPT if @field is none of these, or has a shape that the rules do not allow. */
XT_CHECKED gboolean xt_parquet_field_collection(const XtParquetField *field, XtParquetCollection *out, GError **error);

/* ---- Building a schema ---- */

/* Returns: (transfer full): a schema with an empty root. */
XtParquetSchema *xt_parquet_schema_new(void);
/* Adds a copy of @field, name included, as the last child of @parent, or of the root if that is NULL.
 * Returns: the copy, which lives as long as the schema. Its levels are set at once, its leaf index by _finish(). */
const XtParquetField *xt_parquet_schema_add(XtParquetSchema *schema, const XtParquetField *parent,
                                            const XtParquetField *field);
/* Both add a group in the standard layout, with the name, repetition and id of @field.
 * Returns: the repeated group inside it, to which the caller adds "element", or "key" and "value". */
const XtParquetField *xt_parquet_schema_add_list(XtParquetSchema *schema, const XtParquetField *parent,
                                                 const XtParquetField *field);
const XtParquetField *xt_parquet_schema_add_map(XtParquetSchema *schema, const XtParquetField *parent,
                                                const XtParquetField *field);
/* Numbers the leaves. Returns: FALSE with XT_ERROR_REFUSED for what Parquet cannot hold: an empty group, too deep a
 * tree, or an annotation that does not fit its physical type. */
XT_CHECKED gboolean xt_parquet_schema_finish(XtParquetSchema *schema, GError **error);
void xt_parquet_schema_free(XtParquetSchema *schema);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(XtParquetSchema, xt_parquet_schema_free)
