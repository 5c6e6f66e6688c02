#include "xt-glance.h"

#include "xt-job-private.h"
#include "xt-location.h"
#include "xt-route.h"
#include "xt-staging.h"

typedef struct {
    XtSite *site;
    const char *target_root; /* NULL: the source's */
    const XtFormat *format;  /* the source's, once that is known */
    XtSource *source;
    GHashTable *standings;
} Glance;

static void standing_free(gpointer data)
{
    XtStanding *standing = data;

    g_free(standing->root);
    g_free(standing->source_version);
    g_free(standing);
}

static gboolean open_source(Glance *glance, const XtFormat *format)
{
    const XtSource settings = xt_site_source_settings(glance->site);

    /* A source that needs a memo lists all its files when it is opened, which should not happen twice. */
    glance->format = format;
    return format && !format->source.write_memo && (glance->source = xt_source_open(format, &settings, NULL));
}

/* Here both fail if they have to write. */
static gboolean is_tidy(const XtLane *lane)
{
    gboolean changed = FALSE;

    lane->target->source_format = lane->state->source_format;
    return (!lane->format->target.repair || lane->format->target.repair(lane->target, &changed, NULL)) && !changed &&
           xt_staging_settle(lane->target, lane->state, NULL);
}

static gboolean is_done(Glance *glance, XtLane *lane)
{
    const XtTarget *target = lane->target;

    if (target->owner != XT_OWNER_SYNC || target->damage ||
        !xt_state_parse(target->state, target->watermark, &lane->state, NULL) || !lane->state ||
        (!glance->format && !open_source(glance, xt_loader_load(lane->state->source_format, NULL))) ||
        !xt_route_is_done(lane, glance->source, glance->source->token) || !is_tidy(lane))
        return FALSE;
    g_hash_table_insert(
        glance->standings, g_strdup(lane->format->format),
        g_memdup2(&(XtStanding){ g_strdup(target->root), target->version, g_strdup(lane->state->source_version) },
                  sizeof(XtStanding)));
    return TRUE;
}

static gboolean look_at_target(Glance *glance, const XtFormat *format)
{
    const XtSite *site = glance->site;
    XtLane *lane;
    gboolean done;

    if (!format || !format->has_target || format == glance->format)
        return format && format == glance->format;
    lane = xt_lane_new(site->job, site->request, format, glance->format ? glance->format->format : "", NULL);
    lane->settings.root = glance->target_root ? glance->target_root
                          : glance->source    ? glance->source->root
                                              : site->location;
    done = (lane->target = xt_target_open(format, &lane->settings, NULL)) && is_done(glance, lane);
    xt_lane_free(lane);
    return done;
}

/* Users often list all formats as targets, the source's too. Only the first is opened before the source is known. */
static const XtFormat *find_source_among_targets(const XtSite *site)
{
    const XtFormat *first = g_strv_length(site->targets) > 1 ? xt_loader_load(site->targets[0], NULL) : NULL;
    XtPresence presence = XT_PRESENCE_NONE;

    return first && first->source.probe(site->job, site->location, &presence, NULL) && presence == XT_PRESENCE_NATIVE
               ? first
               : NULL;
}

static gboolean look(Glance *glance)
{
    const XtSite *site = glance->site;
    const char *named = xt_request_get(site->request, "sourceformat");
    const XtFormat *format = site->format ? site->format
                             : named      ? xt_loader_load(named, NULL)
                                          : find_source_among_targets(site);

    if ((format || named) && !open_source(glance, format))
        return FALSE;
    for (char **name = site->targets; *name; name++)
        if (!look_at_target(glance, xt_loader_load(*name, NULL)))
            return FALSE;
    return glance->source && g_hash_table_size(glance->standings) > 0;
}

GHashTable *xt_glance(XtSite *site)
{
    const char *target_path = xt_request_get(site->request, "targetpath");
    g_autoptr(GHashTable) standings = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, standing_free);
    Glance glance = { site, target_path ? target_path : xt_request_get(site->request, "datapath"),
                      .standings = standings };
    g_autoptr(XtOverview) overview = NULL;
    gboolean done;

    if (xt_request_is(site->request, "mode", "full") ||
        (xt_location_is_local(xt_view_of(site->location)) &&
         (!glance.target_root || xt_location_is_local(xt_view_of(glance.target_root)))))
        return NULL;
    overview = xt_overview_new();
    xt_job_set_overview(site->job, overview);
    if ((done = look(&glance))) {
        site->format = glance.format;
        site->root = g_strdup(glance.source->root);
    }
    xt_source_close(glance.source);
    xt_job_set_overview(site->job, NULL);
    return done ? g_steal_pointer(&standings) : NULL;
}
