#include "xt-iceberg-reader.h"

#include "xt-iceberg-value.h"
#include "xt-number.h"

#define DATA_FILE_ID 2
#define PARTITION_ID 102
#define ENTRIES_PER_SLICE 448

typedef enum {
    STEP_SKIP,
    STEP_NUMBER,
    STEP_BYTES,
    STEP_NUMBERS, /* a list */
    STEP_COUNTS,  /* a map */
    STEP_BOUNDS,  /* a map */
    STEP_PARTITION,
} StepKind;

struct XtIcebergStep {
    StepKind kind;
    gsize slot; /* an offset in XtIcebergEntry, or a position in the spec */
    const XtAvroType *type;
};

typedef struct {
    const char *name;
    gint32 id;
    StepKind kind;
    gsize slot;
} Member;

#define SLOT(member) offsetof(XtIcebergEntry, member)

static const Member members[] = {
    { "status", 0, STEP_NUMBER, SLOT(status) },
    { "snapshot_id", 1, STEP_NUMBER, SLOT(snapshot_id) },
    { "sequence_number", 3, STEP_NUMBER, SLOT(sequence) },
    { "file_sequence_number", 4, STEP_NUMBER, SLOT(file_sequence) },
    { "content", 134, STEP_NUMBER, SLOT(content) },
    { "file_path", 100, STEP_BYTES, SLOT(path) },
    { "file_format", 101, STEP_BYTES, SLOT(format) },
    { "record_count", 103, STEP_NUMBER, SLOT(rows) },
    { "file_size_in_bytes", 104, STEP_NUMBER, SLOT(size) },
    { "column_sizes", 108, STEP_COUNTS, SLOT(metrics[XT_ICEBERG_SIZES]) },
    { "value_counts", 109, STEP_COUNTS, SLOT(metrics[XT_ICEBERG_VALUES]) },
    { "null_value_counts", 110, STEP_COUNTS, SLOT(metrics[XT_ICEBERG_NULLS]) },
    { "nan_value_counts", 137, STEP_COUNTS, SLOT(metrics[XT_ICEBERG_NANS]) },
    { "lower_bounds", 125, STEP_BOUNDS, SLOT(metrics[XT_ICEBERG_LOWER]) },
    { "upper_bounds", 128, STEP_BOUNDS, SLOT(metrics[XT_ICEBERG_UPPER]) },
    { "key_metadata", 131, STEP_BYTES, SLOT(key_metadata) },
    { "split_offsets", 132, STEP_NUMBERS, SLOT(split_offsets) },
    { "equality_ids", 135, STEP_NUMBERS, SLOT(equality_ids) },
    { "sort_order_id", 140, STEP_NUMBER, SLOT(sort_order) },
    { "first_row_id", 142, STEP_NUMBER, SLOT(first_row_id) },
    { "referenced_data_file", 143, STEP_BYTES, SLOT(referenced) },
    { "content_offset", 144, STEP_NUMBER, SLOT(offset) },
    { "content_size_in_bytes", 145, STEP_NUMBER, SLOT(length) },
};

/* ---- The plan ---- */

static gboolean is_field(const XtAvroField *field, gint32 id, const char *name)
{
    return field->id >= 0 ? field->id == id : strcmp(field->name, name) == 0;
}

static gboolean is_number(const XtAvroType *type)
{
    return type->kind == XT_AVRO_INT || type->kind == XT_AVRO_LONG;
}

/* Lists and maps are kept as they are encoded, so any other shape than the usual one is passed over. */
static gboolean has_usual_shape(const XtAvroType *type, StepKind kind)
{
    const XtAvroType *item;

    if (kind == STEP_NUMBER || kind == STEP_BYTES)
        return TRUE;
    type = xt_avro_non_null(type);
    if (type->kind != XT_AVRO_ARRAY)
        return FALSE;
    item = type->items;
    if (kind == STEP_NUMBERS)
        return is_number(item);
    return item->kind == XT_AVRO_RECORD && item->count == 2 && strcmp(item->fields[0].name, "key") == 0 &&
           is_number(item->fields[0].type) &&
           (kind == STEP_COUNTS ? is_number(item->fields[1].type) : item->fields[1].type->kind == XT_AVRO_BYTES);
}

