/* The index is ordered by column, and a scan needs it by file. So the records are sorted once, and each file's are
 * kept together, in memory or in a temporary file, under the hash of its key. */
#include <errno.h>
#include <glib/gstdio.h>
#include <math.h>
#include <unistd.h>

#include "xt-decimal.h"
#include "xt-hash.h"
#include "xt-hudi-metadata.h"
#include "xt-hudi-record.h"
#include "xt-location.h"
#include "xt-numeral.h"
#include "xt-spool.h"
#include "xt-utf8.h"

#define MEMORY_LIMIT ((gsize)16 << 20)
#define ROWS_ONLY G_MAXUINT32
#define COLUMNS_AT_ONCE 12 /* each has a cursor, which reads ahead */

/* One record in the model's terms. For a type that holds bytes, its bounds follow it. */
typedef struct {
    guint32 column; /* or ROWS_ONLY */
    gint64 rows;    /* -1 if it does not tell */
    XtStat stat;
} Packed;

typedef struct {
    XtDigest file;
    guint64 offset; /* its records end where the next file's start */
} Place;

struct XtHudiStats {
    const XtSchema *schema;
    GArray *places; /* of Place, by digest, and one more for the end */
    XtBuffer held;  /* the records from @spilled on */
    guint64 spilled;
    int fd;
};

static gboolean convert_decimal(const XtType *type, XtView bytes, XtInt128 *out)
{
    XtInt128 unit = xt_decimal_pow10((guint)ABS(XT_HUDI_DECIMAL_SCALE - type->scale));

    if (!xt_int128_from_bytes(bytes, out))
        return FALSE;
    if (type->scale > XT_HUDI_DECIMAL_SCALE)
        return !__builtin_mul_overflow(*out, unit, out) && xt_decimal_fits(*out, (guint)type->precision);
    if (*out % unit != 0)
        return FALSE;
    *out /= unit;
    return TRUE;
}

/* Java orders strings by UTF-16 units, which differs from our order from U+E000 on. */
static gboolean orders_alike(XtView text)
{
    for (gsize i = 0; i < text.len; i++) {
        if (text.data[i] >= 0xee)
            return FALSE;
    }
    return TRUE;
}

/* Other writers give times in any unit, and bytes in signed order. */
static gboolean convert_bound(const XtType *type, const XtHudiBound *bound, gboolean ours, XtValue *value)
{
    switch (type->kind) {
    case XT_TYPE_FLOAT:
    case XT_TYPE_DOUBLE:
        value->real = bound->real;
        return (bound->kind == XT_HUDI_BOUND_FLOAT || bound->kind == XT_HUDI_BOUND_DOUBLE) && !isnan(bound->real);
    case XT_TYPE_DECIMAL:
        return bound->kind == XT_HUDI_BOUND_DECIMAL && convert_decimal(type, bound->bytes, &value->decimal);
    case XT_TYPE_STRING:
        value->bytes = bound->bytes;
        return bound->kind == XT_HUDI_BOUND_STRING && xt_utf8_is_valid(bound->bytes) &&
               (ours || orders_alike(bound->bytes));
    case XT_TYPE_BINARY:
    case XT_TYPE_FIXED:
    case XT_TYPE_UUID:
        value->bytes = bound->bytes;
        return ours && bound->kind == XT_HUDI_BOUND_BYTES;
    default:
        break;
    }
    value->integer = bound->integer;
    if (type->kind == XT_TYPE_BOOLEAN)
        return bound->kind == XT_HUDI_BOUND_BOOLEAN;
    if (type->kind == XT_TYPE_TIME || type->kind == XT_TYPE_TIMESTAMP)
        return ours && bound->kind == XT_HUDI_BOUND_LONG;
    if (type->kind == XT_TYPE_LONG)
        return bound->kind == XT_HUDI_BOUND_INT || bound->kind == XT_HUDI_BOUND_LONG;
    return bound->kind == XT_HUDI_BOUND_INT || (type->kind == XT_TYPE_DATE && bound->kind == XT_HUDI_BOUND_DATE);
}

