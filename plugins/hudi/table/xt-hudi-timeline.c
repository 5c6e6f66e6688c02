#include "xt-hudi-timeline.h"

#include <stdlib.h>

#include "xt-calendar.h"
#include "xt-location.h"
#include "xt-number.h"

#define DIGITS "0123456789"
#define SECONDS_LENGTH 14
#define MILLIS_LENGTH 17

static const char *const action_names[] = {
    [XT_HUDI_COMMIT] = "commit",
    [XT_HUDI_DELTA_COMMIT] = "deltacommit",
    [XT_HUDI_REPLACE_COMMIT] = "replacecommit",
    [XT_HUDI_COMPACTION] = "compaction",
    [XT_HUDI_LOG_COMPACTION] = "logcompaction",
    [XT_HUDI_CLUSTERING] = "clustering",
    [XT_HUDI_CLEAN] = "clean",
    [XT_HUDI_ROLLBACK] = "rollback",
    [XT_HUDI_RESTORE] = "restore",
    [XT_HUDI_SAVEPOINT] = "savepoint",
    [XT_HUDI_INDEXING] = "indexing",
};

const char *xt_hudi_action_name(XtHudiAction action)
{
    return action_names[action];
}

/* @suffix follows the times and their dot. */
static gboolean parse_suffix(const char *suffix, XtHudiInstant *instant)
{
    gsize len = strcspn(suffix, ".");

    if (g_str_equal(suffix, "inflight")) {
        instant->action = XT_HUDI_COMMIT;
        instant->state = XT_HUDI_INFLIGHT;
        return TRUE;
    }
    if (suffix[len] == '\0')
        instant->state = XT_HUDI_COMPLETED;
    else if (g_str_equal(suffix + len, ".inflight"))
        instant->state = XT_HUDI_INFLIGHT;
    else if (g_str_equal(suffix + len, ".requested"))
        instant->state = XT_HUDI_REQUESTED;
    else
        return FALSE;
    for (gsize action = 0; action < G_N_ELEMENTS(action_names); action++) {
        if (xt_view_is(xt_view(suffix, len), action_names[action])) {
            instant->action = (XtHudiAction)action;
            return TRUE;
        }
    }
    return FALSE;
}

static gboolean parse_file(const XtEntry *file, XtArena *arena, XtHudiInstant *instant)
{
    XtView time = xt_view(file->name, strspn(file->name, DIGITS)), completion = { 0 };
    const char *rest = file->name + time.len;

    if (*rest == '_') {
        completion = xt_view(rest + 1, strspn(rest + 1, DIGITS));
        rest += 1 + completion.len;
    }
    *instant = (XtHudiInstant){ .file = file, .planned_file = file };
    if (file->is_folder || time.len == 0 || *rest != '.' || !parse_suffix(rest + 1, instant))
        return FALSE;
    instant->planned_action = instant->action;
    instant->time = xt_arena_copy(arena, time).text;
    instant->completion_time = completion.len ? xt_arena_copy(arena, completion).text : NULL;
    return TRUE;
}

/* A write changes its action's name as it completes, so all writes count as one action. */
static int compare_actions(const XtHudiInstant *a, const XtHudiInstant *b)
{
    int order = strcmp(a->time, b->time);

    if (order != 0 || (xt_hudi_instant_writes(a) && xt_hudi_instant_writes(b)))
        return order;
    return (int)a->action - (int)b->action;
}

static int compare_states(const void *first, const void *second)
{
    const XtHudiInstant *a = first, *b = second;
    int order = compare_actions(a, b);

    if (order == 0)
        order = (int)a->state - (int)b->state;
    return order ? order : strcmp(a->file->name, b->file->name);
}

static void keep_furthest_states(XtHudiTimeline *timeline)
{
    gsize kept = 0;

    qsort(timeline->instants, timeline->count, sizeof *timeline->instants, compare_states);
    for (gsize i = 0; i < timeline->count; i++) {
        XtHudiInstant instant = timeline->instants[i];

        if (kept > 0 && compare_actions(&timeline->instants[kept - 1], &instant) == 0) {
            kept--;
            instant.planned_action = timeline->instants[kept].planned_action;
            instant.planned_file = timeline->instants[kept].planned_file;
        }
        timeline->instants[kept++] = instant;
    }
    timeline->count = kept;
}

