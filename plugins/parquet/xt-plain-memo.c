#include "xt-plain-memo.h"

#include "xt-compress.h"
#include "xt-cursor.h"

#define MAGIC "XTLIST\0\1"
#define MAGIC_SIZE (sizeof MAGIC - 1)
#define FRAME_HEAD_SIZE 8
#define FRAME_BYTES ((gsize)1 << 20)

XtPlainMemo *xt_plain_memo_new(void)
{
    XtPlainMemo *memo = g_new0(XtPlainMemo, 1);

    memo->partition_names = g_ptr_array_new_with_free_func(g_free);
    memo->layouts = g_ptr_array_new_with_free_func((GDestroyNotify)xt_schema_unref);
    memo->files = xt_plain_listing_new();
    return memo;
}

void xt_plain_memo_free(XtPlainMemo *memo)
{
    g_clear_pointer(&memo->schema, xt_schema_unref);
    g_ptr_array_unref(memo->partition_names);
    g_ptr_array_unref(memo->layouts);
    xt_plain_listing_free(memo->files);
    g_free(memo);
}

/* The numbers that follow a field's name, and those that follow a file's path. */
enum {
    FIELD_KIND,
    FIELD_PRECISION,
    FIELD_SCALE,
    FIELD_LENGTH,
    FIELD_UNIT,
    FIELD_ZONED,
    FIELD_REQUIRED,
    FIELD_NUMBERS,
};

enum {
    FILE_SIZE,
    FILE_REVISION,
    FILE_LAYOUT,
    FILE_NUMBERS,
};

typedef struct {
    XtOutput *output;
    XtBuffer frame;
} Writer;

static void put_record(XtBuffer *out, XtView text, const guint64 *numbers, gsize count)
{
    xt_buffer_put_varint(out, text.len);
    xt_buffer_put_view(out, text);
    for (gsize i = 0; i < count; i++)
        xt_buffer_put_varint(out, numbers[i]);
}

static void put_children(XtBuffer *out, const XtField *parent)
{
    xt_buffer_put_varint(out, parent->child_count);
    for (guint i = 0; i < parent->child_count; i++) {
        const XtField *field = parent->children[i];
        const guint64 numbers[FIELD_NUMBERS] = {
            [FIELD_KIND] = field->type.kind,
            [FIELD_PRECISION] = (guint64)field->type.precision,
            [FIELD_SCALE] = (guint64)field->type.scale,
            [FIELD_LENGTH] = (guint64)field->type.length,
            [FIELD_UNIT] = field->type.unit,
            [FIELD_ZONED] = field->type.zoned != FALSE,
            [FIELD_REQUIRED] = field->required != FALSE,
        };

        put_record(out, xt_view_of(field->name), numbers, FIELD_NUMBERS);
        put_children(out, field);
    }
}

static gboolean end_frame(Writer *writer, GError **error)
{
    g_auto(XtBuffer) packed = { 0 };
    g_auto(XtBuffer) head = { 0 };

    if (writer->frame.len == 0)
        return TRUE;
    xt_compress(XT_CODEC_ZSTD, xt_buffer_view(&writer->frame), &packed);
    writer->frame.len = 0;
    xt_buffer_put_le(&head, packed.len, 4);
    xt_buffer_put_le(&head, xt_crc32(0, xt_buffer_view(&packed)), 4);
    return xt_output_write(writer->output, xt_buffer_view(&head), error) &&
           xt_output_write(writer->output, xt_buffer_view(&packed), error);
}

static gboolean write_file(const XtPlainFile *unused, const XtPlainFile *file, gpointer data, GError **error)
{
    Writer *writer = data;
    const guint64 numbers[FILE_NUMBERS] = {
        [FILE_SIZE] = (guint64)file->size, [FILE_REVISION] = file->revision, [FILE_LAYOUT] = file->layout
    };

    put_record(&writer->frame, file->path, numbers, FILE_NUMBERS);
    return writer->frame.len < FRAME_BYTES || end_frame(writer, error);
}

