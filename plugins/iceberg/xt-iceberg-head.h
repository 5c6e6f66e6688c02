/* xt-iceberg-head.h: which metadata file of a table's folder is current, and how the next one becomes so. */
#pragma once
#include "xt-iceberg-metadata.h"

/* Start from `g_auto(XtIcebergHead) head = { 0 };`. */
typedef struct {
    char *file; /* NULL if there is no table */
    gint64 version;
    gboolean of_catalog; /* it is named as a catalog names them, so the folder does not decide what follows it */
    gboolean hint_is_right;
} XtIcebergHead;

/* Fails with XT_ERROR_REFUSED if several files could be current. */
XT_CHECKED gboolean xt_iceberg_head_find(XtJob *job, const char *root, XtIcebergHead *head, GError **error);
void xt_iceberg_head_clear(XtIcebergHead *head);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(XtIcebergHead, xt_iceberg_head_clear)

gboolean xt_iceberg_head_is_metadata_name(XtView name);
/* Returns: the version in the name of a metadata file, or -1. */
gint64 xt_iceberg_head_version_of(const char *name);
/* @file: (out) (transfer full): the metadata file of @version, or NULL if there is none. */
XT_CHECKED gboolean xt_iceberg_head_look(XtJob *job, const char *root, gint64 version, char **file, GError **error);

/* Makes @metadata the table's @version, or fails with XT_ERROR_CONFLICT. */
XT_CHECKED gboolean xt_iceberg_head_publish(XtJob *job, const char *root, gint64 version, JsonObject *metadata,
                                            GError **error);
/* Points the version hint at @version, or at a later one that has appeared since. */
XT_CHECKED gboolean xt_iceberg_head_write_hint(XtJob *job, const char *root, gint64 version, GError **error);
