#include "xt-inspection.h"

#include "xt-bitmap.h"
#include "xt-statistics.h"
#include "xt-survey-private.h"

/* The sample: this many files, then the first of each batch and one in so many. */
#define SAMPLE_ALL_UP_TO 1000
#define SAMPLE_ONE_IN 1024

struct XtInspection {
    XtJob *job;
    const XtTable *table;
    XtInspectFlags flags;
    gboolean samples_all;
    gint warned_of_missing; /* atomic */

    GMutex lock;
    GHashTable *bindings; /* by key */
    guint64 file_count;
    guint formats;
    gboolean *spec_in_use;
    XtOwnedSurvey *survey;
};

static gboolean reuses_dropped_name(const XtField *parent)
{
    for (guint i = 0; i < parent->dropped->len; i++) {
        const XtField *dropped = parent->dropped->pdata[i];

        if (xt_field_child(parent, xt_view_of(dropped->name)))
            return TRUE;
        for (guint n = 0; n < dropped->former_names->len; n++)
            if (xt_field_child(parent, xt_view_of(dropped->former_names->pdata[n])))
                return TRUE;
    }
    return FALSE;
}

/* Here one file outside a sample could read as other rows. */
static gboolean depends_on_every_file(const XtSchema *schema)
{
    for (guint i = 0; i < schema->field_count; i++) {
        const XtField *field = schema->fields[i];

        if (field->former_names->len > 0 || field->stored_names->len > 1 || field->has_default ||
            reuses_dropped_name(field))
            return TRUE;
    }
    return reuses_dropped_name(schema->root);
}

XtInspection *xt_inspection_new(XtJob *job, const XtTable *table, XtInspectFlags flags)
{
    XtInspection *inspection = g_new0(XtInspection, 1);

    inspection->job = job;
    inspection->table = table;
    inspection->flags = flags;
    inspection->samples_all = depends_on_every_file(table->schema);
    inspection->bindings = xt_bindings_new();
    inspection->spec_in_use = g_new0(gboolean, table->specs->len);
    g_mutex_init(&inspection->lock);
    return inspection;
}

void xt_inspection_free(XtInspection *inspection)
{
    xt_survey_free(inspection->survey);
    g_hash_table_unref(inspection->bindings);
    g_free(inspection->spec_in_use);
    g_mutex_clear(&inspection->lock);
    g_free(inspection);
}

void xt_inspection_restart(XtInspection *inspection)
{
    inspection->file_count = 0;
    inspection->formats = 0;
    memset(inspection->spec_in_use, 0, inspection->table->specs->len * sizeof(gboolean));
}

static const XtBinding *find_binding(XtInspection *inspection, const XtFooter *footer, const XtFile *file,
                                     GError **error)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&inspection->lock);

    return xt_bindings_find(inspection->bindings, footer, inspection->table, file->written_schema, error);
}

/* Some files of a batch, whose footers are read in parallel. */
typedef struct {
    XtInspection *inspection;
    XtBatch *batch;
    GPtrArray *files;
    gboolean for_statistics;
    GMutex arena_lock;
} Reading;

static gboolean can_do_without(XtInspection *inspection, const XtFile *file, gboolean for_statistics,
                               const GError *failure)
{
    if (!xt_error_is(failure, XT_ERROR_NOT_FOUND) || inspection->flags & XT_INSPECT_NEEDS_FILES ||
        (for_statistics && file->rows < 0))
        return FALSE;
    if (g_atomic_int_compare_and_exchange(&inspection->warned_of_missing, FALSE, TRUE))
        xt_job_warn(inspection->job, "the source lists a data file that is missing, and so will its targets: %s",
                    file->path.text);
    return TRUE;
}

