#include "xt-avro-private.h"

struct XtAvroSchema {
    XtArena arena;
    XtView text;
    const XtAvroType *root;
};

XtAvroSchema *xt_avro_schema_parse(XtView text, GError **error)
{
    g_autoptr(XtAvroSchema) schema = g_atomic_rc_box_new0(XtAvroSchema);
    g_auto(XtBuffer) outline = { 0 };
    const XtAvroAttribute *json;

    schema->text = xt_arena_copy(&schema->arena, text);
    json = xt_avro_attribute_parse(schema->text, &schema->arena, error);
    if (!json || !xt_avro_outline(json, &schema->arena, &schema->root, &outline, error) ||
        !xt_avro_resolve(xt_buffer_view(&outline), &schema->arena, &schema->root, error)) {
        g_prefix_error(error, "the Avro schema is not valid: ");
        return NULL;
    }
    return g_steal_pointer(&schema);
}

XtAvroSchema *xt_avro_schema_ref(XtAvroSchema *schema)
{
    return g_atomic_rc_box_acquire(schema);
}

static void schema_clear(gpointer schema)
{
    xt_arena_clear(&((XtAvroSchema *)schema)->arena);
}

void xt_avro_schema_unref(XtAvroSchema *schema)
{
    g_atomic_rc_box_release_full(schema, schema_clear);
}

const XtAvroType *xt_avro_schema_root(const XtAvroSchema *schema)
{
    return schema->root;
}

XtView xt_avro_schema_text(const XtAvroSchema *schema)
{
    return schema->text;
}

const char *xt_avro_kind_name(XtAvroKind kind)
{
    static const char *const names[] = {
        [XT_AVRO_NULL] = "null",   [XT_AVRO_BOOLEAN] = "boolean", [XT_AVRO_INT] = "int",
        [XT_AVRO_LONG] = "long",   [XT_AVRO_FLOAT] = "float",     [XT_AVRO_DOUBLE] = "double",
        [XT_AVRO_BYTES] = "bytes", [XT_AVRO_STRING] = "string",   [XT_AVRO_RECORD] = "record",
        [XT_AVRO_ENUM] = "enum",   [XT_AVRO_ARRAY] = "array",     [XT_AVRO_MAP] = "map",
        [XT_AVRO_FIXED] = "fixed", [XT_AVRO_UNION] = "union",
    };

    return names[kind];
}

const XtAvroType *xt_avro_non_null(const XtAvroType *type)
{
    if (!type || type->kind != XT_AVRO_UNION)
        return type;
    if (type->count == 1 || (type->count == 2 && type->branches[1]->kind == XT_AVRO_NULL))
        return type->branches[0];
    return type->count == 2 && type->branches[0]->kind == XT_AVRO_NULL ? type->branches[1] : type;
}

gboolean xt_avro_is_nullable(const XtAvroType *type)
{
    for (guint i = 0; type->kind == XT_AVRO_UNION && i < type->count; i++) {
        if (type->branches[i]->kind == XT_AVRO_NULL)
            return TRUE;
    }
    return type->kind == XT_AVRO_NULL;
}

static guint count_fields(const XtAvroType *type)
{
    return type && type->kind == XT_AVRO_RECORD ? type->count : 0;
}

const XtAvroField *xt_avro_find_field(const XtAvroType *record, const char *name)
{
    for (guint i = 0; i < count_fields(record); i++) {
        if (strcmp(record->fields[i].name, name) == 0)
            return &record->fields[i];
    }
    return NULL;
}

const XtAvroField *xt_avro_find_field_by_id(const XtAvroType *record, gint32 id)
{
    for (guint i = 0; id >= 0 && i < count_fields(record); i++) {
        if (record->fields[i].id == id)
            return &record->fields[i];
    }
    return NULL;
}
