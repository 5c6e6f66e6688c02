#include "xt-iceberg-avro.h"

#include "xt-decimal.h"
#include "xt-iceberg-value.h"

#define INT "\"int\""
#define LONG "\"long\""
#define STRING "\"string\""
#define BYTES "\"bytes\""
#define BOOLEAN "\"boolean\""
#define REQUIRED(name, type, id) "{\"name\":\"" name "\",\"type\":" type ",\"field-id\":" #id "}"
#define OPTIONAL(name, type, id)                                                                                       \
    "{\"name\":\"" name "\",\"type\":[\"null\"," type "],\"default\":null,\"field-id\":" #id "}"
#define RECORD(name) "{\"type\":\"record\",\"name\":\"" name "\",\"fields\":["
#define LIST(type, id) "{\"type\":\"array\",\"items\":" type ",\"element-id\":" #id "}"
#define PAIR(key, value, type)                                                                                         \
    RECORD("k" #key "_v" #value) REQUIRED("key", INT, key) "," REQUIRED("value", type, value) "]}"
#define MAP(key, value, type) "{\"type\":\"array\",\"items\":" PAIR(key, value, type) ",\"logicalType\":\"map\"}"

static const char *const entry_fields[] = {
    REQUIRED("status", INT, 0),
    OPTIONAL("snapshot_id", LONG, 1),
    OPTIONAL("sequence_number", LONG, 3),
    OPTIONAL("file_sequence_number", LONG, 4),
    NULL,
};

static const char *const file_head[] = {
    REQUIRED("content", INT, 134),
    REQUIRED("file_path", STRING, 100),
    REQUIRED("file_format", STRING, 101),
    NULL,
};

static const char *const file_body[] = {
    REQUIRED("record_count", LONG, 103),
    REQUIRED("file_size_in_bytes", LONG, 104),
    OPTIONAL("column_sizes", MAP(117, 118, LONG), 108),
    OPTIONAL("value_counts", MAP(119, 120, LONG), 109),
    OPTIONAL("null_value_counts", MAP(121, 122, LONG), 110),
    OPTIONAL("nan_value_counts", MAP(138, 139, LONG), 137),
    OPTIONAL("lower_bounds", MAP(126, 127, BYTES), 125),
    OPTIONAL("upper_bounds", MAP(129, 130, BYTES), 128),
    OPTIONAL("key_metadata", BYTES, 131),
    OPTIONAL("split_offsets", LIST(LONG, 133), 132),
    OPTIONAL("equality_ids", LIST(INT, 136), 135),
    OPTIONAL("sort_order_id", INT, 140),
    NULL,
};

static const char *const file_tail_2[] = { OPTIONAL("referenced_data_file", STRING, 143), NULL };

static const char *const file_tail_3[] = {
    OPTIONAL("first_row_id", LONG, 142),
    OPTIONAL("referenced_data_file", STRING, 143),
    OPTIONAL("content_offset", LONG, 144),
    OPTIONAL("content_size_in_bytes", LONG, 145),
    NULL,
};

#define SUMMARY_FLAGS REQUIRED("contains_null", BOOLEAN, 509) "," OPTIONAL("contains_nan", BOOLEAN, 518)
#define SUMMARY_BOUNDS OPTIONAL("lower_bound", BYTES, 510) "," OPTIONAL("upper_bound", BYTES, 511)

static const char *const list_fields[] = {
    REQUIRED("manifest_path", STRING, 500),
    REQUIRED("manifest_length", LONG, 501),
    REQUIRED("partition_spec_id", INT, 502),
    REQUIRED("content", INT, 517),
    REQUIRED("sequence_number", LONG, 515),
    REQUIRED("min_sequence_number", LONG, 516),
    REQUIRED("added_snapshot_id", LONG, 503),
    REQUIRED("added_files_count", INT, 504),
    REQUIRED("existing_files_count", INT, 505),
    REQUIRED("deleted_files_count", INT, 506),
    REQUIRED("added_rows_count", LONG, 512),
    REQUIRED("existing_rows_count", LONG, 513),
    REQUIRED("deleted_rows_count", LONG, 514),
    OPTIONAL("partitions", LIST(RECORD("r508") SUMMARY_FLAGS "," SUMMARY_BOUNDS "]}", 508), 507),
    OPTIONAL("key_metadata", BYTES, 519),
    NULL,
};

static const char *const plain_types[] = {
    [XT_TYPE_BOOLEAN] = BOOLEAN,
    [XT_TYPE_INT] = INT,
    [XT_TYPE_LONG] = LONG,
    [XT_TYPE_FLOAT] = "\"float\"",
    [XT_TYPE_DOUBLE] = "\"double\"",
    [XT_TYPE_DATE] = "{\"type\":\"int\",\"logicalType\":\"date\"}",
    [XT_TYPE_TIME] = "{\"type\":\"long\",\"logicalType\":\"time-micros\"}",
    [XT_TYPE_STRING] = STRING,
    [XT_TYPE_BINARY] = BYTES,
    [XT_TYPE_UUID] = NULL,
};

static void put_fields(XtBuffer *out, const char *const *fields)
{
    for (guint i = 0; fields[i]; i++)
        xt_buffer_printf(out, "%s%s", i ? "," : "", fields[i]);
}

/* Avro defines a named type once. @defined holds the names so far. */
static void put_fixed(XtBuffer *out, const XtType *type, GHashTable *defined)
{
    char *name = type->kind == XT_TYPE_UUID    ? g_strdup("uuid_fixed")
                 : type->kind == XT_TYPE_FIXED ? g_strdup_printf("fixed_%d", type->length)
                                               : g_strdup_printf("decimal_%d_%d", type->precision, type->scale);

    if (!g_hash_table_add(defined, name)) {
        xt_json_quote(out, xt_view_of(name));
        return;
    }
    xt_buffer_printf(out, "{\"type\":\"fixed\",\"name\":\"%s\",\"size\":", name);
    if (type->kind == XT_TYPE_UUID)
        xt_buffer_put_text(out, "16,\"logicalType\":\"uuid\"}");
    else if (type->kind == XT_TYPE_FIXED)
        xt_buffer_printf(out, "%d}", type->length);
    else
        xt_buffer_printf(out, "%u,\"logicalType\":\"decimal\",\"precision\":%d,\"scale\":%d}",
                         xt_decimal_size((guint)type->precision), type->precision, type->scale);
}

static void put_partition_type(XtBuffer *out, const XtIcebergPartition *field, GHashTable *defined)
{
    XtTypeKind kind = field->transform == XT_TRANSFORM_DAY ? XT_TYPE_DATE : field->type.kind;

    if (kind == XT_TYPE_TIMESTAMP)
        xt_buffer_printf(out, "{\"type\":\"long\",\"logicalType\":\"timestamp-micros\",\"adjust-to-utc\":%s}",
                         field->type.zoned ? "true" : "false");
    else if (plain_types[kind])
        xt_buffer_put_text(out, plain_types[kind]);
    else
        put_fixed(out, &field->type, defined);
}

/* Returns: (transfer full): @name with what Avro forbids written as `_xHH`. */
static char *avro_name(const char *name)
{
    g_autofree char *valid = g_utf8_make_valid(name, -1);
    g_auto(XtBuffer) out = { 0 };

    if (!name[0] || g_ascii_isdigit(name[0]))
        xt_buffer_put_byte(&out, '_');
    for (const char *at = valid; *at; at = g_utf8_next_char(at)) {
        if (g_ascii_isalnum(*at) || *at == '_')
            xt_buffer_put_byte(&out, (guint8)*at);
        else
            xt_buffer_printf(&out, "_x%X", g_utf8_get_char(at));
    }
    return xt_buffer_steal_text(&out);
}

static void put_partition(XtBuffer *out, const XtIcebergSpec *spec)
{
    g_autoptr(GHashTable) defined = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

    xt_buffer_put_text(out, ",{\"name\":\"partition\",\"type\":" RECORD("r102"));
    for (guint i = 0; i < spec->count; i++) {
        const XtIcebergPartition *field = &spec->fields[i];
        g_autofree char *name = avro_name(field->name);

        xt_buffer_printf(out, "%s{\"name\":\"%s\",\"type\":[\"null\",", i ? "," : "", name);
        put_partition_type(out, field, defined);
        xt_buffer_put_text(out, "],\"default\":null,");
        if (strcmp(name, field->name) != 0) {
            xt_buffer_put_text(out, "\"iceberg-field-name\":");
            xt_json_quote(out, xt_view_of(field->name));
            xt_buffer_put_byte(out, ',');
        }
        xt_buffer_printf(out, "\"field-id\":%d}", field->id);
    }
    xt_buffer_put_text(out, "]},\"field-id\":102},");
}

char *xt_iceberg_avro_manifest_schema(gint32 format, const XtIcebergSpec *spec)
{
    g_auto(XtBuffer) out = { 0 };

    xt_buffer_put_text(&out, RECORD("manifest_entry"));
    put_fields(&out, entry_fields);
    xt_buffer_put_text(&out, ",{\"name\":\"data_file\",\"type\":" RECORD("r2"));
    put_fields(&out, file_head);
    put_partition(&out, spec);
    put_fields(&out, file_body);
    xt_buffer_put_byte(&out, ',');
    put_fields(&out, format >= 3 ? file_tail_3 : file_tail_2);
    xt_buffer_put_text(&out, "]},\"field-id\":2}]}");
    return xt_buffer_steal_text(&out);
}

char *xt_iceberg_avro_list_schema(gint32 format)
{
    g_auto(XtBuffer) out = { 0 };

    xt_buffer_put_text(&out, RECORD("manifest_file"));
    put_fields(&out, list_fields);
    if (format >= 3)
        xt_buffer_put_text(&out, "," OPTIONAL("first_row_id", LONG, 520));
    xt_buffer_put_text(&out, "]}");
    return xt_buffer_steal_text(&out);
}
