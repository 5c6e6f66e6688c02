/* xt-delta-mapping.h: how a target's readers find each field in the files: the weakest column mapping that works. */
#pragma once
#include "xt-delta-partition.h"

typedef struct {
    const char *physical_name;
    gint32 id;
} XtDeltaMapped;

/* Start from zeros. */
typedef struct {
    XtDeltaMode mode;
    XtDeltaMapped *fields; /* by XtField.index, for the members of structs */
    gint32 max_id;
    XtArena arena;
} XtDeltaMapping;

/* Chooses from the commit's survey, and warns about readers. Ids are kept from @old (nullable), and new ones are above
 * @old_max_id. Fails with XT_ERROR_REFUSED if neither names nor ids tell the files' columns apart. */
gboolean xt_delta_mapping_choose(XtDeltaMapping *mapping, const XtCommit *commit, const XtDeltaTable *old,
                                 gint32 old_max_id, const XtDeltaPartitioning *partitioning, GError **error) XT_CHECKED;
void xt_delta_mapping_clear(XtDeltaMapping *mapping);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(XtDeltaMapping, xt_delta_mapping_clear)
