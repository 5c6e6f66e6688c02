/* xt-hudi-avro.h: a table's schema as a Hudi commit stores it. */
#pragma once
#include "xt-hudi-layout.h"

/* The schema has passed xt_hudi_check_columns(). Returns: (transfer full): Avro's JSON, which ends in the layout's
 * made-up columns. */
char *xt_hudi_avro_print(const XtSchema *schema, const XtSurvey *survey, const XtHudiLayout *layout);
