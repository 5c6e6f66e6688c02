/* xt-real-name.h: where a location really leads. */
#pragma once
#include "xt-location.h"

/* Returns: (transfer full): the one name of @location, which need not exist: links are followed, and the schemes of
 * one store become one. NULL if that cannot be told, as behind a dangling link. */
char *xt_real_name(const char *location);

/* Whether @location leads to or below one of @folders, which are real names. A link to a file must lie there itself
 * too, since it is the link that gets replaced or deleted. */
gboolean xt_really_within(const char *location, const GPtrArray *folders);
