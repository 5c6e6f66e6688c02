/* xt-delta-encoder.h: a source's files as actions of a target. It follows from the target's metaData alone, so a commit
 * without a survey encodes like the one before. Read-only, so threads may share it. */
#pragma once
#include "xt-delta-action.h"
#include "xt-delta-head.h"

typedef struct XtDeltaEncoder XtDeltaEncoder;

/* What one thread encodes with. Start from zeros. */
typedef struct {
    XtArena arena; /* for what the actions point to */
    XtBuffer text;
} XtDeltaScratch;

/* Borrows @commit. Returns: (transfer full): NULL with XT_ERROR_REPLAN if @head is not about the commit's table. */
XtDeltaEncoder *xt_delta_encoder_new(const XtCommit *commit, const XtDeltaHead *head, GError **error);
/* Describes @file, but for its time and dataChange. For an addition it stores the deletion vector, and fails with
 * XT_ERROR_REPLAN if the file does not fit the partition columns. */
gboolean xt_delta_encoder_describe(const XtDeltaEncoder *encoder, const XtFile *file, gboolean is_remove,
                                   XtDeltaScratch *scratch, XtDeltaAction *action, GError **error) XT_CHECKED;
/* Writes the member `stats`. */
void xt_delta_encoder_write_stats(const XtDeltaEncoder *encoder, const XtFile *file, XtDeltaScratch *scratch,
                                  XtJsonWriter *json);
void xt_delta_encoder_free(XtDeltaEncoder *encoder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(XtDeltaEncoder, xt_delta_encoder_free)

void xt_delta_scratch_clear(XtDeltaScratch *scratch);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(XtDeltaScratch, xt_delta_scratch_clear)
