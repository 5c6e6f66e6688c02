/* xt-iceberg-ids.h: gives the source's fields their ids in the target, and maps stored names to those. */
#pragma once
#include "xt-iceberg-mapping.h"

/* Start from `g_auto(XtIcebergIds) ids = { 0 };`. */
typedef struct {
    XtSchema *schema; /* the result: a sealed copy of the source's, with Iceberg's types */
    gint32 last_id;
    gboolean has_source_ids; /* each field that has an id of its own has kept it */
    gboolean reused;         /* an id that the files or the source dictate has meant another field before */
    gboolean displaced;      /* a name that a field of an earlier schema was mapped by now means another */

    /* The rest is private. */
    const XtCommit *commit;
    const XtIcebergMetadata *metadata;
    GPtrArray *past_schemas;
    const XtSchema *previous;
    GHashTable *past;               /* of XtField, by id: its newest form in the target's schemas */
    XtIcebergMapping *past_mapping; /* never NULL */
    GHashTable *past_names;         /* of XtIcebergMapping, by id */
    GHashTable *owners;             /* of the source's XtField, by id; NULL for an id that no field may take */
    gint32 *of_field;               /* by XtField.index */
    gint32 floor;                   /* new ids lie above it */
} XtIcebergIds;

/* @commit has a survey. @metadata is NULL for a new table. Fails with XT_ERROR_REFUSED if files contradict each other.
 */
XT_CHECKED gboolean xt_iceberg_ids_assign(XtIcebergIds *ids, const XtCommit *commit, const XtIcebergMetadata *metadata,
                                          GError **error);
/* @id: (out): one that the table has never used. */
XT_CHECKED gboolean xt_iceberg_ids_take_next(XtIcebergIds *ids, gint32 *id, GError **error);
void xt_iceberg_ids_clear(XtIcebergIds *ids);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(XtIcebergIds, xt_iceberg_ids_clear)

/* Maps every name that any file may hold. With @keep_past, the table's earlier mapping stays where it can.
 * Returns: (transfer full): NULL with XT_ERROR_REFUSED if one name stands for two fields. */
XtIcebergMapping *xt_iceberg_ids_map_names(XtIcebergIds *ids, gboolean keep_past, GError **error);
