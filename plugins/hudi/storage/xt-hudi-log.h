/* xt-hudi-log.h: the framing of Hudi's log files. What a block's content means is up to the caller. */
#pragma once
#include "xt-buffer.h"
#include "xt-io.h"

/* The version of a delete block's content since Hudi 0.14. Earlier ones hold Java objects. */
#define XT_HUDI_AVRO_DELETES 3

typedef enum {
    XT_HUDI_BLOCK_COMMAND, /* a rollback */
    XT_HUDI_BLOCK_DELETE,
    XT_HUDI_BLOCK_CORRUPT, /* torn or damaged bytes, up to the next block or the file's end. Hudi skips them */
    XT_HUDI_BLOCK_AVRO,
    XT_HUDI_BLOCK_HFILE,
    XT_HUDI_BLOCK_PARQUET,
    XT_HUDI_BLOCK_CDC,
    XT_HUDI_BLOCK_END, /* no block: the file is over */
} XtHudiBlockType;

typedef enum {
    XT_HUDI_HEADER_INSTANT,
    XT_HUDI_HEADER_TARGET_INSTANT,
    XT_HUDI_HEADER_SCHEMA,
    XT_HUDI_HEADER_COMMAND_TYPE,
    XT_HUDI_HEADER_COMPACTED_TIMES, /* the instants that a log compaction merged, separated by commas */
    XT_HUDI_HEADER_RECORD_POSITIONS,
    XT_HUDI_HEADER_BLOCK_IDENTIFIER,
    XT_HUDI_HEADER_IS_PARTIAL,
    XT_HUDI_HEADER_POSITIONS_BASE_INSTANT,
    XT_HUDI_HEADER_COUNT,
} XtHudiHeader;

/* The views are valid until the reader's next block. */
typedef struct {
    XtHudiBlockType type;
    XtView header[XT_HUDI_HEADER_COUNT]; /* each followed by a NUL; `.data` is NULL if absent */
    guint64 offset;                      /* of the block in its file */
    guint64 content_offset, content_size;
} XtHudiBlock;

/* One thread at a time. Errors name the file. */
typedef struct XtHudiLog XtHudiLog;

/* @size: as for xt_input_open(). */
XtHudiLog *xt_hudi_log_open(XtJob *job, const char *location, gint64 size, GError **error);
/* Reads the next block's header. A whole block that is malformed within is XT_ERROR_CORRUPT, and one of an unknown type
 * or version XT_ERROR_REFUSED. */
XT_CHECKED gboolean xt_hudi_log_next(XtHudiLog *log, XtHudiBlock *block, GError **error);
/* Returns: (transfer full): the content of any block that @log has given, of at most XT_MAX_DOCUMENT_BYTES. */
GBytes *xt_hudi_log_content(XtHudiLog *log, const XtHudiBlock *block, GError **error);
/* Returns: (transfer none): the file, for content that is better read in ranges. */
XtInput *xt_hudi_log_input(XtHudiLog *log);
void xt_hudi_log_free(XtHudiLog *log);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(XtHudiLog, xt_hudi_log_free)

/* Append what goes before and after the content of one block, with the type and header of @block. */
void xt_hudi_log_put_head(XtBuffer *out, const XtHudiBlock *block, guint64 content_size);
void xt_hudi_log_put_tail(XtBuffer *out, const XtHudiBlock *block, guint64 content_size);
