#include "xt-thrift-binary.h"

static void free_child(gpointer value)
{
    xt_wire_free(value);
}

XtWire *xt_wire_new(void)
{
    XtWire *value = g_new0(XtWire, 1);

    value->type = XT_WIRE_STRUCT;
    value->children = g_ptr_array_new_with_free_func(free_child);
    return value;
}

void xt_wire_free(XtWire *value)
{
    if (!value)
        return;
    g_clear_pointer(&value->children, g_ptr_array_unref);
    g_free(value->text);
    g_free(value);
}

/* ---- Changing ---- */

static void remove_field(XtWire *parent, gint16 id)
{
    for (guint i = parent->type == XT_WIRE_STRUCT ? parent->children->len : 0; i-- > 0;)
        if (((const XtWire *)parent->children->pdata[i])->id == id)
            g_ptr_array_remove_index(parent->children, i);
}

/* Takes @value. */
static XtWire *put(XtWire *parent, gint16 id, XtWire *value)
{
    remove_field(parent, id);
    value->id = id;
    g_ptr_array_add(parent->children, value);
    return value;
}

XtWire *xt_wire_put_struct(XtWire *parent, gint16 id)
{
    return put(parent, id, xt_wire_new());
}

XtWire *xt_wire_put_list(XtWire *parent, gint16 id, XtWireType element_type)
{
    XtWire *list = xt_wire_put_struct(parent, id);

    list->type = XT_WIRE_LIST;
    list->element_type = element_type;
    return list;
}

XtWire *xt_wire_put_map(XtWire *parent, gint16 id)
{
    XtWire *map = xt_wire_put_struct(parent, id);

    map->type = XT_WIRE_MAP;
    map->key_type = map->element_type = XT_WIRE_STRING;
    return map;
}

static XtWire *copy_of(const XtWire *value)
{
    XtWire *copy = g_memdup2(value, sizeof *value);

    copy->text = value->text ? g_memdup2(value->text, value->len + 1) : NULL;
    copy->children = value->children ? g_ptr_array_new_with_free_func(free_child) : NULL;
    for (guint i = 0; i < xt_wire_count(value); i++)
        g_ptr_array_add(copy->children, copy_of(value->children->pdata[i]));
    return copy;
}

XtWire *xt_wire_put_copy(XtWire *parent, gint16 id, const XtWire *value)
{
    return put(parent, id, copy_of(value));
}

void xt_wire_put_integer(XtWire *parent, gint16 id, XtWireType type, gint64 integer)
{
    xt_wire_put_copy(parent, id, &(XtWire){ .type = type, .integer = integer });
}

void xt_wire_put_text(XtWire *parent, gint16 id, const char *text)
{
    if (text)
        xt_wire_put_copy(parent, id, &(XtWire){ .type = XT_WIRE_STRING, .text = (char *)text, .len = strlen(text) });
    else
        remove_field(parent, id);
}

void xt_wire_map_set(XtWire *map, const char *key, const char *text)
{
    for (guint i = 0; i + 1 < map->children->len; i += 2) {
        if (g_strcmp0(xt_wire_text_at(map, i), key) == 0) {
            g_ptr_array_remove_range(map->children, i, 2);
            break;
        }
    }
    if (!text)
        return;
    xt_wire_put_text(map, 0, key);
    xt_wire_put_text(map, 0, text);
}

/* ---- Looking ---- */

guint xt_wire_count(const XtWire *parent)
{
    return parent && parent->children ? parent->children->len : 0;
}

XtWire *xt_wire_at(const XtWire *parent, guint index, XtWireType type)
{
    XtWire *child = index < xt_wire_count(parent) ? parent->children->pdata[index] : NULL;

    return child && child->type == type ? child : NULL;
}

const char *xt_wire_text_at(const XtWire *parent, guint index)
{
    const XtWire *child = xt_wire_at(parent, index, XT_WIRE_STRING);

    return child ? child->text : NULL;
}

XtWire *xt_wire_get(const XtWire *parent, gint16 id, XtWireType type)
{
    for (guint i = 0; i < xt_wire_count(parent); i++) {
        XtWire *field = xt_wire_at(parent, i, type);

        if (field && field->id == id)
            return field;
    }
    return NULL;
}

const char *xt_wire_get_text(const XtWire *parent, gint16 id)
{
    const XtWire *field = xt_wire_get(parent, id, XT_WIRE_STRING);

    return field ? field->text : NULL;
}

gint64 xt_wire_get_integer(const XtWire *parent, gint16 id, XtWireType type)
{
    const XtWire *field = xt_wire_get(parent, id, type);

    return field ? field->integer : 0;
}
