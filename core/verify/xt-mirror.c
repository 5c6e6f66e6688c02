#include "xt-mirror.h"

#include "xt-staging.h"

#define MAX_REOPENINGS 20
#define MAX_COMMITS_COUNTED 100000

static void close_tables(XtMirror *mirror)
{
    g_clear_pointer(&mirror->table, xt_source_close);
    g_clear_pointer(&mirror->target, xt_target_close);
}

static void mirror_free(gpointer data)
{
    XtMirror *mirror = data;

    close_tables(mirror);
    xt_state_free(mirror->state);
    g_clear_error(&mirror->error);
    g_free(mirror->name);
    g_free(mirror->token);
    g_free(mirror->version);
    g_free(mirror->memo);
    g_free(mirror);
}

/* The state and the files are read apart, so a sync may commit in between. */
static gboolean open_tables(const XtSite *site, XtMirror *mirror, GError **error)
{
    const XtTarget as_target = { .job = site->job, .root = mirror->root, .source_format = site->format->format };
    const XtSource as_source = { .job = site->job, .location = mirror->root };

    for (guint attempt = 0; attempt < MAX_REOPENINGS; attempt++) {
        g_autoptr(XtTarget) again = NULL;

        close_tables(mirror);
        if (!(mirror->target = xt_target_open(mirror->format, &as_target, error)))
            return FALSE;
        if (mirror->target->owner == XT_OWNER_NONE)
            return xt_fail(error, XT_ERROR_NOT_FOUND, "%s holds no %s table", mirror->root, mirror->name);
        if (!(mirror->table = xt_source_open(mirror->format, &as_source, error)) ||
            !(again = xt_target_open(mirror->format, &as_target, error)))
            return FALSE;
        if (again->version == mirror->target->version)
            return xt_state_parse(again->state, again->watermark, &mirror->state, error);
    }
    return xt_fail(error, XT_ERROR_IO, "%s keeps changing under other syncs; try again", mirror->root);
}

/* Without the plugin, only a side folder shows that a sync has written that format. */
static gboolean has_left_traces(const XtSite *site, const XtMirror *mirror)
{
    g_autofree char *lower = g_ascii_strdown(mirror->name, -1);
    g_autofree char *folder = xt_location_join(mirror->root, XT_SIDE_FOLDER "/%s", lower);
    gboolean exists = FALSE;

    if (!xt_io_exists(site->job, folder, &exists, NULL) || exists)
        return TRUE;
    xt_job_warn(site->job, "%s is not looked for: %s", mirror->name, mirror->error->message);
    return FALSE;
}

/* Returns: whether the format is there, or may be. */
static gboolean open_mirror(const XtSite *site, XtMirror *mirror, gboolean is_named)
{
    mirror->format = xt_loader_load(mirror->name, &mirror->error);
    mirror->root = xt_site_target_root(site, mirror->format);
    if (!mirror->format)
        return is_named || has_left_traces(site, mirror);
    if (!mirror->format->has_target)
        return xt_fail(&mirror->error, XT_ERROR_USAGE, "%s can be read but not written; leave it out of the targets",
                       mirror->name);
    return open_tables(site, mirror, &mirror->error) || !mirror->target || mirror->target->owner != XT_OWNER_NONE;
}

GPtrArray *xt_mirrors_open(const XtSite *site)
{
    g_auto(GStrv) names = xt_loader_names(XT_PLUGIN_FORMAT);
    GPtrArray *mirrors = g_ptr_array_new_with_free_func(mirror_free);

    for (char **name = names; *name; name++) {
        gboolean is_named = g_strv_contains((const char *const *)site->targets, *name);
        XtMirror *mirror;

        if (strcmp(*name, site->format->format) == 0 || (*site->targets && !is_named))
            continue;
        mirror = g_new0(XtMirror, 1);
        *mirror = (XtMirror){ g_strdup(*name), .behind = -1 };
        if (open_mirror(site, mirror, is_named) || is_named)
            g_ptr_array_add(mirrors, mirror);
        else
            mirror_free(mirror);
    }
    return mirrors;
}

/* A walk back through the source's history, to the version that a mirror names in one of three ways. */
typedef struct {
    XtMirror *mirror;
    XtWatermark watermark;
    gint64 passed;
    gboolean found;
} Search;

static gboolean is_sought(const Search *search, const XtVersion *version)
{
    if (search->mirror->token)
        return strcmp(version->token, search->mirror->token) == 0;
    if (search->watermark.source_id)
        return strcmp(version->watermark_id ? version->watermark_id : version->version, search->watermark.source_id) ==
               0;
    return version->time_ms != 0 && version->time_ms <= search->watermark.time_ms;
}

static gboolean pass_version(const XtVersion *version, gpointer data, GError **error)
{
    Search *search = data;
    XtMirror *mirror = search->mirror;

    if (version->pending)
        return TRUE;
    if (!version->token || !is_sought(search, version)) {
        search->passed++;
        return TRUE;
    }
    search->found = TRUE;
    mirror->behind = search->passed;
    if (!mirror->token) {
        mirror->token = g_strdup(version->token);
        mirror->version = g_strdup(version->version);
    }
    return xt_fail(error, XT_ERROR_CANCELLED, "found");
}

static gboolean search_history(XtMirror *mirror, XtSource *source, GError **error)
{
    const XtFormat *format = xt_source_format(source);
    g_auto(XtWatermark) watermark = xt_watermark_parse(mirror->target->watermark);
    Search search = { mirror, watermark };
    g_autoptr(GError) failure = NULL;

    if (!format->insight.versions || (!mirror->token && !watermark.source_id && watermark.time_ms == 0) ||
        format->insight.versions(source, mirror->token || watermark.source_id ? XT_HISTORY_NAMES : XT_HISTORY_TIMES,
                                 pass_version, &search, &failure) ||
        search.found)
        return TRUE;
    g_propagate_error(error, g_steal_pointer(&failure));
    return FALSE;
}

/* As many as a sync would replay. Where it could not, the history may still list the version. */
static gboolean count_commits(XtMirror *mirror, XtSource *source, GError **error)
{
    const XtSourceOps *ops = &xt_source_format(source)->source;
    g_autoptr(GPtrArray) tokens = g_ptr_array_new_with_free_func(g_free);
    gboolean is_counted;

    source->memo = mirror->memo;
    is_counted = ops->history && ops->history(source, mirror->token, MAX_COMMITS_COUNTED, tokens, NULL) &&
                 tokens->len <= MAX_COMMITS_COUNTED;
    source->memo = NULL;
    if (is_counted)
        mirror->behind = tokens->len;
    return is_counted || search_history(mirror, source, error);
}

gboolean xt_mirror_relate(XtMirror *mirror, XtSource *source, GError **error)
{
    const XtState *state = mirror->state;

    if (!state)
        return search_history(mirror, source, error);
    mirror->version = g_strdup(state->source_version);
    if ((mirror->is_alien = !xt_state_follows(state, xt_source_format(source)->format, source->identity)))
        return TRUE;
    mirror->token = g_strdup(state->token);
    mirror->memo = xt_staging_memo(mirror->target, state->commit);
    if (strcmp(state->token, source->token) != 0)
        return count_commits(mirror, source, error);
    mirror->behind = 0;
    return TRUE;
}
