/* xt-plain-memo.h: what a sync knows of a folder, and its stored form, from which the next sync starts.
 *
 * A memo file is a magic number with a version, then frames: a little-endian length and CRC-32, and that many bytes of
 * zstd. The first frame holds the schemas and the number of files; the others hold the files, in order. */
#pragma once
#include "xt-plain-listing.h"

typedef struct {
    XtSchema *schema;           /* the table's */
    GPtrArray *partition_names; /* of strings */
    GPtrArray *layouts;         /* of XtSchema: each one that some file has */
    XtPlainListing *files;
} XtPlainMemo;

/* Returns: (transfer full): a memo with no schema and no files. */
XtPlainMemo *xt_plain_memo_new(void);
XT_CHECKED gboolean xt_plain_memo_write(const XtPlainMemo *memo, XtOutput *output, GError **error);
/* Returns: (transfer full): NULL with XT_ERROR_REPLAN if the file is missing, damaged or of another version. */
XtPlainMemo *xt_plain_memo_read(XtJob *job, const char *location, GError **error);
void xt_plain_memo_free(XtPlainMemo *memo);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(XtPlainMemo, xt_plain_memo_free)
