#include "xt-hudi-revision.h"

#include "xt-hash.h"

/* A token is these parts with slashes between them. */
enum {
    PART_LAST_COMMIT,
    PART_LAST_INSTANT,
    PART_LEFT_OUT,
    PART_DIGEST, /* of all its active commits */
    PART_MARKS,  /* a short hash of each of the latest ones, newest first */
    PART_COUNT,
};

/* Hudi archives down to 20 commits by default. */
#define MAX_MARKS 32
#define MARK_DIGITS 3

gboolean xt_hudi_revision_has(const XtHudiRevision *version, const XtHudiInstant *instant)
{
    return xt_hudi_instant_is_commit(instant) && strcmp(instant->time, version->last_commit) <= 0 &&
           !g_strv_contains((const char *const *)version->left_out, instant->time);
}

gboolean xt_hudi_revision_counts(const XtHudiRevision *version, XtView time)
{
    const XtHudiInstant *instant = xt_hudi_timeline_find(version->timeline, time);

    if (instant && xt_hudi_instant_writes(instant))
        return xt_hudi_revision_has(version, instant);
    return version->start && xt_view_compare(time, xt_view_of(version->start)) < 0 &&
           xt_view_compare(time, xt_view_of(version->last_commit)) < 0;
}

/* Returns: how many commits it covers. */
static gsize take_fingerprint(const XtHudiRevision *version, guint64 *digest, XtBuffer *marks)
{
    gsize count = 0;

    for (gsize i = version->timeline->count; i-- > 0;) {
        const XtHudiInstant *instant = &version->timeline->instants[i];
        XtView time = xt_view_of(instant->time);

        if (!xt_hudi_revision_has(version, instant) || g_strcmp0(instant->time, version->start) < 0)
            continue;
        *digest = xt_hash64(time, *digest);
        if (count++ < MAX_MARKS)
            xt_buffer_printf(marks, "%0*x", MARK_DIGITS, (guint)(xt_hash64(time, 0) >> (64 - 4 * MARK_DIGITS)));
    }
    return count;
}

static XtHudiRevision *version_new(const XtHudiTimeline *timeline, const char *last_commit, const char *last_instant)
{
    XtHudiRevision *version = g_new0(XtHudiRevision, 1);

    version->timeline = timeline;
    version->start = xt_hudi_timeline_start(timeline);
    version->last_commit = g_strdup(last_commit);
    version->last_instant = g_strdup(last_instant);
    return version;
}

static void make_token(XtHudiRevision *version, guint64 digest)
{
    g_autofree char *left_out = g_strjoinv(",", version->left_out);
    g_auto(XtBuffer) marks = { 0 };

    take_fingerprint(version, &digest, &marks);
    version->token = g_strdup_printf("%s/%s/%s/%" G_GINT64_MODIFIER "x/%s", version->last_commit, version->last_instant,
                                     left_out, digest, xt_buffer_text(&marks));
}

/* Leaves out what @base lacks, but for @added; with no @base, what is pending. */
static void find_left_out(XtHudiRevision *version, const XtHudiRevision *base, const XtHudiInstant *added)
{
    g_autoptr(GStrvBuilder) times = g_strv_builder_new();

    for (gsize i = 0; i < version->timeline->count; i++) {
        const XtHudiInstant *instant = &version->timeline->instants[i];

        if (xt_hudi_instant_writes(instant) && instant != added && strcmp(instant->time, version->last_commit) < 0 &&
            !(base ? xt_hudi_revision_has(base, instant) : xt_hudi_instant_is_commit(instant)))
            g_strv_builder_add(times, instant->time);
    }
    version->left_out = g_strv_builder_end(times);
}

XtHudiRevision *xt_hudi_revision_newest(const XtHudiTimeline *timeline, const char *salt)
{
    const XtHudiInstant *last = xt_hudi_timeline_last_commit(timeline);
    const char *last_instant = "";
    XtHudiRevision *version;

    for (gsize i = 0; i < timeline->count; i++) {
        if (timeline->instants[i].state == XT_HUDI_COMPLETED)
            last_instant = timeline->instants[i].time;
    }
    version = version_new(timeline, last ? last->time : "", last_instant);
    find_left_out(version, NULL, NULL);
    make_token(version, last ? 0 : xt_hash64(xt_view_of(salt), 0));
    return version;
}

static const char *later(const char *a, const char *b)
{
    return strcmp(a, b) > 0 ? a : b;
}

