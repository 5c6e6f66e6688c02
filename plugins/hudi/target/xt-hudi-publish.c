/* A commit to an existing table has up to three parts, and only the last changes what readers see:
 *
 *     1. new base files, which list the table as it is but for the files that only expired versions have;
 *     2. the deletion of those versions' instants, oldest first;
 *     3. log files with what the commit adds, their deltacommit, and the replacecommit.
 *
 * The order matters. A replaced file reappears if its instant goes while it is listed, and Hudi 0.14 ignores the log
 * blocks of an instant that is gone. */
#include "xt-hudi-publish.h"
#include "xt-hudi-base.h"
#include "xt-hudi-documents.h"
#include "xt-hudi-expiry.h"
#include "xt-hudi-groups.h"
#include "xt-hudi-name.h"
#include "xt-hudi-stats-base.h"

#define MOST_LOGS 25 /* each costs every reader and every commit a few requests */
#define COMPACTION_SUFFIX "001"

typedef struct {
    XtHudiPlan *plan;
    const XtTarget *target;
    const XtHudiHead *head;
    XtHudiDecision *decision;
    XtBuffer scratch;
    XtHudiMetadata *metadata;
    XtHudiIndex *listed; /* our own `column_stats` so far, or NULL */
    XtHudiClashes clashes;
    GPtrArray *commits; /* of const XtHudiInstant, oldest first */
    guint expired;      /* how many of those go */
} Publisher;

static void publisher_clear(Publisher *publisher)
{
    xt_hudi_decision_free(publisher->decision);
    xt_buffer_clear(&publisher->scratch);
    xt_hudi_index_free(publisher->listed);
    xt_hudi_metadata_free(publisher->metadata);
    xt_digest_set_free(publisher->clashes.marks);
    g_array_unref(publisher->clashes.gone);
    g_ptr_array_unref(publisher->commits);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Publisher, publisher_clear)

/* Adds a step whose content is the scratch buffer, and empties that. */
static void add_file(Publisher *publisher, XtHudiStepKind kind, const char *folder, const char *name,
                     const char *suffix)
{
    xt_hudi_decision_add(publisher->decision, kind, xt_buffer_view(&publisher->scratch), "%s%s%s%s", folder,
                         *folder ? "/" : "", name, suffix);
    publisher->scratch.len = 0;
}

static void add_metadata_commit(Publisher *publisher, const char *time, gboolean compaction)
{
    xt_hudi_put_metadata_commit(&publisher->scratch, compaction);
    add_file(publisher, XT_HUDI_STEP_CREATE, XT_HUDI_METADATA_TIMELINE, time, compaction ? ".commit" : ".deltacommit");
}

static void add_properties(Publisher *publisher, const char *indexes)
{
    xt_hudi_put_properties(&publisher->scratch, publisher->plan, indexes);
    add_file(publisher, XT_HUDI_STEP_REPLACE, "", XT_HUDI_PROPERTIES, "");
}

static void add_marker(Publisher *publisher, const XtHudiGroup *group)
{
    xt_hudi_put_partition_marker(&publisher->scratch, publisher->plan->notes->base);
    add_file(publisher, XT_HUDI_STEP_CREATE, group->folder, XT_HUDI_PARTITION_MARKER, "");
}

static XtHFileWriter *new_writer(const Publisher *publisher)
{
    return xt_hfile_writer_new(publisher->target->job, xt_hudi_record_schema);
}

/* Deletes the files in @folder whose instant is before @time; with NULL, all that have one, also in its subfolders.
 * The others stay, because the commit may write them again, and whoever repeats its steps would then delete them. */
static gboolean delete_files(Publisher *publisher, const char *folder, const char *time, GError **error)
{
    g_autoptr(XtListing) listing = xt_hudi_list_own(publisher->target, folder, XT_LIST_NAMES, error);

    for (gsize i = 0; listing && i < listing->count; i++) {
        const XtEntry *entry = &listing->entries[i];
        XtHudiName name = xt_hudi_name_parse(xt_view_of(entry->name));
        g_autofree char *below = g_strconcat(folder, "/", entry->name, NULL);

        if (entry->is_folder) {
            if (!time && !delete_files(publisher, below, NULL, error))
                return FALSE;
        } else if (name.kind == XT_HUDI_NAME_OTHER ? !time && g_ascii_isdigit(entry->name[0])
                                                   : !time || xt_view_compare(name.time, xt_view_of(time)) < 0) {
            add_file(publisher, XT_HUDI_STEP_DELETE, folder, entry->name, "");
        }
    }
    return listing != NULL;
}

