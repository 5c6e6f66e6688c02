/* xt-paimon-log.h: the schema/ and snapshot/ folders of a table, and the tokens that name their states.
 * One thread at a time. */
#pragma once
#include "xt-paimon-schema.h"
#include "xt-plugin.h"

/* A manifest list, and what its snapshot tells of it. */
typedef struct {
    char *name;        /* in manifest/, or NULL */
    gint64 size;       /* -1 before Paimon 1.1 */
    gboolean has_rows; /* the snapshot counts some in it */
} XtPaimonList;

typedef struct {
    gint64 id; /* 0 stands for a table with no snapshot yet */
    gint64 schema_id;
    guint64 fingerprint; /* tells apart snapshots that had the same id before and after a rollback */
    gint64 time_ms;
    gint64 commit_identifier;
    char *kind; /* such as "APPEND", or NULL */
    gboolean is_compaction;
    gboolean is_before_1_1; /* the version of Paimon that wrote it */
    gint64 rows_gained;
    XtPaimonList base_list, delta_list;
    char *index_manifest; /* a name in manifest/, or NULL */
} XtPaimonSnapshot;

void xt_paimon_snapshot_free(XtPaimonSnapshot *snapshot);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(XtPaimonSnapshot, xt_paimon_snapshot_free)

/* A schema can change with no snapshot, so a state of the table is one of each. */
typedef struct {
    gint64 snapshot_id, schema_id;
    guint64 snapshot_fingerprint, schema_fingerprint;
} XtPaimonToken;

XT_CHECKED gboolean xt_paimon_token_parse(const char *text, XtPaimonToken *token);
/* Returns: (transfer full) */
char *xt_paimon_token_text(const XtPaimonSnapshot *snapshot, const XtPaimonSchema *schema);

typedef struct {
    XtJob *job;
    char *root;
    GArray *schema_ids; /* of gint64, ascending; never empty */
    GPtrArray *schemas; /* in that order; NULL where not yet read */
    XtPaimonSnapshot *newest;
} XtPaimonLog;

XT_CHECKED gboolean xt_paimon_log_exists(XtJob *job, const char *root, gboolean *exists, GError **error);
/* Reads the newest snapshot, and the first and the newest schema. No table is XT_ERROR_NOT_FOUND. */
XtPaimonLog *xt_paimon_log_open(XtJob *job, const char *root, GError **error);
XT_CHECKED gboolean xt_paimon_log_read_schemas(XtPaimonLog *log, GError **error);
/* Returns: the position of that schema, or -1. Thread-safe. */
gint xt_paimon_log_find_schema(const XtPaimonLog *log, gint64 id);
/* Returns: (transfer full): NULL with XT_ERROR_NOT_FOUND if it has expired. */
XtPaimonSnapshot *xt_paimon_log_read_snapshot(const XtPaimonLog *log, gint64 id, GError **error);
/* As XtSourceOps.history. */
XT_CHECKED gboolean xt_paimon_log_history(XtPaimonLog *log, const char *since, guint limit, GPtrArray *tokens,
                                          GError **error);
void xt_paimon_log_free(XtPaimonLog *log);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(XtPaimonLog, xt_paimon_log_free)
