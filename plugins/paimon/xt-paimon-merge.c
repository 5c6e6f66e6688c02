#include "xt-paimon-merge.h"

/* The limit of what is remembered, counted in dead rows, which take two bytes at most. */
#define REMEMBERED_ROWS ((guint64)16 << 20)
#define ROWS_PER_REMEMBERED_FILE 128

#define ADVICE XT_PAIMON_COMPACT_ADVICE ", or pass --view read-optimized to sync only what is compacted"

enum {
    KIND_INSERT,
    KIND_UPDATE_BEFORE,
    KIND_UPDATE_AFTER,
    KIND_DELETE,
};

struct XtPaimonMerger {
    GMutex lock;
    GHashTable *masks; /* from the digest of a section, as GBytes, to an array of its masks */
    guint64 weight;
};

/* The best row so far for one key. */
typedef struct {
    XtBitmap *dead; /* of its file */
    guint64 position;
    gint64 sequence;
    gboolean is_retraction;
    XtNullable fields[]; /* the sequence fields */
} Winner;

typedef struct {
    const XtPaimonRules *rules;
    XtKeyMerge *keys;
    XtArena arena; /* for the winners' sequence fields */

    /* Of the file being read: */
    const XtPaimonPart *part;
    XtBitmap *dead;
    gboolean is_last; /* no file that follows shares a key with it, so its keys need not be kept */
    guint64 rows;
} Merge;

/* Positive if a row with these members was written after @winner. */
static int compare_age(const XtPaimonRules *rules, const XtNullable *fields, gint64 sequence, gboolean is_retraction,
                       const Winner *winner)
{
    for (guint i = 0; i < rules->sequence->len; i++) {
        const XtField *field = rules->sequence->pdata[i];
        int order = winner->fields[i].is_null - fields[i].is_null;

        if (!fields[i].is_null && !winner->fields[i].is_null)
            order = rules->descending ? xt_value_compare(&field->type, &winner->fields[i].value, &fields[i].value)
                                      : xt_value_compare(&field->type, &fields[i].value, &winner->fields[i].value);
        if (order)
            return order;
    }
    if (sequence != winner->sequence)
        return sequence > winner->sequence ? 1 : -1;
    return winner->is_retraction - is_retraction;
}

static void crown(Merge *merge, Winner *winner, const XtRow *row, const XtNullable *values, gboolean is_retraction)
{
    winner->dead = merge->dead;
    winner->position = row->position;
    winner->sequence = values[XT_PAIMON_QUERY_SEQUENCE].value.integer;
    winner->is_retraction = is_retraction;
    for (guint i = 0; i < merge->rules->sequence->len; i++) {
        const XtField *field = merge->rules->sequence->pdata[i];
        const XtNullable *value = &values[XT_PAIMON_QUERY_FIELDS + i];

        winner->fields[i].is_null = value->is_null != FALSE;
        if (!value->is_null)
            winner->fields[i].value = xt_value_copy(&field->type, &value->value, &merge->arena);
    }
}

static gboolean merge_row(const XtRow *row, gpointer data, GError **error)
{
    Merge *merge = data;
    const XtPaimonRules *rules = merge->rules;
    const XtNullable *values = row->values + merge->part->layout->query.key_count;
    const XtNullable *kind = &values[XT_PAIMON_QUERY_KIND], *sequence = &values[XT_PAIMON_QUERY_SEQUENCE];
    gboolean is_retraction, is_new = FALSE;
    Winner *winner;

    merge->rows++;
    if (kind->is_null || sequence->is_null || kind->value.integer < KIND_INSERT || kind->value.integer > KIND_DELETE)
        return xt_fail(error, XT_ERROR_CORRUPT, "%s has a row with no valid _SEQUENCE_NUMBER or _VALUE_KIND",
                       merge->part->path.text);
    if (merge->part->mask && xt_bitmap_contains(merge->part->mask, row->position))
        return TRUE;
    is_retraction = kind->value.integer == KIND_UPDATE_BEFORE || kind->value.integer == KIND_DELETE;
    if (is_retraction)
        xt_bitmap_add(merge->dead, row->position);
    if (is_retraction && rules->ignores_retractions)
        return TRUE;
    winner =
        merge->is_last ? xt_key_merge_find(merge->keys, row->key) : xt_key_merge_add(merge->keys, row->key, &is_new);
    if (!winner)
        return TRUE;
    if (!is_new) {
        int age = compare_age(rules, values + XT_PAIMON_QUERY_FIELDS, sequence->value.integer, is_retraction, winner);

        if ((age >= 0) == (rules->engine == XT_PAIMON_KEEP_FIRST)) {
            xt_bitmap_add(merge->dead, row->position);
            return TRUE;
        }
        xt_bitmap_add(winner->dead, winner->position);
    }
    crown(merge, winner, row, values, is_retraction);
    return TRUE;
}

static gboolean merge_file(Merge *merge, XtJob *job, const XtPaimonPart *part, XtBitmap *dead, GError **error)
{
    const XtRowQuery *query = &part->layout->query;
    XtFile file = { .path = part->path, .size = part->entry->size, .rows = part->entry->rows };

    file.spec = query->table->spec;
    merge->part = part;
    merge->dead = dead;
    merge->rows = 0;
    if (!xt_rows_read(job, query, &file, merge_row, merge, error))
        return FALSE;
    return merge->rows == (guint64)file.rows ||
           xt_fail(error, XT_ERROR_CORRUPT,
                   "%s has %" G_GUINT64_FORMAT " rows, but its manifest says %" G_GINT64_FORMAT, part->path.text,
                   merge->rows, file.rows);
}

