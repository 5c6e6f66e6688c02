/* xt-roster.h: which tables a run syncs: the one on the command line, or those of a file that may change. */
#pragma once
#include "xt-console.h"
#include "xt-dataset.h"

/* Start from `g_auto(XtRoster) roster = { .flags = ..., .context = ..., .console = ... };`, which it borrows. */
typedef struct {
    const XtSettings *flags;
    XtContext *context;
    XtContext *file_context; /* reads the flags' own files, if @context is confined; else NULL */
    XtConsole *console;
    GPtrArray *datasets;     /* of XtDataset, one for each table; NULL until a load has succeeded */
    char *unlisted;          /* why the tables of some namespace are not among them, or NULL */
    GPtrArray *declared;     /* the datasets as they were written */
    GBytes *content;         /* of the file that they came from */
    GBytes *catalog_content; /* of --icebergCatalogConfig */
} XtRoster;

/* Reads the file again, and gives its warnings if it has changed, and lists each namespace again. On failure the
 * datasets stay as they were. */
gboolean xt_roster_load(XtRoster *roster, GError **error) XT_CHECKED;
/* Only the first half: it sets @declared, and asks no catalog. */
gboolean xt_roster_read(XtRoster *roster, GError **error) XT_CHECKED;
void xt_roster_clear(XtRoster *roster);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(XtRoster, xt_roster_clear)
