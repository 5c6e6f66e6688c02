/* xt-delta-head.h: the actions that are not about data files, found without parsing those that are. */
#pragma once
#include "xt-delta-log.h"
#include "xt-json-tree.h"

typedef enum {
    XT_DELTA_PROTOCOL = 1 << 0,
    XT_DELTA_METADATA = 1 << 1,
    XT_DELTA_STATE = XT_DELTA_PROTOCOL | XT_DELTA_METADATA,
    XT_DELTA_SIDECARS = 1 << 2,
    XT_DELTA_ANY_FILE = 1 << 3, /* whether a JSON file has an `add` or a `remove` */
} XtDeltaWanted;

/* Start from zeros. Owns its members, each of which is NULL until it is found. */
typedef struct {
    JsonObject *info, *protocol, *metadata;
    const char *origin;    /* borrowed: the location of the file that @metadata is from */
    gboolean is_ambiguous; /* that file has a second metaData, which differs */
    GPtrArray *sidecars;   /* of JsonObject */
    gboolean has_files;
} XtDeltaHead;

/* Fills in what @head lacks from a commit or a checkpoint's part, and stops once it has what is @wanted.
 * Of a JSON file it reads at least the first chunk, where commitInfo is. */
gboolean xt_delta_head_read(XtDeltaHead *head, XtJob *job, const XtDeltaFile *file, XtDeltaWanted wanted,
                            GError **error) XT_CHECKED;
/* The same for a whole segment, newest file first. It is XT_ERROR_CORRUPT if something @wanted is nowhere. */
gboolean xt_delta_head_load(XtDeltaHead *head, const XtDeltaSegment *segment, XtDeltaWanted wanted,
                            GError **error) XT_CHECKED;
/* Appends an XtDeltaFile to @files for each sidecar of @checkpoint, with the size that it states. Locations lie in
 * @arena. */
gboolean xt_delta_head_sidecars(const XtDeltaLog *log, const XtDeltaFile *checkpoint, XtArena *arena, GArray *files,
                                GError **error) XT_CHECKED;
/* Takes references to the protocol and metadata of @older, where @head has none. */
void xt_delta_head_inherit(XtDeltaHead *head, const XtDeltaHead *older);
/* Returns: (transfer none): a table property, or NULL. */
const char *xt_delta_head_property(const XtDeltaHead *head, const char *name);
void xt_delta_head_clear(XtDeltaHead *head);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(XtDeltaHead, xt_delta_head_clear)
