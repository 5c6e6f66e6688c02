#include "xt-paimon-section.h"

#include "xt-paimon-row.h"

typedef struct {
    XtPaimonPart part;
    const XtPaimonColumns *key;
    XtNullable *min, *max;
} Range;

static int compare_keys(const XtPaimonColumns *key, const XtNullable *a, const XtNullable *b)
{
    for (guint i = 0; i < key->count; i++) {
        int order = a[i].is_null || b[i].is_null ? b[i].is_null - a[i].is_null
                                                 : xt_value_compare(&key->types[i]->type, &a[i].value, &b[i].value);

        if (order)
            return order;
    }
    return 0;
}

static int compare_ranges(gconstpointer a, gconstpointer b)
{
    const Range *left = a, *right = b;

    return compare_keys(left->key, left->min, right->min);
}

static int compare_names(gconstpointer a, gconstpointer b)
{
    return xt_view_compare(((const XtPaimonPart *)a)->entry->name, ((const XtPaimonPart *)b)->entry->name);
}

/* Returns: FALSE if the entry does not tell its range. */
static gboolean read_range(const XtPaimonVersion *version, Range *range, XtArena *arena)
{
    const XtPaimonEntry *entry = range->part.entry;
    const XtPaimonLayout *layout = xt_paimon_version_layout(version, entry->schema_id, NULL);
    const XtPaimonColumns *written = layout ? &layout->written->bucket_key : NULL;

    if (!written || layout->cast || written->count != range->key->count)
        return FALSE;
    for (guint i = 0; i < written->count; i++) {
        if (written->fields[i]->id != range->key->fields[i]->id)
            return FALSE;
    }
    range->min = xt_arena_new0(arena, XtNullable, written->count);
    range->max = xt_arena_new0(arena, XtNullable, written->count);
    return xt_paimon_row_read(entry->min_key, written->types, written->count, range->min) &&
           xt_paimon_row_read(entry->max_key, written->types, written->count, range->max) &&
           compare_keys(range->key, range->min, range->max) <= 0;
}

/* Whether the levels alone prove that no key is live twice, in which case Paimon's readers merge nothing either. */
static gboolean is_merged(const XtPaimonRules *rules, const XtPaimonPart *parts, guint count)
{
    gboolean any_levels = rules->has_vectors || rules->engine == XT_PAIMON_KEEP_FIRST;

    for (guint i = 0; rules->engine != XT_PAIMON_KEEP_ALL && i < count; i++) {
        const XtPaimonEntry *entry = parts[i].entry;

        if (entry->level == 0 || entry->retractions > 0 || (!any_levels && entry->level != parts[0].entry->level))
            return FALSE;
    }
    return TRUE;
}

static void add_section(GArray *sections, const XtPaimonVersion *version, XtPaimonPart *parts, guint count,
                        gboolean needs_merge)
{
    XtPaimonSection section = { parts, count, needs_merge };
    g_auto(XtBuffer) text = { 0 };

    qsort(parts, count, sizeof *parts, compare_names);
    xt_buffer_put(&text, &version->rules->digest, sizeof(XtDigest));
    xt_buffer_put_byte(&text, needs_merge);
    for (guint i = 0; i < count; i++) {
        const XtPaimonVector *vector = parts[i].vector;

        xt_paimon_put_place(&text, parts[i].entry->partition, parts[i].entry->bucket, parts[i].entry->name);
        xt_buffer_put_byte(&text, '\0');
        if (vector)
            xt_buffer_printf(&text, "%s %" G_GINT64_FORMAT, vector->index_name.text, vector->offset);
    }
    section.digest = xt_digest(xt_buffer_view(&text));
    g_array_append_val(sections, section);
}

static void add_overlapping(GArray *sections, const XtPaimonVersion *version, XtPaimonPart *parts, guint count)
{
    add_section(sections, version, parts, count, count > 1 || parts[0].entry->retractions != 0);
}

static void split_by_key(GArray *sections, const XtPaimonVersion *version, XtPaimonPart *parts, guint count)
{
    g_auto(XtArena) arena = { 0 };
    Range *ranges = xt_arena_new0(&arena, Range, count);
    const XtPaimonColumns *key = &version->schema->bucket_key;
    const XtNullable *end;
    guint start = 0;

    for (guint i = 0; i < count; i++) {
        ranges[i] = (Range){ .part = parts[i], .key = key };
        if (!read_range(version, &ranges[i], &arena)) {
            add_overlapping(sections, version, parts, count);
            return;
        }
    }
    qsort(ranges, count, sizeof *ranges, compare_ranges);
    end = ranges[0].max;
    for (guint i = 0; i < count; i++) {
        if (compare_keys(key, ranges[i].min, end) > 0) {
            add_overlapping(sections, version, parts + start, i - start);
            start = i;
        }
        if (compare_keys(key, ranges[i].max, end) > 0)
            end = ranges[i].max;
        parts[i] = ranges[i].part;
    }
    add_overlapping(sections, version, parts + start, count - start);
}

GArray *xt_paimon_sections(const XtPaimonVersion *version, XtPaimonPart *parts, guint count)
{
    GArray *sections = g_array_new(FALSE, FALSE, sizeof(XtPaimonSection));

    if (!is_merged(version->rules, parts, count)) {
        split_by_key(sections, version, parts, count);
        return sections;
    }
    for (guint i = 0; i < count; i++)
        add_section(sections, version, parts + i, 1, FALSE);
    return sections;
}
