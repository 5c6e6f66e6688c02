/* xt-site.h: where the table of a request is, in which format, and where its targets go. */
#pragma once
#include "xt-link.h"
#include "xt-open.h"

/* Start from `g_auto(XtSite) site = { .job = job, .request = request };`, which it borrows. */
typedef struct {
    XtJob *job;
    const XtRequest *request;

    /* Set by xt_site_find(), as far as it gets: */
    GStrv targets;          /* those that the request names; never NULL */
    XtOwnedName name;       /* in its catalog, if the request gives the table so */
    XtLink *link;           /* likewise */
    char *location;         /* the table's folder, or one of its files */
    const XtFormat *format; /* the source's */
    char *root;             /* the table's folder */
    char *earlier_root;     /* where XTable may have put a target of a table in a catalog; else NULL */
} XtSite;

gboolean xt_site_find(XtSite *site, GError **error) XT_CHECKED;
/* Its two halves: the first sets the location, and the second the format and the root. */
gboolean xt_site_locate(XtSite *site, GError **error) XT_CHECKED;
gboolean xt_site_identify(XtSite *site, GError **error) XT_CHECKED;
XtSource xt_site_source_settings(const XtSite *site);
/* At its newest version. It borrows from @site until the next call. */
XtSource *xt_site_open_source(XtSite *site, GError **error);
/* Returns: (transfer none): the folder of the target in @format, which need not exist yet. @format is NULL if
 * its plugin is missing. */
const char *xt_site_target_root(const XtSite *site, const XtFormat *format);
void xt_site_clear(XtSite *site);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(XtSite, xt_site_clear)
