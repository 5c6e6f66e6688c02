/* A token is a version and a hash of how its commit starts, so that a log that was rewound and has grown again is not
 * taken for the same history. */
#include "xt-delta-source.h"

#include "xt-delta-changes.h"
#include "xt-delta-head.h"
#include "xt-delta-insight.h"
#include "xt-delta-plugin.h"
#include "xt-delta-protocol.h"
#include "xt-delta-replay.h"
#include "xt-delta-scan.h"
#include "xt-delta-totals.h"
#include "xt-number.h"

#define FINGERPRINT_BYTES 4096

typedef struct {
    XtDeltaLog *log;
    /* The state that was loaded last. Replay goes forward, so the next is found from one more commit. */
    XtDeltaHead head;
    gint64 head_version;
    XtDeltaTotals totals[2]; /* those that were read last, by the parity of their versions */
    GHashTable *vouched;     /* the set of the tokens that history() gave */
} Source;

typedef struct {
    gint64 version;
    XtDeltaHead head;
    XtDeltaTable *table;
    XtDeltaTotals totals;
} Snapshot;

/* The metadata at the start of the newest segment, which takes one file however large the commits are. */
static gboolean load_base(XtDeltaLog *log, XtDeltaHead *head, GError **error)
{
    XtDeltaSegment segment;

    if (!xt_delta_log_segment(log, log->version, &segment, error))
        return FALSE;
    segment.count = segment.checkpoint.count ? 0 : 1;
    return xt_delta_head_load(head, &segment, XT_DELTA_METADATA, error);
}

/* A damaged target is still a target, as long as one of its commits says so. */
static gboolean is_synced(XtDeltaLog *log)
{
    g_auto(XtDeltaHead) head = { 0 };
    gboolean found = load_base(log, &head, NULL);

    for (gsize i = log->commit_count; i > 0 && !found; i--)
        found = xt_delta_head_read(&head, log->job, &log->commits[i - 1], 0, NULL) && head.metadata;
    return xt_delta_head_property(&head, XT_WATERMARK_KEY) != NULL;
}

static gboolean probe(XtJob *job, const char *location, XtPresence *presence, GError **error)
{
    g_autoptr(XtDeltaLog) log = xt_delta_log_open(job, location, error);

    if (!log)
        return FALSE;
    if (log->version == XT_DELTA_NO_VERSION)
        *presence = XT_PRESENCE_NONE;
    else
        *presence = is_synced(log) ? XT_PRESENCE_SYNCED : XT_PRESENCE_NATIVE;
    return TRUE;
}

char *xt_delta_token_of(const XtDeltaLog *log, gint64 version, GError **error)
{
    const XtDeltaFile *commit = xt_delta_log_commit(log, version);
    g_autoptr(XtInput) input = NULL;
    g_autoptr(GBytes) start = NULL;

    if (!commit)
        return g_strdup_printf("%" G_GINT64_FORMAT ":checkpoint", version);
    if (!(input = xt_input_open(log->job, commit->location, commit->size, error)) ||
        !(start = xt_input_read(input, 0, (gsize)MIN(commit->size, FINGERPRINT_BYTES), error)))
        return NULL;
    return g_strdup_printf("%" G_GINT64_FORMAT ":%016" G_GINT64_MODIFIER "x", version,
                           xt_hash64(xt_view_of_bytes(start), (guint64)commit->size));
}

gint64 xt_delta_token_version(const char *token)
{
    gint64 version;

    return xt_number_parse_between(xt_view(token, strcspn(token, ":")), 0, G_MAXINT64, &version) ? version
                                                                                                 : XT_DELTA_NO_VERSION;
}

XtDeltaLog *xt_delta_source_log(const XtSource *source)
{
    return ((const Source *)source->data)->log;
}

static gboolean open_source(XtSource *source, GError **error)
{
    Source *self = source->data = g_new0(Source, 1);
    g_auto(XtDeltaHead) base = { 0 };

    self->totals[0].version = self->totals[1].version = XT_DELTA_NO_VERSION;
    self->vouched = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    if (!(self->log = xt_delta_log_open(source->job, source->location, error)))
        return FALSE;
    if (self->log->version == XT_DELTA_NO_VERSION)
        return xt_fail(error, XT_ERROR_NOT_FOUND, "%s is not a Delta table: it has no commit in " XT_DELTA_LOG_FOLDER,
                       source->location);
    if (!load_base(self->log, &base, error))
        return FALSE;
    source->root = g_strdup(source->location);
    source->identity = g_strdup(xt_json_get_string(base.metadata, "id", ""));
    source->token = xt_delta_token_of(self->log, self->log->version, error);
    return source->token != NULL;
}

static void close_source(XtSource *source)
{
    Source *self = source->data;

    if (!self)
        return;
    xt_delta_log_free(self->log);
    g_hash_table_unref(self->vouched);
    xt_delta_head_clear(&self->head);
    g_free(self);
}

