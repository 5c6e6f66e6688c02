/* xt-thrift-binary.h: messages in Thrift's binary protocol, as trees. A tree needs no IDL and keeps every field, so
 * what was read from a newer server can be changed and sent back whole. */
#pragma once
#include "xt-buffer.h"

/* With their numbers on the wire. */
typedef enum {
    XT_WIRE_BOOL = 2,
    XT_WIRE_I8 = 3,
    XT_WIRE_DOUBLE = 4,
    XT_WIRE_I16 = 6,
    XT_WIRE_I32 = 8,
    XT_WIRE_I64 = 10,
    XT_WIRE_STRING = 11,
    XT_WIRE_STRUCT = 12,
    XT_WIRE_MAP = 13,
    XT_WIRE_SET = 14,
    XT_WIRE_LIST = 15,
    XT_WIRE_UUID = 16,
} XtWireType;

/* Owns all that is below it. */
typedef struct {
    XtWireType type;
    gint16 id;                         /* as a struct's field */
    XtWireType key_type, element_type; /* of a map; a list or a set has the second */
    gint64 integer;                    /* a boolean, an integer, or the bits of a double */
    char *text;                        /* a string or a UUID, followed by a NUL */
    gsize len;
    GPtrArray *children; /* of XtWire: fields, elements, or a map's keys and values in turn */
} XtWire;

/* Returns: (transfer full): a struct with no fields. */
XtWire *xt_wire_new(void);
void xt_wire_free(XtWire *value);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(XtWire, xt_wire_free)

/* Each sets the field @id of a struct, or appends to any other container, where @id does not count.
 * Returns: (transfer none): the new value. */
XtWire *xt_wire_put_struct(XtWire *parent, gint16 id);
XtWire *xt_wire_put_list(XtWire *parent, gint16 id, XtWireType element_type);
/* From strings to strings. */
XtWire *xt_wire_put_map(XtWire *parent, gint16 id);
XtWire *xt_wire_put_copy(XtWire *parent, gint16 id, const XtWire *value);
void xt_wire_put_integer(XtWire *parent, gint16 id, XtWireType type, gint64 integer);
/* NULL removes a struct's field. */
void xt_wire_put_text(XtWire *parent, gint16 id, const char *text);
/* Sets a key of a map from strings to strings. NULL removes it. */
void xt_wire_map_set(XtWire *map, const char *key, const char *text);

/* Look-ups take NULL, and give NULL or 0 for what is missing or of another type. They return (transfer none). */
XtWire *xt_wire_get(const XtWire *parent, gint16 id, XtWireType type);
const char *xt_wire_get_text(const XtWire *parent, gint16 id);
gint64 xt_wire_get_integer(const XtWire *parent, gint16 id, XtWireType type);
guint xt_wire_count(const XtWire *parent);
XtWire *xt_wire_at(const XtWire *parent, guint index, XtWireType type);
const char *xt_wire_text_at(const XtWire *parent, guint index);

typedef enum {
    XT_WIRE_CALL = 1,
    XT_WIRE_REPLY = 2,
    XT_WIRE_EXCEPTION = 3,
} XtWireKind;

typedef struct {
    XtWireKind kind;
    gint32 sequence;
} XtWireHeader;

void xt_wire_write_message(XtBuffer *out, XtWireHeader header, const char *method, const XtWire *body);

/* Gives exactly @len bytes, or fails. */
typedef gboolean (*XtWireReadFunc)(gpointer data, guint8 *out, gsize len, GError **error);

/* Reads no byte past the message, and allocates only for bytes that have come. One that is malformed, or past
 * XT_MAX_BLOCK_BYTES or XT_MAX_NESTING, is XT_ERROR_CORRUPT. Returns: (transfer full): its body. */
XtWire *xt_wire_read_message(XtWireReadFunc read, gpointer data, XtWireHeader *header, GError **error);
