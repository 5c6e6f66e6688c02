#include "xt-thrift-binary.h"

#include "xt-cursor.h"
#include "xt-limits.h"

#define VERSION_1 0x8001
#define STOP 0
#define UUID_BYTES 16
/* A value takes far more memory than wire, so their number has its own limit. */
#define MAX_VALUES (4 << 20)
#define STRING_STEP ((gsize)64 << 10)

/* Returns: the bytes of a boolean or a number; 0 for any other type. */
static gsize width_of(XtWireType type)
{
    static const guint8 widths[] = { [XT_WIRE_BOOL] = 1, [XT_WIRE_I8] = 1,  [XT_WIRE_I16] = 2,
                                     [XT_WIRE_I32] = 4,  [XT_WIRE_I64] = 8, [XT_WIRE_DOUBLE] = 8 };

    return type < G_N_ELEMENTS(widths) ? widths[type] : 0;
}

/* ---- Writing ---- */

static void write_string(XtBuffer *out, XtView text)
{
    xt_buffer_put_be(out, text.len, 4);
    xt_buffer_put_view(out, text);
}

static void write_value(XtBuffer *out, const XtWire *value)
{
    guint count = value->children ? value->children->len : 0;

    if (width_of(value->type) > 0)
        xt_buffer_put_be(out, (guint64)value->integer, width_of(value->type));
    else if (value->type == XT_WIRE_STRING)
        write_string(out, xt_view(value->text, value->len));
    else if (value->type == XT_WIRE_UUID)
        xt_buffer_put(out, value->text, value->len);
    if (value->type == XT_WIRE_MAP)
        xt_buffer_put_byte(out, value->key_type);
    if (value->children && value->type != XT_WIRE_STRUCT) {
        xt_buffer_put_byte(out, value->element_type);
        xt_buffer_put_be(out, value->type == XT_WIRE_MAP ? count / 2 : count, 4);
    }
    for (guint i = 0; i < count; i++) {
        const XtWire *child = value->children->pdata[i];

        if (value->type == XT_WIRE_STRUCT) {
            xt_buffer_put_byte(out, child->type);
            xt_buffer_put_be(out, (guint16)child->id, 2);
        }
        write_value(out, child);
    }
    if (value->type == XT_WIRE_STRUCT)
        xt_buffer_put_byte(out, STOP);
}

void xt_wire_write_message(XtBuffer *out, XtWireHeader header, const char *method, const XtWire *body)
{
    xt_buffer_put_be(out, VERSION_1, 2);
    xt_buffer_put_be(out, header.kind, 2);
    write_string(out, xt_view_of(method));
    xt_buffer_put_be(out, (guint32)header.sequence, 4);
    write_value(out, body);
}

/* ---- Reading ---- */

typedef struct {
    XtWireReadFunc read;
    gpointer data;
    gsize bytes_left;
    guint values, depth;
} Reader;

static gboolean spend(Reader *reader, guint64 len, GError **error)
{
    if (len > reader->bytes_left)
        return xt_fail(error, XT_ERROR_CORRUPT, "a Thrift message claims more than %zu bytes", XT_MAX_BLOCK_BYTES);
    reader->bytes_left -= len;
    return TRUE;
}

/* Without sign extension. */
static gboolean read_number(Reader *reader, gsize width, guint64 *out, GError **error)
{
    guint8 bytes[8];

    if (!spend(reader, width, error) || !reader->read(reader->data, bytes, width, error))
        return FALSE;
    *out = xt_load_be(bytes, width);
    return TRUE;
}

static gboolean read_text(Reader *reader, XtWire *value, GError **error)
{
    guint64 len = UUID_BYTES;

    if ((value->type == XT_WIRE_STRING && !read_number(reader, 4, &len, error)) || !spend(reader, len, error))
        return FALSE;
    do {
        gsize step = MIN(len - value->len, MAX(STRING_STEP, value->len));

        value->text = g_realloc(value->text, value->len + step + 1);
        if (!reader->read(reader->data, (guint8 *)value->text + value->len, step, error))
            return FALSE;
        value->len += step;
    } while (value->len < len);
    value->text[len] = '\0';
    return TRUE;
}

