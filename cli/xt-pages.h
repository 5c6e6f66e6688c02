/* xt-pages.h: how each command of xt-inspect shows its records to people. */
#pragma once
#include "xt-sheet.h"

/* Gets each record, and then NULL if all went well. */
typedef void (*XtPageFunc)(XtSheet *sheet, JsonObject *record);

void xt_page_history(XtSheet *sheet, JsonObject *record);
void xt_page_schema(XtSheet *sheet, JsonObject *record);
void xt_page_partitions(XtSheet *sheet, JsonObject *record);
void xt_page_files(XtSheet *sheet, JsonObject *record);
void xt_page_diff(XtSheet *sheet, JsonObject *record);
void xt_page_manifests(XtSheet *sheet, JsonObject *record);
void xt_page_plugins(XtSheet *sheet, JsonObject *record);

/* xt-summaries.c */
void xt_page_overview(XtSheet *sheet, JsonObject *record);
void xt_page_check(XtSheet *sheet, JsonObject *record);

/* A field's name, indented by its depth, and its type with "not null". */
void xt_cell_field(XtSheet *sheet, JsonObject *record, const XtColumn *column);
void xt_cell_type(XtSheet *sheet, JsonObject *record, const XtColumn *column);
