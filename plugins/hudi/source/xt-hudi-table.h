/* xt-hudi-table.h: a table that is open for reading, and what has been read of it so far. Its versions share it.
 * Calls come from one thread at a time; what they return may be read from many. */
#pragma once
#include "xt-hudi-archive.h"
#include "xt-hudi-commit.h"
#include "xt-hudi-metadata.h"
#include "xt-hudi-revision.h"
#include "xt-source.h"

typedef struct {
    XtJob *job;
    const XtSource *source;
    const char *root;
    XtHudiConfig *config;
    XtHudiTimeline *timeline;
    XtHudiRevision *newest;
    XtHudiArchive *archive;
    GHashTable *steps; /* XtHudiStep by token, from the latest xt_hudi_history() that gave it */

    /* Private: */
    XtHudiCommit **commits; /* by position in the timeline */
    XtHudiMetadata *metadata;
    gboolean metadata_tried;
} XtHudiTable;

/* Reads hoodie.properties and lists the timeline. Returns: (transfer full) */
XtHudiTable *xt_hudi_table_open(const XtSource *source, GError **error);
void xt_hudi_table_free(XtHudiTable *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(XtHudiTable, xt_hudi_table_free)

/* Returns: (transfer none): the metadata of a completed write of its timeline, which is read once. Several threads may
 * ask for different ones. */
const XtHudiCommit *xt_hudi_table_commit(XtHudiTable *table, const XtHudiInstant *instant, GError **error);
/* Reads those of all @instants in parallel. */
XT_CHECKED gboolean xt_hudi_table_read_commits(XtHudiTable *table, const GPtrArray *instants, GError **error);
/* Returns: (transfer container): the active commits of @version, oldest first. */
GPtrArray *xt_hudi_table_list_commits(const XtHudiTable *table, const XtHudiRevision *version);

/* Whether a sync made it: its files are then another format's, and only the metadata table lists them. */
XT_CHECKED gboolean xt_hudi_table_is_external(XtHudiTable *table, gboolean *external, GError **error);
/* Sets @metadata (transfer none) to its metadata table, or to NULL if it has none that is complete and current.
 * One that cannot be read is an error if @needed, and otherwise a warning. */
XT_CHECKED gboolean xt_hudi_table_metadata(XtHudiTable *table, gboolean needed, XtHudiMetadata **metadata,
                                           GError **error);