static XtStat convert_stat(const XtType *type, const XtHudiStatRecord *record)
{
    gboolean ours = record->known >= 0;
    XtStat stat = { .nulls = record->nulls, .bytes = record->bytes };

    stat.known = ours ? (guint32)record->known : XT_STAT_MIN | XT_STAT_MAX | XT_STAT_NULLS | XT_STAT_BYTES;
    if (!convert_bound(type, &record->min, ours, &stat.min))
        stat.known &= ~(guint32)XT_STAT_MIN;
    if (!convert_bound(type, &record->max, ours, &stat.max))
        stat.known &= ~(guint32)XT_STAT_MAX;
    if (record->nulls < 0 || record->nulls > record->values)
        stat.known &= ~(guint32)XT_STAT_NULLS;
    if (record->bytes <= 0)
        stat.known &= ~(guint32)XT_STAT_BYTES;
    /* That is what Hudi says of a column that has a NaN. */
    if (!ours && xt_type_holds(type) == XT_HOLDS_REAL && record->min.real == 0 && record->max.real == 0)
        stat.known &= ~(guint32)(XT_STAT_MIN | XT_STAT_MAX | XT_STAT_NULLS);
    /* Nor are the nulls counted where a footer has no statistics. */
    if (!ours && record->min.kind == XT_HUDI_BOUND_NULL)
        stat.known &= ~(guint32)XT_STAT_NULLS;
    return stat;
}

static gboolean has_bytes(const XtSchema *schema, const Packed *packed, guint32 flag)
{
    return schema && (packed->stat.known & flag) &&
           xt_type_holds(&schema->columns[packed->column]->type) == XT_HOLDS_BYTES;
}

/* The records of one column, in order of their keys. */
typedef struct {
    const XtField *column; /* NULL for name records */
    XtHudiHash prefix;
    XtHudiIndexCursor *cursor;
} Strand;

static void strand_clear(gpointer strand)
{
    xt_hudi_index_cursor_free(((Strand *)strand)->cursor);
}

/* Returns: the strand's key without its column, with no `.data` at its end. */
static XtView strand_place(const Strand *strand)
{
    XtView key = strand->cursor->key;

    if (!xt_hudi_index_within(strand->cursor, XT_HUDI_KEY(strand->prefix)))
        return (XtView){ 0 };
    xt_take(&key, sizeof strand->prefix);
    return key;
}

/* Appends the strand's record to @out, and gives its @file, unless it is of no use. */
static gboolean pack(const Strand *strand, const XtSchema *schema, XtBuffer *out, XtHudiFileKey *file, GError **error)
{
    const XtHudiIndexCursor *cursor = strand->cursor;
    const XtHudiNameKey *name_key = (const XtHudiNameKey *)cursor->key.data;
    const XtField *column = strand->column;
    Packed packed = { .column = ROWS_ONLY, .rows = -1 };
    XtHudiStatRecord record;

    if (!xt_hudi_record_read_stat(xt_hudi_index_newest(cursor), &record, error))
        return FALSE;
    if (record.deleted || cursor->key.len != sizeof(XtHudiStatKey))
        return TRUE;
    *file = column ? ((const XtHudiStatKey *)cursor->key.data)->file
                   : (XtHudiFileKey){ name_key->partition, name_key->name };
    /* XTable writes 0 for a count that it does not know. */
    if (!column || (record.known < 0 && record.values > 0 && column->depth == 1))
        packed.rows = record.values;
    if (column) {
        packed.column = (guint32)column->column;
        packed.stat = convert_stat(&column->type, &record);
    }
    xt_buffer_put(out, &packed, sizeof packed);
    if (has_bytes(schema, &packed, XT_STAT_MIN))
        xt_buffer_put_view(out, packed.stat.min.bytes);
    if (has_bytes(schema, &packed, XT_STAT_MAX))
        xt_buffer_put_view(out, packed.stat.max.bytes);
    return TRUE;
}

