/* xt-result.h: filling in the result of a sync. */
#pragma once
#include "xt-json-stream.h"
#include "xtkit.h"

XtResult *xt_result_new(void);
/* Returns: (transfer none): a target that has nothing to do so far. */
XtTargetResult *xt_result_add_target(XtResult *result, const char *format);
void xt_result_fail_target(XtTargetResult *target, const GError *error);
/* Fails the table, and each target that has not been skipped. */
void xt_result_fail(XtResult *result, const GError *error);
/* Sets the table's status from its targets'. */
void xt_result_conclude(XtResult *result, gboolean strict);
/* Returns: (transfer none): one that is up to date. */
XtRegistration *xt_result_add_registration(XtResult *result, const char *catalog, const char *name, const char *format);
XtStatus xt_status_of(const GError *error);

void xt_result_write_texts(XtJsonWriter *json, const char *key, const GPtrArray *texts);
