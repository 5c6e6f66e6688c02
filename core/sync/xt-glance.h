/* xt-glance.h: finds out in a few requests that a remote table has nothing new, as most runs of a scheduler do.
 *
 * A glance takes the source's format from the targets, and sees whole folders through one listing each. Such a view
 * is too stale to build on, so it cannot write, and whatever it finds but "all is done" is left to the usual way. */
#pragma once
#include "xt-site.h"

typedef struct {
    char *root;
    gint64 version;
    char *source_version;
} XtStanding;

/* Call it after xt_site_locate(). Returns: (transfer full): the XtStanding of each target by its format's name, and
 * then the site is identified; or NULL. */
GHashTable *xt_glance(XtSite *site);