gboolean xt_plain_memo_write(const XtPlainMemo *memo, XtOutput *output, GError **error)
{
    Writer writer = { .output = output };
    gboolean written;

    put_children(&writer.frame, memo->schema->root);
    xt_buffer_put_varint(&writer.frame, memo->partition_names->len);
    for (guint i = 0; i < memo->partition_names->len; i++)
        put_record(&writer.frame, xt_view_of(memo->partition_names->pdata[i]), NULL, 0);
    xt_buffer_put_varint(&writer.frame, memo->layouts->len);
    for (guint i = 0; i < memo->layouts->len; i++)
        put_children(&writer.frame, ((const XtSchema *)memo->layouts->pdata[i])->root);
    xt_buffer_put_varint(&writer.frame, xt_spool_count(memo->files->spool));

    written = xt_output_write(output, xt_view(MAGIC, MAGIC_SIZE), error) && end_frame(&writer, error) &&
              xt_plain_listing_join(NULL, memo->files, write_file, &writer, error) && end_frame(&writer, error);
    xt_buffer_clear(&writer.frame);
    return written;
}

static gboolean read_record(XtCursor *cursor, XtView *text, guint64 *numbers, gsize count, GError **error)
{
    guint64 len;

    if (!xt_cursor_read_varint(cursor, &len, error) || !xt_cursor_take(cursor, len, text, error))
        return FALSE;
    for (gsize i = 0; i < count; i++) {
        if (!xt_cursor_read_varint(cursor, &numbers[i], error))
            return FALSE;
    }
    return TRUE;
}

static gboolean read_children(XtCursor *cursor, XtField *parent, guint depth, guint *field_count, GError **error)
{
    guint64 count;

    if (!xt_cursor_read_varint(cursor, &count, error))
        return FALSE;
    for (guint64 i = 0; i < count; i++) {
        guint64 numbers[FIELD_NUMBERS];
        g_autofree char *name = NULL;
        XtField *field;
        XtView text;

        if (!read_record(cursor, &text, numbers, FIELD_NUMBERS, error))
            return FALSE;
        if (depth > XT_MAX_SCHEMA_DEPTH || ++*field_count > XT_MAX_FIELDS || numbers[FIELD_KIND] > XT_TYPE_MAP ||
            numbers[FIELD_UNIT] > XT_UNIT_NANOS)
            return xt_fail(error, XT_ERROR_CORRUPT, "a schema is malformed");
        name = xt_view_dup(text);
        field = xt_field_add(parent, name,
                             (XtType){ .kind = (XtTypeKind)numbers[FIELD_KIND],
                                       .precision = (gint32)numbers[FIELD_PRECISION],
                                       .scale = (gint32)numbers[FIELD_SCALE],
                                       .length = (gint32)numbers[FIELD_LENGTH],
                                       .unit = (XtTimeUnit)numbers[FIELD_UNIT],
                                       .zoned = numbers[FIELD_ZONED] != 0 });
        field->required = numbers[FIELD_REQUIRED] != 0;
        if (!read_children(cursor, field, depth + 1, field_count, error))
            return FALSE;
    }
    return TRUE;
}

static XtSchema *read_schema(XtCursor *cursor, GError **error)
{
    g_autoptr(XtSchema) schema = xt_schema_new();
    guint field_count = 0;

    if (!read_children(cursor, schema->root, 1, &field_count, error) || !xt_schema_seal(schema, error))
        return NULL;
    return g_steal_pointer(&schema);
}

static gboolean read_header(XtPlainMemo *memo, XtCursor *cursor, guint64 *file_count, GError **error)
{
    guint64 count;

    memo->schema = read_schema(cursor, error);
    if (!memo->schema || !xt_cursor_read_varint(cursor, &count, error))
        return FALSE;
    if (count > memo->schema->field_count)
        return xt_fail(error, XT_ERROR_CORRUPT, "it has more partition columns than columns");
    for (guint64 i = 0; i < count; i++) {
        XtView name;

        if (!read_record(cursor, &name, NULL, 0, error))
            return FALSE;
        g_ptr_array_add(memo->partition_names, xt_view_dup(name));
    }
    if (!xt_cursor_read_varint(cursor, &count, error))
        return FALSE;
    for (guint64 i = 0; i < count; i++) {
        XtSchema *layout = read_schema(cursor, error);

        if (!layout)
            return FALSE;
        g_ptr_array_add(memo->layouts, layout);
    }
    return xt_cursor_read_varint(cursor, file_count, error);
}

