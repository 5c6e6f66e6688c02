#include "xt-parquet-column.h"
#include "xt-calendar.h"
#include "xt-limits.h"
#include "xt-parquet-values.h"

/* What an entry counts towards the limit on a row, so that a few bytes of levels cannot claim an endless list. */
#define ENTRY_COST 16

struct XtParquetColumn {
    const XtParquetField *leaf;
    guint row_group;
    XtParquetPageReader pages;
    XtBuffer page;
    XtParquetRleReader repetitions, definitions;
    XtParquetValues values;

    /* These three do not count the entry ahead. */
    guint64 chunk_left, page_left; /* entries */
    guint64 rows_left;             /* not yet started */
    gboolean has_started;
    gboolean has_ahead; /* the next entry's levels have been read, but not its value */
    XtParquetLevels ahead;

    /* What keeps the views of the current row valid. */
    gboolean is_page_lent;
    XtBuffer copies; /* of transient values; replaced, never moved, when full */
    GSList *retired; /* earlier pages and copies */
    gsize row_cost;
};

static gboolean name_column(const XtParquetColumn *column, GError **error)
{
    g_autofree char *path = xt_parquet_field_path(column->leaf);

    g_prefix_error(error, "column \"%s\" of row group %u: ", path, column->row_group);
    return FALSE;
}

static G_GNUC_NO_INLINE gboolean fail(const XtParquetColumn *column, const char *problem, GError **error)
{
    xt_fail(error, XT_ERROR_CORRUPT, "%s", problem);
    return name_column(column, error);
}

/* ---- The memory of a row ---- */

static void retire(XtParquetColumn *column, XtBuffer *buffer)
{
    column->retired = g_slist_prepend(column->retired, buffer->data);
    column->row_cost += buffer->len;
    *buffer = (XtBuffer){ 0 };
}

static inline void release_row(XtParquetColumn *column)
{
    if (G_UNLIKELY(column->retired))
        g_slist_free_full(g_steal_pointer(&column->retired), g_free);
    column->is_page_lent = FALSE;
    column->copies.len = 0;
    column->row_cost = 0;
}

static XtView lend(XtParquetColumn *column, XtView value)
{
    XtBuffer *copies = &column->copies;
    guint8 *copy;

    if (!column->values.is_transient) {
        column->is_page_lent = TRUE;
        return value;
    }
    if (copies->len > 0 && copies->capacity - copies->len <= value.len) {
        gsize larger = 2 * copies->len;

        retire(column, copies);
        xt_buffer_reserve(copies, larger);
    }
    copy = xt_buffer_reserve(copies, value.len);
    xt_buffer_put_view(copies, value);
    return xt_view(copy, value.len);
}

/* ---- Pages ---- */

static gboolean open_levels(XtParquetRleReader *levels, guint max, const XtParquetPage *page, gint32 encoding,
                            gint32 length, XtCursor *cursor)
{
    guint width = xt_parquet_bit_width(max);
    XtView bytes = { 0 };

    if (page->type == XT_PARQUET_DATA_PAGE_V2) {
        if (!xt_cursor_take(cursor, (guint64)length, &bytes, NULL))
            return FALSE;
    } else if (width > 0 && encoding == XT_PARQUET_BIT_PACKED) {
        if (!xt_cursor_take(cursor, ((guint64)page->n_values * width + 7) / 8, &bytes, NULL))
            return FALSE;
        *levels = xt_parquet_rle_reader_packed(bytes, width, XT_PARQUET_RUN_PACKED_HIGH_FIRST);
        return TRUE;
    } else if (width > 0 && (encoding != XT_PARQUET_RLE || !xt_parquet_take_sized(cursor, &bytes))) {
        return FALSE;
    }
    *levels = width > 0 ? xt_parquet_rle_reader(bytes, width) : xt_parquet_rle_reader_zeroes();
    return TRUE;
}

static gboolean load_page(XtParquetColumn *column, const XtParquetPage *page, GError **error)
{
    if (column->is_page_lent)
        retire(column, &column->page);
    column->is_page_lent = FALSE;
    return xt_parquet_page_load(&column->pages, page, &column->page, error);
}

static gboolean open_data_page(XtParquetColumn *column, const XtParquetPage *page, GError **error)
{
    XtCursor cursor;

    if (!load_page(column, page, error))
        return FALSE;
    cursor = xt_cursor(xt_buffer_view(&column->page));
    if (!open_levels(&column->repetitions, column->leaf->max_repetition, page, page->repetition_encoding,
                     page->repetition_bytes, &cursor) ||
        !open_levels(&column->definitions, column->leaf->max_definition, page, page->definition_encoding,
                     page->definition_bytes, &cursor))
        return xt_fail(error, XT_ERROR_CORRUPT, "the levels of a page are cut short or have an unknown encoding");
    column->page_left = (guint64)page->n_values;
    return xt_parquet_values_start(&column->values, page->encoding,
                                   xt_view(cursor.data + cursor.pos, xt_cursor_left(&cursor)), error);
}

