/* xt-iceberg-show.h: manifests and manifest lists as JSON, with bounds decoded and columns named. */
#pragma once
#include "xt-json-stream.h"
#include "xt-plugin.h"

/* Types come from the file's header, or else from the table whose folder it lies in. Bounds whose type neither tells
 * stay in hexadecimal. The caller adds @location to errors. */
XT_CHECKED gboolean xt_iceberg_show_avro(XtJob *job, const char *location, XtView content, XtJsonStream *out,
                                         GError **error);
