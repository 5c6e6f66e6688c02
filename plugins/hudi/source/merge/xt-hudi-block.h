/* xt-hudi-block.h: the records in one block of a data table's log. */
#pragma once
#include "xt-hudi-log.h"
#include "xt-hudi-rules.h"

/* @key is valid only during the call, and all that @record points to as long as the arena. */
typedef gboolean (*XtHudiRecordFunc)(XtView key, const XtHudiRecord *record, gpointer data, GError **error);

typedef struct {
    const XtHudiRules *rules;
    const XtSchema *written; /* the table's schema when the block was written, or NULL */
    XtAvroCache *schemas;
    XtArena *arena;
    XtHudiRecordFunc func;
    gpointer data;
} XtHudiBlockReader;

/* Calls the reader's function for each record of a data or delete @block. The caller adds the file's name to errors. */
XT_CHECKED gboolean xt_hudi_block_read(const XtHudiBlockReader *reader, XtHudiLog *log, const XtHudiBlock *block,
                                       GError **error);
