/* xt-hfile-reader.h: reads an HFile in ranges. Bad input is XT_ERROR_CORRUPT; the caller adds the file's name. */
#pragma once
#include "xt-buffer.h"
#include "xt-cursor.h"
#include "xt-io.h"

/* Immutable, so threads may share it. */
typedef struct XtHFile XtHFile;

/* The HFile is the @size bytes at @offset of @input, which must outlive it. */
XtHFile *xt_hfile_open(XtInput *input, guint64 offset, guint64 size, GError **error);
/* Returns: the Avro schema of its values; `.data` is NULL if it has none. */
XtView xt_hfile_schema(const XtHFile *file);
void xt_hfile_free(XtHFile *file);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(XtHFile, xt_hfile_free)

/* A data block as it is stored. */
typedef struct {
    const XtHFile *file;
    guint64 offset, size;
    XtView first_key; /* none of its keys is below this one */
} XtHFileBlock;

guint64 xt_hfile_entry_count(const XtHFile *file);
/* Returns: how many data blocks it has, or 0 unless they are stored as our writer stores them. */
guint xt_hfile_block_count(const XtHFile *file);
XtHFileBlock xt_hfile_block(const XtHFile *file, guint index);

/* Start from `g_auto(XtHFileCursor) cursor = { .file = file };` and a seek. */
typedef struct {
    const XtHFile *file;
    XtView key, value; /* valid until the cursor moves. `key.data` is NULL at the end */

    /* The rest is private. */
    gboolean started;
    guint64 block, next_block;
    XtCursor entries;
    XtBuffer payload;
    GBytes *window;
    guint64 window_offset;
} XtHFileCursor;

/* Moves forward, if need be, to the first entry whose key is not below @key. */
XT_CHECKED gboolean xt_hfile_seek(XtHFileCursor *cursor, XtView key, GError **error);
XT_CHECKED gboolean xt_hfile_next(XtHFileCursor *cursor, GError **error);
/* For a cursor that is used for nothing else: the @bytes of a block of its file, valid until the next call. */
XT_CHECKED gboolean xt_hfile_read_stored(XtHFileCursor *cursor, const XtHFileBlock *block, XtView *bytes,
                                         GError **error);
void xt_hfile_cursor_clear(XtHFileCursor *cursor);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(XtHFileCursor, xt_hfile_cursor_clear)
