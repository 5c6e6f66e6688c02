#include "xt-audit.h"

#include <math.h>

#include "xt-bitmap.h"
#include "xt-io.h"
#include "xt-statistics.h"
#include "xt-wording.h"

struct XtAudit {
    XtJob *job;
    const XtTable *table;
    XtFindings *findings;
    GMutex lock;
    GHashTable *bindings; /* by key */
};

XtAudit *xt_audit_new(XtJob *job, const XtTable *table, XtFindings *findings)
{
    XtAudit *audit = g_new(XtAudit, 1);

    *audit = (XtAudit){ job, table, findings, .bindings = xt_bindings_new() };
    g_mutex_init(&audit->lock);
    return audit;
}

void xt_audit_free(XtAudit *audit)
{
    g_hash_table_unref(audit->bindings);
    g_mutex_clear(&audit->lock);
    g_free(audit);
}

static const char *without_location(const GError *failure, const XtFile *file)
{
    return g_str_has_prefix(failure->message, file->path.text) && failure->message[file->path.len] == ':'
               ? failure->message + file->path.len + strlen(": ")
               : failure->message;
}

/* Takes @failure. Returns: whether it is the file's fault, and not the store's. */
static gboolean blame_file(const XtAudit *audit, const XtFile *file, GError *failure, GError **error)
{
    g_autoptr(GError) owned = failure;

    if (xt_error_is(failure, XT_ERROR_NOT_FOUND))
        xt_findings_add(audit->findings, XT_FAULT_MISSING_DATA, file->path.text, NULL, "it is listed, but not there");
    else if (xt_error_is(failure, XT_ERROR_CORRUPT) || xt_error_is(failure, XT_ERROR_REFUSED))
        xt_findings_add(audit->findings, XT_FAULT_BROKEN_DATA, file->path.text, NULL, "%s",
                        without_location(failure, file));
    else
        g_propagate_error(error, g_steal_pointer(&owned));
    return owned != NULL;
}

/* @footer: (out): NULL if the file has none to read. */
static gboolean open_file(const XtAudit *audit, const XtFile *file, XtFooter **footer, GError **error)
{
    XtFile unsized = *file;
    GError *failure = NULL;
    XtEntry entry = { .size = file->size };

    /* A store takes a given size on trust. */
    unsized.size = -1;
    if (file->format == XT_FORMAT_PARQUET ? !(*footer = xt_footer_open(audit->job, &unsized, &failure))
                                          : !xt_io_stat(audit->job, file->path.text, &entry, &failure))
        return blame_file(audit, file, failure, error);
    if (*footer)
        entry.size = (gint64)(*footer)->reader.size;
    if (entry.size != file->size)
        xt_findings_add(audit->findings, XT_FAULT_FILE_SIZE, file->path.text, NULL,
                        "it is listed with %" G_GINT64_FORMAT " bytes, and has %" G_GINT64_FORMAT, file->size,
                        entry.size);
    return TRUE;
}

gboolean xt_audit_count_rows(XtAudit *audit, XtFile *file, GError **error)
{
    g_autoptr(XtFooter) footer = NULL;
    GError *failure = NULL;

    if (file->format != XT_FORMAT_PARQUET)
        return TRUE;
    if (!(footer = xt_footer_open(audit->job, file, &failure)))
        return blame_file(audit, file, failure, error);
    file->rows = footer->parquet->n_rows;
    return TRUE;
}

static gboolean starts_with(XtView text, XtView start)
{
    return text.len >= start.len && xt_view_equal(xt_view_slice(text, 0, start.len), start);
}

/* Whether the footer's @bound may have been cut from a value that is no further out than @claim. */
static gboolean may_be_cut_from(const XtType *type, const XtValue *bound, const XtValue *claim, gboolean is_upper)
{
    XtView kept = bound->bytes;

    if (xt_type_holds(type) == XT_HOLDS_INTEGER) /* rounded from nanoseconds */
        return (is_upper ? claim->integer + 1 : claim->integer - 1) == bound->integer;
    if (xt_type_holds(type) != XT_HOLDS_BYTES)
        return FALSE;
    /* A cut maximum has its last character raised. */
    while (is_upper && kept.len > 0 && (kept.data[--kept.len] & 0xc0) == 0x80 && type->kind == XT_TYPE_STRING)
        continue;
    return kept.len > 0 && claim->bytes.len > kept.len && starts_with(claim->bytes, kept);
}

