/* xt-verification.h: making the result of a verification. */
#pragma once
#include "xt-json-writer.h"
#include "xt-site.h"

/* Returns: (transfer full): one that agrees, with no formats. */
XtVerification *xt_verification_new(const XtRequest *request);
/* Returns: (transfer none): a check that agrees, with nothing known. */
XtFormatCheck *xt_verification_add(XtVerification *verification, const char *format, const char *root);
void xt_verification_write(XtJsonWriter *json, const XtVerification *verification);
/* The members "rows", "deletedRows" and "bytes"; and the same after "files". */
void xt_totals_write_amounts(XtJsonWriter *json, const XtTotals *totals);
void xt_totals_write(XtJsonWriter *json, const XtTotals *totals);

/* Verifies the table of a site that was found. */
XtVerification *xt_verify_site(XtSite *site);
