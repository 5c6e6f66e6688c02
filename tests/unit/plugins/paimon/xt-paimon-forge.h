/* xt-paimon-forge.h: writes small Paimon tables with the int columns k and s, one snapshot for each line of a script.
 *
 * A line is words, separated by spaces. A file is a letter, and lies in bucket 0, or in bucket 1 if it is a capital.
 *
 *     +a0:1,-2,3/7   adds file a at level 0 with these keys. A minus retracts the key; after a slash comes s
 *     +a5            adds it again at level 5
 *     -a0            deletes it from level 0
 *     !a:0,2         gives it a 32-bit deletion vector from now on; #a:0,2 a 64-bit one
 *     compact        makes the commit a compaction
 */
#pragma once
#include <glib.h>

typedef struct XtPaimonForge XtPaimonForge;

/* @key and @options: as for xt_paimon_test_schema(). */
XtPaimonForge *xt_paimon_forge_new(const char *key, const char *options);
const char *xt_paimon_forge_root(const XtPaimonForge *forge);
void xt_paimon_forge_add_schema(XtPaimonForge *forge, const char *options);
void xt_paimon_forge_commit(XtPaimonForge *forge, const char *line);
/* Deletes the newest snapshot, whose id the next one takes again. */
void xt_paimon_forge_roll_back(XtPaimonForge *forge);
/* @name: from the root. */
void xt_paimon_forge_delete(const XtPaimonForge *forge, const char *name);
void xt_paimon_forge_free(XtPaimonForge *forge);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(XtPaimonForge, xt_paimon_forge_free)
