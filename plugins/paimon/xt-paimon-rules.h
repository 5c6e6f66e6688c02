/* xt-paimon-rules.h: the table options that decide which files and rows a reader sees. */
#pragma once
#include "xt-job.h"
#include "xt-paimon-schema.h"

typedef enum {
    XT_PAIMON_KEEP_ALL,   /* an append table */
    XT_PAIMON_KEEP_LAST,  /* of the rows with one key */
    XT_PAIMON_KEEP_FIRST, /* the same */
    XT_PAIMON_COMBINE,    /* the row that a reader sees is in no file */
} XtPaimonEngine;

typedef struct {
    XtPaimonEngine engine;
    const char *engine_name;
    gboolean has_vectors;
    gboolean ignores_retractions;
    gboolean orders_by_snapshot;
    gboolean reads_postponed; /* the files that wait for a bucket */
    gboolean descending;      /* the row with the lowest sequence fields is the last */
    GPtrArray *sequence;      /* of const XtField */
    gint64 lowest_level, highest_level;
    gboolean compaction_keeps_rows;
    XtDigest digest; /* of all that changes the files or masks of one snapshot */
} XtPaimonRules;

/* Borrows from @schema. Options under which the files are not the table are XT_ERROR_REFUSED. */
XtPaimonRules *xt_paimon_rules_new(const XtPaimonSchema *schema, gboolean read_optimized, GError **error);
/* Fails through xt_job_risk() if a reader replaces the nulls of some column. */
XT_CHECKED gboolean xt_paimon_rules_check_defaults(XtJob *job, const XtPaimonSchema *schema, GError **error);
void xt_paimon_rules_free(XtPaimonRules *rules);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(XtPaimonRules, xt_paimon_rules_free)
