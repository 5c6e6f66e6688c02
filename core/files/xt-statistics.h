/* xt-statistics.h: completing a file's statistics, and checking claims about it against them. */
#pragma once
#include "xt-binding.h"

/* Whether a footer could tell something that helps readers skip @file, and that it lacks. */
gboolean xt_statistics_are_partial(const XtTable *table, const XtFile *file);
/* Sets the row count, and lays what the footer knows over the file's statistics. Bounds are copied into @arena.
 * @file must have its array of statistics. */
void xt_statistics_read(const XtFooter *footer, const XtBinding *binding, const XtSchema *schema, XtFile *file,
                        XtArena *arena);
/* Gives identity partition columns that have no statistics those of their one value. */
void xt_statistics_add_partition(XtFile *file);

/* Raises the risk "legacy-calendar" if the file's bounds show dates that only Spark's own Parquet reader gets right. */
gboolean xt_statistics_check_calendar(XtJob *job, const XtFooter *footer, const XtBinding *binding,
                                      const XtSchema *schema, GError **error) XT_CHECKED;
/* As xt_value_compare(), but the two zeros are equal: footers widen a zero to both its signs. */
int xt_statistics_compare_bounds(const XtType *type, const XtValue *a, const XtValue *b);
/* Returns: the position of a partition value that the file's own bounds prove wrong, or -1. */
gint xt_statistics_find_contradiction(const XtFile *file);
/* Fails with XT_ERROR_REFUSED if there is one. */
gboolean xt_statistics_check_partition(const XtFile *file, GError **error) XT_CHECKED;
/* Whether all that @claimed says of a column follows from what @actual knows of it. */
gboolean xt_statistics_follow(const XtType *type, const XtStat *claimed, const XtStat *actual, gint64 rows);