static gboolean read_footer(gsize index, gpointer data, GError **error)
{
    Reading *reading = data;
    XtInspection *inspection = reading->inspection;
    XtFile *file = reading->files->pdata[index];
    g_autoptr(GError) failure = NULL;
    g_autoptr(XtFooter) footer = xt_footer_open(inspection->job, file, &failure);
    const XtBinding *binding;

    if (!footer) {
        if (can_do_without(inspection, file, reading->for_statistics, failure))
            return TRUE;
        if (xt_error_is(failure, XT_ERROR_CORRUPT) && !strstr(failure->message, "; restore the file"))
            return xt_fail(error, XT_ERROR_CORRUPT, "%s; restore the file, or take it out of the source",
                           failure->message);
        g_propagate_error(error, g_steal_pointer(&failure));
        return FALSE;
    }
    if (file->size >= 0 && (guint64)file->size != footer->reader.size)
        return xt_fail(error, XT_ERROR_CORRUPT,
                       "%s: it has %" G_GUINT64_FORMAT " bytes, but the source lists it with %" G_GINT64_FORMAT
                       "; if it is still being written, sync again later",
                       file->path.text, footer->reader.size, file->size);
    if (!(binding = find_binding(inspection, footer, file, error)) ||
        !xt_statistics_check_calendar(inspection->job, footer, binding, inspection->table->schema, error))
        return FALSE;
    if (reading->for_statistics) {
        g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&reading->arena_lock);

        xt_batch_add_stats(reading->batch, file);
        xt_statistics_read(footer, binding, inspection->table->schema, file, &reading->batch->arena);
    } else {
        xt_footer_keep(inspection->job, footer);
    }
    return TRUE;
}

static gboolean read_footers(XtInspection *inspection, XtBatch *batch, GPtrArray *files, gboolean for_statistics,
                             GError **error)
{
    Reading reading = { inspection, batch, files, for_statistics };
    gboolean done;

    g_mutex_init(&reading.arena_lock);
    done = xt_tasks_for_each(inspection->job, XT_WORK_IO, files->len, read_footer, &reading, error);
    g_mutex_clear(&reading.arena_lock);
    return done;
}

gboolean xt_inspection_sample(XtInspection *inspection, XtBatch *batch, GError **error)
{
    g_autoptr(GPtrArray) sample = g_ptr_array_new();

    g_mutex_lock(&inspection->lock);
    for (guint i = 0; i < batch->count; i++) {
        XtFile *file = batch->files[i];

        if (file->flags & XT_FILE_REMOVED)
            continue;
        inspection->formats |= 1U << file->format;
        inspection->spec_in_use[file->spec->index] = TRUE;
        if (file->format == XT_FORMAT_PARQUET &&
            (inspection->samples_all || inspection->file_count < SAMPLE_ALL_UP_TO || sample->len == 0 ||
             inspection->file_count % SAMPLE_ONE_IN == 0))
            g_ptr_array_add(sample, file);
        inspection->file_count++;
    }
    g_mutex_unlock(&inspection->lock);
    return read_footers(inspection, batch, sample, FALSE, error);
}

static gboolean needs_footer(const XtInspection *inspection, const XtFile *file)
{
    if (file->format != XT_FORMAT_PARQUET || file->flags & XT_FILE_FOOTER_READ)
        return FALSE;
    return file->rows < 0 ||
           (inspection->flags & XT_INSPECT_FOR_STATISTICS && xt_statistics_are_partial(inspection->table, file));
}

static gboolean finish_file(const XtTable *table, XtFile *file, GError **error)
{
    if (file->rows < 0)
        return xt_fail(error, XT_ERROR_REFUSED,
                       "%s: the source does not say how many rows it has, and it is not Parquet; rewrite it as Parquet",
                       file->path.text);
    if (file->mask && xt_bitmap_maximum(file->mask) >= (guint64)file->rows)
        return xt_fail(error, XT_ERROR_CORRUPT,
                       "%s: the source deletes its row %" G_GUINT64_FORMAT ", but it has only %" G_GINT64_FORMAT
                       " rows",
                       file->path.text, xt_bitmap_maximum(file->mask), file->rows);
    if (table->partitioned_by_folders && !xt_statistics_check_partition(file, error))
        return FALSE;
    xt_statistics_add_partition(file);
    return TRUE;
}

