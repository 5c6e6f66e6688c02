/* xt-location.h: where a file is. A location is a string in one normal form: "/a/b" on the local disk, and
 * "scheme://authority/a/b" elsewhere. It holds the path as the store spells it, with no URL escapes, and has no
 * trailing slash, no empty segment and no "." or "..". */
#pragma once
#include "xt-buffer.h"

/* Appends the normal form of @text, which has no URL escapes: "file:/a", "file:///a" and "/a" are one place.
 * A relative path is resolved against the location @base. Fails with XT_ERROR_CORRUPT on an empty text, a NUL,
 * or a relative path when @base is NULL. */
XT_API gboolean xt_location_resolve(XtBuffer *out, const char *base, XtView text, GError **error) XT_CHECKED;
/* The same, for one location. Returns: (transfer full) */
XT_API char *xt_location_new(const char *base, const char *text, GError **error);

/* Returns: (transfer full): @folder, a slash and the formatted rest, which must be in normal form itself. */
XT_API char *xt_location_join(const char *folder, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* The part before the path: "" for a local file, else "scheme://authority". */
XT_API XtView xt_location_origin(XtView location);
/* The last segment, and all before its slash. They also split a relative path, whose folder may be empty. */
XT_API XtView xt_location_name(XtView location);
XT_API XtView xt_location_folder(XtView location);

/* Returns: whether @location lies below @folder; then @rest (nullable) is its path from there. Schemes that name
 * one store, such as s3 and s3a, count as equal. */
XT_API gboolean xt_location_below(XtView location, XtView folder, XtView *rest);
gboolean xt_location_equal(const char *a, const char *b);
/* Returns: @location from its "://" on, and in @store one name for all the schemes of its store. */
XtView xt_location_split_store(XtView location, XtView *store);

static inline gboolean xt_location_is_local(XtView location)
{
    return location.len > 0 && location.text[0] == '/';
}
