#include "xt-plain-dump.h"

#include "xt-parquet-show.h"

gboolean xt_plain_knows_file(const char *location, XtView start)
{
    return xt_view_has_prefix(start, "PAR1") || xt_view_has_prefix(start, "PARE") ||
           g_str_has_suffix(location, ".parquet");
}

static char *describe_logical(const XtParquetLogical *logical)
{
    static const char *const units[] = { "MILLIS", "MICROS", "NANOS" };
    static const char *const names[] = {
        [XT_PARQUET_LOGICAL_STRING] = "STRING",   [XT_PARQUET_LOGICAL_ENUM] = "ENUM",
        [XT_PARQUET_LOGICAL_JSON] = "JSON",       [XT_PARQUET_LOGICAL_BSON] = "BSON",
        [XT_PARQUET_LOGICAL_UUID] = "UUID",       [XT_PARQUET_LOGICAL_DATE] = "DATE",
        [XT_PARQUET_LOGICAL_TIME] = "TIME",       [XT_PARQUET_LOGICAL_TIMESTAMP] = "TIMESTAMP",
        [XT_PARQUET_LOGICAL_FLOAT16] = "FLOAT16", [XT_PARQUET_LOGICAL_LIST] = "LIST",
        [XT_PARQUET_LOGICAL_MAP] = "MAP",         [XT_PARQUET_LOGICAL_MAP_KEY_VALUE] = "MAP_KEY_VALUE",
        [XT_PARQUET_LOGICAL_VARIANT] = "VARIANT", [XT_PARQUET_LOGICAL_NULL] = "UNKNOWN",
        [XT_PARQUET_LOGICAL_OTHER] = "other",
    };

    switch (logical->kind) {
    case XT_PARQUET_LOGICAL_TIME:
    case XT_PARQUET_LOGICAL_TIMESTAMP:
        return g_strdup_printf("%s(%s,%s)", names[logical->kind], units[logical->unit],
                               logical->is_utc ? "UTC" : "local");
    case XT_PARQUET_LOGICAL_INTEGER:
        return g_strdup_printf("INT(%d,%s)", logical->bit_width, logical->is_signed ? "signed" : "unsigned");
    case XT_PARQUET_LOGICAL_DECIMAL:
        return g_strdup_printf("DECIMAL(%d,%d)", logical->precision, logical->scale);
    default:
        return g_strdup(names[logical->kind]);
    }
}

/* The footer's reader bounds the depth. */
static void write_fields(XtJsonWriter *json, const char *key, const XtParquetField *group)
{
    static const char *const repetitions[] = { "required", "optional", "repeated" };

    xt_json_member_array(json, key);
    for (const XtParquetField *field = group->first_child; field; field = field->next) {
        g_autofree char *logical = describe_logical(&field->logical);

        xt_json_begin_object(json);
        xt_json_member_view(json, "name", field->name);
        xt_json_member_string(json, "repetition", repetitions[field->repetition]);
        if (field->type != XT_PARQUET_GROUP)
            xt_json_member_string(json, "type", xt_parquet_type_name(field->type));
        if (field->type == XT_PARQUET_FIXED)
            xt_json_member_int64(json, "length", field->type_length);
        if (logical)
            xt_json_member_string(json, "logical_type", logical);
        if (field->has_id)
            xt_json_member_int64(json, "id", field->id);
        if (field->type == XT_PARQUET_GROUP)
            write_fields(json, "fields", field);
        xt_json_end_object(json);
    }
    xt_json_end_array(json);
}

static void write_header(XtJsonWriter *json, const XtParquetFooter *footer)
{
    xt_json_member_view(json, "created_by", footer->created_by);
    xt_json_member_int64(json, "rows", footer->n_rows);
    xt_json_member_int64(json, "row_groups", footer->n_row_groups);
    write_fields(json, "schema", footer->schema.root);
    xt_json_member_object(json, "metadata");
    for (guint i = 0; i < footer->n_key_values; i++) {
        xt_json_write_key_view(json, footer->key_values[i].key);
        xt_json_write_embedded(json, footer->key_values[i].value);
    }
    xt_json_end_object(json);
}

static void write_chunk(XtJsonWriter *json, const XtParquetField *leaf, const XtParquetChunk *chunk)
{
    static const char *const codecs[] = { "UNCOMPRESSED", "SNAPPY", "GZIP", "LZO", "BROTLI", "LZ4", "ZSTD", "LZ4_RAW" };
    const XtParquetStatistics *statistics = &chunk->statistics;
    g_autofree char *path = xt_parquet_field_path(leaf);

    xt_json_begin_object(json);
    xt_json_member_string(json, "path", path);
    xt_json_member_string(json, "codec", chunk->codec < G_N_ELEMENTS(codecs) ? codecs[chunk->codec] : NULL);
    xt_json_member_count(json, "bytes", chunk->compressed_size);
    xt_json_member_count(json, "uncompressed_bytes", chunk->uncompressed_size);
    xt_json_member_count(json, "values", chunk->n_values);
    xt_json_member_count(json, "nulls", statistics->null_count);
    if (statistics->nan_count >= 0)
        xt_json_member_int64(json, "nans", statistics->nan_count);
    if (chunk->is_encrypted)
        xt_json_member_bool(json, "encrypted", TRUE);
    if (statistics->has_bounds) {
        xt_json_write_key(json, "min");
        xt_parquet_show_plain(json, leaf, statistics->min);
        xt_json_write_key(json, "max");
        xt_parquet_show_plain(json, leaf, statistics->max);
        xt_json_member_bool(json, "exact", statistics->min_is_exact && statistics->max_is_exact);
    }
    xt_json_end_object(json);
}

gboolean xt_plain_dump(XtJob *job, const char *location, XtJsonFunc func, gpointer data, GError **error)
{
    g_autoptr(XtInput) input = xt_input_open(job, location, -1, error);
    g_autoptr(XtParquetFooter) footer =
        input ? xt_parquet_footer_read(&(XtParquetInput){ xt_input_size(input), xt_input_read_func, input }, error)
              : NULL;
    g_auto(XtJsonStream) out = { func, data };

    if (!footer)
        return xt_json_stream_blame(&out, location, error);
    write_header(xt_json_stream_begin_header(&out, "parquet-footer"), footer);
    if (!xt_json_stream_end(&out, error))
        return FALSE;
    for (guint i = 0; i < footer->n_row_groups; i++) {
        const XtParquetRowGroup *group = &footer->row_groups[i];
        XtJsonWriter *json = xt_json_stream_begin(&out);

        xt_json_member_int64(json, "row_group", i);
        xt_json_member_int64(json, "rows", group->n_rows);
        xt_json_member_count(json, "offset", group->offset);
        xt_json_member_count(json, "bytes", group->compressed_size);
        xt_json_member_array(json, "columns");
        for (guint leaf = 0; leaf < group->n_chunks; leaf++)
            write_chunk(json, footer->schema.leaves[leaf], &group->chunks[leaf]);
        xt_json_end_array(json);
        if (!xt_json_stream_end(&out, error))
            return FALSE;
    }
    return TRUE;
}
