#include "xt-hudi-head.h"
#include "xt-hudi-metadata.h"
#include "xt-hudi-name.h"
#include "xt-hudi-schema.h"
#include "xt-json-reader.h"
#include "xt-location.h"

#define ATTEMPTS 8
#define TABLE_VERSION 6
#define COMMITS_SEARCHED 50 /* for a sign that a sync made the table */

typedef struct {
    XtTarget *target;
    XtHudiHead *head;
    gint64 decided; /* the highest version, or -1 */
} Opening;

void xt_hudi_head_free(XtHudiHead *head)
{
    if (!head)
        return;
    g_clear_pointer(&head->config, xt_hudi_config_free);
    g_clear_pointer(&head->timeline, xt_hudi_timeline_free);
    g_clear_pointer(&head->metadata_timeline, xt_hudi_timeline_free);
    g_clear_pointer(&head->commit, xt_hudi_commit_free);
    xt_hudi_notes_free(head->notes);
    xt_hudi_decision_free(head->unfinished);
    g_free(head);
}

XtListing *xt_hudi_list_own(const XtTarget *target, const char *path, XtListFlags flags, GError **error)
{
    g_autofree char *folder = xt_location_join(target->root, XT_HUDI_FOLDER "%s%s", *path ? "/" : "", path);

    return xt_io_list(target->job, folder, NULL, flags, error);
}

void xt_hudi_for_each_instant_file(const XtHudiTimeline *timeline, const char *time, XtHudiNameFunc func, gpointer data)
{
    const XtEntry *entries = timeline->listing->entries;

    for (gsize start = 0, end = 0; start < timeline->listing->count; start = end) {
        XtView instant = xt_view(entries[start].name, strspn(entries[start].name, "0123456789"));

        for (end++; end < timeline->listing->count && strncmp(entries[end].name, instant.text, instant.len + 1) == 0;)
            end++;
        if (instant.len == 0 || xt_view_compare(instant, xt_view_of(time)) >= 0)
            continue;
        for (gsize i = end; i-- > start;)
            func(entries[i].name, data);
    }
}

static void report_damage(XtTarget *target, const char *damage)
{
    if (!target->damage)
        target->damage = g_strdup(damage);
}

/* Takes @failure. Bad bytes and missing files are damage; anything else is an error. */
static gboolean absorb(XtTarget *target, GError *failure, GError **error)
{
    if (failure && !xt_error_is(failure, XT_ERROR_CORRUPT) && !xt_error_is(failure, XT_ERROR_NOT_FOUND)) {
        g_propagate_error(error, failure);
        return FALSE;
    }
    if (failure)
        report_damage(target, failure->message);
    g_clear_error(&failure);
    return TRUE;
}

static void note_time(XtHudiHead *head, const char *time)
{
    gint64 ms;

    if (xt_hudi_time_parse(xt_view_of(time), &ms))
        head->last_ms = MAX(head->last_ms, ms);
}

/* @config may be NULL, for the layout that we write. */
static XtHudiTimeline *read_timeline(Opening *opening, const char *root, const XtHudiConfig *config, XtListFlags flags,
                                     GError **error)
{
    const XtHudiConfig ours = { .version = TABLE_VERSION, .layout = 1, .timeline = (char *)XT_HUDI_FOLDER };
    XtHudiTimeline *timeline = xt_hudi_timeline_read(opening->target->job, root, config ? config : &ours, flags, error);

    if (timeline && timeline->count)
        note_time(opening->head, timeline->instants[timeline->count - 1].time);
    return timeline;
}

static gboolean read_table(Opening *opening, GError **error)
{
    XtTarget *target = opening->target;
    g_autofree char *metadata_root = xt_location_join(target->root, XT_HUDI_METADATA_FOLDER);
    XtHudiHead *head = opening->head;
    GError *failure = NULL;
    const char *notes;

    head->config = xt_hudi_config_read(target->job, target->root, &failure);
    if (!absorb(target, g_steal_pointer(&failure), error) ||
        !(head->timeline = read_timeline(opening, target->root, head->config, XT_LIST_DETAILS, error)) ||
        !(head->metadata_timeline = read_timeline(opening, metadata_root, NULL, XT_LIST_NAMES, error)))
        return FALSE;
    if (!(head->instant = xt_hudi_timeline_last_commit(head->timeline)))
        return TRUE;
    head->commit = xt_hudi_commit_read(target->job, head->timeline, head->instant, XT_HUDI_COMMIT_SUMMARY, &failure);
    if (head->commit && (notes = xt_hudi_commit_extra(head->commit, XT_HUDI_NOTES_KEY)))
        head->notes = xt_hudi_notes_parse(notes, &failure);
    return absorb(target, failure, error);
}

