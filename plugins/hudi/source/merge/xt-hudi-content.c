#include "xt-hudi-content.h"

#include "xt-decimal.h"
#include "xt-encoding.h"
#include "xt-parquet-writer.h"

#define ROW_GROUP_BYTES ((gsize)64 << 20)
#define ROWS_BETWEEN_SIZE_CHECKS 1024

typedef struct {
    XtParquetSchema *schema;
    const XtParquetField **stored; /* by XtField.index; NULL if omitted */
    XtParquetBatch *batch;
    XtBuffer record; /* the digest so far, and then what the current row adds to it */
} Content;

static void content_clear(Content *content)
{
    g_clear_pointer(&content->batch, xt_parquet_batch_free);
    g_clear_pointer(&content->schema, xt_parquet_schema_free);
    g_free(content->stored);
    xt_buffer_clear(&content->record);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Content, content_clear)

/* As Hudi stores it in base files. */
static XtParquetField describe_type(const XtType *type)
{
    static const XtParquetField plain[] = {
        [XT_TYPE_BOOLEAN] = { .type = XT_PARQUET_BOOLEAN },
        [XT_TYPE_BYTE] = { .type = XT_PARQUET_INT32 },
        [XT_TYPE_SHORT] = { .type = XT_PARQUET_INT32 },
        [XT_TYPE_INT] = { .type = XT_PARQUET_INT32 },
        [XT_TYPE_LONG] = { .type = XT_PARQUET_INT64 },
        [XT_TYPE_FLOAT] = { .type = XT_PARQUET_FLOAT },
        [XT_TYPE_DOUBLE] = { .type = XT_PARQUET_DOUBLE },
        [XT_TYPE_DECIMAL] = { .type = XT_PARQUET_FIXED, .logical.kind = XT_PARQUET_LOGICAL_DECIMAL },
        [XT_TYPE_DATE] = { .type = XT_PARQUET_INT32, .logical.kind = XT_PARQUET_LOGICAL_DATE },
        [XT_TYPE_TIME] = { .type = XT_PARQUET_INT64, .logical.kind = XT_PARQUET_LOGICAL_TIME },
        [XT_TYPE_TIMESTAMP] = { .type = XT_PARQUET_INT64, .logical.kind = XT_PARQUET_LOGICAL_TIMESTAMP },
        [XT_TYPE_STRING] = { .type = XT_PARQUET_BYTE_ARRAY, .logical.kind = XT_PARQUET_LOGICAL_STRING },
        [XT_TYPE_BINARY] = { .type = XT_PARQUET_BYTE_ARRAY },
        [XT_TYPE_FIXED] = { .type = XT_PARQUET_FIXED },
        [XT_TYPE_UUID] = { .type = XT_PARQUET_FIXED, .type_length = XT_UUID_BYTES },
        [XT_TYPE_STRUCT] = { .type = XT_PARQUET_GROUP },
        [XT_TYPE_LIST] = { .type = XT_PARQUET_GROUP },
        [XT_TYPE_MAP] = { .type = XT_PARQUET_GROUP },
    };
    XtParquetField field = plain[type->kind];

    if (type->kind == XT_TYPE_DECIMAL || type->kind == XT_TYPE_FIXED)
        field.type_length =
            type->kind == XT_TYPE_FIXED ? type->length : (gint32)xt_decimal_size((guint)type->precision);
    if (type->kind == XT_TYPE_TIME || type->kind == XT_TYPE_TIMESTAMP)
        field.logical.unit = XT_PARQUET_MICROS;
    field.logical.is_utc = type->zoned;
    field.logical.precision = type->precision;
    field.logical.scale = type->scale;
    return field;
}

static void add_field(Content *content, const XtParquetField *parent, const XtField *field)
{
    XtParquetField stored = describe_type(&field->type);
    g_autofree char *type = xt_type_describe(&field->type);
    const XtParquetField *inner;

    stored.name = xt_view_of(field->name);
    stored.repetition = field->required ? XT_PARQUET_REQUIRED : XT_PARQUET_OPTIONAL;
    if (field->type.kind == XT_TYPE_LIST || field->type.kind == XT_TYPE_MAP) {
        inner = (field->type.kind == XT_TYPE_LIST ? xt_parquet_schema_add_list
                                                  : xt_parquet_schema_add_map)(content->schema, parent, &stored);
        content->stored[field->index] = inner->parent;
    } else {
        content->stored[field->index] = inner = xt_parquet_schema_add(content->schema, parent, &stored);
    }
    xt_buffer_printf(&content->record, "%s %s %d %d;", field->path, type, field->required, field->id);
    for (guint i = 0; i < field->child_count; i++)
        add_field(content, inner, field->children[i]);
}

static void put_nothing(Content *content, const XtParquetField *stored, guint repetition, guint definition)
{
    for (guint leaf = stored->leaf; leaf < stored->leaf + stored->n_leaves; leaf++)
        xt_parquet_put_null(xt_parquet_batch_sink(content->batch, leaf), repetition, definition);
}

static gboolean put_decimal(XtParquetSink *sink, const XtField *field, gsize length, XtInt128 value, guint repetition,
                            GError **error)
{
    guint8 room[16];

    if (!xt_decimal_fits(value, (guint)field->type.precision))
        return xt_fail(error, XT_ERROR_CORRUPT, "a value of column \"%s\" has too many digits", field->path);
    xt_int128_to_bytes(value, room);
    xt_parquet_put_bytes(sink, repetition, xt_view(room + sizeof room - length, length));
    return TRUE;
}

