/* xt-overview.h: what a glance (xt-glance.h) knows of some remote folders, each from one deep listing, and of
 * the small files that it has read. Thread-safe. */
#pragma once
#include "xt-io.h"

typedef struct XtOverview XtOverview;

XtOverview *xt_overview_new(void);
void xt_overview_free(XtOverview *overview);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(XtOverview, xt_overview_free)

/* Takes @listing, which was made with XT_LIST_DEEP; NULL notes that @folder was tried. */
void xt_overview_add(XtOverview *overview, const char *folder, XtListing *listing);
gboolean xt_overview_has(XtOverview *overview, const char *folder);

typedef enum {
    XT_KNOWN_NOT,
    XT_KNOWN_MISSING,
    XT_KNOWN_PRESENT,
} XtKnown;

/* In all of these, @overview may be NULL. */
void xt_overview_keep(XtOverview *overview, const char *location, GBytes *content);
/* Returns: (transfer full): the whole file, or NULL if it was not kept. */
GBytes *xt_overview_content(XtOverview *overview, const char *location);
XtKnown xt_overview_stat(XtOverview *overview, const char *location, XtEntry *entry);
/* Returns: FALSE if the folder is not known. */
gboolean xt_overview_list(XtOverview *overview, const char *folder, const char *after, XtListing *listing);
