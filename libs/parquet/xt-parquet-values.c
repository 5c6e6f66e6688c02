#include "xt-parquet-values.h"

/* ---- PLAIN and RLE ---- */

static gboolean next_fixed(XtParquetValues *values, XtView *out)
{
    return xt_cursor_take(&values->cursor, values->width, out, NULL);
}

static gboolean next_sized(XtParquetValues *values, XtView *out)
{
    return xt_parquet_take_sized(&values->cursor, out);
}

static gboolean next_boolean(XtParquetValues *values, XtView *out)
{
    static const guint8 booleans[] = { 0, 1 };
    guint32 bit;

    if (!xt_parquet_rle_next(&values->runs, &bit) || bit > 1)
        return FALSE;
    *out = xt_view(booleans + bit, 1);
    return TRUE;
}

static gboolean open_plain(XtParquetValues *values, XtView bytes)
{
    values->next = values->type == XT_PARQUET_BYTE_ARRAY ? next_sized : next_fixed;
    if (values->type == XT_PARQUET_BOOLEAN) {
        values->runs = xt_parquet_rle_reader_packed(bytes, 1, XT_PARQUET_RUN_PACKED);
        values->next = next_boolean;
    }
    return TRUE;
}

static gboolean open_boolean_runs(XtParquetValues *values, XtView bytes)
{
    if (!xt_parquet_take_sized(&values->cursor, &bytes))
        return FALSE;
    values->runs = xt_parquet_rle_reader(bytes, 1);
    values->next = next_boolean;
    return TRUE;
}

/* ---- Dictionaries ---- */

static gboolean index_dictionary(XtParquetValues *values)
{
    XtCursor cursor = xt_cursor(xt_buffer_view(&values->dictionary));
    XtView entry;

    values->dictionary_offsets = g_new0(guint32, values->dictionary_count + 1);
    for (gsize i = 0; i < values->dictionary_count; i++) {
        if (!xt_parquet_take_sized(&cursor, &entry))
            return FALSE;
        values->dictionary_offsets[i + 1] = (guint32)cursor.pos;
    }
    return TRUE;
}

gboolean xt_parquet_values_set_dictionary(XtParquetValues *values, const XtParquetPage *page, XtBuffer *content,
                                          GError **error)
{
    gboolean is_sized = values->type == XT_PARQUET_BYTE_ARRAY;

    if (values->has_dictionary)
        return xt_fail(error, XT_ERROR_CORRUPT, "there are two dictionary pages");
    if ((page->encoding != XT_PARQUET_PLAIN && page->encoding != XT_PARQUET_PLAIN_DICTIONARY) ||
        values->type == XT_PARQUET_BOOLEAN)
        return xt_fail(error, XT_ERROR_REFUSED, "a dictionary of %s in encoding %d is not supported",
                       xt_parquet_type_name(values->type), page->encoding);
    values->has_dictionary = TRUE;
    values->dictionary_count = (gsize)page->n_values;
    values->dictionary = *content;
    *content = (XtBuffer){ 0 };
    if (values->dictionary_count > values->dictionary.len / (is_sized ? 4 : values->width) ||
        (is_sized && !index_dictionary(values)))
        return xt_fail(error, XT_ERROR_CORRUPT, "the dictionary holds fewer than its %d values", page->n_values);
    return TRUE;
}

static gboolean next_from_dictionary(XtParquetValues *values, XtView *out)
{
    const guint32 *offsets = values->dictionary_offsets;
    guint32 index;

    if (!xt_parquet_rle_next(&values->runs, &index) || index >= values->dictionary_count)
        return FALSE;
    if (offsets)
        *out = xt_view(values->dictionary.data + offsets[index] + 4, offsets[index + 1] - offsets[index] - 4);
    else
        *out = xt_view(values->dictionary.data + index * values->width, values->width);
    return TRUE;
}

static gboolean open_indexes(XtParquetValues *values, XtView bytes)
{
    if (!values->has_dictionary || bytes.data[0] > 32)
        return FALSE;
    values->runs = xt_parquet_rle_reader(xt_view_slice(bytes, 1, bytes.len - 1), bytes.data[0]);
    values->next = next_from_dictionary;
    return TRUE;
}

/* ---- The delta encodings ---- */

static gboolean next_delta_number(XtParquetValues *values, XtView *out)
{
    guint64 number;

    if (!xt_parquet_delta_next(&values->numbers, &number))
        return FALSE;
    number = GUINT64_TO_LE(number);
    memcpy(values->number, &number, sizeof number);
    *out = xt_view(values->number, values->width);
    return TRUE;
}

static gboolean open_delta_numbers(XtParquetValues *values, XtView bytes)
{
    values->next = next_delta_number;
    values->is_transient = TRUE;
    return xt_parquet_delta_open(&values->numbers, bytes);
}

static gboolean next_delta_length(XtParquetValues *values, XtView *out)
{
    guint64 len;

    return xt_parquet_delta_next(&values->numbers, &len) && xt_cursor_take(&values->cursor, (guint32)len, out, NULL);
}

