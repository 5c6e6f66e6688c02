#include "xt-paimon-stats.h"

#include <math.h>

#include "xt-paimon-row.h"

#define MICRO_DIGITS 6

typedef struct {
    const XtPaimonEntry *entry;
    XtFileFormat format;
    XtPaimonRow min, max;
    XtArena *arena;
} Source;

/* Returns: FALSE if the bounds prove nothing. */
static gboolean settle_bounds(const XtPaimonType *type, XtFileFormat format, XtStat *stat)
{
    switch (type->type.kind) {
    case XT_TYPE_FLOAT:
    case XT_TYPE_DOUBLE:
        /* Writers differ on which zero is the lesser. */
        if (stat->min.real == 0 || stat->max.real == 0)
            stat->known |= XT_STAT_LOOSE;
        if (stat->min.real == 0)
            stat->min.real = -0.0;
        if (stat->max.real == 0)
            stat->max.real = 0.0;
        return !isnan(stat->min.real) && !isnan(stat->max.real);
    case XT_TYPE_TIMESTAMP:
        /* ORC keeps these in milliseconds, and in the writer's time zone. */
        return format != XT_FORMAT_ORC && type->size <= MICRO_DIGITS;
    case XT_TYPE_STRING:
    case XT_TYPE_BINARY:
        /* They may be cut, with the maximum's last character raised. Raised into a surrogate, it became "?". */
        stat->known |= XT_STAT_LOOSE;
        return !xt_view_has_suffix(stat->max.bytes, "?");
    default:
        return TRUE;
    }
}

static void read_column(const Source *source, guint index, const XtPaimonType *type, XtStat *stat)
{
    XtNullable min, max;
    XtStat bounds;

    if (source->entry->null_counts.len == source->min.count * sizeof(gint64)) {
        gint64 nulls;

        memcpy(&nulls, source->entry->null_counts.data + index * sizeof nulls, sizeof nulls);
        if (nulls >= 0 && nulls <= source->entry->rows)
            *stat = (XtStat){ .nulls = nulls, .known = XT_STAT_NULLS };
    }
    if (!xt_paimon_row_get(&source->min, index, type, &min) || !xt_paimon_row_get(&source->max, index, type, &max) ||
        min.is_null || max.is_null)
        return;
    bounds = (XtStat){ .min = min.value, .max = max.value, .known = XT_STAT_MIN | XT_STAT_MAX };
    if (!settle_bounds(type, source->format, &bounds) || xt_value_compare(&type->type, &bounds.min, &bounds.max) > 0)
        return;
    stat->min = xt_value_copy(&type->type, &bounds.min, source->arena);
    stat->max = xt_value_copy(&type->type, &bounds.max, source->arena);
    stat->known |= bounds.known;
}

static guint count_names(XtView names)
{
    guint count = 0;

    for (gsize i = 0; i < names.len; i++)
        count += names.text[i] == '\0';
    return count;
}

/* Names come in the schema's order, as a rule, so the search goes on from @start. Returns: the position, or -1. */
static gint find_position(const XtField *root, const char *name, guint start)
{
    for (guint i = 0; i < root->child_count; i++) {
        guint position = (start + i) % root->child_count;

        if (g_str_equal(root->children[position]->name, name))
            return (gint)position;
    }
    return -1;
}

void xt_paimon_stats_read(const XtPaimonEntry *entry, const XtPaimonLayout *layout, XtBatch *batch, XtFile *file)
{
    const XtField *root = layout->written->fields->root;
    XtView names = entry->stats_columns.data ? entry->stats_columns : entry->written_columns;
    guint count = names.data ? count_names(names) : root->child_count;
    Source source = { .entry = entry, .format = file->format, .arena = &batch->arena };
    XtStat *stats = xt_batch_add_stats(batch, file);
    const char *name = names.text;
    gint position = -1;

    for (guint i = 0; i < layout->absent->len; i++)
        stats[g_array_index(layout->absent, gint, i)] = (XtStat){ .nulls = entry->rows, .known = XT_STAT_NULLS };
    if (!xt_paimon_row_open(entry->min_values, &source.min) || !xt_paimon_row_open(entry->max_values, &source.max) ||
        source.min.count != count || source.max.count != count)
        return;
    for (guint i = 0; i < count; i++) {
        const XtField *field;

        position = name ? find_position(root, name, (guint)(position + 1)) : (gint)i;
        if (name)
            name += strlen(name) + 1;
        field = position >= 0 ? layout->now[position] : NULL;
        if (field && field->column >= 0)
            read_column(&source, i, xt_paimon_schema_type(layout->written, root->children[position]),
                        &stats[field->column]);
    }
}
