#include "xt-pin.h"

#include "xt-location.h"
#include "xt-open.h"

#define PINS "pins"

gboolean xt_pin_write(const XtTarget *target, const char *holder, gboolean only_first, GError **error)
{
    g_autofree char *file =
        xt_location_join(target->side_folder, PINS "/%016" G_GINT64_MODIFIER "x", xt_hash64(xt_view_of(holder), 0));
    g_autofree char *note = g_strdup_printf("%" G_GINT64_FORMAT " %s", target->version, holder);
    g_autoptr(GBytes) earlier = NULL;

    if (!xt_io_read_optional(target->job, file, &earlier, error))
        return FALSE;
    xt_target_claim(target);
    /* A slow racer may put an older version back, which only keeps more. */
    return (earlier && (only_first || xt_view_is(xt_view_of_bytes(earlier), note))) ||
           xt_io_write(target->job, file, xt_view_of(note), XT_WRITE_REPLACE, error);
}

static gboolean read_pin(XtTarget *target, const char *file, GError **error)
{
    g_autoptr(GBytes) content = xt_io_read(target->job, file, error);
    g_autofree char *note = content ? xt_view_dup(xt_view_of_bytes(content)) : NULL;
    char *holder = NULL;
    gint64 version = note ? g_ascii_strtoll(note, &holder, 10) : 0;

    if (!note)
        return FALSE;
    if (holder == note || *holder != ' ' || version < 0)
        return xt_fail(error, XT_ERROR_CORRUPT, "%s: it names no version; delete it, and publish the table again",
                       file);
    if (target->version - version > target->max_versions)
        xt_job_warn(target->job,
                    "upkeep keeps every version of %s from %" G_GINT64_FORMAT
                    " on, since%s may point to it; publish the "
                    "table there again, or delete %s if that entry is gone",
                    target->root, version, holder, file);
    if (target->keep_from < 0 || version < target->keep_from)
        target->keep_from = version;
    return TRUE;
}

gboolean xt_pins_read(XtTarget *target, GError **error)
{
    g_autofree char *folder = xt_location_join(target->side_folder, PINS);
    g_autoptr(XtListing) pins = xt_io_list(target->job, folder, NULL, XT_LIST_NAMES, error);

    for (gsize i = 0; pins && i < pins->count; i++) {
        g_autofree char *file = xt_location_join(folder, "%s", pins->entries[i].name);

        if (g_ascii_isxdigit(*pins->entries[i].name) && !read_pin(target, file, error))
            return FALSE;
    }
    return pins != NULL;
}