static gboolean read_child(Reader *reader, XtWire *parent, guint64 type, gint16 id, GError **error);

static gboolean read_fields(Reader *reader, XtWire *value, GError **error)
{
    for (guint64 type, id; read_number(reader, 1, &type, error);) {
        if (type == STOP)
            return TRUE;
        if (!read_number(reader, 2, &id, error) || !read_child(reader, value, type, (gint16)id, error))
            break;
    }
    return FALSE;
}

static gboolean read_elements(Reader *reader, XtWire *value, GError **error)
{
    gboolean is_map = value->type == XT_WIRE_MAP;
    guint64 key_type = 0, element_type, count;

    if ((is_map && !read_number(reader, 1, &key_type, error)) || !read_number(reader, 1, &element_type, error) ||
        !read_number(reader, 4, &count, error))
        return FALSE;
    if (count > MAX_VALUES)
        return xt_fail(error, XT_ERROR_CORRUPT, "a Thrift container claims %" G_GUINT64_FORMAT " elements", count);
    value->key_type = (XtWireType)key_type;
    value->element_type = (XtWireType)element_type;
    for (; count > 0; count--)
        if ((is_map && !read_child(reader, value, key_type, 0, error)) ||
            !read_child(reader, value, element_type, 0, error))
            return FALSE;
    return TRUE;
}

static gboolean read_container(Reader *reader, XtWire *value, GError **error)
{
    if (++reader->depth > XT_MAX_NESTING)
        return xt_fail(error, XT_ERROR_CORRUPT, "a Thrift message is more than %d levels deep", XT_MAX_NESTING);
    if (!(value->type == XT_WIRE_STRUCT ? read_fields : read_elements)(reader, value, error))
        return FALSE;
    reader->depth--;
    return TRUE;
}

static gboolean read_child(Reader *reader, XtWire *parent, guint64 type, gint16 id, GError **error)
{
    gboolean is_container = type >= XT_WIRE_STRUCT && type <= XT_WIRE_LIST;
    XtWire *value = is_container ? xt_wire_new() : g_new0(XtWire, 1);
    gsize width = width_of((XtWireType)type);
    guint64 bits;

    value->type = (XtWireType)type;
    value->id = id;
    g_ptr_array_add(parent->children, value);
    if (++reader->values > MAX_VALUES)
        return xt_fail(error, XT_ERROR_CORRUPT, "a Thrift message has more than %d values", MAX_VALUES);
    if (is_container)
        return read_container(reader, value, error);
    if (type == XT_WIRE_STRING || type == XT_WIRE_UUID)
        return read_text(reader, value, error);
    if (width == 0)
        return xt_fail(error, XT_ERROR_CORRUPT, "Thrift has no type %" G_GUINT64_FORMAT, type);
    if (!read_number(reader, width, &bits, error))
        return FALSE;
    value->integer = (gint64)(bits << (64 - 8 * width)) >> (64 - 8 * width);
    return TRUE;
}

XtWire *xt_wire_read_message(XtWireReadFunc read, gpointer data, XtWireHeader *header, GError **error)
{
    Reader reader = { read, data, XT_MAX_BLOCK_BYTES };
    g_autoptr(XtWire) method = xt_wire_new();
    g_autoptr(XtWire) body = xt_wire_new();
    guint64 start, sequence;

    if (!read_number(&reader, 4, &start, error))
        return NULL;
    if (start >> 16 != VERSION_1) {
        xt_fail(error, XT_ERROR_CORRUPT, "the reply is not in Thrift's binary protocol");
        return NULL;
    }
    if (!read_child(&reader, method, XT_WIRE_STRING, 0, error) || !read_number(&reader, 4, &sequence, error) ||
        !read_container(&reader, body, error))
        return NULL;
    *header = (XtWireHeader){ (XtWireKind)(start & 0xff), (gint32)sequence };
    return g_steal_pointer(&body);
}
