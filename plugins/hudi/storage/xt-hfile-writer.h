/* xt-hfile-writer.h: builds an HFile of any size in bounded memory, and compresses its blocks on all cores.
 * One thread at a time, but see XtHFileRun.is_parallel. */
#pragma once
#include "xt-hfile-reader.h"

#define XT_HFILE_MAX_KEY G_MAXINT16

typedef struct XtHFileWriter XtHFileWriter;

/* @schema, the Avro schema of the values, must outlive the writer. */
XtHFileWriter *xt_hfile_writer_new(XtJob *job, const char *schema);
void xt_hfile_writer_free(XtHFileWriter *writer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(XtHFileWriter, xt_hfile_writer_free)

/* Entries in ascending order of their keys. A file may be filled through several runs at once, provided that no run has
 * a key between two keys that another adds without a flush between them.
 * Start from `g_auto(XtHFileRun) run = { .writer = writer };`. */
typedef struct {
    XtHFileWriter *writer;
    gsize block_size;     /* 0 for the usual one */
    gboolean is_parallel; /* it compresses its blocks itself, and other threads may use other such runs meanwhile */

    /* The rest is private. */
    XtBuffer payload;
    gsize last_entry;
    guint64 entries, key_bytes;
} XtHFileRun;

/* Starts an entry. Returns: (transfer none): the buffer to append its value to, before xt_hfile_run_end(). */
XtBuffer *xt_hfile_run_begin(XtHFileRun *run, XtView key);
XT_CHECKED gboolean xt_hfile_run_end(XtHFileRun *run, GError **error);
/* Ends the open block. Every run needs it at its end. */
XT_CHECKED gboolean xt_hfile_run_flush(XtHFileRun *run, GError **error);
void xt_hfile_run_clear(XtHFileRun *run);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(XtHFileRun, xt_hfile_run_clear)

/* Adds a block of another file without decoding it. It counts as a run that is flushed, and must not be the last.
 * All such blocks are of one file, which must outlive the writer. */
void xt_hfile_writer_keep_block(XtHFileWriter *writer, const XtHFileBlock *block);
/* Says how many entries the kept blocks hold. */
void xt_hfile_writer_count_kept(XtHFileWriter *writer, guint64 entries);

/* Entries count once their run is flushed. */
gboolean xt_hfile_writer_is_empty(const XtHFileWriter *writer);
/* Ends the adding to a file that is not empty, and gives its @size. */
XT_CHECKED gboolean xt_hfile_writer_finish(XtHFileWriter *writer, guint64 *size, GError **error);

typedef gboolean (*XtHFileSink)(XtView bytes, gpointer data, GError **error);

/* Hands the finished file to @sink, piece by piece, once. */
XT_CHECKED gboolean xt_hfile_writer_emit(XtHFileWriter *writer, XtHFileSink sink, gpointer data, GError **error);