static void delete_instant(const char *name, gpointer publisher)
{
    add_file(publisher, XT_HUDI_STEP_DELETE, "", name, "");
}

static void delete_metadata_instant(const char *name, gpointer publisher)
{
    add_file(publisher, XT_HUDI_STEP_DELETE, XT_HUDI_METADATA_TIMELINE, name, "");
}

/* Returns: whether the columns that Hudi 1.x may skip by have changed. */
static gboolean update_unindexed(XtHudiPlan *plan)
{
    guint before = plan->notes->unindexed->len;

    for (guint i = 0; i < plan->columns->count; i++) {
        const XtHudiColumn *column = &plan->columns->items[i];

        if (column->guessed && column->field && column->field->depth == 1 && column->field->column >= 0)
            xt_names_add(plan->notes->unindexed, column->name);
    }
    return plan->commit->survey || plan->notes->unindexed->len != before;
}

static const char *name_operation(const Publisher *publisher)
{
    const XtHudiPlan *plan = publisher->plan;

    switch (plan->commit->operation) {
    case XT_OPERATION_APPEND:
        return "INSERT";
    case XT_OPERATION_DELETE:
        return "DELETE";
    case XT_OPERATION_COMPACT:
        /* Readers take the schema from the newest commit that is no clustering, so one must stay. */
        if (plan->course == XT_HUDI_CONTINUE && publisher->expired == 0 &&
            g_str_equal(plan->schema, xt_hudi_commit_extra(plan->head->commit, XT_HUDI_SCHEMA_KEY)))
            return "CLUSTER";
        break;
    default:
        break;
    }
    return "INSERT_OVERWRITE";
}

static void add_pending(Publisher *publisher)
{
    add_file(publisher, XT_HUDI_STEP_CREATE, "", publisher->plan->time, ".replacecommit.requested");
    add_file(publisher, XT_HUDI_STEP_CREATE, "", publisher->plan->time, ".replacecommit.inflight");
}

static gboolean add_commit(Publisher *publisher, GError **error)
{
    XtHudiPlan *plan = publisher->plan;
    const XtCommit *commit = plan->commit;

    if (update_unindexed(plan)) {
        xt_hudi_put_index_definitions(&publisher->scratch, plan);
        add_file(publisher, XT_HUDI_STEP_REPLACE, "", XT_HUDI_INDEX_DEFINITIONS, "");
    }
    add_metadata_commit(publisher, plan->time, FALSE);
    plan->notes->version = publisher->decision->version;
    plan->notes->files = commit->survey ? (gint64)commit->survey->file_count
                                        : MAX(plan->notes->files + (gint64)(commit->additions - commit->removals), 0);
    plan->notes->commits++;
    xt_hudi_notes_set(&plan->notes->earlier, plan->head->instant ? plan->head->instant->time : "");
    plan->notes->earlier_bytes = xt_hudi_head_earlier_bytes(plan->head, plan->notes);
    add_file(publisher, XT_HUDI_STEP_CREATE, "", plan->time, ".replacecommit");
    return xt_hudi_write_commit(publisher->decision, plan, name_operation(publisher), error);
}

static gboolean add_first_stats(Publisher *publisher, GError **error)
{
    g_autoptr(XtHFileWriter) writer = new_writer(publisher);
    XtHudiChange *change = publisher->plan->change;

    return xt_hudi_names_resolve(change, NULL, writer, &publisher->clashes, error) &&
           xt_hudi_names_write_stats(publisher->target->job, change, &publisher->clashes, writer, error) &&
           xt_hudi_names_pad(writer, error) &&
           xt_hudi_group_add_base(publisher->decision, publisher->plan, &xt_hudi_stats_group, writer, error);
}

