/* xt-hudi-avro-rows.h: rows from Avro records. */
#pragma once
#include "xt-avro-schema.h"
#include "xt-cursor.h"
#include "xt-hudi-cell.h"

typedef struct XtHudiAvroRows XtHudiAvroRows;

/* Plans to read records of the type @stored as rows of @schema; @written is as for xt_hudi_match_root().
 * Returns: the plan, which lives in @arena and borrows all three; or NULL, with XT_ERROR_REFUSED if a type differs. */
const XtHudiAvroRows *xt_hudi_avro_rows_plan(const XtAvroType *stored, const XtSchema *schema, const XtSchema *written,
                                             XtArena *arena, GError **error);
/* Returns: the row at @cursor, with all of its bytes in @arena. */
XtHudiCell *xt_hudi_avro_rows_read(const XtHudiAvroRows *plan, XtCursor *cursor, XtArena *arena, GError **error);