XtHudiTimeline *xt_hudi_timeline_read(XtJob *job, const char *root, const XtHudiConfig *config, XtListFlags flags,
                                      GError **error)
{
    g_autoptr(XtHudiTimeline) timeline = g_new0(XtHudiTimeline, 1);
    XtListing *listing;

    if (!(timeline->folder = xt_location_new(root, config->timeline, error)) ||
        !(listing = timeline->listing = xt_io_list(job, timeline->folder, NULL, flags, error)))
        return NULL;
    timeline->instants = g_new(XtHudiInstant, listing->count + 1);
    for (gsize i = 0; i < listing->count; i++) {
        if (parse_file(&listing->entries[i], &listing->names, &timeline->instants[timeline->count]))
            timeline->count++;
    }
    keep_furthest_states(timeline);
    return g_steal_pointer(&timeline);
}

void xt_hudi_timeline_free(XtHudiTimeline *timeline)
{
    if (!timeline)
        return;
    g_clear_pointer(&timeline->listing, xt_listing_free);
    g_free(timeline->instants);
    g_free(timeline->folder);
    g_free(timeline);
}

const XtHudiInstant *xt_hudi_timeline_find(const XtHudiTimeline *timeline, XtView time)
{
    gsize low = 0, high = timeline->count;

    while (low < high) {
        gsize middle = low + (high - low) / 2;

        if (xt_view_compare(xt_view_of(timeline->instants[middle].time), time) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    if (low == timeline->count || !xt_view_is(time, timeline->instants[low].time))
        return NULL;
    return timeline->instants[low].action == XT_HUDI_SAVEPOINT ? NULL : &timeline->instants[low];
}

const XtHudiInstant *xt_hudi_timeline_last_commit(const XtHudiTimeline *timeline)
{
    for (gsize i = timeline->count; i-- > 0;) {
        if (xt_hudi_instant_is_commit(&timeline->instants[i]))
            return &timeline->instants[i];
    }
    return NULL;
}

const char *xt_hudi_timeline_start(const XtHudiTimeline *timeline)
{
    const char *start = NULL;

    for (gsize i = 0; i < timeline->count; i++) {
        const XtHudiInstant *instant = &timeline->instants[i], *next = instant + 1;

        if (!xt_hudi_instant_writes(instant))
            continue;
        start = instant->time;
        if (i + 1 == timeline->count || next->action != XT_HUDI_SAVEPOINT || !g_str_equal(next->time, start))
            break;
    }
    return start;
}

char *xt_hudi_timeline_locate(const XtHudiTimeline *timeline, const XtHudiInstant *instant)
{
    return xt_location_join(timeline->folder, "%s", instant->file->name);
}

static gint32 digits_at(XtView time, gsize start, gsize len)
{
    gint32 value = 0;

    for (gsize i = start; i < start + len; i++)
        value = value * 10 + (time.text[i] - '0');
    return value;
}

gboolean xt_hudi_time_parse(XtView time, gint64 *ms)
{
    gint32 days, hours, minutes, seconds;

    if (time.len != SECONDS_LENGTH && time.len < MILLIS_LENGTH)
        return FALSE;
    for (gsize i = 0; i < time.len; i++) {
        if (!g_ascii_isdigit(time.text[i]))
            return FALSE;
    }
    hours = digits_at(time, 8, 2);
    minutes = digits_at(time, 10, 2);
    seconds = digits_at(time, 12, 2);
    if (hours > 23 || minutes > 59 || seconds > 59 ||
        !xt_calendar_days((XtDate){ digits_at(time, 0, 4), digits_at(time, 4, 2), digits_at(time, 6, 2) }, &days))
        return FALSE;
    *ms = ((((gint64)days * 24 + hours) * 60 + minutes) * 60 + seconds) * 1000 +
          (time.len == SECONDS_LENGTH ? 999 : digits_at(time, SECONDS_LENGTH, 3));
    return TRUE;
}

void xt_hudi_time_put(XtBuffer *out, gint64 ms)
{
    gint64 micros = ms * XT_MICROS_PER_MILLI;
    guint64 of_day = (guint64)xt_floor_mod(micros, XT_MICROS_PER_DAY);
    XtDate date = xt_calendar_date((gint32)xt_floor_div(micros, XT_MICROS_PER_DAY));

    xt_number_put_padded(out, (guint64)date.year * 10000 + (guint64)(date.month * 100 + date.day), 8);
    xt_number_put_padded(out, of_day / XT_MICROS_PER_HOUR, 2);
    xt_number_put_padded(out, of_day % XT_MICROS_PER_HOUR / XT_MICROS_PER_MINUTE, 2);
    xt_number_put_padded(out, of_day % XT_MICROS_PER_MINUTE / XT_MICROS_PER_MILLI, 5);
}
