#include "xt-delta-log.h"

#include "xt-calendar.h"
#include "xt-json-tree.h"
#include "xt-number.h"

#define PART_DIGITS 10
#define UUID_LENGTH 36
#define CHECKPOINT_INFIX ".checkpoint."
/* How far before a version its checkpoint is looked for, before the whole log is listed. */
#define USUAL_CHECKPOINT_DISTANCE 100
#define SMALL_SEGMENT_BYTES (4 << 20)
#define SMALL_SEGMENT_COMMITS 200

/* Reads exactly @digits digits, and moves @text past them. */
static gboolean take_number(const char **text, gsize digits, gint64 *number)
{
    if (strspn(*text, "0123456789") != digits || !xt_number_parse_int64(xt_view(*text, digits), number))
        return FALSE;
    *text += digits;
    return *number < G_MAXINT64;
}

static XtDeltaFile describe(XtDeltaLog *log, gint64 version, const XtEntry *entry)
{
    g_autofree char *location = xt_location_join(log->folder, "%s", entry->name);

    return (XtDeltaFile){ .version = version,
                          .location = xt_arena_copy(&log->arena, xt_view_of(location)).text,
                          .size = entry->size,
                          .modified_ms = entry->modified_ns / XT_NANOS_PER_MILLI };
}

/* @suffix follows ".checkpoint.". Returns: the number of parts if it names the first or only one, else 0. */
static gint64 count_parts(const char *suffix)
{
    gint64 part, total;

    if (g_str_equal(suffix, "parquet"))
        return 1;
    if (strcspn(suffix, ".") == UUID_LENGTH)
        return g_str_equal(suffix + UUID_LENGTH, ".json") || g_str_equal(suffix + UUID_LENGTH, ".parquet");
    if (!take_number(&suffix, PART_DIGITS, &part) || part != 1 || *suffix++ != '.')
        return 0;
    return take_number(&suffix, PART_DIGITS, &total) && g_str_equal(suffix, ".parquet") ? total : 0;
}

/* Like Spark, this passes over a checkpoint that a failed writer left incomplete or empty. */
static void note_checkpoint(XtDeltaLog *log, const XtListing *listing, const XtEntry *first, gint64 version,
                            gint64 total)
{
    g_autoptr(GArray) parts = g_array_new(FALSE, FALSE, sizeof(XtDeltaFile));
    XtView copy;

    for (gint64 part = 1; part <= total; part++) {
        g_autofree char *name = g_strdup_printf(XT_DELTA_VERSION_FORMAT CHECKPOINT_INFIX
                                                "%010" G_GINT64_FORMAT ".%010" G_GINT64_FORMAT ".parquet",
                                                version, part, total);
        const XtEntry *entry = part == 1 ? first : xt_listing_find(listing, name);
        XtDeltaFile file;

        if (entry && entry->size == 0)
            log->empty_checkpoint = version;
        if (!entry || entry->size == 0)
            return;
        file = describe(log, version, entry);
        g_array_append_val(parts, file);
    }
    copy = xt_arena_copy(&log->arena, xt_view(parts->data, parts->len * sizeof(XtDeltaFile)));
    log->checkpoints[log->checkpoint_count++] =
        (XtDeltaCheckpoint){ .version = version, .parts = (gconstpointer)copy.data, .count = parts->len };
}

static gboolean list_from(XtDeltaLog *log, gint64 from, GError **error)
{
    g_autofree char *after = from > 0 ? g_strdup_printf(XT_DELTA_VERSION_FORMAT, from) : NULL;
    g_autoptr(XtListing) listing = xt_io_list(log->job, log->folder, after, XT_LIST_DETAILS, error);
    gint64 with_totals = XT_DELTA_NO_VERSION;

    if (!listing)
        return FALSE;
    log->listed_from = from;
    log->commits = xt_arena_new0(&log->arena, XtDeltaFile, listing->count);
    log->checkpoints = xt_arena_new0(&log->arena, XtDeltaCheckpoint, listing->count);
    log->commit_count = log->checkpoint_count = 0;
    for (gsize i = 0; i < listing->count; i++) {
        const XtEntry *entry = &listing->entries[i];
        const char *rest = entry->name;
        gint64 version, parts;

        if (entry->is_folder || !take_number(&rest, XT_DELTA_VERSION_DIGITS, &version))
            continue;
        if (g_str_equal(rest, ".crc")) {
            with_totals = version;
        } else if (g_str_equal(rest, ".json")) {
            log->commits[log->commit_count] = describe(log, version, entry);
            log->commits[log->commit_count++].has_totals = version == with_totals;
        } else if (g_str_has_prefix(rest, CHECKPOINT_INFIX) && (parts = count_parts(rest + strlen(CHECKPOINT_INFIX)))) {
            note_checkpoint(log, listing, entry, version, parts);
        }
    }
    return TRUE;
}

