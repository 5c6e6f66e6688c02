/* xt-hudi-commit.h: the metadata of a completed commit, deltacommit or replacecommit, in JSON or Avro. */
#pragma once
#include "xt-hudi-timeline.h"

/* One file that the commit wrote. A NUL follows each view. */
typedef struct {
    XtView partition; /* its folder, from the table's root; empty for the root */
    XtView name;
    XtView previous;         /* prevCommit: the time of the base file that it follows; empty if there is none */
    gint64 rows;             /* numWrites, or -1 */
    gint64 size;             /* fileSizeInBytes, or -1 */
    gint64 inserts, deletes; /* numInserts and numDeletes, or 0 */
} XtHudiWrite;

/* A file group. A NUL follows each view. */
typedef struct {
    XtView partition;
    XtView file_id;
} XtHudiGroupId;

/* Immutable, so threads may share it. */
typedef struct {
    GArray *writes;        /* of XtHudiWrite; those of one partition are neighbours */
    GArray *replaced;      /* of XtHudiGroupId; the same */
    GHashTable *extra;     /* extraMetadata: strings by key */
    const char *operation; /* such as "UPSERT"; "" if it is not given */
    gboolean compacted;
    gboolean is_blank; /* its file is empty, as a crash can leave it */
    XtArena arena;
} XtHudiCommit;

typedef enum {
    XT_HUDI_COMMIT_SUMMARY, /* leaves @writes and @replaced empty */
    XT_HUDI_COMMIT_WHOLE,
} XtHudiCommitParts;

/* An empty file is a commit of nothing, as in Hudi. Returns: (transfer full): NULL with XT_ERROR_CORRUPT. */
XtHudiCommit *xt_hudi_commit_parse(XtView content, XtHudiCommitParts parts, GError **error);
/* The same for the file of @instant, which errors name. */
XtHudiCommit *xt_hudi_commit_read(XtJob *job, const XtHudiTimeline *timeline, const XtHudiInstant *instant,
                                  XtHudiCommitParts parts, GError **error);
void xt_hudi_commit_free(XtHudiCommit *commit);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(XtHudiCommit, xt_hudi_commit_free)

/* Returns: (transfer none): a value of extraMetadata, or NULL if it is missing or empty. */
const char *xt_hudi_commit_extra(const XtHudiCommit *commit, const char *key);
