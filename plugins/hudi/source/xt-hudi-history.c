#include "xt-hudi-history.h"

#include "xt-avro-value.h"
#include "xt-location.h"

typedef struct {
    const XtHudiInstant *commit;
    gint64 planned_ns, completed_ns; /* in timeline layout 1 */
} Completion;

static gint compare_completions(gconstpointer first, gconstpointer second)
{
    const Completion *a = first, *b = second;
    int order = g_strcmp0(a->commit->completion_time, b->commit->completion_time);

    if (order == 0)
        order = (a->completed_ns > b->completed_ns) - (a->completed_ns < b->completed_ns);
    return order ? order : strcmp(a->commit->time, b->commit->time);
}

static gint64 modified_ns(const XtListing *listing, const XtEntry *file)
{
    const XtEntry *detailed = xt_listing_find(listing, file->name);

    return detailed ? detailed->modified_ns : 0;
}

/* Layout 1 keeps the time of completion only as that of the file. A copy of the table loses it, which shows in plans
 * that are out of order; then the commits stay in the order in which they began. */
static gboolean read_file_times(const XtHudiTable *table, GArray *completions, GError **error)
{
    g_autoptr(XtListing) listing = xt_io_list(table->job, table->timeline->folder, NULL, XT_LIST_DETAILS, error);
    Completion *all = (Completion *)completions->data;

    if (!listing)
        return FALSE;
    for (guint i = 0; i < completions->len; i++) {
        all[i].planned_ns = modified_ns(listing, all[i].commit->planned_file);
        if (all[i].planned_ns > modified_ns(listing, all[i].commit->file) ||
            (i > 0 && all[i].planned_ns < all[i - 1].planned_ns))
            return TRUE;
    }
    for (guint i = 0; i < completions->len; i++)
        all[i].completed_ns = modified_ns(listing, all[i].commit->file);
    return TRUE;
}

static void add_step(XtHudiTable *table, const char *previous, const XtHudiInstant *commit, const char *token,
                     GPtrArray *tokens)
{
    gsize size = strlen(previous) + 1;
    XtHudiStep *step = g_malloc(sizeof *step + size);

    step->commit = commit;
    memcpy(step->previous, previous, size);
    g_hash_table_insert(table->steps, g_strdup(token), step);
    g_ptr_array_add(tokens, g_strdup(token));
}

gboolean xt_hudi_history(XtHudiTable *table, const char *since, guint limit, GPtrArray *tokens, GError **error)
{
    g_autoptr(GArray) completions = g_array_new(FALSE, FALSE, sizeof(Completion));
    g_autoptr(XtHudiRevision) version = NULL;
    const XtHudiInstant *commit = NULL;
    gboolean external;

    if (g_str_equal(since, table->newest->token))
        return TRUE;
    if (!(version = xt_hudi_revision_parse(table->timeline, since, error)) ||
        !xt_hudi_table_is_external(table, &external, error))
        return FALSE;
    if (external)
        return xt_fail(error, XT_ERROR_REPLAN,
                       "the source is a sync's target, whose commits need not name their files");
    for (gsize i = 0; i < table->timeline->count; i++) {
        Completion completion = { .commit = &table->timeline->instants[i] };

        if (xt_hudi_instant_is_commit(completion.commit) && !xt_hudi_revision_has(version, completion.commit))
            g_array_append_val(completions, completion);
    }
    if (completions->len > 1 && table->config->layout < 2 && !read_file_times(table, completions, error))
        return FALSE;
    g_array_sort(completions, compare_completions);
    for (guint i = 0; i < completions->len; i++) {
        XtHudiRevision *next;

        commit = g_array_index(completions, Completion, i).commit;
        if (i + 1 == completions->len)
            break;
        next = xt_hudi_revision_add(version, commit);
        add_step(table, version->token, commit, next->token, tokens);
        xt_hudi_revision_free(version);
        version = next;
        if (tokens->len > limit)
            return TRUE;
    }
    add_step(table, version->token, commit, table->newest->token, tokens);
    return TRUE;
}

static gboolean take_retained(const XtAvroValue *plan, gpointer data, GError **error)
{
    XtBuffer *time = data;

    xt_buffer_put_view(time, xt_avro_as_view(xt_avro_get(xt_avro_get(plan, "earliestInstantToRetain"), "timestamp")));
    return TRUE;
}

/* A clean keeps every version from just before some commit on. Appends its time, if the clean's policy names one. */
static gboolean read_retained(XtJob *job, const XtHudiTimeline *timeline, const XtHudiInstant *clean, XtBuffer *time,
                              GError **error)
{
    g_autofree char *location = xt_location_join(timeline->folder, "%s.clean.requested", clean->time);
    g_autoptr(XtAvroReader) reader = NULL;
    g_autoptr(GBytes) plan = NULL;

    if (!xt_io_read_optional(job, location, &plan, error))
        return FALSE;
    if (plan && (reader = xt_avro_reader_new(xt_view_of_bytes(plan), NULL, NULL)) &&
        !xt_avro_for_each(reader, take_retained, time, NULL))
        time->len = 0;
    return TRUE;
}

gboolean xt_hudi_history_check_kept(const XtHudiTable *table, const XtHudiTimeline *timeline,
                                    const XtHudiRevision *version, GError **error)
{
    const XtHudiInstant *successor = NULL;

    for (gsize i = 0; i < timeline->count; i++) {
        const XtHudiInstant *instant = &timeline->instants[i];
        g_auto(XtBuffer) retained = { 0 };

        if (!successor && xt_hudi_instant_is_commit(instant) && !xt_hudi_revision_has(version, instant))
            successor = instant;
        if (!successor || instant->action != XT_HUDI_CLEAN)
            continue;
        if (!read_retained(table->job, timeline, instant, &retained, error))
            return FALSE;
        if (retained.len == 0 || strcmp(xt_buffer_text(&retained), successor->time) > 0)
            return xt_fail(error, XT_ERROR_REPLAN, "clean %s may have deleted files of instant %s", instant->time,
                           version->last_instant);
    }
    return TRUE;
}