gboolean xt_inspection_complete(XtInspection *inspection, XtBatch *batch, const gboolean *wanted, GError **error)
{
    g_autoptr(GPtrArray) chosen = g_ptr_array_sized_new(batch->count);
    g_autoptr(GPtrArray) partial = g_ptr_array_new();

    for (guint i = 0; i < batch->count; i++) {
        XtFile *file = batch->files[i];

        if (file->flags & XT_FILE_REMOVED || (wanted && !wanted[i]))
            continue;
        g_ptr_array_add(chosen, file);
        if (needs_footer(inspection, file))
            g_ptr_array_add(partial, file);
    }
    if (!read_footers(inspection, batch, partial, TRUE, error))
        return FALSE;
    for (guint i = 0; i < chosen->len; i++)
        if (!finish_file(inspection->table, chosen->pdata[i], error))
            return FALSE;
    return TRUE;
}

typedef struct {
    XtInspection *inspection;
    const XtBatch *batch;
    gboolean *is_true;
} Audit;

static gboolean audit_file(gsize index, gpointer data, GError **error)
{
    const Audit *audit = data;
    const XtSchema *schema = audit->inspection->table->schema;
    const XtFile *claimed = audit->batch->files[index];
    XtFile actual = *claimed;
    g_auto(XtArena) arena = { 0 };
    g_autoptr(GError) failure = NULL;
    g_autoptr(XtFooter) footer = NULL;
    const XtBinding *binding = NULL;
    gboolean *is_true = &audit->is_true[index];

    if (claimed->format != XT_FORMAT_PARQUET) {
        *is_true = claimed->rows != 0;
        return TRUE;
    }
    if (!(footer = xt_footer_open(audit->inspection->job, claimed, &failure)) ||
        !(binding = find_binding(audit->inspection, footer, claimed, &failure))) {
        *is_true = FALSE;
        if (!xt_error_is(failure, XT_ERROR_IO) && !xt_error_is(failure, XT_ERROR_CANCELLED))
            return TRUE;
        g_propagate_error(error, g_steal_pointer(&failure));
        return FALSE;
    }
    actual.stats = xt_arena_new0(&arena, XtStat, schema->column_count);
    xt_statistics_read(footer, binding, schema, &actual, &arena);
    xt_statistics_add_partition(&actual);
    *is_true = claimed->rows < 0 || claimed->rows == actual.rows;
    for (guint i = 0; claimed->stats && i < schema->column_count; i++)
        *is_true &= xt_statistics_follow(&schema->columns[i]->type, &claimed->stats[i], &actual.stats[i], actual.rows);
    return TRUE;
}

gboolean xt_inspection_audit(XtInspection *inspection, XtBatch *batch, gboolean *is_true, GError **error)
{
    Audit audit = { inspection, batch };

    audit.is_true = is_true;
    return xt_tasks_for_each(inspection->job, XT_WORK_IO, batch->count, audit_file, &audit, error);
}

static int compare_bindings(gconstpointer a, gconstpointer b)
{
    guint64 left = ((const XtBinding *)a)->key, right = ((const XtBinding *)b)->key;

    return (left > right) - (left < right);
}

static GList *sorted_bindings(XtInspection *inspection)
{
    return g_list_sort(g_hash_table_get_values(inspection->bindings), compare_bindings);
}

GArray *xt_inspection_layout_keys(XtInspection *inspection)
{
    g_autoptr(GList) bindings = sorted_bindings(inspection);
    GArray *keys = g_array_new(FALSE, FALSE, sizeof(guint64));

    for (GList *link = bindings; link; link = link->next)
        g_array_append_val(keys, ((XtBinding *)link->data)->key);
    return keys;
}

guint xt_inspection_layout_count(XtInspection *inspection)
{
    return g_hash_table_size(inspection->bindings);
}

const XtSurvey *xt_inspection_survey(XtInspection *inspection, GError **error)
{
    g_autoptr(GList) bindings = sorted_bindings(inspection);
    XtSurvey *survey;

    xt_survey_free(inspection->survey);
    inspection->survey = xt_survey_new(inspection->table->schema);
    for (GList *link = bindings; link; link = link->next)
        xt_survey_add(inspection->survey, &((XtBinding *)link->data)->layout);
    survey = &inspection->survey->survey;
    survey->spec_in_use = inspection->spec_in_use;
    survey->formats = inspection->formats;
    survey->file_count = inspection->file_count;
    return xt_survey_check(inspection->job, inspection->survey, error) ? survey : NULL;
}