/* How many commits have at least this time. */
static gint64 count_commits(const XtHudiTimeline *timeline, const char *from)
{
    gint64 count = 0;

    for (gsize i = 0; i < timeline->count; i++)
        count += xt_hudi_instant_is_commit(&timeline->instants[i]) && strcmp(timeline->instants[i].time, from) >= 0;
    return count;
}

gint64 xt_hudi_head_earlier_bytes(const XtHudiHead *head, const XtHudiNotes *notes)
{
    gint64 bytes = 0;

    for (gsize i = 0; i < head->timeline->count; i++) {
        const XtHudiInstant *instant = &head->timeline->instants[i];

        if (xt_hudi_instant_is_commit(instant) && strcmp(instant->time, notes->start) >= 0 &&
            strcmp(instant->time, notes->earlier) <= 0)
            bytes += instant->file->size;
    }
    return bytes;
}

/* Whether the table is somewhere between the version that @decision follows and its own. */
static gboolean is_under_way(const XtHudiHead *head, const XtHudiDecision *decision)
{
    if (!head->config)
        return decision->anew;
    if (g_str_equal(head->instant ? head->instant->time : "", decision->follows))
        return decision->anew || head->instant;
    /* Its filler is the only commit that can come between the two. */
    return !decision->anew && head->commit &&
           g_strcmp0(xt_hudi_commit_extra(head->commit, XT_HUDI_FILLER_KEY), decision->time) == 0;
}

static gboolean weigh_decision(Opening *opening, GError **error)
{
    XtTarget *target = opening->target;
    XtHudiHead *head = opening->head;
    GError *failure = NULL;
    g_autoptr(XtHudiDecision) decision = xt_hudi_decision_read(target, opening->decided, &failure);
    gboolean can_finish = FALSE;

    target->version = opening->decided;
    if (!decision)
        return absorb(target, failure, error);
    note_time(head, decision->time);
    if (is_under_way(head, decision) && !xt_hudi_decision_can_finish(decision, &can_finish, error))
        return FALSE;
    if (can_finish) {
        target->version--;
        head->unfinished = g_steal_pointer(&decision);
    } else if (head->notes && head->notes->version < opening->decided) {
        report_damage(target, "its newest commit is missing");
    } else {
        target->version += count_commits(head->timeline, decision->time) -
                           (xt_hudi_timeline_find(head->timeline, xt_view_of(decision->time)) != NULL);
        target->version = MAX(target->version, opening->decided);
    }
    return TRUE;
}

static gboolean find_version(Opening *opening, GError **error)
{
    XtTarget *target = opening->target;
    const XtHudiHead *head = opening->head;
    gboolean more = TRUE;

    if (head->config && head->notes) {
        opening->decided = target->version = head->notes->version;
        /* A glance can do without: while this version is whole and mirrors the source, a later decision can wait. */
        if (xt_hudi_decision_is_spared(target, target->version + 1))
            return TRUE;
        if (!xt_hudi_decision_exists(target, target->version + 1, &more, error))
            return FALSE;
    }
    if (!more)
        return TRUE;
    if (!xt_hudi_decision_find_last(target, &opening->decided, error))
        return FALSE;
    if (opening->decided >= 0)
        return weigh_decision(opening, error);
    target->version = head->notes ? head->notes->version : count_commits(head->timeline, "") - 1;
    return TRUE;
}

