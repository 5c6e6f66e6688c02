/* xt-paimon-merge.h: finds the rows of a primary-key table that others replace or retract. */
#pragma once
#include "xt-paimon-section.h"

/* Remembers the masks of merged sections, up to a limit: a sync scans a snapshot more than once, and the files after
 * one commit are those before the next. Thread-safe. */
typedef struct XtPaimonMerger XtPaimonMerger;

XtPaimonMerger *xt_paimon_merger_new(void);
/* Sets the masks of the located parts of @section, their vectors included. Fails with XT_ERROR_REFUSED if the rows
 * that a reader sees are not rows of these files, or if the files are not Parquet. */
XT_CHECKED gboolean xt_paimon_merger_mask(XtPaimonMerger *merger, const XtPaimonVersion *version,
                                          const XtPaimonSection *section, GError **error);
void xt_paimon_merger_free(XtPaimonMerger *merger);
