/* xt-paimon-version.h: one snapshot under one schema, and how its entries become data files. Thread-safe. */
#pragma once
#include "xt-paimon-folders.h"
#include "xt-paimon-layout.h"
#include "xt-paimon-log.h"
#include "xt-paimon-vectors.h"

typedef struct {
    const XtPaimonLog *log;
    gboolean read_optimized;
    XtPaimonSnapshot *snapshot;
    const XtPaimonSchema *schema;
    XtPaimonRules *rules;
    XtSchema *fields; /* with their history */
    XtPaimonFolders *folders;
    XtPaimonLayout **layouts; /* by the position of a schema in the log; each is made when first needed */
} XtPaimonVersion;

/* @log has read its schemas, and outlives the result. A token that was rolled back since is XT_ERROR_NOT_FOUND. */
XtPaimonVersion *xt_paimon_version_load(const XtPaimonLog *log, const char *token, gboolean read_optimized,
                                        GError **error);
/* Returns: (transfer full) */
XtTable *xt_paimon_version_table(const XtPaimonVersion *version);
/* Returns: (transfer none) */
const XtPaimonLayout *xt_paimon_version_layout(const XtPaimonVersion *version, gint64 schema_id, GError **error);
/* Returns: (transfer full): the vectors that readers apply. */
XtPaimonVectors *xt_paimon_version_vectors(const XtPaimonVersion *version, GError **error);
/* Whether readers see the file: they skip some levels, and files that wait for a bucket. */
gboolean xt_paimon_version_shows(const XtPaimonVersion *version, const XtPaimonEntry *entry);
void xt_paimon_version_free(XtPaimonVersion *version);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(XtPaimonVersion, xt_paimon_version_free)

/* A live file on its way to a batch. */
typedef struct {
    const XtPaimonEntry *entry;
    const XtPaimonVector *vector; /* or NULL */

    /* Set by xt_paimon_part_locate(): */
    const XtPaimonLayout *layout;
    const XtPaimonPartition *partition;
    XtView path;
    XtFileFormat format;

    XtBitmap *mask; /* owned; NULL if no row is dead */
} XtPaimonPart;

/* The path is allocated in @arena. XtPaimonPart.partition may hold a guess, such as the partition of a neighbour. */
XT_CHECKED gboolean xt_paimon_part_locate(const XtPaimonVersion *version, XtPaimonPart *part, XtArena *arena,
                                          XtBuffer *scratch, GError **error);
/* Sets the mask of a located part from its vector. */
XT_CHECKED gboolean xt_paimon_part_load_vector(const XtPaimonVersion *version, XtPaimonPart *part, GError **error);
/* Fails with XT_ERROR_REFUSED if other formats' readers would not find Paimon's rows in the located part. */
XT_CHECKED gboolean xt_paimon_part_check(XtJob *job, const XtPaimonPart *part, GError **error);
void xt_paimon_part_clear(XtPaimonPart *part);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(XtPaimonPart, xt_paimon_part_clear)

/* The way out of most refusals. */
#define XT_PAIMON_COMPACT_ADVICE "run a full compaction on the source (CALL sys.compact(table => 'DB.TABLE'))"
