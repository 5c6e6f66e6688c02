/* xt-copy.h: gives a finished file a second location. */
#pragma once
#include "xt-io.h"

/* Like writing the content of @from to @to. The two may then share their storage, so neither may be changed in place.
 * Both must be a target's own files. */
XT_API gboolean xt_io_copy(XtJob *job, const char *from, const char *to, XtWriteMode mode, GError **error) XT_CHECKED;