/* The hint only shortens the listing, so one that cannot be parsed is no error. */
static gboolean read_hint(XtDeltaLog *log, GError **error)
{
    g_autofree char *location = xt_location_join(log->folder, XT_DELTA_HINT_NAME);
    g_autoptr(GBytes) content = NULL;
    g_autoptr(JsonObject) hint = NULL;

    if (!xt_io_read_hint(log->job, location, &content, error))
        return FALSE;
    log->has_hint = content != NULL;
    hint = content ? xt_json_parse_object(xt_view_of_bytes(content), NULL) : NULL;
    log->hint = xt_json_get_int64(hint, "version", XT_DELTA_NO_VERSION);
    return TRUE;
}

XtDeltaLog *xt_delta_log_open(XtJob *job, const char *root, GError **error)
{
    g_autoptr(XtDeltaLog) log = g_new0(XtDeltaLog, 1);

    log->job = job;
    log->root = g_strdup(root);
    log->folder = xt_location_join(root, XT_DELTA_LOG_FOLDER);
    log->version = log->empty_checkpoint = XT_DELTA_NO_VERSION;
    if (!read_hint(log, error) || !list_from(log, MAX(log->hint, 0), error))
        return NULL;
    if (log->checkpoint_count == 0 && !xt_delta_log_reach(log, 0, error))
        return NULL;
    if (log->commit_count)
        log->version = log->commits[log->commit_count - 1].version;
    if (log->checkpoint_count)
        log->version = MAX(log->version, log->checkpoints[log->checkpoint_count - 1].version);
    return g_steal_pointer(&log);
}

gboolean xt_delta_log_reach(XtDeltaLog *log, gint64 version, GError **error)
{
    return log->listed_from <= MAX(version, 0) || list_from(log, MAX(version - USUAL_CHECKPOINT_DISTANCE, 0), error);
}

static int compare_versions(const void *version, const void *file)
{
    gint64 a = *(const gint64 *)version, b = ((const XtDeltaFile *)file)->version;

    return (a > b) - (a < b);
}

const XtDeltaFile *xt_delta_log_commit(const XtDeltaLog *log, gint64 version)
{
    return bsearch(&version, log->commits, log->commit_count, sizeof *log->commits, compare_versions);
}

/* Returns: the newest commit that @version needs and the listing lacks, or XT_DELTA_NO_VERSION. */
static gint64 find_segment(const XtDeltaLog *log, gint64 version, XtDeltaSegment *segment)
{
    *segment = (XtDeltaSegment){ .log = log, .version = version, .checkpoint.version = XT_DELTA_NO_VERSION };
    for (gsize i = 0; i < log->checkpoint_count && log->checkpoints[i].version <= version; i++)
        segment->checkpoint = log->checkpoints[i];
    for (gint64 needed = version; needed > segment->checkpoint.version; needed--) {
        segment->commits = xt_delta_log_commit(log, needed);
        if (!segment->commits)
            return needed;
        segment->count++;
    }
    return XT_DELTA_NO_VERSION;
}

gboolean xt_delta_log_segment(XtDeltaLog *log, gint64 version, XtDeltaSegment *segment, GError **error)
{
    gint64 missing;

    if (!xt_delta_log_reach(log, version, error))
        return FALSE;
    if (find_segment(log, version, segment) == XT_DELTA_NO_VERSION)
        return TRUE;
    /* The checkpoint may be older than the listing, and a listing can miss a file that appears while it runs. */
    if (!list_from(log, 0, error))
        return FALSE;
    missing = find_segment(log, version, segment);
    return missing == XT_DELTA_NO_VERSION ||
           xt_fail(error, XT_ERROR_CORRUPT,
                   "%s/" XT_DELTA_VERSION_FORMAT ".json is missing, and no checkpoint stands in for it; "
                   "restore the file",
                   log->folder, missing);
}

void xt_delta_log_free(XtDeltaLog *log)
{
    if (!log)
        return;
    g_free(log->root);
    g_free(log->folder);
    xt_arena_clear(&log->arena);
    g_free(log);
}

gint64 xt_delta_files_size(const XtDeltaFile *files, gsize count)
{
    gint64 size = 0;

    for (gsize i = 0; i < count; i++)
        size += files[i].size;
    return size;
}

gboolean xt_delta_segment_is_small(const XtDeltaSegment *segment)
{
    const XtDeltaCheckpoint *checkpoint = &segment->checkpoint;

    /* A checkpoint with a UUID in its name may keep any number of files in sidecars. */
    if (checkpoint->count == 1 && !g_str_has_suffix(checkpoint->parts->location, CHECKPOINT_INFIX "parquet"))
        return FALSE;
    return segment->count <= SMALL_SEGMENT_COMMITS && xt_delta_files_size(checkpoint->parts, checkpoint->count) +
                                                              xt_delta_files_size(segment->commits, segment->count) <=
                                                          SMALL_SEGMENT_BYTES;
}
