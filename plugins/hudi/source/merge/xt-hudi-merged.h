/* xt-hudi-merged.h: what the logs of one file slice come to, and a cache of that, as a sync scans a version more than
 * once. */
#pragma once
#include "xt-file.h"

/* Start from zeros. */
typedef struct {
    XtBitmap *mask;   /* NULL if no base row is dead */
    gint64 base_rows; /* if there is a mask */
    GBytes *content;  /* NULL if no row of the logs is live */
    gint64 content_rows;
    char *content_name; /* the same just for the same rows in the same file group */
} XtHudiMerged;

void xt_hudi_merged_clear(XtHudiMerged *merged);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(XtHudiMerged, xt_hudi_merged_clear)

/* Thread-safe. It keeps the first few tens of megabytes. */
typedef struct XtHudiMergeCache XtHudiMergeCache;

XtHudiMergeCache *xt_hudi_merge_cache_new(void);
/* Returns: whether it has @key; then @merged is a copy. */
gboolean xt_hudi_merge_cache_get(XtHudiMergeCache *cache, const char *key, XtHudiMerged *merged);
void xt_hudi_merge_cache_put(XtHudiMergeCache *cache, const char *key, const XtHudiMerged *merged);
void xt_hudi_merge_cache_free(XtHudiMergeCache *cache);
