/* xt-hudi-emitter.h: turns file slices into batches, on the job's threads. The slices of small folders share a batch,
 * and those of a large one are spread over many. */
#pragma once
#include "xt-hudi-slice.h"
#include "xt-hudi-snapshot.h"

typedef struct XtHudiEmitter XtHudiEmitter;

/* @previous: the version of the slices that go, or NULL if none does. @stats may be NULL. Borrows them all. */
XtHudiEmitter *xt_hudi_emitter_new(const XtHudiSnapshot *snapshot, const XtHudiRevision *previous,
                                   const XtHudiStats *stats, XtScan *scan);
/* Emits the difference between two slices of one file group, which are copied. Either may be empty. Thread-safe.
 * Returns: FALSE once some batch has failed: stop, and get the error from xt_hudi_emitter_finish(). */
gboolean xt_hudi_emitter_add(XtHudiEmitter *emitter, XtView partition, const XtHudiSlice *before,
                             const XtHudiSlice *after);
/* Waits until all is emitted. */
XT_CHECKED gboolean xt_hudi_emitter_finish(XtHudiEmitter *emitter, GError **error);
void xt_hudi_emitter_free(XtHudiEmitter *emitter);
