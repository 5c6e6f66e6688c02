/* xt-value.h: types, and values of the primitive ones. */
#pragma once
#include "xt-arena.h"
#include "xt-buffer.h"
#include "xt-int128.h"

typedef enum {
    XT_TYPE_BOOLEAN,
    XT_TYPE_BYTE,
    XT_TYPE_SHORT,
    XT_TYPE_INT,
    XT_TYPE_LONG,
    XT_TYPE_FLOAT,
    XT_TYPE_DOUBLE,
    XT_TYPE_DECIMAL,
    XT_TYPE_DATE,
    XT_TYPE_TIME,
    XT_TYPE_TIMESTAMP,
    XT_TYPE_STRING,
    XT_TYPE_BINARY,
    XT_TYPE_FIXED,
    XT_TYPE_UUID,
    XT_TYPE_STRUCT,
    XT_TYPE_LIST, /* one child, "element" */
    XT_TYPE_MAP,  /* two children, "key" and "value" */
} XtTypeKind;

typedef enum {
    XT_UNIT_MICROS,
    XT_UNIT_MILLIS,
    XT_UNIT_NANOS,
} XtTimeUnit;

/* Members that do not apply are 0. */
typedef struct {
    XtTypeKind kind;
    gint32 precision, scale; /* decimal */
    gint32 length;           /* fixed */
    XtTimeUnit unit;         /* time and timestamp, as the table declares it. Values are microseconds regardless */
    gboolean zoned;          /* timestamp: an instant, not a wall-clock time */
} XtType;

typedef union {
    gint64 integer;   /* boolean (0 or 1), byte to long, date (days), time and timestamp (microseconds) */
    double real;      /* float and double */
    XtInt128 decimal; /* unscaled */
    XtView bytes;     /* string (UTF-8), binary, fixed, uuid (16 bytes); borrowed, usually from a batch's arena */
} XtValue;

typedef struct {
    XtValue value;
    gboolean is_null;
} XtNullable;

/* Which member of XtValue a type uses. */
typedef enum {
    XT_HOLDS_INTEGER,
    XT_HOLDS_REAL,
    XT_HOLDS_DECIMAL,
    XT_HOLDS_BYTES,
    XT_HOLDS_CHILDREN,
} XtHolds;

static inline XtHolds xt_type_holds(const XtType *type)
{
    if (type->kind >= XT_TYPE_STRING)
        return type->kind >= XT_TYPE_STRUCT ? XT_HOLDS_CHILDREN : XT_HOLDS_BYTES;
    if (type->kind == XT_TYPE_FLOAT || type->kind == XT_TYPE_DOUBLE)
        return XT_HOLDS_REAL;
    return type->kind == XT_TYPE_DECIMAL ? XT_HOLDS_DECIMAL : XT_HOLDS_INTEGER;
}

XT_API gboolean xt_type_equal(const XtType *a, const XtType *b);
/* Whether @to is a wider integer, float or decimal of the same scale, which holds every value of @from as it is. */
XT_API gboolean xt_type_widens(const XtType *from, const XtType *to);
/* Returns: (transfer full): a name for messages, such as "decimal(9,2)". */
XT_API char *xt_type_describe(const XtType *type);

/* Negative, 0 or positive. Among reals, -0.0 is below 0.0, and NaN is above all. */
XT_API int xt_value_compare(const XtType *type, const XtValue *a, const XtValue *b);
/* Returns: @value, with any bytes copied into @arena. */
XT_API XtValue xt_value_copy(const XtType *type, const XtValue *value, XtArena *arena);

/* The plain text of Hive-style partition values, without escapes: `true`, `-1.50`, `2024-05-01`, `NaN`, and
 * `2024-05-01 10:00:00[.ffffff]` in UTC. Parsing also takes a `T` and a zone. Bytes are copied into @arena.
 * Text that is not exactly a value of the type is XT_ERROR_CORRUPT. */
XT_API gboolean xt_value_parse(const XtType *type, XtView text, XtArena *arena, XtValue *value,
                               GError **error) XT_CHECKED;
XT_API void xt_value_format(const XtType *type, const XtValue *value, XtBuffer *out);
/* Appends one JSON value. Decimals, dates and times are strings, the latter in ISO 8601, and bytes are hexadecimal. */
XT_API void xt_value_put_json(const XtType *type, const XtValue *value, XtBuffer *out);

/* Appends bytes that are equal just when the values are, also across xt_type_widens(). Several make a compound key. */
XT_API void xt_value_put_key(const XtType *type, const XtNullable *value, XtBuffer *key);
