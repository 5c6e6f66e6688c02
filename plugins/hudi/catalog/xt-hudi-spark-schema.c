#include "xt-hudi-spark-schema.h"

#include "xt-describe.h"
#include "xt-json-writer.h"
#include "xt-properties.h"

#define PREFIX "spark.sql.sources.schema"
/* The longest value that every metastore's database takes, and so where Spark and Hudi cut a schema too. */
#define PART_LENGTH 4000

static void write_type(XtJsonWriter *json, const XtField *field);

static void write_struct(XtJsonWriter *json, const XtField *parent)
{
    xt_json_member_string(json, "type", "struct");
    xt_json_member_array(json, "fields");
    for (guint i = 0; i < parent->child_count; i++) {
        const XtField *field = parent->children[i];

        xt_json_begin_object(json);
        xt_json_member_string(json, "name", field->name);
        xt_json_write_key(json, "type");
        write_type(json, field);
        xt_json_member_bool(json, "nullable", !field->required);
        xt_json_member_object(json, "metadata");
        if (field->comment)
            xt_json_member_string(json, "comment", field->comment);
        xt_json_end_object(json);
        xt_json_end_object(json);
    }
    xt_json_end_array(json);
}

static void write_primitive(XtJsonWriter *json, const XtType *type)
{
    static const char *const names[XT_TYPE_STRUCT] = {
        [XT_TYPE_BOOLEAN] = "boolean", [XT_TYPE_BYTE] = "byte",   [XT_TYPE_SHORT] = "short",
        [XT_TYPE_INT] = "integer",     [XT_TYPE_LONG] = "long",   [XT_TYPE_FLOAT] = "float",
        [XT_TYPE_DOUBLE] = "double",   [XT_TYPE_DATE] = "date",   [XT_TYPE_TIME] = "long",
        [XT_TYPE_STRING] = "string",   [XT_TYPE_UUID] = "binary", [XT_TYPE_BINARY] = "binary",
        [XT_TYPE_FIXED] = "binary",
    };

    if (type->kind == XT_TYPE_DECIMAL) {
        xt_buffer_printf(xt_json_begin_plain_string(json), "decimal(%d,%d)", type->precision, type->scale);
        xt_json_end_plain_string(json);
    } else if (type->kind == XT_TYPE_TIMESTAMP) {
        xt_json_write_string(json, type->zoned ? "timestamp" : "timestamp_ntz");
    } else {
        xt_json_write_string(json, names[type->kind]);
    }
}

static void write_type(XtJsonWriter *json, const XtField *field)
{
    if (field->type.kind < XT_TYPE_STRUCT) {
        write_primitive(json, &field->type);
        return;
    }
    xt_json_begin_object(json);
    if (field->type.kind == XT_TYPE_STRUCT) {
        write_struct(json, field);
    } else if (field->type.kind == XT_TYPE_LIST) {
        xt_json_member_string(json, "type", "array");
        xt_json_write_key(json, "elementType");
        write_type(json, field->children[0]);
        xt_json_member_bool(json, "containsNull", !field->children[0]->required);
    } else {
        xt_json_member_string(json, "type", "map");
        xt_json_write_key(json, "keyType");
        write_type(json, field->children[0]);
        xt_json_write_key(json, "valueType");
        write_type(json, field->children[1]);
        xt_json_member_bool(json, "valueContainsNull", !field->children[1]->required);
    }
    xt_json_end_object(json);
}

/* Many metastores keep Latin-1, and ASCII can be cut anywhere. @json is valid UTF-8. */
static void put_ascii(XtBuffer *out, const char *json)
{
    glong count = 0;
    g_autofree gunichar2 *units = g_utf8_to_utf16(json, -1, NULL, &count, NULL);

    for (glong i = 0; i < count; i++) {
        if (units[i] < 0x80)
            xt_buffer_put_byte(out, (guint8)units[i]);
        else
            xt_buffer_printf(out, "\\u%04x", units[i]);
    }
}

static void set_numbered(GHashTable *parameters, const char *name, gsize number, XtView value)
{
    g_hash_table_insert(parameters, g_strdup_printf(PREFIX ".%s.%zu", name, number), xt_view_dup(value));
}

static void remove_if_stale(gpointer key, gpointer value, gpointer parameters)
{
    if (g_str_has_prefix(key, PREFIX) && !g_hash_table_contains(parameters, key))
        xt_properties_set(parameters, key, NULL);
}

void xt_hudi_spark_schema_set(GHashTable *parameters, const XtField *root, guint key_count,
                              const XtCatalogEntry *current)
{
    g_auto(XtBuffer) text = { 0 };
    g_auto(XtBuffer) ascii = { 0 };
    XtJsonWriter json = xt_json_writer(&text);
    gsize parts = 0;

    write_type(&json, root);
    put_ascii(&ascii, xt_buffer_text(&text));
    for (gsize at = 0; at < ascii.len; at += PART_LENGTH)
        set_numbered(parameters, "part", parts++, xt_view(ascii.data + at, MIN(PART_LENGTH, ascii.len - at)));
    g_hash_table_insert(parameters, g_strdup(PREFIX ".numParts"), g_strdup_printf("%zu", parts));
    for (guint i = 0; i < key_count; i++)
        set_numbered(parameters, "partCol", i, xt_view_of(root->children[root->child_count - key_count + i]->name));
    if (key_count > 0)
        g_hash_table_insert(parameters, g_strdup(PREFIX ".numPartCols"), g_strdup_printf("%u", key_count));
    if (current)
        g_hash_table_foreach(current->parameters, remove_if_stale, parameters);
}