XtHudiRevision *xt_hudi_revision_add(const XtHudiRevision *version, const XtHudiInstant *commit)
{
    XtHudiRevision *next = version_new(version->timeline, later(version->last_commit, commit->time),
                                       later(version->last_instant, commit->time));

    find_left_out(next, version, commit);
    make_token(next, 0);
    return next;
}

XtHudiRevision *xt_hudi_revision_as_of(const XtHudiRevision *newest, const XtHudiInstant *instant)
{
    gsize count = (gsize)(instant - newest->timeline->instants) + 1;
    const XtHudiInstant *last =
        xt_hudi_timeline_last_commit(&(XtHudiTimeline){ .instants = newest->timeline->instants, .count = count });
    gboolean is_newest = g_str_equal(instant->time, newest->last_instant);
    XtHudiRevision *version;

    if (!is_newest && !last)
        return NULL;
    version = version_new(newest->timeline, last ? last->time : "", instant->time);
    find_left_out(version, NULL, NULL);
    if (is_newest)
        version->token = g_strdup(newest->token);
    else
        make_token(version, 0);
    return version;
}

static gboolean check_continued(const XtHudiRevision *version, GStrv parts, GError **error)
{
    const XtHudiInstant *last = xt_hudi_timeline_find(version->timeline, xt_view_of(version->last_commit));
    const char *oldest = version->left_out[0] ? version->left_out[0] : version->last_commit;
    g_auto(XtBuffer) marks = { 0 };
    guint64 digest = 0;
    gsize count;

    if (!*version->last_commit)
        return xt_fail(error, XT_ERROR_REPLAN, "the source had no commit at the last sync");
    if (version->start && strcmp(oldest, version->start) < 0)
        return xt_fail(error, XT_ERROR_REPLAN, "instant %s was archived, or the table was made again", oldest);
    if (!last || !xt_hudi_instant_is_commit(last))
        return xt_fail(error, XT_ERROR_REPLAN, "commit %s was rolled back or restored away", version->last_commit);
    count = take_fingerprint(version, &digest, &marks);
    if (digest == g_ascii_strtoull(parts[PART_DIGEST], NULL, 16))
        return TRUE;
    if (count <= MAX_MARKS && g_str_has_prefix(parts[PART_MARKS], xt_buffer_text(&marks)))
        return TRUE;
    return xt_fail(error, XT_ERROR_REPLAN, "the commits up to %s are not those that were synced", version->last_commit);
}

XtHudiRevision *xt_hudi_revision_parse(const XtHudiTimeline *timeline, const char *token, GError **error)
{
    g_auto(GStrv) parts = g_strsplit(token, "/", PART_COUNT + 1);
    g_autoptr(XtHudiRevision) version = NULL;

    if (g_strv_length(parts) != PART_COUNT) {
        xt_fail(error, XT_ERROR_REPLAN, "the last sync was not from a Hudi table");
        return NULL;
    }
    version = version_new(timeline, parts[PART_LAST_COMMIT], parts[PART_LAST_INSTANT]);
    version->left_out = g_strsplit(parts[PART_LEFT_OUT], ",", -1);
    version->token = g_strdup(token);
    return check_continued(version, parts, error) ? g_steal_pointer(&version) : NULL;
}

XtHudiRevision *xt_hudi_revision_recall(const XtHudiTimeline *timeline, const char *token, const char *salt,
                                        GError **error)
{
    g_auto(GStrv) parts = g_strsplit(token, "/", PART_COUNT + 1);

    if (g_strv_length(parts) == PART_COUNT && !*parts[PART_LEFT_OUT]) {
        g_autoptr(XtHudiRevision) version = version_new(timeline, parts[PART_LAST_COMMIT], parts[PART_LAST_INSTANT]);
        const XtHudiInstant *last = xt_hudi_timeline_find(timeline, xt_view_of(version->last_commit));
        gboolean is_saved = last && xt_hudi_instant_is_commit(last) && strcmp(last->time, version->start) < 0;

        version->left_out = g_new0(char *, 1);
        make_token(version, xt_hash64(xt_view_of(salt), 0));
        if (is_saved || (!*version->last_commit && g_str_equal(version->token, token)))
            return g_steal_pointer(&version);
    }
    return xt_hudi_revision_parse(timeline, token, error);
}

void xt_hudi_revision_free(XtHudiRevision *version)
{
    if (!version)
        return;
    g_free(version->last_commit);
    g_free(version->last_instant);
    g_strfreev(version->left_out);
    g_free(version->token);
    g_free(version);
}