static gboolean find_earlier_sync(const Opening *opening, gboolean *found, GError **error)
{
    const XtHudiTimeline *timeline = opening->head->timeline;
    guint searched = 0;

    *found = opening->decided >= 0;
    for (gsize i = timeline->count; !*found && searched < COMMITS_SEARCHED && i-- > 0;) {
        g_autoptr(XtHudiCommit) commit = NULL;
        GError *failure = NULL;

        if (timeline->instants[i].action != XT_HUDI_REPLACE_COMMIT ||
            !xt_hudi_instant_is_commit(&timeline->instants[i]))
            continue;
        searched++;
        commit = xt_hudi_commit_read(opening->target->job, timeline, &timeline->instants[i], XT_HUDI_COMMIT_SUMMARY,
                                     &failure);
        if (!absorb(opening->target, failure, error))
            return FALSE;
        *found = commit && xt_hudi_commit_extra(commit, XT_WATERMARK_KEY);
    }
    return TRUE;
}

static gboolean find_owner(const Opening *opening, GError **error)
{
    XtTarget *target = opening->target;
    const XtHudiHead *head = opening->head;
    gboolean synced;

    target->owner = XT_OWNER_SYNC;
    if (head->unfinished)
        return TRUE;
    if (head->notes && count_commits(head->timeline, head->notes->start) > head->notes->commits) {
        target->owner = XT_OWNER_FOREIGN;
        target->foreigner = g_strdup_printf("a commit before instant %s", head->instant->time);
    }
    if (target->watermark)
        return TRUE;
    if (head->config && (head->config->meta_fields || head->config->merge_on_read)) {
        target->owner = XT_OWNER_NATIVE;
        return TRUE;
    }
    if (!find_earlier_sync(opening, &synced, error))
        return FALSE;
    if (!synced) {
        gboolean exists = head->instant || xt_listing_find(head->timeline->listing, XT_HUDI_PROPERTIES) || head->config;

        target->owner = exists ? XT_OWNER_NATIVE : XT_OWNER_NONE;
    } else if (head->commit && g_hash_table_size(head->commit->extra) > 0) {
        target->owner = XT_OWNER_FOREIGN;
        target->foreigner = g_strdup_printf("instant %s (%s)", head->instant->time,
                                            *head->commit->operation ? head->commit->operation
                                                                     : xt_hudi_action_name(head->instant->action));
    } else {
        report_damage(target, "its newest commit is missing or empty");
    }
    return TRUE;
}

static gboolean add_sizes(const Opening *opening, const char *path, gint64 *bytes, GError **error)
{
    g_autoptr(XtListing) listing = xt_hudi_list_own(opening->target, path, XT_LIST_DETAILS, error);

    for (gsize i = 0; listing && i < listing->count; i++) {
        XtHudiName name = xt_hudi_name_parse(xt_view_of(listing->entries[i].name));

        if (xt_view_is(name.time, opening->head->notes->base))
            *bytes += listing->entries[i].size;
    }
    return listing != NULL;
}

static gboolean metadata_timeline_is_whole(const XtHudiHead *head)
{
    const XtHudiTimeline *own = head->metadata_timeline;

    for (gsize i = 0; i < head->timeline->count; i++) {
        const XtHudiInstant *instant = &head->timeline->instants[i];

        if (xt_hudi_instant_is_commit(instant) && strcmp(instant->time, head->notes->base) > 0 &&
            !xt_hudi_timeline_find(own, xt_view_of(instant->time)))
            return FALSE;
    }
    return xt_listing_find(own->listing, XT_HUDI_PROPERTIES) &&
           xt_hudi_timeline_find(own, xt_view_of(head->notes->base));
}

/* Hudi 1.x opens no table whose index definitions it cannot parse. */
static gboolean check_definitions(XtTarget *target, GError **error)
{
    g_autofree char *location = xt_location_join(target->root, XT_HUDI_FOLDER "/" XT_HUDI_INDEX_DEFINITIONS);
    g_autoptr(GBytes) content = NULL;
    g_auto(XtJsonReader) json = { 0 };
    GError *failure = NULL;

    /* A glance has listed it, or at least found its folder in use, and saves the request to read it. */
    if (xt_io_spares(target->job, target->root))
        return xt_io_spares(target->job, location) || xt_io_stat(target->job, location, &(XtEntry){ 0 }, &failure) ||
               absorb(target, failure, error);
    if (!(content = xt_io_read(target->job, location, &failure)))
        return absorb(target, failure, error);
    xt_json_reader_start(&json, xt_view_of_bytes(content), XT_JSON_STRICT);
    xt_json_read_raw(&json);
    if (!xt_json_reader_finish(&json, &failure))
        g_prefix_error(&failure, "%s: ", location);
    return absorb(target, failure, error);
}