/* Without hoodie.properties there is no table, so that file goes first and comes last. */
static gboolean write_anew(Publisher *publisher, GError **error)
{
    XtHudiPlan *plan = publisher->plan;

    xt_hudi_notes_set(&plan->notes->base, plan->time);
    xt_hudi_notes_set(&plan->notes->start, plan->time);
    if (publisher->target->owner != XT_OWNER_NONE) {
        add_file(publisher, XT_HUDI_STEP_DELETE, "", XT_HUDI_PROPERTIES, ".backup");
        add_file(publisher, XT_HUDI_STEP_RETIRE, "", XT_HUDI_PROPERTIES, "");
    }
    xt_hudi_for_each_instant_file(publisher->head->timeline, plan->time, delete_instant, publisher);
    if (!delete_files(publisher, "timeline", NULL, error) || !delete_files(publisher, XT_HUDI_METADATA, NULL, error) ||
        !add_first_stats(publisher, error) || !xt_hudi_group_add_listing(publisher->decision, plan, error))
        return FALSE;
    add_marker(publisher, &xt_hudi_stats_group);
    add_marker(publisher, &xt_hudi_files_group);
    xt_hudi_put_metadata_properties(&publisher->scratch, plan);
    add_file(publisher, XT_HUDI_STEP_REPLACE, XT_HUDI_METADATA_TIMELINE, XT_HUDI_PROPERTIES, "");
    add_pending(publisher);
    if (!add_commit(publisher, error))
        return FALSE;
    add_properties(publisher, XT_HUDI_BOTH_INDEXES);
    return TRUE;
}

/* The timeline must never be empty, nor hold only clusterings. A filler before the start goes with the next repair. */
static void add_clean(Publisher *publisher, const char *filler_time)
{
    XtHudiPlan *plan = publisher->plan;
    g_autofree char *time = xt_hudi_plan_time_before(plan, XT_HUDI_CLEAN_OFFSET);
    gboolean all = publisher->expired == publisher->commits->len;

    if (all || g_str_equal(publisher->head->commit->operation, "CLUSTER")) {
        add_metadata_commit(publisher, filler_time, FALSE);
        xt_hudi_put_filler(&publisher->scratch, plan);
        add_file(publisher, XT_HUDI_STEP_CREATE, "", filler_time, ".replacecommit");
        plan->notes->commits += !all;
    }
    xt_hudi_put_clean(&publisher->scratch, time, all ? filler_time : plan->notes->start,
                      publisher->head->instant->time);
    add_file(publisher, XT_HUDI_STEP_CREATE, "", time, ".clean");
}

static gboolean add_stats_base(Publisher *publisher, GError **error)
{
    g_autoptr(XtHFileWriter) writer = new_writer(publisher);

    /* XTable's statistics are in two file groups, which cannot be replaced by one while readers use them. */
    if (publisher->plan->course == XT_HUDI_ADOPT) {
        add_properties(publisher, XT_HUDI_FILES_INDEX);
        if (!delete_files(publisher, xt_hudi_stats_group.folder, NULL, error))
            return FALSE;
        add_marker(publisher, &xt_hudi_stats_group);
    }
    return xt_hudi_stats_base_write(publisher->listed, &publisher->clashes, writer, error) &&
           xt_hudi_group_add_base(publisher->decision, publisher->plan, &xt_hudi_stats_group, writer, error);
}

static gboolean add_files_base(Publisher *publisher, GError **error)
{
    g_autoptr(XtHFileWriter) writer = new_writer(publisher);

    return xt_hudi_base_write_files(publisher->metadata, publisher->head->timeline, publisher->plan->notes->start,
                                    &publisher->clashes, writer, error) &&
           xt_hudi_group_add_base(publisher->decision, publisher->plan, &xt_hudi_files_group, writer, error);
}

/* The last base files and their logs stay until the next time, for readers that are using them. */
static gboolean compact(Publisher *publisher, GError **error)
{
    XtHudiNotes *notes = publisher->plan->notes;
    g_autofree char *filler_time = xt_hudi_plan_time_before(publisher->plan, XT_HUDI_FILLER_OFFSET);
    g_autofree char *last_base = g_steal_pointer(&notes->base);
    const char *first = strcmp(notes->start, filler_time) < 0 ? notes->start : filler_time;

    notes->base = g_strconcat(filler_time, COMPACTION_SUFFIX, NULL);
    notes->logs = notes->bytes = 0;
    if (publisher->expired > 0)
        add_clean(publisher, filler_time);
    if (!add_stats_base(publisher, error) || !add_files_base(publisher, error))
        return FALSE;
    add_metadata_commit(publisher, notes->base, TRUE);
    if (publisher->expired > 0)
        xt_hudi_for_each_instant_file(publisher->head->timeline, first, delete_instant, publisher);
    xt_hudi_for_each_instant_file(publisher->head->metadata_timeline, first, delete_metadata_instant, publisher);
    return delete_files(publisher, xt_hudi_files_group.folder, last_base, error) &&
           delete_files(publisher, xt_hudi_stats_group.folder, last_base, error);
}

