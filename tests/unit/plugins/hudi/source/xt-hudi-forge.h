/* xt-hudi-forge.h: lays out small Hudi tables from a script, and describes what the source reads from them.
 *
 * The columns are id (string, the key), ts (long), v (string) and at (timestamp). A script is steps with "; " between:
 *
 *     set KEY=VALUE            adds to hoodie.properties, which starts as a version 6 table without meta columns
 *     2.commit a/f_0_2.parquet<1 -a/g
 *                              a file of the timeline, with a write that follows instant 1 and a replaced group.
 *                              It creates the files that are missing, and marks their folders
 *     extra KEY=VALUE          goes into the extraMetadata of later commits
 *     put PATH [TEXT]          a file. In TEXT and VALUE, ' stands for "
 *     rm PATH
 *     base PATH ROW...         a Parquet file. A row is ID:TS:V, where ~ is null; `at` is TS hours
 *     log PATH TIME ROW...     appends a block; `partial` is the same with only id and v.
 *                              A TIME of 3<1,2 is a log compaction of 1 and 2
 *     delete PATH TIME ID[:TS]...
 *     rollback PATH TIME
 *     history PATH TIME COMPLETION     a file of the archived timeline */
#pragma once
#include "xt-job-private.h"
#include "xt-open.h"
#include "xt-test.h"

#define XT_FORGE_LAYOUT_2 "set hoodie.table.version=9; "
#define XT_FORGE_MERGE_ON_READ "set hoodie.table.type=MERGE_ON_READ; set hoodie.table.precombine.field=ts; "

typedef struct {
    XtTestFolder *folder;
    XtContext *context;
    XtJob *job;
    XtSource settings;
    XtSource *source;
    GString *properties;
    GHashTable *extra;
    gboolean has_layout_2;
    gint64 clock; /* the modification time of the last file, in seconds */
} XtForge;

XtForge *xt_forge_new(const char *script);
void xt_forge_run(XtForge *forge, const char *script);
/* Opens XtForge.source anew. */
gboolean xt_forge_open(XtForge *forge, GError **error);
/* Returns: (transfer full): the files of @token, or with @changes what its commit changed; sorted, with spaces between.
 * Each is its path, or the rows of a log as (ROW,ROW); with - before a removal, xN for each masked row, and its
 * partition in braces if it has one. */
char *xt_forge_describe(XtForge *forge, const char *token, gboolean changes, GError **error);
/* Asserts that the newest version is described as @want, or else fails with @code and a message that holds it. */
void xt_forge_expect(XtForge *forge, const char *want, gint code);
void xt_forge_free(XtForge *forge);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(XtForge, xt_forge_free)

/* For @code. XT_ERROR_USAGE is 0, and no case expects it. */
#define XT_FORGE_OK 0