static void check_bound(const XtAudit *audit, const XtFile *file, const XtField *column, const XtStat *actual,
                        gboolean is_upper)
{
    const XtStat *claimed = &file->stats[column->column];
    const XtValue *claim = is_upper ? &claimed->max : &claimed->min, *bound = is_upper ? &actual->max : &actual->min;
    g_autofree char *claim_text = NULL, *bound_text = NULL;
    int order;

    if (!(claimed->known & actual->known & (is_upper ? XT_STAT_MAX : XT_STAT_MIN)))
        return;
    order = xt_statistics_compare_bounds(&column->type, claim, bound);
    if ((is_upper ? order >= 0 : order <= 0) ||
        (actual->known & XT_STAT_LOOSE && may_be_cut_from(&column->type, bound, claim, is_upper)))
        return;
    claim_text = xt_wording_value(&column->type, claim);
    bound_text = xt_wording_value(&column->type, bound);
    xt_findings_add(audit->findings, XT_FAULT_BOUND, file->path.text, column->path,
                    "the %s of %s is listed as %s, but the file holds %s, so filters lose rows",
                    is_upper ? "maximum" : "minimum", column->path, claim_text, bound_text);
}

static void check_statistics(const XtAudit *audit, const XtFile *file, const XtFile *actual)
{
    const XtSchema *schema = audit->table->schema;

    for (guint i = 0; file->stats && actual->rows > 0 && i < schema->column_count; i++) {
        const XtField *column = schema->columns[i];
        const XtStat *claimed = &file->stats[i], *found = &actual->stats[i];

        check_bound(audit, file, column, found, FALSE);
        check_bound(audit, file, column, found, TRUE);
        if (claimed->known & found->known & XT_STAT_NULLS && claimed->nulls != found->nulls)
            xt_findings_add(audit->findings, XT_FAULT_NULL_COUNT, file->path.text, column->path,
                            "%s is listed with %" G_GINT64_FORMAT " nulls, and has %" G_GINT64_FORMAT, column->path,
                            claimed->nulls, found->nulls);
        if (claimed->known & found->known & XT_STAT_NANS && claimed->nans == 0 && found->nans > 0)
            xt_findings_add(audit->findings, XT_FAULT_BOUND, file->path.text, column->path,
                            "%s is listed without NaN, but the file holds some, so filters lose rows", column->path);
    }
}

static void check_partition(const XtAudit *audit, const XtFile *actual)
{
    gint position = xt_statistics_find_contradiction(actual);
    g_autofree char *text = NULL;
    const XtPartitionField *field;

    if (position < 0)
        return;
    field = &actual->spec->fields[position];
    text = xt_wording_partition_field(field, &actual->partition[position]);
    xt_findings_add(audit->findings, XT_FAULT_PARTITION_VALUE, actual->path.text, field->source->path,
                    "it is listed in the partition %s, but holds other values of %s", text, field->source->path);
}

static void check_rows(const XtAudit *audit, XtFile *file, gint64 rows)
{
    if (file->rows < 0)
        file->rows = rows;
    if (file->rows != rows)
        xt_findings_add(audit->findings, XT_FAULT_ROW_COUNT, file->path.text, NULL,
                        "it is listed with %" G_GINT64_FORMAT " rows, and has %" G_GINT64_FORMAT, file->rows, rows);
    if (file->mask && xt_bitmap_maximum(file->mask) >= (guint64)rows)
        xt_findings_add(audit->findings, XT_FAULT_DELETES, file->path.text, NULL,
                        "its row %" G_GUINT64_FORMAT " is deleted, but it has only %" G_GINT64_FORMAT,
                        xt_bitmap_maximum(file->mask), rows);
}

gboolean xt_audit_file(XtAudit *audit, XtFile *file, const XtLayout **layout, GError **error)
{
    g_autoptr(XtFooter) footer = NULL;
    g_autoptr(GError) failure = NULL;
    g_auto(XtArena) arena = { 0 };
    const XtBinding *binding;
    XtFile actual = *file;

    *layout = NULL;
    if (!open_file(audit, file, &footer, error))
        return FALSE;
    if (!footer)
        return TRUE;
    check_rows(audit, file, footer->parquet->n_rows);
    g_mutex_lock(&audit->lock);
    binding = xt_bindings_find(audit->bindings, footer, audit->table, file->written_schema, &failure);
    g_mutex_unlock(&audit->lock);
    if (!binding) {
        xt_findings_add(audit->findings, XT_FAULT_COLUMN_ID, file->path.text, NULL, "%s",
                        without_location(failure, file));
        return TRUE;
    }
    *layout = &binding->layout;
    actual.stats = xt_arena_new0(&arena, XtStat, audit->table->schema->column_count);
    xt_statistics_read(footer, binding, audit->table->schema, &actual, &arena);
    check_partition(audit, &actual);
    xt_statistics_add_partition(&actual);
    check_statistics(audit, file, &actual);
    return TRUE;
}
