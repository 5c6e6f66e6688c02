/* xt-pin.h: notes, in a target's side folder, of the version that each catalog entry may still point to. Upkeep reads
 * them, so that it keeps that version also while the catalog is down, or in a run that is not told of the catalog. */
#pragma once
#include "xt-target.h"

/* Notes XtTarget.version for the entry that @holder describes. With @only_first, an earlier note stays. */
gboolean xt_pin_write(const XtTarget *target, const char *holder, gboolean only_first, GError **error) XT_CHECKED;
/* Sets XtTarget.keep_from. */
gboolean xt_pins_read(XtTarget *target, GError **error) XT_CHECKED;
