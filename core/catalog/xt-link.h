/* xt-link.h: a job's link to one catalog, which may also be a plain warehouse folder. */
#pragma once
#include "xt-loader.h"
#include "xt-name.h"

typedef struct {
    XtCatalog catalog;
    const XtCatalogOps *ops; /* NULL for a warehouse folder */
    char *warehouse;
    gboolean is_open;
} XtLink;

/* Returns: (transfer full): @uri in normal form. It may not hold a secret, since messages name it. */
char *xt_link_check_uri(const char *uri, GError **error);

/* Loads the plugin, and sends nothing yet. Borrows @settings, of which "catalog" and its properties count. */
XtLink *xt_link_new(XtJob *job, const XtRequest *settings, GError **error);
/* Opens the catalog, unless it is open. */
gboolean xt_link_open(XtLink *link, GError **error) XT_CHECKED;
void xt_link_free(XtLink *link);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(XtLink, xt_link_free)

/* Returns: (transfer full): where a warehouse keeps that table, or with a NULL table that namespace. */
char *xt_link_folder(const XtLink *link, const XtTableName *name, GError **error);

/* What an entry stands for, with locations in normal form. Start from `g_auto(XtLocated) located = { 0 };`. */
typedef struct {
    const XtFormat *format; /* NULL if the entry does not tell */
    char *root;             /* NULL if no format claims the entry */
    char *start;            /* nullable */
} XtLocated;

gboolean xt_entry_locate(const XtCatalogEntry *entry, XtLocated *located, GError **error) XT_CHECKED;
/* Finds a table that must be there, and lets the job use the credentials that come with it. */
gboolean xt_link_locate(XtLink *link, const XtTableName *name, XtLocated *located, GError **error) XT_CHECKED;
void xt_located_clear(XtLocated *located);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(XtLocated, xt_located_clear)

/* The parameter by which we know our entries: the root of the target. */
#define XT_CATALOG_ROOT_KEY XT_CATALOG_KEY_PREFIX "root"