static gboolean open_listing(Publisher *publisher, GError **error)
{
    const XtHudiPlan *plan = publisher->plan;
    const XtHudiHead *head = publisher->head;

    for (gsize i = 0; i < head->timeline->count; i++) {
        if (xt_hudi_instant_is_commit(&head->timeline->instants[i]))
            g_ptr_array_add(publisher->commits, &head->timeline->instants[i]);
    }
    if (!xt_hudi_metadata_open(publisher->target->job, publisher->target->root, head->config, head->timeline,
                               &publisher->metadata, error))
        return FALSE;
    if (publisher->metadata && plan->course == XT_HUDI_ADOPT)
        return xt_hudi_base_inherit(plan->commit, head->timeline, publisher->metadata, plan->change, error);
    if (publisher->metadata && !xt_hudi_metadata_open_stats(publisher->metadata, &publisher->listed, error))
        return FALSE;
    return publisher->listed ||
           xt_fail(error, XT_ERROR_CORRUPT, "the metadata table of %s cannot be read", publisher->target->root);
}

static gboolean adds_columns(const XtHudiPlan *plan)
{
    for (guint i = 0; i < plan->columns->count; i++) {
        if (plan->columns->items[i].added)
            return TRUE;
    }
    return FALSE;
}

static gboolean add_logs(Publisher *publisher, XtHFileWriter *stats, GError **error)
{
    XtHudiPlan *plan = publisher->plan;

    if ((adds_columns(plan) && !xt_hudi_names_extend(plan->change, publisher->listed, &publisher->clashes, error)) ||
        !xt_hudi_names_write_stats(publisher->target->job, plan->change, &publisher->clashes, stats, error))
        return FALSE;
    if (xt_hfile_writer_is_empty(stats))
        return TRUE;
    plan->notes->logs++;
    return xt_hudi_group_add_log(publisher->decision, plan, &xt_hudi_stats_group, stats, error) &&
           (plan->commit->additions == 0 || xt_hudi_group_add_listing(publisher->decision, plan, error));
}

static gboolean write_onward(Publisher *publisher, GError **error)
{
    XtHudiPlan *plan = publisher->plan;
    const XtHudiClashes *clashes = &publisher->clashes;
    g_autoptr(XtHFileWriter) stats = new_writer(publisher);
    const XtHudiInstant *first;
    guint kept;

    if (!open_listing(publisher, error) ||
        !xt_hudi_names_resolve(plan->change, publisher->listed, stats, &publisher->clashes, error) ||
        !xt_hudi_expiry_choose(plan, publisher->commits, &publisher->clashes, &publisher->expired, error))
        return FALSE;
    kept = publisher->commits->len - publisher->expired;
    first = kept ? publisher->commits->pdata[publisher->expired] : NULL;
    xt_hudi_notes_set(&plan->notes->start, first ? first->time : plan->time);
    plan->notes->commits = kept;
    if ((publisher->expired || clashes->stale || plan->course != XT_HUDI_CONTINUE || plan->notes->logs >= MOST_LOGS) &&
        !compact(publisher, error))
        return FALSE;
    if (plan->course != XT_HUDI_CONTINUE || plan->adapted)
        add_properties(publisher, XT_HUDI_BOTH_INDEXES);
    add_pending(publisher);
    return add_logs(publisher, stats, error) && add_commit(publisher, error);
}

XtHudiDecision *xt_hudi_publish_prepare(XtHudiPlan *plan, GError **error)
{
    const XtHudiInstant *last = plan->head->instant;
    g_auto(Publisher) publisher = {
        .plan = plan,
        .target = plan->commit->target,
        .head = plan->head,
        .decision =
            xt_hudi_decision_new(plan->commit, plan->time, last ? last->time : "", plan->course == XT_HUDI_ANEW),
        .clashes = { .marks = xt_digest_set_new(), .gone = g_array_new(FALSE, FALSE, sizeof(XtHudiFileKey)) },
        .commits = g_ptr_array_new(),
    };

    if (!(plan->course == XT_HUDI_ANEW ? write_anew : write_onward)(&publisher, error))
        return NULL;
    return g_steal_pointer(&publisher.decision);
}
