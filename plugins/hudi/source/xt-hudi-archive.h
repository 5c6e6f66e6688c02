/* xt-hudi-archive.h: when archived commits completed, from the timeline's history in table versions 8 and later.
 * Thread-safe. It reads only the files that a question needs, once each. */
#pragma once
#include "xt-hudi-timeline.h"

typedef struct XtHudiArchive XtHudiArchive;

XtHudiArchive *xt_hudi_archive_new(XtJob *job, const XtHudiConfig *config, const XtHudiTimeline *timeline);
/* Sets @completion (transfer none) to when the commit at @time completed, or to NULL if the history lacks it. */
XT_CHECKED gboolean xt_hudi_archive_completion(XtHudiArchive *archive, XtView time, const char **completion,
                                               GError **error);
void xt_hudi_archive_free(XtHudiArchive *archive);