static gboolean load_head(Source *self, gint64 version, XtDeltaHead *head, GError **error)
{
    const XtDeltaFile *commit = xt_delta_log_commit(self->log, version);
    XtDeltaSegment segment;

    if (self->head.metadata && version == self->head_version) {
        xt_delta_head_inherit(head, &self->head);
        return TRUE;
    }
    if (self->head.metadata && version - 1 == self->head_version && commit) {
        if (!xt_delta_head_read(head, self->log->job, commit, XT_DELTA_STATE, error))
            return FALSE;
        xt_delta_head_inherit(head, &self->head);
    } else if (!xt_delta_log_segment(self->log, version, &segment, error) ||
               !xt_delta_head_load(head, &segment, XT_DELTA_STATE, error)) {
        return FALSE;
    }
    xt_delta_head_clear(&self->head);
    xt_delta_head_inherit(&self->head, head);
    self->head_version = version;
    return TRUE;
}

static gboolean load_totals(Source *self, gint64 version, XtDeltaTotals *totals, GError **error)
{
    XtDeltaTotals *kept = &self->totals[version % 2];

    if (kept->version == version)
        *totals = *kept;
    else if (!xt_delta_totals_read(self->log, version, totals, error))
        return FALSE;
    *kept = *totals;
    return TRUE;
}

static XtDeltaTable *describe(const XtDeltaLog *log, const XtDeltaHead *head, GError **error)
{
    XtDeltaTable *table = NULL;

    if (!xt_delta_protocol_check_read(head->protocol, error))
        g_prefix_error(error, "%s: ", log->folder);
    else if (head->is_ambiguous)
        xt_fail(error, XT_ERROR_REFUSED,
                "%s has a second, different metaData action, and engines disagree on which counts; set a table "
                "property, which commits one, and sync with --mode full",
                head->origin);
    else if (!(table = xt_delta_table_new(head->metadata, error)))
        g_prefix_error(error, "%s: ", head->origin);
    return table;
}

static gboolean fail_cleaned(gint64 version, GError **error)
{
    return xt_fail(error, XT_ERROR_REPLAN, "the source's log no longer holds version %" G_GINT64_FORMAT, version);
}

static gboolean check_ancestor(XtDeltaLog *log, const char *since, GError **error)
{
    gint64 version = xt_delta_token_version(since);
    g_autoptr(GError) failure = NULL;
    g_autofree char *token = NULL;
    XtDeltaSegment segment;

    if (version == XT_DELTA_NO_VERSION || version > log->version)
        return xt_fail(error, XT_ERROR_REPLAN, "the source's log ends before the version that was synced last");
    if (!xt_delta_log_segment(log, version, &segment, &failure)) {
        if (xt_error_is(failure, XT_ERROR_CORRUPT))
            return fail_cleaned(version, error);
        g_propagate_error(error, g_steal_pointer(&failure));
        return FALSE;
    }
    if (!(token = xt_delta_token_of(log, version, error)))
        return FALSE;
    if (g_str_equal(token, since))
        return TRUE;
    if (!xt_delta_log_commit(log, version))
        return fail_cleaned(version, error);
    return xt_fail(error, XT_ERROR_REPLAN, "version %" G_GINT64_FORMAT " of the source is not the one that was synced",
                   version);
}

static gboolean check_token(const XtSource *source, const char *token, GError **error)
{
    const Source *self = source->data;

    return g_str_equal(token, source->token) || g_hash_table_contains(self->vouched, token) ||
           check_ancestor(self->log, token, error) || xt_error_recode(error, XT_ERROR_REPLAN, XT_ERROR_NOT_FOUND);
}

static gboolean load(XtSnapshot *snapshot, GError **error)
{
    Source *source = snapshot->source->data;
    Snapshot *self = snapshot->data = g_new0(Snapshot, 1);
    const XtDeltaFile *commit;
    XtDeltaSegment segment;
    gboolean compacts = FALSE;

    self->version = xt_delta_token_version(snapshot->token);
    if (!check_token(snapshot->source, snapshot->token, error) ||
        !xt_delta_log_segment(source->log, self->version, &segment, error) ||
        !load_head(source, self->version, &self->head, error) ||
        !load_totals(source, self->version, &self->totals, error) ||
        !xt_delta_totals_check_schema(source->log, &self->totals, &self->head, error) ||
        !(self->table = describe(source->log, &self->head, error)))
        return FALSE;
    commit = xt_delta_log_commit(source->log, self->version);
    if (commit && !xt_delta_changes_only_compact(source->log, commit, &compacts, error))
        return FALSE;
    snapshot->table = g_steal_pointer(&self->table->table);
    snapshot->version = g_strdup_printf("%" G_GINT64_FORMAT, self->version);
    snapshot->operation = compacts ? XT_OPERATION_COMPACT : XT_OPERATION_OVERWRITE;
    snapshot->time_ms = (commit ? commit : segment.checkpoint.parts)->modified_ms;
    return TRUE;
}

static void unload(XtSnapshot *snapshot)
{
    Snapshot *self = snapshot->data;

    if (!self)
        return;
    xt_delta_table_free(self->table);
    xt_delta_head_clear(&self->head);
    g_free(self);
}