static void plan_member(XtIcebergReader *reader, const XtAvroField *field)
{
    XtIcebergStep step = { .kind = STEP_SKIP, .type = field->type };

    for (const Member *member = members; member < members + G_N_ELEMENTS(members); member++)
        if (is_field(field, member->id, member->name) && has_usual_shape(field->type, member->kind))
            step = (XtIcebergStep){ member->kind, member->slot, field->type };
    g_array_append_val(reader->steps, step);
}

/* By id, but by position where the ids are not the spec's, as in early tables. */
static guint find_partition_field(const XtIcebergSpec *spec, const XtAvroType *record, guint position)
{
    for (guint i = 0; i < spec->count; i++)
        if (!xt_avro_find_field_by_id(record, spec->fields[i].id))
            return position;
    for (guint i = 0; i < spec->count; i++)
        if (spec->fields[i].id == record->fields[position].id)
            return i;
    return spec->count;
}

static gboolean plan_partition(XtIcebergReader *reader, const XtAvroType *record, GError **error)
{
    const XtIcebergSpec *spec = reader->spec;

    if (record->count < spec->count)
        return xt_fail(error, XT_ERROR_CORRUPT, "its partitions have %u fields, and their spec has %u", record->count,
                       spec->count);
    for (guint i = 0; i < record->count; i++) {
        XtIcebergStep step = { STEP_SKIP, find_partition_field(spec, record, i), record->fields[i].type };

        if (step.slot < spec->count) {
            const XtIcebergPartition *field = &spec->fields[step.slot];

            step.kind = STEP_PARTITION;
            reader->partition_types[step.slot] = field->source ? field->type : xt_iceberg_type_of_avro(step.type);
        }
        g_array_append_val(reader->steps, step);
    }
    return TRUE;
}

static gboolean plan_file(XtIcebergReader *reader, const XtAvroType *record, GError **error)
{
    gboolean has_partition = FALSE;

    for (guint i = 0; i < record->count; i++) {
        const XtAvroField *field = &record->fields[i];

        if (!is_field(field, PARTITION_ID, "partition") || field->type->kind != XT_AVRO_RECORD)
            plan_member(reader, field);
        else if (!(has_partition = plan_partition(reader, field->type, error)))
            return FALSE;
    }
    return has_partition || reader->spec->count == 0 ||
           xt_fail(error, XT_ERROR_CORRUPT, "its entries have no partition");
}

static gboolean plan_entry(XtIcebergReader *reader, GError **error)
{
    const XtAvroType *record = xt_avro_schema_root(xt_avro_reader_schema(reader->avro));
    gboolean has_file = FALSE;

    reader->partition_types = g_new0(XtType, reader->spec->count);
    for (guint i = 0; record->kind == XT_AVRO_RECORD && i < record->count; i++) {
        const XtAvroField *field = &record->fields[i];

        if (!is_field(field, DATA_FILE_ID, "data_file") || field->type->kind != XT_AVRO_RECORD)
            plan_member(reader, field);
        else if (!(has_file = plan_file(reader, field->type, error)))
            return FALSE;
    }
    return has_file || xt_fail(error, XT_ERROR_CORRUPT, "it is no manifest");
}

/* ---- Opening ---- */

static gboolean find_spec(XtIcebergReader *reader, const GPtrArray *specs, GError **error)
{
    gint64 id = reader->manifest->spec_id;

    if (id < 0 && !xt_number_parse_int64(xt_avro_reader_meta(reader->avro, "partition-spec-id"), &id))
        id = 0;
    reader->spec = xt_iceberg_specs_find(specs, id, &reader->spec_index);
    return reader->spec ||
           xt_fail(error, XT_ERROR_CORRUPT, "the table does not list its partition spec, %" G_GINT64_FORMAT, id);
}

