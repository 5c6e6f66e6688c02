/* xt-avro-schema.h: an Avro schema as plain structs. Immutable, so threads may share it. Every pointer in it lives as
 * long as its XtAvroSchema. A reference to a named type is a pointer to that type, so a schema may hold cycles: a walk
 * over one must bound its depth. */
#pragma once
#include "xt-error.h"
#include "xt-view.h"

typedef enum {
    XT_AVRO_NULL,
    XT_AVRO_BOOLEAN,
    XT_AVRO_INT,
    XT_AVRO_LONG,
    XT_AVRO_FLOAT,
    XT_AVRO_DOUBLE,
    XT_AVRO_BYTES,
    XT_AVRO_STRING,
    XT_AVRO_RECORD,
    XT_AVRO_ENUM,
    XT_AVRO_ARRAY,
    XT_AVRO_MAP,
    XT_AVRO_FIXED,
    XT_AVRO_UNION,
} XtAvroKind;

typedef struct XtAvroSchema XtAvroSchema;
typedef struct XtAvroCache XtAvroCache;
typedef struct XtAvroType XtAvroType;
typedef struct XtAvroAttribute XtAvroAttribute;

/* One JSON value of the schema's text, as a link in the list of its object's members or its array's items. */
struct XtAvroAttribute {
    const char *name;                /* NULL for an item of an array */
    XtView json;                     /* exactly as written, so numbers keep their digits */
    XtView string;                   /* of a string: unescaped, with a NUL after it; otherwise `.text` is NULL */
    const XtAvroAttribute *children; /* of an object or array */
    const XtAvroAttribute *next;
};

typedef struct {
    const char *name;
    const XtAvroType *type;
    gint32 id;                            /* "field-id", or -1 */
    const char *doc;                      /* or NULL */
    const char *const *aliases;           /* ends in NULL; never NULL itself */
    const XtAvroAttribute *default_value; /* or NULL; not checked against the type */
    const XtAvroAttribute *attributes;    /* every member of the field's JSON object */
} XtAvroField;

struct XtAvroType {
    XtAvroKind kind;
    guint count;                       /* of fields, branches or symbols */
    gssize width;                      /* the bytes that every value takes, or -1 if that varies; a fixed's size */
    const XtAvroField *fields;         /* record */
    const XtAvroType *const *branches; /* union; none is itself a union */
    const char *const *symbols;        /* enum */
    const XtAvroType *items;           /* an array's items, a map's values */

    const char *name;      /* record, enum, fixed: without the namespace; otherwise NULL */
    const char *full_name; /* with it */
    const char *doc;       /* or NULL */
    const char *const *aliases;
    const char *logical_type;          /* as written and not checked against the kind, or NULL */
    gint32 precision, scale;           /* 0 if absent, -1 if not a whole number from 0 up */
    const XtAvroAttribute *attributes; /* every member of the type's JSON object; NULL if it was not an object */

    const XtAvroType *const *stored; /* private. Record: the types of the fields that take bytes, ending in NULL */
};

/* Takes any name that is not empty, as Java does when it reads a file. @text is copied.
 * Returns: (transfer full): the schema, or NULL with XT_ERROR_CORRUPT. */
XtAvroSchema *xt_avro_schema_parse(XtView text, GError **error);
XtAvroSchema *xt_avro_schema_ref(XtAvroSchema *schema);
void xt_avro_schema_unref(XtAvroSchema *schema);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(XtAvroSchema, xt_avro_schema_unref)

const XtAvroType *xt_avro_schema_root(const XtAvroSchema *schema);
/* As it was given, with a NUL after it. */
XtView xt_avro_schema_text(const XtAvroSchema *schema);

/* Parsed schemas by their text. Thread-safe. Equal texts give the same pointer until the cache is full (tens of
 * megabytes of text); later ones are parsed on each call. */
XtAvroCache *xt_avro_cache_new(void);
void xt_avro_cache_free(XtAvroCache *cache);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(XtAvroCache, xt_avro_cache_free)
/* @cache may be NULL. Returns: (transfer full): as xt_avro_schema_parse(); it may outlive the cache. */
XtAvroSchema *xt_avro_cache_parse(XtAvroCache *cache, XtView text, GError **error);

/* Such as "long". */
const char *xt_avro_kind_name(XtAvroKind kind);

/* Returns: T for ["null", T], [T, "null"] and [T]; otherwise @type itself, which may be NULL. */
const XtAvroType *xt_avro_non_null(const XtAvroType *type);
/* Whether @type is null, or a union with a null branch. */
gboolean xt_avro_is_nullable(const XtAvroType *type);

/* Both return NULL if @record is NULL, is no record or has no such field. */
const XtAvroField *xt_avro_find_field(const XtAvroType *record, const char *name);
const XtAvroField *xt_avro_find_field_by_id(const XtAvroType *record, gint32 id);

/* Look-ups in `type->attributes`, `field->attributes` or `attribute->children`. The typed ones give NULL or @fallback
 * if the attribute is missing or of another type. Numbers and booleans may be written in quotes. */
const XtAvroAttribute *xt_avro_attribute(const XtAvroAttribute *list, const char *name);
const char *xt_avro_attribute_text(const XtAvroAttribute *list, const char *name);
gint64 xt_avro_attribute_long(const XtAvroAttribute *list, const char *name, gint64 fallback);
gboolean xt_avro_attribute_boolean(const XtAvroAttribute *list, const char *name, gboolean fallback);