/* Reads up to the header of the next data page that has entries. */
static gboolean find_data_page(XtParquetColumn *column, XtParquetPage *page, GError **error)
{
    while (xt_parquet_page_next(&column->pages, page, error)) {
        gboolean is_data = page->type == XT_PARQUET_DATA_PAGE || page->type == XT_PARQUET_DATA_PAGE_V2;

        if (is_data && (guint64)page->n_values > column->chunk_left)
            return xt_fail(error, XT_ERROR_CORRUPT, "the pages hold more values than the footer says");
        if (is_data && page->n_values > 0)
            return TRUE;
        if (page->type != XT_PARQUET_DICTIONARY_PAGE)
            xt_parquet_page_skip(&column->pages, page);
        else if (!load_page(column, page, error) ||
                 !xt_parquet_values_set_dictionary(&column->values, page, &column->page, error))
            return FALSE;
    }
    return FALSE;
}

static G_GNUC_NO_INLINE gboolean turn_page(XtParquetColumn *column, GError **error)
{
    XtParquetPage page;

    if (column->chunk_left == 0)
        return fail(column, "it has fewer rows than are being read", error);
    return (find_data_page(column, &page, error) && open_data_page(column, &page, error)) || name_column(column, error);
}

/* ---- Entries ---- */

static gboolean fail_rows(const XtParquetColumn *column, GError **error)
{
    return fail(column, "its repetition levels do not match the rows of the row group", error);
}

static inline gboolean look_ahead(XtParquetColumn *column, GError **error)
{
    XtParquetLevels ahead;

    if (column->has_ahead)
        return TRUE;
    if (G_UNLIKELY(column->page_left == 0) && !turn_page(column, error))
        return FALSE;
    if (!xt_parquet_rle_next(&column->repetitions, &ahead.repetition) ||
        !xt_parquet_rle_next(&column->definitions, &ahead.definition) ||
        ahead.repetition > column->leaf->max_repetition || ahead.definition > column->leaf->max_definition)
        return fail(column, "the levels of a page are cut short or out of range", error);
    /* An entry that continues a row must leave one for each row to come. */
    if (G_UNLIKELY(ahead.repetition == 0 ? column->rows_left == 0
                                         : !column->has_started || column->chunk_left <= column->rows_left))
        return fail_rows(column, error);
    column->rows_left -= ahead.repetition == 0;
    column->page_left--;
    column->chunk_left--;
    column->ahead = ahead;
    column->has_started = column->has_ahead = TRUE;
    return TRUE;
}

static gboolean fail_values(const XtParquetColumn *column, GError **error)
{
    return fail(column, "the values of a page are cut short or damaged", error);
}

/* Floats share their bits with the integers of their width. */
static inline void set_value(XtParquetColumn *column, XtView plain, XtParquetValue *value)
{
    switch (column->leaf->type) {
    case XT_PARQUET_BOOLEAN:
        value->boolean = plain.data[0];
        break;
    case XT_PARQUET_INT32:
    case XT_PARQUET_FLOAT:
        value->int32 = (gint32)xt_load_le(plain.data, 4);
        break;
    case XT_PARQUET_INT64:
    case XT_PARQUET_DOUBLE:
        value->int64 = (gint64)xt_load_le(plain.data, 8);
        break;
    default:
        value->bytes = lend(column, plain);
    }
}

gboolean xt_parquet_column_next(XtParquetColumn *column, XtParquetValue *value, GError **error)
{
    XtView plain;

    if (!look_ahead(column, error))
        return FALSE;
    column->has_ahead = FALSE;
    if (column->ahead.repetition == 0)
        release_row(column);
    else if ((column->row_cost += ENTRY_COST) > XT_MAX_DOCUMENT_BYTES)
        return fail(column, "a row is too large to hold in memory", error);
    value->levels = column->ahead;
    value->is_null = column->ahead.definition < column->leaf->max_definition;
    value->bytes = (XtView){ 0 };
    if (value->is_null)
        return TRUE;
    if (!column->values.next(&column->values, &plain))
        return fail_values(column, error);
    set_value(column, plain, value);
    return TRUE;
}

gboolean xt_parquet_column_at_end(const XtParquetColumn *column)
{
    return column->chunk_left == 0 && !column->has_ahead;
}

gboolean xt_parquet_column_peek(XtParquetColumn *column, XtParquetLevels *levels, GError **error)
{
    *levels = (XtParquetLevels){ 0 };
    if (xt_parquet_column_at_end(column))
        return TRUE;
    if (!look_ahead(column, error))
        return FALSE;
    *levels = column->ahead;
    return TRUE;
}

/* ---- Skipping ---- */