static gboolean read_files(XtPlainMemo *memo, XtCursor *cursor, GError **error)
{
    while (xt_cursor_left(cursor)) {
        guint64 numbers[FILE_NUMBERS];
        XtPlainFile file = { 0 };

        if (!read_record(cursor, &file.path, numbers, FILE_NUMBERS, error))
            return FALSE;
        if (numbers[FILE_LAYOUT] >= memo->layouts->len)
            return xt_fail(error, XT_ERROR_CORRUPT, "a file has no schema");
        file.size = (gint64)numbers[FILE_SIZE];
        file.revision = numbers[FILE_REVISION];
        file.layout = (guint32)numbers[FILE_LAYOUT];
        if (!xt_plain_listing_add(memo->files, &file, error))
            return FALSE;
    }
    return TRUE;
}

/* Replaces the content of @frame with the one at *@offset, and moves past it. */
static gboolean read_frame(XtInput *input, guint64 *offset, XtBuffer *frame, XtCursor *cursor, GError **error)
{
    g_autoptr(GBytes) head = xt_input_read(input, *offset, FRAME_HEAD_SIZE, error);
    g_autoptr(GBytes) packed = NULL;
    gsize len;

    if (!head)
        return FALSE;
    len = xt_load_le(xt_view_of_bytes(head).data, 4);
    if (len > XT_MAX_BLOCK_BYTES)
        return xt_fail(error, XT_ERROR_CORRUPT, "a frame claims %zu bytes", len);
    packed = xt_input_read(input, *offset + FRAME_HEAD_SIZE, len, error);
    if (!packed)
        return FALSE;
    if (xt_crc32(0, xt_view_of_bytes(packed)) != xt_load_le(xt_view_of_bytes(head).data + 4, 4))
        return xt_fail(error, XT_ERROR_CORRUPT, "a checksum is wrong");
    *offset += FRAME_HEAD_SIZE + len;
    frame->len = 0;
    if (!xt_decompress(XT_CODEC_ZSTD, xt_view_of_bytes(packed), XT_MAX_BLOCK_BYTES, frame, error))
        return FALSE;
    *cursor = xt_cursor(xt_buffer_view(frame));
    return TRUE;
}

static gboolean read_memo(XtPlainMemo *memo, XtJob *job, const char *location, GError **error)
{
    g_autoptr(XtInput) input = xt_input_open(job, location, -1, error);
    g_autoptr(GBytes) magic = input ? xt_input_read(input, 0, MAGIC_SIZE, error) : NULL;
    g_auto(XtBuffer) frame = { 0 };
    guint64 offset = MAGIC_SIZE, file_count;
    XtCursor cursor;

    if (!magic)
        return FALSE;
    if (!xt_view_equal(xt_view_of_bytes(magic), xt_view(MAGIC, MAGIC_SIZE)))
        return xt_fail(error, XT_ERROR_CORRUPT, "it is no listing of a version that we know");
    if (!read_frame(input, &offset, &frame, &cursor, error) || !read_header(memo, &cursor, &file_count, error))
        return FALSE;
    while (offset < xt_input_size(input)) {
        if (!read_frame(input, &offset, &frame, &cursor, error) || !read_files(memo, &cursor, error))
            return FALSE;
    }
    return xt_spool_count(memo->files->spool) == file_count || xt_fail(error, XT_ERROR_CORRUPT, "it is cut short");
}

XtPlainMemo *xt_plain_memo_read(XtJob *job, const char *location, GError **error)
{
    g_autoptr(XtPlainMemo) memo = xt_plain_memo_new();
    g_autoptr(GError) cause = NULL;

    if (read_memo(memo, job, location, &cause))
        return g_steal_pointer(&memo);
    if (xt_error_is(cause, XT_ERROR_NOT_FOUND))
        xt_fail(error, XT_ERROR_REPLAN, "the last sync's listing %s is gone", location);
    else if (xt_error_is(cause, XT_ERROR_CORRUPT))
        xt_fail(error, XT_ERROR_REPLAN, "the last sync's listing %s is damaged: %s", location, cause->message);
    else
        g_propagate_error(error, g_steal_pointer(&cause));
    return NULL;
}