/* Returns: a bit for each strand that stands at the lowest place, and 0 once all have ended. */
static guint find_lowest(const GArray *strands)
{
    XtView lowest = { 0 };
    guint found = 0;

    for (guint i = 0; i < strands->len; i++) {
        XtView place = strand_place(&g_array_index(strands, Strand, i));
        int order = !place.data ? 1 : found ? xt_view_compare(place, lowest) : -1;

        if (order > 0)
            continue;
        found = (order < 0 ? 0 : found) | 1U << i;
        lowest = place;
    }
    return found;
}

/* Each column has its files in the same order, so a file's records are joined on their way to the spool. */
static gboolean spool_strands(const GArray *strands, const XtSchema *schema, XtSpool *spool, GError **error)
{
    g_auto(XtBuffer) value = { 0 };

    for (guint lowest; (lowest = find_lowest(strands)); value.len = 0) {
        XtHudiFileKey file = { 0 };
        XtDigest digest;

        for (guint i = 0; i < strands->len; i++) {
            const Strand *strand = &g_array_index(strands, Strand, i);

            if ((lowest >> i & 1) &&
                !(pack(strand, schema, &value, &file, error) && xt_hudi_index_next(strand->cursor, error)))
                return FALSE;
        }
        digest = xt_digest(XT_HUDI_KEY(file));
        if (value.len && !xt_spool_add(spool, XT_HUDI_KEY(digest), xt_buffer_view(&value), error))
            return FALSE;
    }
    return TRUE;
}

/* Up to COLUMNS_AT_ONCE from @first on; or with no @schema, the name records. */
static gboolean spool_columns(const XtHudiIndex *index, const XtSchema *schema, guint first, XtSpool *spool,
                              GError **error)
{
    g_autoptr(GArray) strands = g_array_new(FALSE, FALSE, sizeof(Strand));
    guint count = schema ? MIN(schema->column_count - first, COLUMNS_AT_ONCE) : 1;

    g_array_set_clear_func(strands, strand_clear);
    for (guint i = 0; i < count; i++) {
        const XtField *column = schema ? schema->columns[first + i] : NULL;
        Strand strand = { column, xt_hudi_hash(xt_view_of(column ? column->path : XT_HUDI_NAME_COLUMN)),
                          xt_hudi_index_cursor_new(index) };

        g_array_append_val(strands, strand);
        if (!xt_hudi_index_seek(strand.cursor, XT_HUDI_KEY(strand.prefix), error))
            return FALSE;
    }
    return spool_strands(strands, schema, spool, error);
}

static gboolean spill(XtHudiStats *stats, GError **error)
{
    g_autofree char *path = NULL;

    if (stats->fd < 0 && (stats->fd = g_file_open_tmp("xtkit-XXXXXX", &path, NULL)) >= 0)
        g_unlink(path);
    for (gsize done = 0; done < stats->held.len;) {
        gssize count = stats->fd < 0 ? -1 : write(stats->fd, stats->held.data + done, stats->held.len - done);

        if (count < 0 && errno != EINTR)
            return xt_fail(error, XT_ERROR_IO, "cannot write a temporary file in %s: %s", g_get_tmp_dir(),
                           g_strerror(errno));
        done += (gsize)MAX(count, 0);
    }
    stats->spilled += stats->held.len;
    stats->held.len = 0;
    return TRUE;
}

static gboolean gather(XtHudiStats *stats, XtSpool *spool, GError **error)
{
    g_autoptr(XtSpoolReader) reader = xt_spool_read(spool);
    Place place = { 0 };
    XtView key, value;

    while (xt_spool_reader_next(reader, &key, &value)) {
        if (stats->places->len == 0 || !xt_view_equal(key, XT_HUDI_KEY(place.file))) {
            if (stats->held.len > MEMORY_LIMIT && !spill(stats, error))
                return FALSE;
            memcpy(&place.file, key.data, sizeof place.file);
            place.offset = stats->spilled + stats->held.len;
            g_array_append_val(stats->places, place);
        }
        xt_buffer_put_view(&stats->held, value);
    }
    place.offset = stats->spilled + stats->held.len;
    g_array_append_val(stats->places, place);
    return xt_spool_reader_check(reader, error);
}

