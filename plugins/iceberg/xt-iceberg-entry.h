/* xt-iceberg-entry.h: one entry of a manifest, as it is read and written. It owns nothing. */
#pragma once
#include "xt-avro-decode.h"
#include "xt-iceberg-list.h"

/* The columns of a position delete file. */
#define XT_ICEBERG_PATH_ID 2147483546
#define XT_ICEBERG_POSITION_ID 2147483545

typedef enum {
    XT_ICEBERG_DATA,
    XT_ICEBERG_POSITION_DELETES,
    XT_ICEBERG_EQUALITY_DELETES,
} XtIcebergContent;

/* The maps from a field id to a count or bound, in a manifest's order. */
typedef enum {
    XT_ICEBERG_SIZES,
    XT_ICEBERG_VALUES,
    XT_ICEBERG_NULLS,
    XT_ICEBERG_NANS,
    XT_ICEBERG_LOWER,
    XT_ICEBERG_UPPER,
    XT_ICEBERG_METRIC_COUNT,
} XtIcebergMetric;

/* An absent number is -1, and an absent view has no `.data`. Maps and lists stay in their Avro encoding, which is
 * valid; XtIcebergItems steps through them. */
typedef struct {
    gint64 status; /* XtIcebergStatus */
    gint64 snapshot_id, sequence, file_sequence;
    gint64 content; /* XtIcebergContent */
    XtView path, format;
    const XtNullable *partition; /* a value for each field of the spec */
    gint64 rows, size;
    XtView metrics[XT_ICEBERG_METRIC_COUNT];
    XtView key_metadata, split_offsets, equality_ids;
    gint64 sort_order, first_row_id;
    XtView referenced; /* these three: the data file of a deletion vector, and where its blob lies */
    gint64 offset, length;

    guint64 position; /* in the manifest that it was read from */
} XtIcebergEntry;

static inline XtIcebergEntry xt_iceberg_entry(void)
{
    return (XtIcebergEntry){
        .snapshot_id = -1,
        .sequence = -1,
        .file_sequence = -1,
        .rows = -1,
        .size = -1,
        .sort_order = -1,
        .first_row_id = -1,
        .offset = -1,
        .length = -1,
    };
}

#define XT_ICEBERG_PUFFIN "PUFFIN"
#define XT_ICEBERG_PUFFIN_MAGIC "PFA1"

static inline const char *xt_iceberg_format_name(XtFileFormat format)
{
    return format == XT_FORMAT_PARQUET ? "PARQUET" : format == XT_FORMAT_ORC ? "ORC" : "AVRO";
}

static inline gboolean xt_iceberg_entry_has_format(const XtIcebergEntry *entry, const char *name)
{
    return entry->format.len == strlen(name) && g_ascii_strncasecmp(entry->format.text, name, entry->format.len) == 0;
}

typedef struct {
    XtCursor cursor;
    gint64 left; /* in the current block */
} XtIcebergItems;

static inline XtIcebergItems xt_iceberg_items(XtView encoded)
{
    return (XtIcebergItems){ .cursor = xt_cursor(encoded) };
}

/* Gives the next number of a list, or key of a map. Returns: FALSE at the end. */
static inline gboolean xt_iceberg_items_next(XtIcebergItems *items, gint64 *key)
{
    gint64 size;

    if (items->left == 0) {
        if (xt_cursor_left(&items->cursor) == 0 || !xt_avro_read_long(&items->cursor, &items->left, NULL) ||
            items->left == 0 || (items->left < 0 && !xt_avro_read_long(&items->cursor, &size, NULL)))
            return FALSE;
        items->left = ABS(items->left);
    }
    items->left--;
    return xt_avro_read_long(&items->cursor, key, NULL);
}

static inline gboolean xt_iceberg_items_next_count(XtIcebergItems *items, gint64 *key, gint64 *count)
{
    return xt_iceberg_items_next(items, key) && xt_avro_read_long(&items->cursor, count, NULL);
}

static inline gboolean xt_iceberg_items_next_bound(XtIcebergItems *items, gint64 *key, XtView *bound)
{
    return xt_iceberg_items_next(items, key) && xt_avro_read_bytes(&items->cursor, bound, NULL);
}
