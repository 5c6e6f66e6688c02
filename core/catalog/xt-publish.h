/* xt-publish.h: bringing one entry of a catalog up to date with one target. */
#pragma once
#include "xt-site.h"

typedef struct {
    XtLink *link;
    XtTableName name;
    const XtFormat *format;
    const char *root; /* of the target */
    const XtFormat *source_format;
    const char *source_root;
    XtSite *source_site; /* if it is the source itself that is published; else NULL */
    gboolean force, dry_run;
    XtRegistration *result;
} XtPublication;

/* Sets the result's status to XT_STATUS_SYNCED if it changes anything, or in a dry run would. */
gboolean xt_publish(const XtPublication *publication, GError **error) XT_CHECKED;
