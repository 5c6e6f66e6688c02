/* xt-date-pattern.h: the numeric part of Java's date patterns, such as `yyyy/MM/dd` or `'year='yyyy`, read in UTC. */
#pragma once
#include "xt-table.h"

/* Fails with XT_ERROR_USAGE unless @pattern can be read and spells out all that @transform needs. */
gboolean xt_date_pattern_check(const char *pattern, XtTransform transform, GError **error) XT_CHECKED;
/* Reads a checked @pattern from the start of @text, and moves @text past it. */
gboolean xt_date_pattern_read(const char *pattern, XtView *text, gint64 *micros) XT_CHECKED;
