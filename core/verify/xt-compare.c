#include "xt-compare.h"

#include "xt-count.h"
#include "xt-pairing.h"

/* Where every file agrees, so does every partition. So only partitions with a differing file are added up. */
#define MAX_PARTITIONS_ADDED_UP 1000

typedef struct {
    gint64 rows[2]; /* in the source, and in the target */
} Sum;

typedef struct {
    XtPairing *pairing;
    XtFindings *findings;
    GHashTable *sums; /* by partition */
    XtBuffer partition;
} Comparison;

static const char *partition_of(Comparison *comparison, const XtLedgerEntry *entry, gboolean is_in_target)
{
    comparison->partition.len = 0;
    xt_pairing_put_shared_partition(comparison->pairing, &entry->file, is_in_target, &comparison->partition);
    return xt_buffer_text(&comparison->partition);
}

static void suspect(Comparison *comparison, const XtLedgerEntry *entry, gboolean is_in_target)
{
    const char *partition = entry ? partition_of(comparison, entry, is_in_target) : "";

    if (*partition && g_hash_table_size(comparison->sums) < MAX_PARTITIONS_ADDED_UP &&
        !g_hash_table_contains(comparison->sums, partition))
        g_hash_table_insert(comparison->sums, g_strdup(partition), g_new0(Sum, 1));
}

/* Returns: whether the two count the same rows in the same partition. */
static gboolean compare_entries(const Comparison *comparison, const XtLedgerEntry *source, const XtLedgerEntry *target)
{
    const char *path = target->file.path.text;
    /* An audit has already held the target's entry against the file. */
    XtFindings *unless_audited = target->layout ? NULL : comparison->findings;
    gboolean rows_differ = source->file.rows != target->file.rows && source->file.rows >= 0 && target->file.rows >= 0;
    gboolean masks_differ = !xt_digest_equal(source->mask, target->mask);

    if (source->file.size != target->file.size)
        xt_findings_add(unless_audited, XT_FAULT_FILE_SIZE, path, NULL,
                        "it is listed with %" G_GINT64_FORMAT " bytes, but with %" G_GINT64_FORMAT " in the source",
                        target->file.size, source->file.size);
    if (rows_differ)
        xt_findings_add(unless_audited, XT_FAULT_ROW_COUNT, path, NULL,
                        "it is listed with %" G_GINT64_FORMAT " rows, but with %" G_GINT64_FORMAT " in the source",
                        target->file.rows, source->file.rows);
    if (masks_differ)
        xt_findings_add(comparison->findings, XT_FAULT_DELETES, path, NULL,
                        "%" G_GUINT64_FORMAT " of its rows are deleted, but %" G_GUINT64_FORMAT "%s in the source",
                        target->deleted, source->deleted, target->deleted == source->deleted ? " others" : "");
    if (source->layout && target->layout)
        xt_pairing_check_columns(comparison->pairing, source, target);
    return xt_pairing_check_partition(comparison->pairing, &source->file, &target->file) && !rows_differ &&
           !masks_differ;
}

static gboolean compare_place(const XtLedgerEntry *source, const XtLedgerEntry *target, gboolean is_repeat,
                              gpointer data, GError **error)
{
    Comparison *comparison = data;

    if (source && target && compare_entries(comparison, source, target))
        return TRUE;
    if (source && !target && !is_repeat)
        xt_findings_add(comparison->findings, XT_FAULT_MISSING_FILE, source->file.path.text, NULL,
                        "only the source lists it");
    if (target && !source && !is_repeat)
        xt_findings_add(comparison->findings, XT_FAULT_EXTRA_FILE, target->file.path.text, NULL,
                        "the source does not list it");
    suspect(comparison, source, FALSE);
    suspect(comparison, target, TRUE);
    return TRUE;
}

static void add_up(Comparison *comparison, const XtLedgerEntry *entry, gboolean is_in_target)
{
    Sum *sum = entry ? g_hash_table_lookup(comparison->sums, partition_of(comparison, entry, is_in_target)) : NULL;

    if (sum)
        xt_count_add(&sum->rows[is_in_target], xt_ledger_live_rows(entry));
}

static gboolean add_up_place(const XtLedgerEntry *source, const XtLedgerEntry *target, gboolean is_repeat,
                             gpointer data, GError **error)
{
    add_up(data, source, FALSE);
    add_up(data, target, TRUE);
    return TRUE;
}

static void report_sum(gpointer partition, gpointer value, gpointer findings)
{
    const Sum *sum = value;

    if (sum->rows[0] != sum->rows[1] && sum->rows[0] >= 0 && sum->rows[1] >= 0)
        xt_findings_add(findings, XT_FAULT_PARTITION_ROWS, NULL, NULL,
                        "the partition %s has %" G_GINT64_FORMAT " rows, but %" G_GINT64_FORMAT " in the source",
                        (const char *)partition, sum->rows[1], sum->rows[0]);
}

gboolean xt_compare(const XtLedger *source, const XtLedger *target, XtFindings *findings, GError **error)
{
    g_autoptr(XtPairing) pairing = xt_pairing_new(source->snapshot, target->snapshot->table, findings);
    g_autoptr(GHashTable) sums = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    Comparison comparison = { pairing, findings, sums };
    gboolean done = xt_ledgers_walk(source, target, compare_place, &comparison, error) &&
                    (g_hash_table_size(sums) == 0 || xt_ledgers_walk(source, target, add_up_place, &comparison, error));

    g_hash_table_foreach(sums, report_sum, findings);
    xt_buffer_clear(&comparison.partition);
    return done;
}