static gboolean check_ours(const Opening *opening, GError **error)
{
    XtTarget *target = opening->target;
    const XtHudiHead *head = opening->head;
    gint64 bytes = 0;

    if (!add_sizes(opening, XT_HUDI_METADATA "/" XT_HUDI_FILES_INDEX, &bytes, error) ||
        !add_sizes(opening, XT_HUDI_METADATA "/" XT_HUDI_STATS_INDEX, &bytes, error) ||
        !check_definitions(target, error))
        return FALSE;
    if (count_commits(head->timeline, head->notes->start) < head->notes->commits)
        report_damage(target, "commits are missing from its timeline");
    if (xt_hudi_head_earlier_bytes(head, head->notes) != head->notes->earlier_bytes)
        report_damage(target, "a commit in its timeline has changed its size");
    if (bytes != head->notes->bytes || !metadata_timeline_is_whole(head))
        report_damage(target, "files of its metadata table are missing or changed");
    if (!g_str_equal(xt_hudi_config_get(head->config, XT_HUDI_PARTITION_FIELDS_KEY, ""), head->notes->layout) ||
        !strstr(xt_hudi_config_get(head->config, "hoodie.table.metadata.partitions", ""), XT_HUDI_BOTH_INDEXES))
        report_damage(target, "its hoodie.properties has been changed");
    return TRUE;
}

static gboolean check_inherited(const Opening *opening, GError **error)
{
    XtTarget *target = opening->target;
    g_autoptr(XtHudiMetadata) metadata = NULL;
    GError *failure = NULL;

    if (!xt_hudi_metadata_open(target->job, target->root, opening->head->config, opening->head->timeline, &metadata,
                               &failure))
        return absorb(target, failure, error);
    if (!metadata)
        report_damage(target, "its metadata table is missing, behind or unreadable");
    return TRUE;
}

static gboolean check(const Opening *opening, GError **error)
{
    XtTarget *target = opening->target;
    const XtHudiHead *head = opening->head;

    if (target->owner != XT_OWNER_SYNC) {
        g_clear_pointer(&target->damage, g_free);
        return TRUE;
    }
    if (head->unfinished || target->damage)
        return TRUE;
    if (head->config->version != TABLE_VERSION)
        report_damage(target, "its table version has been changed");
    else if (!xt_hudi_commit_extra(head->commit, XT_HUDI_SCHEMA_KEY))
        report_damage(target, "its newest commit has no schema");
    else
        return head->notes ? check_ours(opening, error) : check_inherited(opening, error);
    return TRUE;
}

static XtHudiHead *open_once(XtTarget *target, GError **error)
{
    g_autoptr(XtHudiHead) head = g_new0(XtHudiHead, 1);
    Opening opening = { target, head, -1 };

    g_clear_pointer(&target->damage, g_free);
    g_clear_pointer(&target->foreigner, g_free);
    g_clear_pointer(&target->watermark, g_free);
    g_clear_pointer(&target->state, g_free);
    if (!read_table(&opening, error))
        return NULL;
    if (head->commit) {
        target->watermark = g_strdup(xt_hudi_commit_extra(head->commit, XT_WATERMARK_KEY));
        target->state = g_strdup(xt_hudi_commit_extra(head->commit, XT_STATE_KEY));
    }
    if (!find_version(&opening, error) || !find_owner(&opening, error) || !check(&opening, error))
        return NULL;
    return g_steal_pointer(&head);
}

/* Looking takes several requests, so another sync's commit can pass for damage. Real damage is still there at the next
 * look, with the version unchanged. */
XtHudiHead *xt_hudi_head_open(XtTarget *target, GError **error)
{
    gint64 seen = G_MININT64;

    for (guint attempt = 1;; attempt++) {
        XtHudiHead *head = open_once(target, error);

        if (!head || !target->damage || head->unfinished || target->version == seen)
            return head;
        seen = target->version;
        xt_hudi_head_free(head);
        if (attempt == ATTEMPTS) {
            xt_fail(error, XT_ERROR_IO, "%s changes faster than it can be read; try again", target->root);
            return NULL;
        }
    }
}