void xt_delta_native(const XtSnapshot *snapshot, char **path, char **schema)
{
    const Snapshot *self = snapshot->data;

    *path = xt_location_join(snapshot->source->root, XT_DELTA_LOG_FOLDER);
    *schema = g_strdup(xt_json_get_string(self->head.metadata, "schemaString", NULL));
}

static XtDeltaScan scan_of(const XtSnapshot *snapshot, XtScan *scan)
{
    const Source *source = snapshot->source->data;
    const Snapshot *self = snapshot->data;
    /* XTable writes 0 for a null count that it does not know. */
    gboolean by_xtable =
        xt_delta_head_property(&self->head, XT_WATERMARK_KEY) && !xt_delta_head_property(&self->head, XT_STATE_KEY);

    return (XtDeltaScan){ source->log, snapshot->table, self->table, scan, .ignores_stats = by_xtable };
}

typedef struct {
    XtDeltaScan scan;
    XtDeltaSums sums;
} Counting;

static gboolean count(XtDeltaActions *actions, gpointer sums, GError **error)
{
    xt_delta_sums_add(sums, actions);
    return TRUE;
}

static gboolean count_and_emit(XtDeltaActions *actions, gpointer data, GError **error)
{
    Counting *counting = data;

    xt_delta_sums_add(&counting->sums, actions);
    return xt_delta_scan_emit(actions, &counting->scan, error);
}

static gboolean scan_live(XtSnapshot *snapshot, XtScan *scan, GError **error)
{
    Source *source = snapshot->source->data;
    const Snapshot *self = snapshot->data;
    Counting live = { scan_of(snapshot, scan) };
    g_autoptr(GError) failure = NULL;
    XtDeltaSums all = { 0 };
    XtDeltaSegment segment;

    if (!xt_delta_log_segment(source->log, self->version, &segment, error))
        return FALSE;
    if (xt_delta_replay(&segment, xt_delta_scan_read_flags(&live.scan), count_and_emit, &live, &failure))
        return xt_delta_totals_check(source->log, &self->totals, &live.sums, error);
    /* A lost line may be why the files were refused, as when one is then listed twice. */
    if (self->totals.files < 0 || !xt_error_is(failure, XT_ERROR_REFUSED) ||
        !xt_delta_replay(&segment, 0, count, &all, NULL) ||
        xt_delta_totals_check(source->log, &self->totals, &all, error))
        g_propagate_error(error, g_steal_pointer(&failure));
    return FALSE;
}

static gboolean history(XtSource *source, const char *since, guint limit, GPtrArray *tokens, GError **error)
{
    XtDeltaLog *log = ((Source *)source->data)->log;

    if (!check_ancestor(log, since, error))
        return FALSE;
    for (gint64 version = xt_delta_token_version(since) + 1; version <= log->version && tokens->len <= limit;
         version++) {
        char *token;

        if (!xt_delta_log_commit(log, version))
            return fail_cleaned(version, error);
        if (!(token = xt_delta_token_of(log, version, error)))
            return FALSE;
        g_hash_table_add(((Source *)source->data)->vouched, g_strdup(token));
        g_ptr_array_add(tokens, token);
    }
    return TRUE;
}

/* A mismatch leads to a difference, which compares the whole version with its totals. */
static gboolean check_change(const XtSnapshot *snapshot, const XtDeltaSums *change, GError **error)
{
    const Snapshot *self = snapshot->data;
    XtDeltaTotals before;

    if (self->totals.files < 0 || self->version == 0)
        return TRUE;
    return load_totals(snapshot->source->data, self->version - 1, &before, error) &&
           (xt_delta_totals_follow(&before, change, &self->totals) ||
            xt_fail(error, XT_ERROR_REPLAN,
                    "version %" G_GINT64_FORMAT " of the source does not add up to its .crc file", self->version));
}

static gboolean changes(XtSnapshot *snapshot, XtScan *scan, GError **error)
{
    XtDeltaLog *log = ((Source *)snapshot->source->data)->log;
    gint64 version = ((const Snapshot *)snapshot->data)->version;
    const XtDeltaFile *commit = xt_delta_log_commit(log, version);
    Counting change = { scan_of(snapshot, scan) };
    g_autoptr(GError) failure = NULL;

    if (!commit)
        return fail_cleaned(version, error);
    if (xt_delta_changes_check(log, commit, &failure) &&
        xt_delta_replay_file(log, commit, xt_delta_scan_read_flags(&change.scan) | XT_DELTA_READ_REMOVES,
                             count_and_emit, &change, &failure))
        return check_change(snapshot, &change.sums, error);
    /* VACUUM takes the vectors of old versions, and log clean-up may run meanwhile. */
    if (xt_error_is(failure, XT_ERROR_NOT_FOUND))
        return xt_fail(error, XT_ERROR_REPLAN, "a file of version %" G_GINT64_FORMAT " is gone: %s", version,
                       failure->message);
    g_propagate_error(error, g_steal_pointer(&failure));
    return FALSE;
}

const XtSourceOps xt_delta_source_ops = {
    .struct_size = sizeof(XtSourceOps),
    .probe = probe,
    .open = open_source,
    .close = close_source,
    .load = load,
    .unload = unload,
    .scan = scan_live,
    .history = history,
    .changes = changes,
};