static gboolean put_primitive(Content *content, const XtField *field, const XtValue *value, guint repetition,
                              GError **error)
{
    const XtParquetField *stored = content->stored[field->index];
    XtParquetSink *sink = xt_parquet_batch_sink(content->batch, stored->leaf);

    if (xt_type_holds(&field->type) == XT_HOLDS_REAL)
        xt_buffer_put_le(&content->record, (guint64)value->integer, sizeof value->real); /* keys lose the sign of 0 */
    else
        xt_value_put_key(&field->type, &(XtNullable){ .value = *value }, &content->record);
    if (field->type.kind == XT_TYPE_DECIMAL)
        return put_decimal(sink, field, (gsize)stored->type_length, value->decimal, repetition, error);
    if (stored->type == XT_PARQUET_BOOLEAN)
        xt_parquet_put_boolean(sink, repetition, value->integer != 0);
    else if (stored->type == XT_PARQUET_INT32)
        xt_parquet_put_int32(sink, repetition, (gint32)value->integer);
    else if (stored->type == XT_PARQUET_INT64)
        xt_parquet_put_int64(sink, repetition, value->integer);
    else if (stored->type == XT_PARQUET_FLOAT)
        xt_parquet_put_float(sink, repetition, (float)value->real);
    else if (stored->type == XT_PARQUET_DOUBLE)
        xt_parquet_put_double(sink, repetition, value->real);
    else
        xt_parquet_put_bytes(sink, repetition, value->bytes);
    return TRUE;
}

static gboolean put_cell(Content *content, const XtField *field, const XtHudiCell *cell, guint repetition,
                         GError **error)
{
    const XtParquetField *stored = content->stored[field->index];

    xt_buffer_put_byte(&content->record, cell->state == XT_HUDI_CELL_SET);
    if (cell->state != XT_HUDI_CELL_SET) {
        if (field->required)
            return xt_fail(error, XT_ERROR_REFUSED, "a row has no value in the required column \"%s\"", field->path);
        put_nothing(content, stored, repetition, stored->max_definition - 1);
        return TRUE;
    }
    if (field->child_count == 0)
        return put_primitive(content, field, &cell->value, repetition, error);
    xt_buffer_put_varint(&content->record, cell->count);
    if (cell->count == 0)
        put_nothing(content, stored, repetition, stored->max_definition);
    for (gsize i = 0; i < cell->count; i++) {
        if (i == field->child_count)
            repetition = stored->first_child->max_repetition;
        if (!put_cell(content, field->children[i % field->child_count], &cell->items[i], repetition, error))
            return FALSE;
    }
    return TRUE;
}

static void put_digest(XtBuffer *record, XtDigest digest)
{
    xt_buffer_put_le(record, digest.high, sizeof digest.high);
    xt_buffer_put_le(record, digest.low, sizeof digest.low);
}

static gboolean put_rows(Content *content, const XtField *root, const GPtrArray *rows, XtParquetWriter *writer,
                         XtDigest *digest, GError **error)
{
    static const XtParquetOptions options = { .codec = XT_PARQUET_SNAPPY, .statistics = TRUE };

    for (guint i = 0; i < rows->len; i++) {
        const XtHudiCell *row = rows->pdata[i];

        if (!content->batch)
            content->batch = xt_parquet_batch_new(content->schema, &options);
        put_digest(&content->record, *digest);
        for (guint column = 0; column < root->child_count; column++) {
            const XtField *field = root->children[column];

            if (content->stored[field->index] && !put_cell(content, field, &row[column], 0, error))
                return FALSE;
        }
        *digest = xt_digest(xt_buffer_view(&content->record));
        content->record.len = 0;
        if (i + 1 < rows->len &&
            (i % ROWS_BETWEEN_SIZE_CHECKS || xt_parquet_batch_size(content->batch) < ROW_GROUP_BYTES))
            continue;
        if (!xt_parquet_writer_append(writer, content->batch, error))
            return FALSE;
        g_clear_pointer(&content->batch, xt_parquet_batch_free);
    }
    return TRUE;
}

GBytes *xt_hudi_content_write(const XtSchema *schema, const char *const *omitted, const GPtrArray *rows,
                              XtDigest *digest, GError **error)
{
    g_auto(Content) content = { .schema = xt_parquet_schema_new() };
    g_auto(XtBuffer) file = { 0 };
    g_autoptr(XtParquetWriter) writer = NULL;

    content.stored = g_new0(const XtParquetField *, schema->field_count + 1);
    for (guint i = 0; i < schema->root->child_count; i++) {
        if (!g_strv_contains(omitted, schema->root->children[i]->name))
            add_field(&content, NULL, schema->root->children[i]);
    }
    if (!xt_parquet_schema_finish(content.schema, error))
        return NULL;
    writer = xt_parquet_writer_new_for_buffer(content.schema, &file);
    if (!put_rows(&content, schema->root, rows, writer, digest, error) || !xt_parquet_writer_finish(writer, error))
        return NULL;
    return xt_buffer_steal_bytes(&file);
}
