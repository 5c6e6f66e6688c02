/* xt-delta-vector.h: deletion vectors, between their descriptors and row masks. */
#pragma once
#include "xt-bitmap.h"
#include "xt-delta-action.h"

/* Appends the location of the file that holds @vector, which is not inline. */
gboolean xt_delta_vector_locate(const XtDeltaVector *vector, const char *root, XtBuffer *out,
                                GError **error) XT_CHECKED;
/* Returns: (transfer full): the positions, checked against the descriptor. The caller adds the data file's name. */
XtBitmap *xt_delta_vector_read(XtJob *job, const char *root, const XtDeltaVector *vector, GError **error);

/* Describes @mask of the entry with the URI @path. The descriptor depends on nothing else, so a removal can name the
 * vector that an earlier commit added: this may never change. A small vector is inline. Any other is a file in the
 * target's side folder, which is written if @store is set. The text of @vector is in @arena. */
gboolean xt_delta_vector_write(const XtTarget *target, XtView path, const XtBitmap *mask, gboolean store,
                               XtArena *arena, XtDeltaVector *vector, GError **error) XT_CHECKED;
