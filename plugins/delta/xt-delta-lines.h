/* xt-delta-lines.h: a JSON file of the log, in chunks that can be read in any order and at once.
 * A line belongs to the chunk in which it starts. */
#pragma once
#include "xt-delta-log.h"

#define XT_DELTA_CHUNK_BYTES ((gint64)512 << 10)

/* Start from zeros. */
typedef struct {
    const XtDeltaFile *file;
    GBytes *bytes;
    gint64 offset; /* of @bytes in the file */
    gsize line, next, end;
} XtDeltaLines;

/* At least 1, so that reading an empty file reports it. */
gsize xt_delta_lines_chunk_count(const XtDeltaFile *file);
gboolean xt_delta_lines_read(XtDeltaLines *lines, XtJob *job, const XtDeltaFile *file, gsize chunk,
                             GError **error) XT_CHECKED;
/* Passes over blank lines. @line is valid until @lines is cleared. */
gboolean xt_delta_lines_next(XtDeltaLines *lines, XtView *line);
/* Adds the file and the place of the last line to @error. Returns: FALSE */
gboolean xt_delta_lines_blame(const XtDeltaLines *lines, GError **error);
void xt_delta_lines_clear(XtDeltaLines *lines);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(XtDeltaLines, xt_delta_lines_clear)