/* The files of one level above 0 share no key. Those of the highest hold most rows, and are read last. */
static gboolean merge_files(const XtPaimonVersion *version, const XtPaimonSection *section, GPtrArray *masks,
                            GError **error)
{
    const XtPaimonRules *rules = version->rules;
    g_autoptr(XtKeyMerge) keys = xt_key_merge_new(sizeof(Winner) + rules->sequence->len * sizeof(XtNullable));
    const XtPaimonEntry *top = section->parts[0].entry;
    Merge merge = { .rules = rules, .keys = keys };
    gboolean merged = TRUE;

    for (guint i = 0; i < section->count; i++) {
        const XtPaimonEntry *entry = section->parts[i].entry;

        if (entry->level != top->level ? entry->level > top->level : entry->rows > top->rows)
            top = entry;
    }
    for (guint pass = 0; pass < 2; pass++) {
        merge.is_last = pass == 1;
        for (guint i = 0; merged && i < section->count; i++) {
            const XtPaimonEntry *entry = section->parts[i].entry;

            if (merge.is_last == (entry == top || (top->level > 0 && entry->level == top->level)))
                merged = merge_file(&merge, version->log->job, &section->parts[i], masks->pdata[i], error);
        }
    }
    xt_arena_clear(&merge.arena);
    return merged;
}

static gboolean check_mergeable(const XtPaimonRules *rules, const XtPaimonSection *section, GError **error)
{
    const char *example = section->parts[0].path.text;

    if (rules->engine == XT_PAIMON_COMBINE)
        return xt_fail(error, XT_ERROR_REFUSED,
                       "with merge-engine %s, rows of %s must be combined with others, so no file holds the result; %s",
                       rules->engine_name, example, ADVICE);
    if (rules->orders_by_snapshot)
        return xt_fail(error, XT_ERROR_REFUSED,
                       "rows of %s must be merged with others by sequence.snapshot-ordering, which xtkit cannot do; %s",
                       example, ADVICE);
    for (guint i = 0; i < section->count; i++) {
        if (section->parts[i].format != XT_FORMAT_PARQUET)
            return xt_fail(error, XT_ERROR_REFUSED,
                           "rows of %s must be merged by key, and xtkit reads keys only from Parquet; %s",
                           section->parts[i].path.text, ADVICE);
    }
    return TRUE;
}

/* Returns: (transfer full): a bitmap for each part, perhaps empty. */
static GPtrArray *compute_masks(const XtPaimonVersion *version, const XtPaimonSection *section, GError **error)
{
    g_autoptr(GPtrArray) masks = g_ptr_array_new_with_free_func((GDestroyNotify)xt_bitmap_unref);

    if (!check_mergeable(version->rules, section, error))
        return NULL;
    for (guint i = 0; i < section->count; i++) {
        XtPaimonPart *part = &section->parts[i];

        if (!xt_paimon_part_load_vector(version, part, error))
            return NULL;
        g_ptr_array_add(masks, part->mask ? xt_bitmap_copy(part->mask) : xt_bitmap_new());
    }
    return merge_files(version, section, masks, error) ? g_steal_pointer(&masks) : NULL;
}

static GPtrArray *recall(XtPaimonMerger *merger, GBytes *key)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&merger->lock);
    GPtrArray *masks = g_hash_table_lookup(merger->masks, key);

    return masks ? g_ptr_array_ref(masks) : NULL;
}

static void remember(XtPaimonMerger *merger, GBytes *key, GPtrArray *masks)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&merger->lock);

    if (merger->weight > REMEMBERED_ROWS) {
        g_hash_table_remove_all(merger->masks);
        merger->weight = 0;
    }
    for (guint i = 0; i < masks->len; i++)
        merger->weight += ROWS_PER_REMEMBERED_FILE + xt_bitmap_cardinality(masks->pdata[i]);
    g_hash_table_replace(merger->masks, g_bytes_ref(key), g_ptr_array_ref(masks));
}

gboolean xt_paimon_merger_mask(XtPaimonMerger *merger, const XtPaimonVersion *version, const XtPaimonSection *section,
                               GError **error)
{
    g_autoptr(GBytes) key = g_bytes_new(&section->digest, sizeof section->digest);
    g_autoptr(GPtrArray) masks = recall(merger, key);

    if (!masks) {
        masks = compute_masks(version, section, error);
        if (!masks)
            return FALSE;
        remember(merger, key, masks);
    }
    for (guint i = 0; i < section->count; i++) {
        xt_paimon_part_clear(&section->parts[i]);
        if (xt_bitmap_cardinality(masks->pdata[i]))
            section->parts[i].mask = xt_bitmap_ref(masks->pdata[i]);
    }
    return TRUE;
}

XtPaimonMerger *xt_paimon_merger_new(void)
{
    XtPaimonMerger *merger = g_new0(XtPaimonMerger, 1);

    g_mutex_init(&merger->lock);
    merger->masks = g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref,
                                          (GDestroyNotify)g_ptr_array_unref);
    return merger;
}

void xt_paimon_merger_free(XtPaimonMerger *merger)
{
    g_hash_table_unref(merger->masks);
    g_mutex_clear(&merger->lock);
    g_free(merger);
}
