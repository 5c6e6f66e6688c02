/* xt-paimon-section.h: splits the files of a bucket into sets whose keys no other set can have. */
#pragma once
#include "xt-paimon-version.h"

typedef struct {
    XtPaimonPart *parts; /* in the order of their names */
    guint count;
    gboolean needs_merge; /* its files' key ranges overlap, or one holds retractions */
    XtDigest digest;      /* equal for sections that give the same rows from the same files */
} XtPaimonSection;

/* Reorders the @count @parts, which need not be located. Returns: (transfer full): XtPaimonSection, borrowing them. */
GArray *xt_paimon_sections(const XtPaimonVersion *version, XtPaimonPart *parts, guint count);
