#include "xt-hudi-archive.h"

#include "xt-hudi-parquet-rows.h"
#include "xt-location.h"

struct XtHudiArchive {
    XtJob *job;
    char *folder;
    GMutex lock;
    XtListing *listing;
    gboolean *was_read;      /* by position in the listing */
    GHashTable *completions; /* times by time */
};

XtHudiArchive *xt_hudi_archive_new(XtJob *job, const XtHudiConfig *config, const XtHudiTimeline *timeline)
{
    XtHudiArchive *archive = g_new0(XtHudiArchive, 1);

    archive->job = job;
    archive->folder =
        xt_location_join(timeline->folder, "%s", xt_hudi_config_get(config, "hoodie.timeline.history.path", "history"));
    archive->completions = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_mutex_init(&archive->lock);
    return archive;
}

/* A file is named FIRST_LAST_LEVEL.parquet, after the times of its instants. */
static gboolean may_hold(const char *name, const char *time)
{
    g_auto(GStrv) parts = g_strsplit(name, "_", 4);

    return g_strv_length(parts) == 3 && g_str_has_suffix(name, ".parquet") && strcmp(parts[0], time) <= 0 &&
           strcmp(time, parts[1]) <= 0;
}

static gboolean read_rows(XtHudiArchive *archive, XtInput *input, GError **error)
{
    g_autoptr(XtSchema) schema = xt_schema_new();
    g_autoptr(XtHudiParquetRows) file = NULL;

    xt_field_add(schema->root, "instantTime", (XtType){ .kind = XT_TYPE_STRING });
    xt_field_add(schema->root, "completionTime", (XtType){ .kind = XT_TYPE_STRING });
    if (!(file = xt_hudi_parquet_rows_open(input, 0, xt_input_size(input), schema, NULL, error)))
        return FALSE;
    for (guint64 row = 0; row < xt_hudi_parquet_rows_count(file); row++) {
        g_auto(XtArena) arena = { 0 };
        const XtHudiCell *cells = xt_hudi_parquet_rows_read(file, row, &arena, error);

        if (!cells)
            return FALSE;
        if (cells[0].state == XT_HUDI_CELL_SET && cells[1].state == XT_HUDI_CELL_SET) {
            g_autofree char *time = xt_view_dup(cells[0].value.bytes);

            if (!g_hash_table_contains(archive->completions, time))
                g_hash_table_insert(archive->completions, g_steal_pointer(&time), xt_view_dup(cells[1].value.bytes));
        }
    }
    return TRUE;
}

static gboolean read_file(XtHudiArchive *archive, const char *name, GError **error)
{
    g_autofree char *location = xt_location_join(archive->folder, "%s", name);
    g_autoptr(XtInput) input = xt_input_open(archive->job, location, -1, error);

    if (!input || !xt_input_verify(input, error))
        return FALSE;
    if (read_rows(archive, input, error))
        return TRUE;
    g_prefix_error(error, "%s: ", location);
    return FALSE;
}

gboolean xt_hudi_archive_completion(XtHudiArchive *archive, XtView time, const char **completion, GError **error)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&archive->lock);
    g_autofree char *key = xt_view_dup(time);

    if (!archive->listing) {
        if (!(archive->listing = xt_io_list(archive->job, archive->folder, NULL, XT_LIST_NAMES, error)))
            return FALSE;
        archive->was_read = g_new0(gboolean, archive->listing->count + 1);
    }
    for (gsize i = 0; i < archive->listing->count && !g_hash_table_contains(archive->completions, key); i++) {
        const char *name = archive->listing->entries[i].name;

        if (archive->was_read[i] || !may_hold(name, key))
            continue;
        if (!read_file(archive, name, error))
            return FALSE;
        archive->was_read[i] = TRUE;
    }
    *completion = g_hash_table_lookup(archive->completions, key);
    return TRUE;
}

void xt_hudi_archive_free(XtHudiArchive *archive)
{
    if (!archive)
        return;
    g_mutex_clear(&archive->lock);
    g_hash_table_unref(archive->completions);
    g_clear_pointer(&archive->listing, xt_listing_free);
    g_free(archive->was_read);
    g_free(archive->folder);
    g_free(archive);
}
