/* xt-view.h: borrowed bytes. A view owns nothing, and its text need not end in NUL. */
#pragma once
#include <glib.h>
#include <string.h>

typedef struct {
    union {
        const guint8 *data;
        const char *text;
    };
    gsize len;
} XtView;

/* For "%.*s". */
#define XT_VIEW_ARGS(view) (int)MIN((view).len, (gsize)G_MAXINT), ((view).text ? (view).text : "")

static inline XtView xt_view(const void *data, gsize len)
{
    return (XtView){ .data = data, .len = len };
}

static inline XtView xt_view_of(const char *text)
{
    return xt_view(text, strlen(text));
}

static inline XtView xt_view_of_bytes(GBytes *bytes)
{
    return xt_view(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
}

/* The caller has checked that @start + @len lies within @view. */
static inline XtView xt_view_slice(XtView view, gsize start, gsize len)
{
    return xt_view(view.data ? view.data + start : NULL, len);
}

static inline gboolean xt_view_equal(XtView a, XtView b)
{
    return a.len == b.len && (a.len == 0 || memcmp(a.data, b.data, a.len) == 0);
}

static inline gboolean xt_view_is(XtView view, const char *text)
{
    return xt_view_equal(view, xt_view_of(text));
}

/* Unsigned byte order, which for UTF-8 is also the order of code points. */
static inline int xt_view_compare(XtView a, XtView b)
{
    int order = a.len && b.len ? memcmp(a.data, b.data, MIN(a.len, b.len)) : 0;

    return order ? order : (a.len > b.len) - (a.len < b.len);
}

static inline gboolean xt_view_has_prefix(XtView view, const char *prefix)
{
    gsize len = strlen(prefix);

    return view.len >= len && xt_view_is(xt_view_slice(view, 0, len), prefix);
}

static inline gboolean xt_view_has_suffix(XtView view, const char *suffix)
{
    gsize len = strlen(suffix);

    return view.len >= len && xt_view_is(xt_view_slice(view, view.len - len, len), suffix);
}

/* Returns: (transfer full): a NUL-terminated copy. */
static inline char *xt_view_dup(XtView view)
{
    return g_strndup(view.len ? view.text : "", view.len);
}
