/* xt-avro-value.h: one Avro datum as a tree, for small or irregular records. Unions are resolved to their branch.
 * A tree borrows from its arena, its schema and the bytes that it was decoded from. */
#pragma once
#include "xt-arena.h"
#include "xt-avro-reader.h"

typedef struct XtAvroValue XtAvroValue;

struct XtAvroValue {
    const XtAvroType *type; /* never a union */
    union {
        gint64 integer; /* boolean, int, long, and an enum's position */
        double real;    /* float, double */
        XtView bytes;   /* string, bytes, fixed; no NUL follows */
        struct {
            const XtAvroValue *children; /* a record's fields, an array's items; for a map, key and value in turn */
            gsize count;                 /* of fields, items or pairs */
        };
    };
};

/* Decodes the datum at @cursor. One tree takes at most XT_MAX_DOCUMENT_BYTES, which is some 20 million values.
 * Returns: the tree, even for a null; or NULL with XT_ERROR_CORRUPT. */
const XtAvroValue *xt_avro_decode(XtCursor *cursor, const XtAvroType *type, XtArena *arena, GError **error);

/* @record is valid only during the call. Returns: FALSE, with @error set, to stop. */
typedef gboolean (*XtAvroRecordFunc)(const XtAvroValue *record, gpointer data, GError **error);
/* Calls @func for each record in the blocks that @reader has left. */
XT_CHECKED gboolean xt_avro_for_each(XtAvroReader *reader, XtAvroRecordFunc func, gpointer data, GError **error);

/* The accessors take NULL or a value of any type, and those that return a value give NULL for an Avro null, so they
 * chain: `xt_avro_as_long(xt_avro_get(xt_avro_get(entry, "file"), "size"), -1)`. */

/* A record's field, or a map's value (the last, if the key repeats). It searches, so iterate over a large map. */
const XtAvroValue *xt_avro_get(const XtAvroValue *value, const char *name);
/* The number of a record's fields, an array's items or a map's pairs; otherwise 0. */
gsize xt_avro_count(const XtAvroValue *value);
/* The field, item or map value at @index. */
const XtAvroValue *xt_avro_at(const XtAvroValue *value, gsize index);
/* The field name or map key at @index; `.data` is NULL if there is none. */
XtView xt_avro_key_at(const XtAvroValue *value, gsize index);

/* An int or long. */
gint64 xt_avro_as_long(const XtAvroValue *value, gint64 fallback);
gboolean xt_avro_as_boolean(const XtAvroValue *value, gboolean fallback);
/* A string, bytes, a fixed or an enum's symbol; otherwise `.data` is NULL. */
XtView xt_avro_as_view(const XtAvroValue *value);

/* Appends @value as compact JSON. Unions are not wrapped and logical types are not applied. Bytes and fixed are strings
 * of the code points 0 to 255, as in Avro's own JSON; NaN and the infinities are strings too. */
void xt_avro_put_json(XtBuffer *out, const XtAvroValue *value);