static gboolean open_delta_lengths(XtParquetValues *values, XtView bytes)
{
    if (!xt_parquet_delta_open(&values->numbers, bytes) || !xt_parquet_delta_find_rest(&values->numbers, &bytes))
        return FALSE;
    values->cursor = xt_cursor(bytes);
    values->next = next_delta_length;
    return TRUE;
}

/* The scratch buffer holds the value before. */
static gboolean next_delta_prefix(XtParquetValues *values, XtView *out)
{
    guint64 shared;
    XtView suffix;

    if (!xt_parquet_delta_next(&values->prefixes, &shared) || (guint32)shared > values->scratch.len ||
        !next_delta_length(values, &suffix))
        return FALSE;
    values->scratch.len = (guint32)shared;
    xt_buffer_put_view(&values->scratch, suffix);
    *out = xt_buffer_view(&values->scratch);
    return values->type != XT_PARQUET_FIXED || out->len == values->width;
}

static gboolean open_delta_prefixes(XtParquetValues *values, XtView bytes)
{
    if (!xt_parquet_delta_open(&values->prefixes, bytes) || !xt_parquet_delta_find_rest(&values->prefixes, &bytes) ||
        !open_delta_lengths(values, bytes))
        return FALSE;
    values->next = next_delta_prefix;
    values->is_transient = TRUE;
    return TRUE;
}

/* ---- BYTE_STREAM_SPLIT ---- */

/* The cursor covers the first stream; each of the others follows with the same length. */
static gboolean next_split(XtParquetValues *values, XtView *out)
{
    XtView first;

    if (!xt_cursor_take(&values->cursor, 1, &first, NULL))
        return FALSE;
    for (gsize i = 0; i < values->width; i++)
        values->scratch.data[i] = first.data[i * values->cursor.len];
    *out = xt_view(values->scratch.data, values->width);
    return TRUE;
}

static gboolean open_split(XtParquetValues *values, XtView bytes)
{
    if (bytes.len % values->width != 0)
        return FALSE;
    xt_buffer_reserve(&values->scratch, values->width);
    values->cursor.len = bytes.len / values->width;
    values->next = next_split;
    values->is_transient = TRUE;
    return TRUE;
}

/* ---- Any encoding ---- */

#define TYPE(name) (1U << XT_PARQUET_##name)
#define ALL_TYPES (TYPE(GROUP) - 1)

static const struct {
    gboolean (*open)(XtParquetValues *values, XtView bytes); /* @bytes is not empty, and the cursor is on it */
    guint types;
} encodings[] = {
    [XT_PARQUET_PLAIN] = { open_plain, ALL_TYPES },
    [XT_PARQUET_PLAIN_DICTIONARY] = { open_indexes, ALL_TYPES },
    [XT_PARQUET_RLE] = { open_boolean_runs, TYPE(BOOLEAN) },
    [XT_PARQUET_DELTA_BINARY_PACKED] = { open_delta_numbers, TYPE(INT32) | TYPE(INT64) },
    [XT_PARQUET_DELTA_LENGTH_BYTE_ARRAY] = { open_delta_lengths, TYPE(BYTE_ARRAY) },
    [XT_PARQUET_DELTA_BYTE_ARRAY] = { open_delta_prefixes, TYPE(BYTE_ARRAY) | TYPE(FIXED) },
    [XT_PARQUET_RLE_DICTIONARY] = { open_indexes, ALL_TYPES },
    [XT_PARQUET_BYTE_STREAM_SPLIT] = { open_split,
                                       TYPE(INT32) | TYPE(INT64) | TYPE(FLOAT) | TYPE(DOUBLE) | TYPE(FIXED) },
};

static gboolean next_of_none(XtParquetValues *values, XtView *out)
{
    return FALSE;
}

gboolean xt_parquet_values_start(XtParquetValues *values, gint32 encoding, XtView bytes, GError **error)
{
    if (encoding < 0)
        return xt_fail(error, XT_ERROR_CORRUPT, "a data page has no encoding");
    if ((gsize)encoding >= G_N_ELEMENTS(encodings) || !(encodings[encoding].types & 1U << values->type))
        return xt_fail(error, XT_ERROR_REFUSED, "encoding %d is not supported for %s; rewrite the file with another",
                       encoding, xt_parquet_type_name(values->type));
    values->cursor = xt_cursor(bytes);
    values->is_transient = FALSE;
    values->scratch.len = 0;
    /* A page of nulls may have nothing usable here, so a failure waits until a value is asked for. */
    if (bytes.len == 0 || !encodings[encoding].open(values, bytes))
        values->next = next_of_none;
    return TRUE;
}

gboolean xt_parquet_values_skip(XtParquetValues *values, guint64 count)
{
    XtView skipped;

    if (values->next == next_fixed)
        return xt_cursor_skip(&values->cursor, count * values->width, NULL);
    for (; count > 0; count--) {
        if (!values->next(values, &skipped))
            return FALSE;
    }
    return TRUE;
}

void xt_parquet_values_clear(XtParquetValues *values)
{
    xt_buffer_clear(&values->scratch);
    xt_buffer_clear(&values->dictionary);
    g_clear_pointer(&values->dictionary_offsets, g_free);
}
