/* xt-hudi-index.h: one partition of the metadata table, such as `files`, as one sorted run of records. It merges the
 * newest base file of each file group with the log blocks that count. Errors name the file. */
#pragma once
#include "xt-avro-schema.h"
#include "xt-hfile-reader.h"
#include "xt-hudi-timeline.h"

#define XT_HUDI_FILES_INDEX "files"
#define XT_HUDI_STATS_INDEX "column_stats"

/* Immutable, so threads may share it. */
typedef struct XtHudiIndex XtHudiIndex;

/* @timeline is the metadata table's, and @data_timeline that of the table that it describes.
 * A block whose records we cannot read is XT_ERROR_REFUSED. Deleted keys stay in the statistics, where they name files
 * that are gone. */
XtHudiIndex *xt_hudi_index_open(XtJob *job, const char *root, const char *name, const XtHudiTimeline *timeline,
                                const XtHudiTimeline *data_timeline, GError **error);
/* Returns: (transfer none): those of the files that it reads. */
const GPtrArray *xt_hudi_index_locations(const XtHudiIndex *index);
void xt_hudi_index_free(XtHudiIndex *index);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(XtHudiIndex, xt_hudi_index_free)

/* Returns: (transfer none): the base file, or NULL unless there is just one, with the Avro @schema.
 * @location is the very pointer that its records have. */
const XtHFile *xt_hudi_index_base(const XtHudiIndex *index, const char *schema, const char **location);

typedef struct {
    XtView value;
    const XtAvroType *type;
    const char *location; /* of its file */
} XtHudiVersion;

/* Goes forward only, starting with a seek. One thread at a time. */
typedef struct {
    /* Valid until the cursor moves: */
    XtView key;              /* `.data` is NULL at the end */
    XtHudiVersion *versions; /* the records with that key, oldest first */
    guint count;

    /* The rest is private. */
    const XtHudiIndex *index;
    guint first_layer;
    struct XtHudiIndexPlace *places;
} XtHudiIndexCursor;

XtHudiIndexCursor *xt_hudi_index_cursor_new(const XtHudiIndex *index);
/* For an index with one base file: a cursor that sees only the logs. */
XtHudiIndexCursor *xt_hudi_index_log_cursor_new(const XtHudiIndex *index);
/* Moves forward, if need be, to the first key that is not below @key. */
XT_CHECKED gboolean xt_hudi_index_seek(XtHudiIndexCursor *cursor, XtView key, GError **error);
XT_CHECKED gboolean xt_hudi_index_next(XtHudiIndexCursor *cursor, GError **error);
void xt_hudi_index_cursor_free(XtHudiIndexCursor *cursor);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(XtHudiIndexCursor, xt_hudi_index_cursor_free)

static inline const XtHudiVersion *xt_hudi_index_newest(const XtHudiIndexCursor *cursor)
{
    return &cursor->versions[cursor->count - 1];
}

/* Whether the cursor stands at a key that starts with @prefix. */
static inline gboolean xt_hudi_index_within(const XtHudiIndexCursor *cursor, XtView prefix)
{
    return cursor->key.data && cursor->key.len >= prefix.len &&
           xt_view_equal(xt_view_slice(cursor->key, 0, prefix.len), prefix);
}

/* Whether what was written at @time counts: its instant is completed, or has been archived. */
gboolean xt_hudi_is_committed(const XtHudiTimeline *timeline, XtView time);
