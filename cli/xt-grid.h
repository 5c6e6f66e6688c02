/* xt-grid.h: an aligned table on standard output, which streams: its first rows set the widths, and a wider cell
 * widens its column from there on. One thread at a time. */
#pragma once
#include "xt-buffer.h"
#include "xt-console.h"

typedef enum {
    XT_TONE_PLAIN,
    XT_TONE_HEADING,
    XT_TONE_GOOD,
    XT_TONE_DOUBTFUL,
    XT_TONE_BAD,
} XtTone;

/* Appends @text, which needs no escapes, in a colour if @console has colours. */
void xt_grid_put_toned(const XtConsole *console, XtBuffer *out, XtTone tone, const char *text);

typedef struct XtGrid XtGrid;

/* @headings ends with NULL. One that starts with '>' aligns its column to the right. */
XtGrid *xt_grid_new(XtConsole *console, const char *const *headings);
/* Each adds the next cell, and the last column's ends the row. Text is escaped for a terminal, and NULL shows as "-".
 */
void xt_grid_add(XtGrid *grid, const char *text);
/* The tone is a colour, on a terminal only. */
void xt_grid_add_toned(XtGrid *grid, XtTone tone, const char *text);
/* With commas between thousands; "-" if negative. */
void xt_grid_add_count(XtGrid *grid, gint64 count);
/* Prints the rows that are waiting. */
void xt_grid_free(XtGrid *grid);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(XtGrid, xt_grid_free)