/* Drops the entry ahead, and up to @most after it that are known to have the same levels. */
static gboolean drop_entries(XtParquetColumn *column, guint64 most, guint64 *n_rows, GError **error)
{
    guint64 alike = MIN(xt_parquet_rle_repeats(&column->repetitions), xt_parquet_rle_repeats(&column->definitions));
    guint64 more = MIN(MIN(most, column->page_left), alike);

    column->has_ahead = FALSE;
    column->repetitions.left -= more;
    column->definitions.left -= more;
    column->page_left -= more;
    column->chunk_left -= more;
    if (column->ahead.repetition == 0) {
        column->rows_left -= more;
        *n_rows -= 1 + more;
    }
    if (column->chunk_left < column->rows_left)
        return fail_rows(column, error);
    if (column->ahead.definition < column->leaf->max_definition)
        return TRUE;
    return xt_parquet_values_skip(&column->values, 1 + more) || fail_values(column, error);
}

/* For a column that does not repeat, where an entry is a row. Leaves the page open in which the skip ends. */
static gboolean drop_pages(XtParquetColumn *column, guint64 *n_rows, GError **error)
{
    XtParquetPage page;
    guint64 dropped = column->page_left;

    for (column->page_left = 0;; dropped = (guint64)page.n_values) {
        column->chunk_left -= dropped;
        column->rows_left -= dropped;
        *n_rows -= dropped;
        if (*n_rows == 0)
            return TRUE;
        if (!find_data_page(column, &page, error))
            return FALSE;
        if ((guint64)page.n_values > *n_rows)
            return open_data_page(column, &page, error);
        xt_parquet_page_skip(&column->pages, &page);
    }
}

gboolean xt_parquet_column_skip_rows(XtParquetColumn *column, guint64 n_rows, GError **error)
{
    gboolean is_flat = column->leaf->max_repetition == 0;

    release_row(column);
    if (n_rows > column->rows_left + (column->has_ahead && column->ahead.repetition == 0))
        return fail(column, "it has fewer rows than are being skipped", error);
    while (n_rows > 0 || (!is_flat && !xt_parquet_column_at_end(column))) {
        if (is_flat && !column->has_ahead && n_rows >= column->page_left) {
            if (!drop_pages(column, &n_rows, error))
                return name_column(column, error);
            continue;
        }
        if (!look_ahead(column, error))
            return FALSE;
        if (column->ahead.repetition == 0 && n_rows == 0)
            break;
        if (!drop_entries(column, column->ahead.repetition == 0 ? n_rows - 1 : G_MAXUINT64, &n_rows, error))
            return FALSE;
    }
    return TRUE;
}

/* ---- Lifetime ---- */

static gboolean check_chunk(XtParquetColumn *column, const XtParquetChunk *chunk, GError **error)
{
    if (chunk->is_encrypted)
        return xt_fail(error, XT_ERROR_REFUSED, "it is encrypted; rewrite the file without encryption");
    if (chunk->is_external)
        return xt_fail(error, XT_ERROR_REFUSED, "its pages are in another file; read that file instead");
    if (column->chunk_left != column->rows_left &&
        (column->leaf->max_repetition == 0 || column->chunk_left < column->rows_left))
        return xt_fail(error, XT_ERROR_CORRUPT, "it has %" G_GUINT64_FORMAT " values for %" G_GUINT64_FORMAT " rows",
                       column->chunk_left, column->rows_left);
    return xt_parquet_codec_resolve(chunk->codec, &column->pages.codec, error);
}

XtParquetColumn *xt_parquet_column_new(const XtParquetInput *input, const XtParquetFooter *footer, guint row_group,
                                       guint leaf, GError **error)
{
    g_autoptr(XtParquetColumn) column = g_new0(XtParquetColumn, 1);
    const XtParquetChunk *chunk;

    g_assert(row_group < footer->n_row_groups && leaf < footer->schema.n_leaves);
    chunk = &footer->row_groups[row_group].chunks[leaf];
    column->leaf = footer->schema.leaves[leaf];
    column->row_group = row_group;
    column->pages.input = *input;
    column->pages.offset = (guint64)chunk->offset;
    column->pages.end = (guint64)chunk->offset + (guint64)chunk->compressed_size;
    column->values.type = column->leaf->type;
    column->values.width = xt_parquet_field_width(column->leaf);
    column->chunk_left = (guint64)chunk->n_values;
    column->rows_left = (guint64)footer->row_groups[row_group].n_rows;
    if (!check_chunk(column, chunk, error)) {
        name_column(column, error);
        return NULL;
    }
    return g_steal_pointer(&column);
}

void xt_parquet_column_free(XtParquetColumn *column)
{
    if (!column)
        return;
    release_row(column);
    xt_parquet_page_reader_clear(&column->pages);
    xt_parquet_values_clear(&column->values);
    xt_buffer_clear(&column->page);
    xt_buffer_clear(&column->copies);
    g_free(column);
}

gboolean xt_parquet_int96_micros(XtView bytes, gint64 *micros)
{
    gint64 days = (gint64)(gint32)xt_load_le(bytes.data + 8, 4) - XT_PARQUET_JULIAN_DAY_OF_1970;

    return !__builtin_mul_overflow(days, XT_MICROS_PER_DAY, micros) &&
           !__builtin_add_overflow(*micros, (gint64)xt_load_le(bytes.data, 8) / XT_NANOS_PER_MICRO, micros);
}
