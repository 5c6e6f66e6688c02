/* xt-paimon-stats.h: the statistics of a manifest entry, as far as they prove anything. */
#pragma once
#include "xt-paimon-layout.h"
#include "xt-paimon-manifest.h"

/* Fills in the statistics of @file, which is in @batch. Those that are malformed stay unknown. */
void xt_paimon_stats_read(const XtPaimonEntry *entry, const XtPaimonLayout *layout, XtBatch *batch, XtFile *file);
