/* xt-iceberg-masks.h: writes row masks as delete files: position deletes in format 2, and vectors in format 3. */
#pragma once
#include "xt-iceberg-writer.h"

/* A data file that has a mask. */
typedef struct {
    const XtFile *file;
    const XtNullable *partition; /* in the spec of @writer */
    XtIcebergWriter *writer;     /* of delete manifests */
} XtIcebergMasked;

/* Writes the delete files and their entries. @bytes: (inout): grows by their size. */
XT_CHECKED gboolean xt_iceberg_masks_write(XtIcebergStage *stage, const XtIcebergMasked *masked, guint count,
                                           gint64 *bytes, GError **error);
