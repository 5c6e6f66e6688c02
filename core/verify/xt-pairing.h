/* xt-pairing.h: which field of a target stands for which of its source, and whether both read the same from a file. */
#pragma once
#include "xt-findings.h"
#include "xt-ledger.h"

typedef struct XtPairing XtPairing;

/* Pairs the fields of the source's @snapshot with the target's by name, and notes where the schemas differ. Borrows
 * all. */
XtPairing *xt_pairing_new(XtSnapshot *snapshot, const XtTable *target, XtFindings *findings);
void xt_pairing_free(XtPairing *pairing);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(XtPairing, xt_pairing_free)

/* For the two entries of one file: notes each partition value that both have and that differs. Returns: if none did. */
gboolean xt_pairing_check_partition(const XtPairing *pairing, const XtFile *in_source, const XtFile *in_target);
/* Notes each field that the two take from different columns of the file. Both entries have a layout. */
void xt_pairing_check_columns(const XtPairing *pairing, const XtLedgerEntry *in_source, const XtLedgerEntry *in_target);
/* Appends the partition of @file, as far as both tables have it. */
void xt_pairing_put_shared_partition(const XtPairing *pairing, const XtFile *file, gboolean is_in_target,
                                     XtBuffer *out);
