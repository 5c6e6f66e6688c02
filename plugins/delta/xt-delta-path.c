#include "xt-delta-path.h"

#include "xt-escape.h"
#include "xt-utf8.h"

gboolean xt_delta_path_is_absolute(XtView uri)
{
    const char *slash = uri.len > 0 ? memchr(uri.data, '/', uri.len) : NULL;

    return slash && (slash == uri.text || slash[-1] == ':');
}

gboolean xt_delta_path_resolve(XtBuffer *out, const char *base, XtView uri, GError **error)
{
    g_auto(XtBuffer) decoded = { 0 };

    if (uri.len == 0 || !memchr(uri.data, '%', uri.len))
        return xt_location_resolve(out, base, uri, error);
    /* An escaped colon must not turn the first folder into a scheme. */
    if (!xt_delta_path_is_absolute(uri))
        xt_buffer_put_text(&decoded, "./");
    xt_escape_decode_lenient(&decoded, uri);
    return xt_location_resolve(out, base, xt_buffer_view(&decoded), error);
}

/* java.net.URI takes any character beyond ASCII as it is, except for controls and spaces. */
static gboolean needs_no_escape(gunichar character)
{
    static const gunichar spaces[] = { 0x1680, 0x180e, 0x2028, 0x2029, 0x202f, 0x205f, 0x3000 };

    for (gsize i = 0; i < G_N_ELEMENTS(spaces); i++) {
        if (character == spaces[i])
            return FALSE;
    }
    return character > 0xa0 && (character < 0x2000 || character > 0x200a);
}

/* Spark and XTable leave such characters alone, so the entries that we inherit are spelled like ours. */
static void escape(XtBuffer *out, XtView path)
{
    gsize done = 0;

    for (gsize at = 0; at < path.len; at++) {
        gunichar character;
        gsize len;

        if (path.data[at] < 0x80)
            continue;
        len = xt_utf8_decode(xt_view_slice(path, at, path.len - at), &character);
        if (len == 0 || !needs_no_escape(character))
            continue;
        xt_escape_uri_path(out, xt_view_slice(path, done, at - done));
        xt_buffer_put(out, path.data + at, len);
        done = at + len;
    }
    xt_escape_uri_path(out, xt_view_slice(path, done, path.len - done));
}

void xt_delta_path_spell(XtBuffer *out, const char *root, XtView location)
{
    XtView path;

    if (!xt_location_below(location, xt_view_of(root), &path)) {
        XtView origin = xt_location_origin(location);

        /* DuckDB takes any URI with a scheme for a relative path, so a local table's local files get none. */
        xt_buffer_put_view(out, origin.len || xt_location_is_local(xt_view_of(root)) ? origin : xt_view_of("file://"));
        path = xt_view_slice(location, origin.len, location.len - origin.len);
    }
    escape(out, path);
}