/* A file that was cut at the end of a block is valid Avro, so only its list can tell. */
static gboolean check_whole(const XtIcebergReader *reader, guint64 entries, GError **error)
{
    const XtIcebergManifest *manifest = reader->manifest;
    gint64 live = xt_iceberg_manifest_live_files(manifest);
    gint64 listed = live + MAX(manifest->files[XT_ICEBERG_DELETED], 0);

    if (live >= 0 && entries < (guint64)listed)
        return xt_fail(error, XT_ERROR_CORRUPT,
                       "it is cut short: it has %" G_GUINT64_FORMAT " entries, and its list counts %" G_GINT64_FORMAT,
                       entries, listed);
    if (live < 0 && (gint64)g_bytes_get_size(reader->content) < manifest->length)
        return xt_fail(error, XT_ERROR_CORRUPT, "it is cut short: its list says it has %" G_GINT64_FORMAT " bytes",
                       manifest->length);
    return TRUE;
}

static gboolean find_blocks(XtIcebergReader *reader, GError **error)
{
    guint64 entries = 0;

    for (;;) {
        XtAvroBlock block;

        if (!xt_avro_reader_next(reader->avro, &block, error))
            return FALSE;
        if (block.count == 0)
            return check_whole(reader, entries, error);
        entries += block.count;
        g_array_append_val(reader->blocks, block);
    }
}

XtIcebergReader *xt_iceberg_reader_open(XtJob *job, XtAvroCache *cache, const XtIcebergManifest *manifest,
                                        const GPtrArray *specs, GError **error)
{
    g_autoptr(XtIcebergReader) reader = g_new0(XtIcebergReader, 1);

    reader->manifest = manifest;
    reader->blocks = g_array_new(FALSE, FALSE, sizeof(XtAvroBlock));
    reader->steps = g_array_new(FALSE, FALSE, sizeof(XtIcebergStep));
    if (!(reader->content = xt_io_read(job, manifest->location, error)))
        return NULL;
    reader->avro = xt_avro_reader_new(xt_view_of_bytes(reader->content), cache, error);
    if (reader->avro && find_spec(reader, specs, error) && plan_entry(reader, error) && find_blocks(reader, error))
        return g_steal_pointer(&reader);
    g_prefix_error(error, "%s: ", manifest->location);
    return NULL;
}

void xt_iceberg_reader_free(XtIcebergReader *reader)
{
    if (!reader)
        return;
    g_clear_pointer(&reader->avro, xt_avro_reader_free);
    g_clear_pointer(&reader->content, g_bytes_unref);
    g_array_unref(reader->blocks);
    g_array_unref(reader->steps);
    g_free(reader->partition_types);
    g_free(reader);
}

/* ---- Decoding ---- */

/* Each number ends with a byte whose top bit is clear, so a word shows all that end within it.
 * Returns: how many of the @count numbers are still to be skipped. */
static inline gsize skip_most_numbers(XtCursor *cursor, gsize count)
{
    const guint64 ones = G_GUINT64_CONSTANT(0x0101010101010101);

    while (count >= sizeof ones && xt_cursor_left(cursor) >= sizeof ones) {
        guint64 ends = ~xt_load_le(cursor->data + cursor->pos, sizeof ones) >> 7 & ones;

        if (!ends)
            break;
        count -= (gsize)(ends * ones >> 56);
        cursor->pos += sizeof ones - (gsize)__builtin_clzll(ends) / 8;
    }
    return count;
}

static inline gboolean skip_items(XtCursor *cursor, StepKind kind, gsize count, GError **error)
{
    XtCursor local = *cursor; /* stays in registers */
    gint64 number;
    XtView bound;

    if (kind != STEP_BOUNDS)
        count = skip_most_numbers(&local, kind == STEP_COUNTS ? 2 * count : count);
    for (; count > 0; count--)
        if (!xt_avro_read_long(&local, &number, error) ||
            (kind == STEP_BOUNDS && !xt_avro_read_bytes(&local, &bound, error)))
            return FALSE;
    cursor->pos = local.pos;
    return TRUE;
}

