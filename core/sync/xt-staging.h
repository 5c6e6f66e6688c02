/* xt-staging.h: clearing away the files of commits that did not happen, whatever stopped them.
 *
 * Before a commit writes anything, it leaves a marker that names its id and the version that it aims at. Once the
 * target has reached that version, its state tells whether that commit made it. Each commit settles the markers before
 * it publishes, so the only winner whose marker can still be there is the newest one. */
#pragma once
#include "xt-state.h"
#include "xt-target.h"

gboolean xt_staging_mark(const XtTarget *target, const char *id, GError **error) XT_CHECKED;
/* Deletes the staged files and the marker of a commit to @target that is known not to have happened. */
gboolean xt_staging_discard(const XtTarget *target, const char *id, GError **error) XT_CHECKED;
/* Settles each marker that aims at @target's version or an earlier one. @state: its own, or NULL if it has none. */
gboolean xt_staging_settle(const XtTarget *target, const XtState *state, GError **error) XT_CHECKED;

/* Returns: (transfer full): where the commit @id keeps its source's memo. */
char *xt_staging_memo(const XtTarget *target, const char *id);
