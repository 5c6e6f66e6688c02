#include "xt-iceberg-tally.h"

#include "xt-iceberg-value.h"

/* Only a false count gets there, and a few such can still be added up. */
#define MOST_ROWS ((gint64)1 << 60)

typedef struct {
    XtValue value;
    XtBuffer bytes; /* that the value points to */
} Extreme;

typedef struct {
    gboolean has_null, has_nan, has_bounds;
    Extreme lower, upper;
} Range;

struct XtIcebergTally {
    const XtIcebergSpec *spec;
    gint64 files[XT_ICEBERG_STATUS_COUNT];
    gint64 rows[XT_ICEBERG_STATUS_COUNT];
    gint64 min_sequence;
    Range *ranges;
};

XtIcebergTally *xt_iceberg_tally_new(const XtIcebergSpec *spec)
{
    XtIcebergTally *tally = g_new0(XtIcebergTally, 1);

    tally->spec = spec;
    tally->min_sequence = G_MAXINT64;
    tally->ranges = g_new0(Range, spec->count);
    return tally;
}

void xt_iceberg_tally_free(XtIcebergTally *tally)
{
    for (guint i = 0; i < tally->spec->count; i++) {
        xt_buffer_clear(&tally->ranges[i].lower.bytes);
        xt_buffer_clear(&tally->ranges[i].upper.bytes);
    }
    g_free(tally->ranges);
    g_free(tally);
}

static void extreme_set(Extreme *extreme, const XtType *type, const XtValue *value)
{
    extreme->value = *value;
    if (xt_type_holds(type) != XT_HOLDS_BYTES)
        return;
    extreme->bytes.len = 0;
    xt_buffer_put_view(&extreme->bytes, value->bytes);
    extreme->value.bytes = xt_buffer_view(&extreme->bytes);
}

static void range_widen(Range *range, const XtType *type, const XtValue *value)
{
    if (!range->has_bounds || xt_value_compare(type, value, &range->lower.value) < 0)
        extreme_set(&range->lower, type, value);
    if (!range->has_bounds || xt_value_compare(type, value, &range->upper.value) > 0)
        extreme_set(&range->upper, type, value);
    range->has_bounds = TRUE;
}

static gint64 add_rows(gint64 sum, gint64 rows)
{
    return MIN(sum + CLAMP(rows, 0, MOST_ROWS), MOST_ROWS);
}

void xt_iceberg_tally_add(XtIcebergTally *tally, const XtIcebergEntry *entry)
{
    tally->files[entry->status]++;
    tally->rows[entry->status] = add_rows(tally->rows[entry->status], entry->rows);
    if (entry->status != XT_ICEBERG_DELETED && entry->sequence >= 0)
        tally->min_sequence = MIN(tally->min_sequence, entry->sequence);
    for (guint i = 0; i < tally->spec->count; i++) {
        const XtType *type = &tally->spec->fields[i].type;

        if (entry->partition[i].is_null)
            tally->ranges[i].has_null = TRUE;
        else if (xt_iceberg_value_is_nan(type, &entry->partition[i].value))
            tally->ranges[i].has_nan = TRUE;
        else
            range_widen(&tally->ranges[i], type, &entry->partition[i].value);
    }
}

void xt_iceberg_tally_merge(XtIcebergTally *tally, const XtIcebergTally *other)
{
    for (guint status = 0; status < XT_ICEBERG_STATUS_COUNT; status++) {
        tally->files[status] += other->files[status];
        tally->rows[status] = add_rows(tally->rows[status], other->rows[status]);
    }
    tally->min_sequence = MIN(tally->min_sequence, other->min_sequence);
    for (guint i = 0; i < tally->spec->count; i++) {
        const Range *range = &other->ranges[i];

        tally->ranges[i].has_null |= range->has_null;
        tally->ranges[i].has_nan |= range->has_nan;
        if (!range->has_bounds)
            continue;
        range_widen(&tally->ranges[i], &tally->spec->fields[i].type, &range->lower.value);
        range_widen(&tally->ranges[i], &tally->spec->fields[i].type, &range->upper.value);
    }
}

void xt_iceberg_tally_describe(const XtIcebergTally *tally, XtIcebergManifest *manifest)
{
    guint8 room[XT_ICEBERG_VALUE_ROOM];

    memcpy(manifest->files, tally->files, sizeof tally->files);
    memcpy(manifest->rows, tally->rows, sizeof tally->rows);
    manifest->min_sequence = MIN(manifest->sequence, tally->min_sequence);
    manifest->summary_count = tally->spec->count;
    manifest->summaries = xt_arena_new0(&manifest->arena, XtIcebergSummary, manifest->summary_count);
    for (guint i = 0; i < tally->spec->count; i++) {
        const XtType *type = &tally->spec->fields[i].type;
        const Range *range = &tally->ranges[i];
        XtIcebergSummary *summary = &manifest->summaries[i];

        summary->has_null = range->has_null;
        summary->has_nan = range->has_nan;
        if (!range->has_bounds)
            continue;
        summary->lower = xt_arena_copy(&manifest->arena, xt_iceberg_value_encode(type, &range->lower.value, room));
        summary->upper = xt_arena_copy(&manifest->arena, xt_iceberg_value_encode(type, &range->upper.value, room));
    }
}
