#include "xt-hudi-avro.h"
#include "xt-encoding.h"
#include "xt-json-writer.h"

typedef struct {
    XtJsonWriter json;
    const XtSurvey *survey;
    const XtHudiLayout *layout;
} Printer;

static void write_value(Printer *printer, const XtField *field);

/* Named types get their parent's path as namespace, which makes their full names unique. */
static void begin_named(Printer *printer, const char *type, const XtField *field)
{
    gboolean nested = field->parent && field->parent->parent;
    g_autofree char *name = g_strconcat(field->parent ? field->name : "table", "_", type, NULL);
    g_autofree char *space = g_strconcat(field->parent ? "hoodie.table" : "hoodie", nested ? "." : "",
                                         nested ? field->parent->path : "", NULL);

    xt_json_begin_object(&printer->json);
    xt_json_member_string(&printer->json, "type", type);
    xt_json_member_string(&printer->json, "name", name);
    xt_json_member_string(&printer->json, "namespace", space);
}

static gboolean is_nullable(const Printer *printer, const XtField *field)
{
    return !field->required || (printer->survey->fields[field->index].traits & XT_STORED_ABSENT &&
                                !xt_hudi_layout_has_column(printer->layout, field));
}

static void write_record(Printer *printer, const XtField *record)
{
    XtJsonWriter *json = &printer->json;

    begin_named(printer, "record", record);
    xt_json_member_array(json, "fields");
    for (guint i = 0; i < record->child_count; i++) {
        const XtField *field = record->children[i];

        xt_json_begin_object(json);
        xt_json_member_string(json, "name", field->name);
        xt_json_write_key(json, "type");
        write_value(printer, field);
        if (field->comment)
            xt_json_member_string(json, "doc", field->comment);
        if (is_nullable(printer, field))
            xt_json_member_null(json, "default");
        xt_json_end_object(json);
    }
    for (guint i = 0; !record->parent && i < printer->layout->fields->len; i++) {
        if (!xt_hudi_is_folder_column(printer->layout->fields->pdata[i]))
            continue;
        xt_json_begin_object(json);
        xt_json_member_string(json, "name", printer->layout->fields->pdata[i]);
        xt_json_member_raw(json, "type", xt_view_of("[\"null\",\"string\"]"));
        xt_json_member_null(json, "default");
        xt_json_end_object(json);
    }
    xt_json_end_array(json);
    xt_json_end_object(json);
}

static void begin_logical(XtJsonWriter *json, const char *type, const char *logical_type)
{
    xt_json_begin_object(json);
    xt_json_member_string(json, "type", type);
    xt_json_member_string(json, "logicalType", logical_type);
}

/* Spark reads files of any unit right under microseconds, and from a folder's name only a timestamp with a zone. */
static const char *timestamp_type(const Printer *printer, const XtField *field)
{
    return field->type.zoned || xt_hudi_layout_has_column(printer->layout, field) ? "timestamp-micros"
                                                                                  : "local-timestamp-micros";
}

static void write_type(Printer *printer, const XtField *field)
{
    static const char *const plain[XT_TYPE_MAP + 1] = {
        [XT_TYPE_BOOLEAN] = "boolean", [XT_TYPE_BYTE] = "int",      [XT_TYPE_SHORT] = "int",
        [XT_TYPE_INT] = "int",         [XT_TYPE_LONG] = "long",     [XT_TYPE_FLOAT] = "float",
        [XT_TYPE_DOUBLE] = "double",   [XT_TYPE_STRING] = "string", [XT_TYPE_BINARY] = "bytes",
    };
    XtJsonWriter *json = &printer->json;
    XtType type = xt_hudi_layout_type(printer->layout, field);
    XtTypeKind kind = type.kind;

    switch (kind) {
    case XT_TYPE_DECIMAL:
        begin_logical(json, "bytes", "decimal");
        xt_json_member_int64(json, "precision", type.precision);
        xt_json_member_int64(json, "scale", type.scale);
        if (field->type.kind != XT_TYPE_DECIMAL)
            xt_json_member_string(json, XT_HUDI_TRUE_TYPE_KEY, field->type.kind == XT_TYPE_LONG ? "long" : "int");
        break;
    case XT_TYPE_DATE:
        begin_logical(json, "int", "date");
        break;
    case XT_TYPE_TIME:
    case XT_TYPE_TIMESTAMP:
        begin_logical(json, "long", kind == XT_TYPE_TIME ? "time-micros" : timestamp_type(printer, field));
        if (kind == XT_TYPE_TIMESTAMP && !type.zoned && xt_hudi_layout_has_column(printer->layout, field))
            xt_json_member_string(json, XT_HUDI_TRUE_TYPE_KEY, "local-timestamp");
        break;
    case XT_TYPE_FIXED:
    case XT_TYPE_UUID:
        begin_named(printer, "fixed", field);
        xt_json_member_int64(json, "size", kind == XT_TYPE_UUID ? XT_UUID_BYTES : field->type.length);
        if (kind == XT_TYPE_UUID)
            xt_json_member_string(json, "xtableLogicalType", "uuid");
        break;
    case XT_TYPE_LIST:
    case XT_TYPE_MAP:
        xt_json_begin_object(json);
        xt_json_member_string(json, "type", kind == XT_TYPE_LIST ? "array" : "map");
        xt_json_write_key(json, kind == XT_TYPE_LIST ? "items" : "values");
        write_value(printer, field->children[field->child_count - 1]);
        break;
    case XT_TYPE_STRUCT:
        write_record(printer, field);
        return;
    default:
        xt_json_write_string(json, plain[kind]);
        return;
    }
    xt_json_end_object(json);
}

static void write_value(Printer *printer, const XtField *field)
{
    if (!is_nullable(printer, field)) {
        write_type(printer, field);
        return;
    }
    xt_json_begin_array(&printer->json);
    xt_json_write_string(&printer->json, "null");
    write_type(printer, field);
    xt_json_end_array(&printer->json);
}

char *xt_hudi_avro_print(const XtSchema *schema, const XtSurvey *survey, const XtHudiLayout *layout)
{
    XtBuffer out = { 0 };
    Printer printer = { xt_json_writer(&out), survey, layout };

    write_record(&printer, schema->root);
    return xt_buffer_steal_text(&out);
}
