/* xt-mirror.h: the other formats of a table, whoever wrote them, and where each stands in the source's history. */
#pragma once
#include "xt-site.h"
#include "xt-state.h"

/* Owns its members. */
typedef struct {
    char *name;             /* of the format */
    const XtFormat *format; /* NULL if its plugin is missing */
    const char *root;
    GError *error; /* why it cannot be read. Then the rest may be NULL */
    XtTarget *target;
    XtSource *table; /* the same version, as a source */
    XtState *state;  /* NULL unless we made its last sync */

    /* Set by xt_mirror_relate(): */
    char *token;       /* the source's version that it mirrors. NULL if that is not known */
    char *version;     /* the same as users name it, or NULL */
    char *memo;        /* for XtSource.memo, or NULL */
    gint64 behind;     /* commits; -1 if unknown */
    gboolean is_alien; /* it was synced from another table, or from this one before it was recreated */
} XtMirror;

/* Returns: (transfer full): of XtMirror: each format that the request names as a target, or if it names none, each
 * that is there. Call it before the source is opened, so that none is ahead of it. */
GPtrArray *xt_mirrors_open(const XtSite *site);
gboolean xt_mirror_relate(XtMirror *mirror, XtSource *source, GError **error) XT_CHECKED;
