/* xt-state.h: what a target remembers of its last sync. docs/state.md describes the stored form. */
#pragma once
#include "xt-source.h"

#define XT_STATE_VERSION 1
/* Beyond so many, a layout is forgotten, and a file that has it costs a survey. */
#define XT_STATE_MAX_LAYOUTS 64

/* Owns its members. */
typedef struct {
    char *source_format, *source_root, *source_identity;
    char *token;
    char *source_version; /* XtSnapshot.version, so that a sync with nothing new need not load it */
    char *options;        /* xt_request_fingerprint() */
    char *table;          /* xt_state_describe_table() */
    GArray *layouts;      /* of guint64: those that the target's choices were made for */
    char *commit;         /* XtCommit.id */
    char *previous;       /* that of the state before, or NULL */
    gint64 since;         /* the first target version of the unbroken run of states that this one ends */
} XtState;

/* Sets @state to NULL if @text is NULL or malformed, or was not written together with @watermark.
 * A state from a later release is XT_ERROR_REFUSED. */
gboolean xt_state_parse(const char *text, const char *watermark, XtState **state, GError **error) XT_CHECKED;
char *xt_state_print(const XtState *state, const char *watermark);
/* Whether @state (nullable) is that of this very table, as it was or is now. */
gboolean xt_state_follows(const XtState *state, const char *source_format, const char *source_identity);
void xt_state_free(XtState *state);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(XtState, xt_state_free)

/* Returns: (transfer full): a digest of all in @table that a target shows. */
char *xt_state_describe_table(const XtTable *table);

/* Returns: (transfer full): the value of XTABLE_METADATA, byte for byte as XTable writes it. */
char *xt_watermark_print(const XtSnapshot *snapshot, const char *source_format);

/* Owns its strings, which are NULL where the watermark does not say. */
typedef struct {
    char *source_format, *source_id;
    gint64 time_ms; /* 0 likewise */
} XtWatermark;

/* @text may be NULL. */
XtWatermark xt_watermark_parse(const char *text);
void xt_watermark_clear(XtWatermark *watermark);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(XtWatermark, xt_watermark_clear)
