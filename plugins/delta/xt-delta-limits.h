/* xt-delta-limits.h: what Delta cannot express, and what its readers are known to fail on. */
#pragma once
#include "xt-delta-partition.h"

/* Fails with XT_ERROR_REFUSED for a type, a name or a file format that Delta lacks. */
gboolean xt_delta_limits_check_table(const XtCommit *commit, GError **error) XT_CHECKED;
/* Warns about, or refuses, the ways in which the surveyed files store their columns. */
gboolean xt_delta_limits_check_files(const XtCommit *commit, const XtDeltaPartitioning *partitioning,
                                     GError **error) XT_CHECKED;
/* Whether a timestamp without a zone must be declared with one: Spark reads INT96 as nothing else. */
gboolean xt_delta_limits_needs_zone(const XtSurvey *survey, const XtDeltaPartitioning *partitioning,
                                    const XtField *field);
