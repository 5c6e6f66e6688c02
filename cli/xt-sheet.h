/* xt-sheet.h: the records of xt_inspect() as tables for people. One thread at a time. */
#pragma once
#include "xt-grid.h"
#include "xt-json-tree.h"

/* Start from `g_auto(XtSheet) sheet = { console, root };`. */
typedef struct {
    XtConsole *console;
    const char *root; /* paths below this location are shown from there; or NULL */

    const void *columns; /* those of @grid */
    XtGrid *grid;
    gboolean has_text; /* something stands above */
    GPtrArray *held;   /* of JsonObject: records that are shown only at the end; or NULL */
} XtSheet;

typedef struct XtColumn XtColumn;
typedef void (*XtCellFunc)(XtSheet *sheet, JsonObject *record, const XtColumn *column);

/* A list of them ends with one that has no heading. */
struct XtColumn {
    const char *heading; /* as for xt_grid_new() */
    const char *key;
    XtCellFunc add;
};

/* Starts a table, unless the open one has these @columns. */
void xt_sheet_open(XtSheet *sheet, const XtColumn *columns);
void xt_sheet_add_row(XtSheet *sheet, const XtColumn *columns, JsonObject *record);
/* Ends the open table, and leaves an empty line if there is text above. */
void xt_sheet_begin_paragraph(XtSheet *sheet);
void xt_sheet_hold(XtSheet *sheet, JsonObject *record);
void xt_sheet_clear(XtSheet *sheet);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(XtSheet, xt_sheet_clear)

/* Cells, of the member that the column's key names. Text is any value, and a list has commas. */
void xt_cell_text(XtSheet *sheet, JsonObject *record, const XtColumn *column);
/* The same, but cut if it is long. */
void xt_cell_brief(XtSheet *sheet, JsonObject *record, const XtColumn *column);
void xt_cell_count(XtSheet *sheet, JsonObject *record, const XtColumn *column);
void xt_cell_path(XtSheet *sheet, JsonObject *record, const XtColumn *column);

/* Returns: (transfer none): the member "path", from the root if it lies below that. */
const char *xt_sheet_path(const XtSheet *sheet, JsonObject *record);
/* Returns: (transfer full): a member as xt_cell_text() shows it; NULL if it is missing, null or an empty list. */
char *xt_sheet_text(JsonObject *record, const char *key);
