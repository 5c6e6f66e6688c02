/* xt-hudi-check.h: what Hudi cannot express, and which readers fail on what it can. */
#pragma once
#include "xt-hudi-layout.h"

/* For a surveying commit. Fails with XT_ERROR_REFUSED, or warns. */
XT_CHECKED gboolean xt_hudi_check_columns(const XtCommit *commit, GError **error);
XT_CHECKED gboolean xt_hudi_check_layout(const XtCommit *commit, const XtHudiLayout *layout, const XtHudiShape *shape,
                                         GError **error);
