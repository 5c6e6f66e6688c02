#include "xt-location.h"

static gboolean is_scheme_character(char c)
{
    return g_ascii_isalnum(c) || c == '+' || c == '-' || c == '.';
}

/* Returns: the length of the scheme that @text starts with, or 0. As in Hadoop, a slash must follow the colon. */
static gsize scheme_length(XtView text)
{
    gsize len = 0;

    if (text.len == 0 || !g_ascii_isalpha(text.text[0]))
        return 0;
    while (len < text.len && is_scheme_character(text.text[len]))
        len++;
    return len + 1 < text.len && text.text[len] == ':' && text.text[len + 1] == '/' ? len : 0;
}

XtView xt_location_origin(XtView location)
{
    gsize len = scheme_length(location);

    if (len == 0)
        return xt_view(location.data, 0);
    if (len + 2 >= location.len || location.text[len + 2] != '/')
        return xt_view(location.data, len + 1);
    for (len += 3; len < location.len && location.text[len] != '/';)
        len++;
    return xt_view(location.data, len);
}

static gboolean is_local_origin(XtView origin)
{
    static const char *const spellings[] = { "", "file:", "file://", "file://localhost" };

    for (gsize i = 0; i < G_N_ELEMENTS(spellings); i++)
        if (origin.len == strlen(spellings[i]) && g_ascii_strncasecmp(origin.text, spellings[i], origin.len) == 0)
            return TRUE;
    return FALSE;
}

static void put_origin(XtBuffer *out, XtView origin)
{
    gsize scheme = 0;

    if (is_local_origin(origin))
        return;
    for (; origin.text[scheme] != ':'; scheme++)
        xt_buffer_put_byte(out, (guint8)g_ascii_tolower(origin.text[scheme]));
    xt_buffer_put_text(out, "://");
    if (origin.len > scheme + 3)
        xt_buffer_put(out, origin.text + scheme + 3, origin.len - scheme - 3);
}

/* @floor: where the path starts in @out, which ".." never goes below. */
static void put_segments(XtBuffer *out, gsize floor, XtView path)
{
    for (gsize start = 0; start < path.len;) {
        const char *slash = memchr(path.text + start, '/', path.len - start);
        XtView segment = xt_view_slice(path, start, slash ? (gsize)(slash - path.text) - start : path.len - start);

        start += segment.len + 1;
        if (xt_view_is(segment, "..")) {
            while (out->len > floor && out->text[--out->len] != '/')
                continue;
        } else if (segment.len > 0 && !xt_view_is(segment, ".")) {
            xt_buffer_put_byte(out, '/');
            xt_buffer_put_view(out, segment);
        }
    }
}

gboolean xt_location_resolve(XtBuffer *out, const char *base, XtView text, GError **error)
{
    XtView origin = xt_location_origin(text);
    gsize start = out->len, floor;

    if (text.len == 0 || memchr(text.data, '\0', text.len))
        return xt_fail(error, XT_ERROR_CORRUPT, "the path \"%.*s\" is empty or holds a NUL", XT_VIEW_ARGS(text));
    if (origin.len > 0) {
        put_origin(out, origin);
        floor = out->len;
    } else if (base) {
        XtView home = xt_view_of(base);
        gsize home_origin = xt_location_origin(home).len;

        /* A path from the root stays in the store of its base, as in Hadoop. */
        xt_buffer_put(out, base, text.text[0] == '/' || xt_view_is(home, "/") ? home_origin : home.len);
        floor = start + home_origin;
    } else if (text.text[0] == '/') {
        floor = start;
    } else {
        return xt_fail(error, XT_ERROR_CORRUPT, "the path \"%.*s\" is not absolute", XT_VIEW_ARGS(text));
    }
    put_segments(out, floor, xt_view_slice(text, origin.len, text.len - origin.len));
    if (out->len == start)
        xt_buffer_put_byte(out, '/');
    return TRUE;
}

char *xt_location_new(const char *base, const char *text, GError **error)
{
    g_auto(XtBuffer) out = { 0 };

    return xt_location_resolve(&out, base, xt_view_of(text), error) ? xt_buffer_steal_text(&out) : NULL;
}

char *xt_location_join(const char *folder, const char *format, ...)
{
    g_autofree char *rest = NULL;
    va_list args;

    va_start(args, format);
    rest = g_strdup_vprintf(format, args);
    va_end(args);
    return g_strconcat(folder, *rest && !g_str_has_suffix(folder, "/") ? "/" : "", rest, NULL);
}

XtView xt_location_name(XtView location)
{
    const char *slash = location.len ? memrchr(location.text, '/', location.len) : NULL;
    gsize start = slash ? (gsize)(slash - location.text) + 1 : 0;

    return xt_view_slice(location, start, location.len - start);
}

XtView xt_location_folder(XtView location)
{
    gsize len = location.len - xt_location_name(location).len;

    return xt_view_slice(location, 0, len > 1 ? len - 1 : len);
}

XtView xt_location_split_store(XtView location, XtView *store)
{
    static const char *const aliases[][2] = {
        { "s3a", "s3" }, { "s3n", "s3" }, { "abfss", "abfs" }, { "wasbs", "wasb" }, { "swebhdfs", "webhdfs" },
    };
    gsize len = scheme_length(location);

    *store = xt_view_slice(location, 0, len);
    for (gsize i = 0; len > 0 && i < G_N_ELEMENTS(aliases); i++)
        if (xt_view_is(*store, aliases[i][0]))
            *store = xt_view_of(aliases[i][1]);
    return xt_view_slice(location, len, location.len - len);
}

gboolean xt_location_below(XtView location, XtView folder, XtView *rest)
{
    XtView store, folder_store;

    location = xt_location_split_store(location, &store);
    folder = xt_location_split_store(folder, &folder_store);
    if (xt_view_is(folder, "/"))
        folder.len = 0;
    if (!xt_view_equal(store, folder_store) || location.len <= folder.len + 1 || location.text[folder.len] != '/' ||
        !xt_view_equal(xt_view_slice(location, 0, folder.len), folder))
        return FALSE;
    if (rest)
        *rest = xt_view_slice(location, folder.len + 1, location.len - folder.len - 1);
    return TRUE;
}

gboolean xt_location_equal(const char *a, const char *b)
{
    XtView a_store, b_store;

    return xt_view_equal(xt_location_split_store(xt_view_of(a), &a_store),
                         xt_location_split_store(xt_view_of(b), &b_store)) &&
           xt_view_equal(a_store, b_store);
}
