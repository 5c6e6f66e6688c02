#include "xt-avro-decode.h"
#include "xt-avro-writer.h"
#include "xt-mutate.h"

#define MAX_DEPTH 16
#define MAX_SPANS 20000
#define MAX_MADE_BYTES 4096

/* Where a value lies. One in a union has two spans, with its branch and without. */
typedef struct {
    const XtAvroType *type;
    XtView bytes;
} Span;

typedef struct {
    XtAvroReader *reader;
    XtBuffer records; /* of all blocks */
    gsize count;
    GArray *spans;
} File;

static void file_clear(File *file)
{
    g_clear_pointer(&file->reader, xt_avro_reader_free);
    g_clear_pointer(&file->spans, g_array_unref);
    xt_buffer_clear(&file->records);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(File, file_clear)

static gboolean find_spans(XtCursor *cursor, const XtAvroType *type, guint depth, GArray *spans);

static gboolean find_inner_spans(XtCursor *cursor, const XtAvroType *type, guint depth, GArray *spans)
{
    gsize left = 0;
    XtView key;

    if (type->kind == XT_AVRO_UNION)
        return xt_avro_read_branch(cursor, &type, NULL) && find_spans(cursor, type, depth, spans);
    if (type->kind == XT_AVRO_RECORD) {
        for (guint i = 0; i < type->count; i++)
            if (!find_spans(cursor, type->fields[i].type, depth, spans))
                return FALSE;
        return TRUE;
    }
    if (!type->items)
        return xt_avro_skip(cursor, type, NULL);
    while (xt_avro_next_item(cursor, type, &left, NULL)) {
        if (left == 0)
            return TRUE;
        if ((type->kind == XT_AVRO_MAP && !xt_avro_read_bytes(cursor, &key, NULL)) ||
            !find_spans(cursor, type->items, depth, spans))
            break;
    }
    return FALSE;
}

static gboolean find_spans(XtCursor *cursor, const XtAvroType *type, guint depth, GArray *spans)
{
    gsize start = cursor->pos;

    if (depth > MAX_DEPTH || spans->len > MAX_SPANS || !find_inner_spans(cursor, type, depth + 1, spans))
        return FALSE;
    g_array_append_vals(spans, &(Span){ type, xt_view(cursor->data + start, cursor->pos - start) }, 1);
    return TRUE;
}

static gboolean read_file(File *file, XtView bytes)
{
    static XtAvroCache *cache;
    static guint uses;
    g_auto(XtBuffer) scratch = { 0 };
    XtAvroBlock block;
    XtCursor cursor;

    if (!xt_avro_is_container(bytes))
        return FALSE;
    /* Parsing a schema takes longer than all the rest, and most are the seeds' own. */
    if (uses++ % 4096 == 0) {
        g_clear_pointer(&cache, xt_avro_cache_free);
        cache = xt_avro_cache_new();
    }
    if (!(file->reader = xt_avro_reader_new(bytes, cache, NULL)))
        return FALSE;
    while (xt_avro_reader_next(file->reader, &block, NULL) && block.count > 0 &&
           xt_avro_block_open(&block, &scratch, &cursor, NULL)) {
        xt_buffer_put(&file->records, cursor.data, cursor.len);
        file->count += block.count;
    }
    file->spans = g_array_new(FALSE, FALSE, sizeof(Span));
    cursor = xt_cursor(xt_view(xt_buffer_text(&file->records), file->records.len));
    for (gsize i = 0; i < file->count; i++)
        if (!find_spans(&cursor, xt_avro_schema_root(xt_avro_reader_schema(file->reader)), 0, file->spans))
            return FALSE;
    return TRUE;
}

static void write_file(XtBuffer *out, const File *file, XtView records, gboolean with_changed_header)
{
    static const XtAvroFraming framing = { XT_CODEC_NONE, "0123456789abcde" };
    gsize count, chosen;
    const XtAvroMeta *meta = xt_avro_reader_all_meta(file->reader, &count);

    chosen = with_changed_header ? xt_dice(count) : count;
    xt_buffer_put_text(out, XT_AVRO_MAGIC);
    xt_avro_begin_items(out, count);
    for (gsize i = 0; i < count; i++) {
        g_auto(XtBuffer) changed = { 0 };

        if (xt_view_is(meta[i].key, "avro.codec"))
            xt_buffer_put_text(&changed, "null");
        else
            (i == chosen ? xt_mutate_text : xt_buffer_put_view)(&changed, meta[i].value);
        xt_avro_put_bytes(out, meta[i].key);
        xt_avro_put_bytes(out, xt_buffer_view(&changed));
    }
    xt_avro_end_items(out);
    xt_buffer_put(out, framing.sync, sizeof framing.sync);
    xt_avro_put_block(out, &framing, file->count, records);
}

/* Appends a value of @type, which is near to @old if that is not empty. */
static void make_value(XtBuffer *out, const XtAvroType *type, XtView old, guint depth)
{
    XtCursor cursor = xt_cursor(old);
    g_auto(XtBuffer) bytes = { 0 };
    gsize count = xt_dice(type->items ? 3 : type->count);
    gint64 number = 0;

    if (depth > MAX_DEPTH || out->len > MAX_MADE_BYTES)
        return;
    switch (type->kind) {
    case XT_AVRO_INT:
    case XT_AVRO_LONG:
        number = xt_mutate_number(xt_avro_read_long(&cursor, &number, NULL) ? number : 0);
        xt_avro_put_long(out, type->kind == XT_AVRO_INT ? (gint32)number : number);
        break;
    case XT_AVRO_BYTES:
    case XT_AVRO_STRING:
        xt_mutate_text(&bytes, xt_avro_read_bytes(&cursor, &old, NULL) ? old : xt_view_of(""));
        xt_avro_put_bytes(out, xt_buffer_view(&bytes));
        break;
    case XT_AVRO_RECORD:
        for (guint i = 0; i < type->count; i++)
            make_value(out, type->fields[i].type, xt_view_of(""), depth + 1);
        break;
    case XT_AVRO_ENUM:
    case XT_AVRO_UNION:
        xt_avro_put_long(out, (gint64)count);
        if (type->branches && type->count > 0)
            make_value(out, type->branches[count], xt_view_of(""), depth + 1);
        break;
    case XT_AVRO_ARRAY:
    case XT_AVRO_MAP:
        for (xt_avro_begin_items(out, count); count > 0; count--) {
            if (type->kind == XT_AVRO_MAP)
                make_value(out, &(XtAvroType){ XT_AVRO_STRING }, xt_view_of(""), depth + 1);
            make_value(out, type->items, xt_view_of(""), depth + 1);
        }
        xt_avro_end_items(out);
        break;
    default:
        for (gssize i = 0; i < MIN(type->width, MAX_MADE_BYTES); i++)
            xt_buffer_put_byte(out, type->kind == XT_AVRO_BOOLEAN ? xt_dice(2) : (guint8)xt_mutate_number(0));
    }
}

static const Span *any_span(const File *file)
{
    return &g_array_index(file->spans, Span, xt_dice(file->spans->len));
}

gboolean xt_mutate_avro(XtBuffer *out, XtView bytes)
{
    g_auto(XtBuffer) records = { 0 }, with = { 0 };
    g_auto(File) file = { 0 };
    gsize way = xt_dice(12);
    const Span *span;

    if (!read_file(&file, bytes))
        return FALSE;
    if (way < 2 || file.spans->len == 0) {
        write_file(out, &file, xt_buffer_view(&file.records), TRUE);
        return TRUE;
    }
    /* The last span is that of the last record. */
    span = way < 4 ? &g_array_index(file.spans, Span, file.spans->len - 1) : any_span(&file);
    if (way == 2) {
        file.count--;
    } else if (way == 3) {
        file.count++;
        xt_buffer_put_view(&with, span->bytes);
        xt_buffer_put_view(&with, span->bytes);
    } else {
        for (guint tries = 0; way < 7 && tries < 64 && with.len == 0; tries++) {
            const Span *other = any_span(&file);

            if (other->type == span->type && !xt_view_equal(other->bytes, span->bytes))
                xt_buffer_put_view(&with, other->bytes);
        }
        if (with.len == 0)
            make_value(&with, span->type, span->bytes, 0);
    }
    xt_splice(&records, xt_buffer_view(&file.records), span->bytes, xt_buffer_view(&with));
    write_file(out, &file, xt_buffer_view(&records), FALSE);
    return TRUE;
}

gboolean xt_replace_avro_longs(XtBuffer *out, XtView bytes, gint64 from, gint64 to)
{
    g_auto(XtBuffer) records = { 0 }, old = { 0 };
    g_auto(File) file = { 0 };
    const guint8 *copied;

    if (!read_file(&file, bytes))
        return FALSE;
    xt_avro_put_long(&old, from);
    copied = file.records.data;
    for (guint i = 0; i < file.spans->len; i++) {
        const Span *span = &g_array_index(file.spans, Span, i);

        if (span->type->kind == XT_AVRO_LONG && xt_view_equal(span->bytes, xt_buffer_view(&old))) {
            xt_buffer_put(&records, copied, (gsize)(span->bytes.data - copied));
            xt_avro_put_long(&records, to);
            copied = span->bytes.data + span->bytes.len;
        }
    }
    if (records.len == 0)
        return FALSE;
    xt_buffer_put(&records, copied, (gsize)(file.records.data + file.records.len - copied));
    write_file(out, &file, xt_buffer_view(&records), FALSE);
    return TRUE;
}
