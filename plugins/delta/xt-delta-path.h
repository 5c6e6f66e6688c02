/* xt-delta-path.h: locations as the log spells them: URIs, relative to the table's root where they can be. */
#pragma once
#include "xt-plugin.h"

/* Appends the location that @uri names. */
gboolean xt_delta_path_resolve(XtBuffer *out, const char *base, XtView uri, GError **error) XT_CHECKED;
/* Appends the URI of @location. A removal must repeat its entry's spelling, so this may never change. */
void xt_delta_path_spell(XtBuffer *out, const char *root, XtView location);
gboolean xt_delta_path_is_absolute(XtView uri);