static gboolean read_items(XtCursor *cursor, const XtIcebergStep *step, XtView *encoded, GError **error)
{
    const XtAvroType *type = step->type;
    gsize start, count;

    if (!xt_avro_read_branch(cursor, &type, error))
        return FALSE;
    if (type->kind == XT_AVRO_NULL)
        return TRUE;
    start = cursor->pos;
    do {
        if (!xt_avro_read_count(cursor, type, &count, error) || !skip_items(cursor, step->kind, count, error))
            return FALSE;
    } while (count > 0);
    *encoded = xt_view(cursor->data + start, cursor->pos - start);
    return TRUE;
}

/* What one thread decodes into. */
typedef struct {
    XtIcebergEntry entry;
    XtNullable *partition;
    guint8 *rooms;
} Decoded;

static gboolean run_step(const XtIcebergReader *reader, const XtIcebergStep *step, XtCursor *cursor, Decoded *into,
                         GError **error)
{
    switch (step->kind) {
    case STEP_SKIP:
        return xt_avro_skip(cursor, step->type, error);
    case STEP_NUMBER:
        return xt_avro_read_optional_long(cursor, step->type, G_STRUCT_MEMBER_P(&into->entry, step->slot), error);
    case STEP_BYTES:
        return xt_avro_read_optional_bytes(cursor, step->type, G_STRUCT_MEMBER_P(&into->entry, step->slot), error);
    case STEP_PARTITION:
        return xt_iceberg_value_read_avro(cursor, step->type, &reader->partition_types[step->slot],
                                          &into->partition[step->slot],
                                          into->rooms + step->slot * XT_ICEBERG_VALUE_ROOM, error);
    default:
        return read_items(cursor, step, G_STRUCT_MEMBER_P(&into->entry, step->slot), error);
    }
}

static gboolean complete_entry(const XtIcebergManifest *manifest, XtIcebergEntry *entry, GError **error)
{
    if (entry->status < 0 || entry->status >= XT_ICEBERG_STATUS_COUNT || entry->path.len == 0 || entry->size < 0 ||
        entry->content < 0 || entry->content > XT_ICEBERG_EQUALITY_DELETES)
        return xt_fail(error, XT_ERROR_CORRUPT,
                       "entry %" G_GUINT64_FORMAT " has no valid status, content, path or size", entry->position);
    if ((entry->content != XT_ICEBERG_DATA) != manifest->holds_deletes)
        return xt_fail(error, XT_ERROR_CORRUPT, "it mixes data files with delete files");
    if (entry->key_metadata.len)
        return xt_fail(error, XT_ERROR_REFUSED, "its files are encrypted, which is not supported");
    if (entry->snapshot_id == XT_ICEBERG_NO_SNAPSHOT)
        entry->snapshot_id = manifest->snapshot_id;
    if (entry->sequence < 0)
        entry->sequence = manifest->sequence;
    if (entry->file_sequence < 0 && (entry->status == XT_ICEBERG_ADDED || manifest->sequence == 0))
        entry->file_sequence = manifest->sequence;
    return TRUE;
}

static gboolean decode_entry(const XtIcebergReader *reader, XtCursor *cursor, guint64 position, Decoded *into,
                             GError **error)
{
    into->entry = xt_iceberg_entry();
    into->entry.status = -1;
    into->entry.partition = into->partition;
    into->entry.position = position;
    for (guint i = 0; i < reader->steps->len; i++)
        if (!run_step(reader, &g_array_index(reader->steps, XtIcebergStep, i), cursor, into, error))
            return FALSE;
    return complete_entry(reader->manifest, &into->entry, error);
}

static gboolean name_file(const XtIcebergReader *reader, GError **error)
{
    g_prefix_error(error, "%s: ", reader->manifest->location);
    return FALSE;
}

