/* xt-hudi-show.h: log files and HFiles, with their records as trees or as JSON. The caller adds the file to errors. */
#pragma once
#include "xt-avro-show.h"
#include "xt-hudi-log.h"

/* Calls @func for each record of a block of Avro rows or of change data. */
XT_CHECKED gboolean xt_hudi_block_for_each(XtHudiLog *log, const XtHudiBlock *block, XtAvroRecordFunc func,
                                           gpointer data, GError **error);

/* Streams a header, and then a "block" for each block, followed by a "record" or "delete" for each in it. */
XT_CHECKED gboolean xt_hudi_show_log(XtHudiLog *log, XtJsonStream *out, GError **error);
/* Streams a header, and then each "key" with its "record". */
XT_CHECKED gboolean xt_hudi_show_hfile(XtInput *input, XtJsonStream *out, GError **error);