XtHudiStats *xt_hudi_stats_load(XtHudiMetadata *metadata, const XtSchema *schema, GError **error)
{
    g_autoptr(XtHudiStats) stats = g_new0(XtHudiStats, 1);
    g_autoptr(XtSpool) spool = xt_spool_new(0);
    g_autoptr(XtHudiIndex) index = NULL;

    stats->schema = schema;
    stats->places = g_array_new(FALSE, FALSE, sizeof(Place));
    stats->fd = -1;
    if (!xt_hudi_metadata_open_stats(metadata, &index, error) ||
        (index && !spool_columns(index, NULL, 0, spool, error)))
        return NULL;
    for (guint i = 0; index && schema && i < schema->column_count; i += COLUMNS_AT_ONCE) {
        if (!spool_columns(index, schema, i, spool, error))
            return NULL;
    }
    return gather(stats, spool, error) ? g_steal_pointer(&stats) : NULL;
}

static int compare_places(const void *a, const void *b)
{
    return memcmp(a, b, sizeof(XtDigest));
}

static XtView take_bytes(XtView *rest, gsize len, XtArena *arena)
{
    return xt_arena_copy(arena, xt_take(rest, len));
}

static void unpack(const XtSchema *schema, XtView rest, XtBatch *batch, XtFile *file)
{
    gint64 rows = -1;

    while (rest.len > 0) {
        Packed packed;

        memcpy(&packed, xt_take(&rest, sizeof packed).data, sizeof packed);
        rows = MAX(rows, packed.rows);
        if (packed.column == ROWS_ONLY)
            continue;
        if (has_bytes(schema, &packed, XT_STAT_MIN))
            packed.stat.min.bytes = take_bytes(&rest, packed.stat.min.bytes.len, &batch->arena);
        if (has_bytes(schema, &packed, XT_STAT_MAX))
            packed.stat.max.bytes = take_bytes(&rest, packed.stat.max.bytes.len, &batch->arena);
        /* A file of one row may count two values, all null or not. */
        if (rows >= 0)
            packed.stat.nulls = MIN(packed.stat.nulls, rows);
        xt_batch_add_stats(batch, file)[packed.column] = packed.stat;
    }
    if (file->rows < 0)
        file->rows = rows;
}

static const Place *find_place(const XtHudiStats *stats, XtView partition, XtView name)
{
    g_autoptr(GChecksum) md5 = g_checksum_new(G_CHECKSUM_MD5);
    XtHudiFileKey key = xt_hudi_file_key(md5, partition, name);
    XtDigest digest = xt_digest(XT_HUDI_KEY(key));
    const Place *place = bsearch(&digest, stats->places->data, stats->places->len - 1, sizeof(Place), compare_places);

    if (place || partition.len > 0)
        return place;
    key.partition = xt_hudi_hash(partition); /* Hudi 0.14.0 does not spell the root as a dot here */
    digest = xt_digest(XT_HUDI_KEY(key));
    return bsearch(&digest, stats->places->data, stats->places->len - 1, sizeof(Place), compare_places);
}

gboolean xt_hudi_stats_fill(const XtHudiStats *stats, XtView partition, XtBatch *batch, XtFile *file, GError **error)
{
    const Place *place = find_place(stats, partition, xt_location_name(file->path));
    g_autofree guint8 *copy = NULL;
    gsize len;

    if (!place)
        return TRUE;
    len = place[1].offset - place->offset;
    if (place->offset >= stats->spilled) {
        unpack(stats->schema, xt_view(stats->held.data + (place->offset - stats->spilled), len), batch, file);
        return TRUE;
    }
    copy = g_malloc(len);
    if (pread(stats->fd, copy, len, (off_t)place->offset) != (gssize)len)
        return xt_fail(error, XT_ERROR_IO, "cannot read a temporary file in %s: %s", g_get_tmp_dir(),
                       g_strerror(errno));
    unpack(stats->schema, xt_view(copy, len), batch, file);
    return TRUE;
}

void xt_hudi_stats_free(XtHudiStats *stats)
{
    if (!stats)
        return;
    if (stats->fd >= 0)
        close(stats->fd);
    xt_buffer_clear(&stats->held);
    g_array_unref(stats->places);
    g_free(stats);
}