gboolean xt_iceberg_reader_read(const XtIcebergReader *reader, guint first, guint end, XtIcebergEntryFunc func,
                                gpointer data, GError **error)
{
    g_autofree XtNullable *partition = g_new0(XtNullable, reader->spec->count);
    g_autofree guint8 *rooms = g_malloc_n(reader->spec->count, XT_ICEBERG_VALUE_ROOM);
    g_auto(XtBuffer) scratch = { 0 };
    Decoded decoded = { .partition = partition, .rooms = rooms };
    guint64 position = 0;

    for (guint i = 0; i < first; i++)
        position += g_array_index(reader->blocks, XtAvroBlock, i).count;
    for (guint i = first; i < end; i++) {
        const XtAvroBlock *block = &g_array_index(reader->blocks, XtAvroBlock, i);
        XtCursor cursor;

        if (!xt_avro_block_open(block, &scratch, &cursor, error))
            return name_file(reader, error);
        for (gsize n = 0; n < block->count; n++) {
            if (!decode_entry(reader, &cursor, position++, &decoded, error))
                return name_file(reader, error);
            if (!func(reader, &decoded.entry, data, error))
                return FALSE;
        }
        if (!xt_avro_block_finish(block, &cursor, error))
            return name_file(reader, error);
    }
    return TRUE;
}

gboolean xt_iceberg_reader_for_each(XtJob *job, XtAvroCache *cache, const XtIcebergManifest *manifest,
                                    const GPtrArray *specs, XtIcebergEntryFunc func, gpointer data, GError **error)
{
    g_autoptr(XtIcebergReader) reader = xt_iceberg_reader_open(job, cache, manifest, specs, error);

    return reader && xt_iceberg_reader_read(reader, 0, reader->blocks->len, func, data, error);
}

typedef struct {
    GArray *slices;
    XtIcebergSliceFunc func;
    gpointer data;
} Slicing;

static gboolean run_slice(gsize index, gpointer data, GError **error)
{
    const Slicing *slicing = data;

    return slicing->func(&g_array_index(slicing->slices, XtIcebergSlice, index), slicing->data, error);
}

gboolean xt_iceberg_reader_for_each_slice(XtJob *job, XtAvroCache *cache, const XtIcebergManifest *manifest,
                                          const GPtrArray *specs, XtIcebergSliceFunc func, gpointer data,
                                          GError **error)
{
    g_autoptr(XtIcebergReader) reader = xt_iceberg_reader_open(job, cache, manifest, specs, error);
    g_autoptr(GArray) slices = g_array_new(FALSE, FALSE, sizeof(XtIcebergSlice));
    XtIcebergSlice slice = { reader };

    if (!reader)
        return FALSE;
    while (slice.end < reader->blocks->len) {
        gsize entries = 0;

        for (slice.first = slice.end; slice.end < reader->blocks->len && entries < ENTRIES_PER_SLICE; slice.end++)
            entries += g_array_index(reader->blocks, XtAvroBlock, slice.end).count;
        g_array_append_val(slices, slice);
    }
    return xt_tasks_for_each(job, XT_WORK_CPU, slices->len, run_slice, &(Slicing){ slices, func, data }, error);
}

void xt_iceberg_reader_put_partition(const XtIcebergReader *reader, const XtIcebergEntry *entry, XtBuffer *key)
{
    xt_buffer_put_zigzag(key, reader->spec->id);
    for (guint i = 0; i < reader->spec->count; i++)
        xt_value_put_key(&reader->partition_types[i], &entry->partition[i], key);
}

gboolean xt_iceberg_entry_format(const XtIcebergEntry *entry, XtFileFormat *format, GError **error)
{
    for (*format = XT_FORMAT_PARQUET; *format <= XT_FORMAT_AVRO; ++*format)
        if (xt_iceberg_entry_has_format(entry, xt_iceberg_format_name(*format)))
            return TRUE;
    return xt_fail(error, XT_ERROR_REFUSED, "%.*s has the format \"%.*s\", which is not supported",
                   XT_VIEW_ARGS(entry->path), XT_VIEW_ARGS(entry->format));
}
