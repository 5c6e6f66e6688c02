#include "xt-detect.h"

#include "xt-open.h"
#include "xt-state.h"

typedef struct {
    GPtrArray *formats[XT_PRESENCE_NATIVE + 1]; /* by presence */
    GError *unloadable;                         /* of the first plugin that could not be asked */
} Findings;

static void findings_clear(Findings *findings)
{
    for (gsize i = 0; i < G_N_ELEMENTS(findings->formats); i++)
        g_ptr_array_unref(findings->formats[i]);
    g_clear_error(&findings->unloadable);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Findings, findings_clear)

static gboolean probe_all(XtJob *job, const char *location, Findings *findings, GError **error)
{
    g_auto(GStrv) names = xt_loader_names(XT_PLUGIN_FORMAT);

    for (gsize i = 0; i < G_N_ELEMENTS(findings->formats); i++)
        findings->formats[i] = g_ptr_array_new();
    for (char **name = names; *name; name++) {
        const XtFormat *format = xt_loader_load(*name, findings->unloadable ? NULL : &findings->unloadable);
        XtPresence presence = XT_PRESENCE_NONE;

        if (!format)
            continue;
        if (!format->source.probe(job, location, &presence, error))
            return FALSE;
        g_ptr_array_add(findings->formats[presence], (gpointer)format);
    }
    return TRUE;
}

/* A probe takes a table that it cannot read for a native one. The target's side looks further. */
static gboolean is_damaged_target(XtJob *job, const char *location, const XtFormat *format)
{
    const XtTarget settings = { .job = job, .root = location, .source_format = "" };
    g_autoptr(XtTarget) target = format->has_target ? xt_target_open(format, &settings, NULL) : NULL;

    return target && target->owner == XT_OWNER_SYNC && target->damage;
}

gboolean xt_source_find_native(XtJob *job, const char *location, const char **format, GError **error)
{
    g_auto(Findings) findings = { 0 };
    const GPtrArray *native;

    if (!probe_all(job, location, &findings, error))
        return FALSE;
    native = findings.formats[XT_PRESENCE_NATIVE];
    *format = NULL;
    for (guint i = 0; i < native->len && !*format; i++) {
        if (!is_damaged_target(job, location, native->pdata[i]))
            *format = ((const XtFormat *)native->pdata[i])->format;
    }
    return TRUE;
}

/* Plain files beside a synced table may be another table's, dead ones included, unless it was synced from them. */
static gboolean were_synced_from(XtJob *job, const char *location, const GPtrArray *synced, const XtFormat *plain)
{
    const XtTarget settings = { .job = job, .root = location, .source_format = plain->format };

    for (guint i = 0; i < synced->len; i++) {
        const XtFormat *format = synced->pdata[i];
        g_autoptr(XtTarget) target = format->has_target ? xt_target_open(format, &settings, NULL) : NULL;
        g_auto(XtWatermark) watermark = xt_watermark_parse(target ? target->watermark : NULL);

        if (g_strcmp0(watermark.source_format, plain->format) == 0)
            return TRUE;
    }
    return synced->len == 0;
}

static const XtFormat *choose(const GPtrArray *candidates, const char *location, const char *const *targets,
                              GError **error)
{
    g_autoptr(GString) names = g_string_new(NULL);
    const XtFormat *chosen = NULL;
    guint others = 0;

    for (guint i = 0; i < candidates->len; i++) {
        const XtFormat *format = candidates->pdata[i];

        g_string_append_printf(names, "%s%s", i ? " and " : "", format->format);
        if (candidates->len == 1 || !g_strv_contains(targets, format->format)) {
            chosen = format;
            others++;
        }
    }
    if (others == 1)
        return chosen;
    if (candidates->len == 0)
        xt_fail(error, XT_ERROR_NOT_FOUND, "%s holds no table of any known format; check the path", location);
    else
        xt_fail(error, XT_ERROR_USAGE, "%s holds tables in %s; name the source with --sourceformat", location,
                names->str);
    return NULL;
}

const XtFormat *xt_detect_source(XtJob *job, const char *location, const char *const *targets, GError **error)
{
    g_auto(Findings) findings = { 0 };
    const GPtrArray *plain, *synced;

    if (!probe_all(job, location, &findings, error))
        return NULL;
    if (findings.formats[XT_PRESENCE_NATIVE]->len > 0)
        return choose(findings.formats[XT_PRESENCE_NATIVE], location, targets, error);
    if (findings.unloadable) {
        xt_fail(error, XT_ERROR_NO_PLUGIN, "the format of %s cannot be told, as %s, or name it with --sourceformat",
                location, findings.unloadable->message);
        return NULL;
    }
    plain = findings.formats[XT_PRESENCE_FALLBACK];
    synced = findings.formats[XT_PRESENCE_SYNCED];
    return choose(plain->len > 0 && were_synced_from(job, location, synced, plain->pdata[0]) ? plain : synced, location,
                  targets, error);
}
