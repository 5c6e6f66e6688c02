#include "xt-sheet.h"

#include "xt-location.h"

#define BRIEF_CHARACTERS 40

static void end_table(XtSheet *sheet)
{
    g_clear_pointer(&sheet->grid, xt_grid_free);
    sheet->columns = NULL;
}

void xt_sheet_begin_paragraph(XtSheet *sheet)
{
    end_table(sheet);
    xt_console_write(sheet->console, xt_view_of(sheet->has_text ? "\n" : ""));
    sheet->has_text = TRUE;
}

void xt_sheet_open(XtSheet *sheet, const XtColumn *columns)
{
    g_autoptr(GPtrArray) headings = NULL;

    if (sheet->columns == columns)
        return;
    xt_sheet_begin_paragraph(sheet);
    headings = g_ptr_array_new();
    for (const XtColumn *column = columns; column->heading; column++)
        g_ptr_array_add(headings, (gpointer)column->heading);
    g_ptr_array_add(headings, NULL);
    sheet->grid = xt_grid_new(sheet->console, (const char *const *)headings->pdata);
    sheet->columns = columns;
}

void xt_sheet_add_row(XtSheet *sheet, const XtColumn *columns, JsonObject *record)
{
    xt_sheet_open(sheet, columns);
    for (const XtColumn *column = columns; column->heading; column++)
        column->add(sheet, record, column);
}

void xt_sheet_hold(XtSheet *sheet, JsonObject *record)
{
    if (!sheet->held)
        sheet->held = g_ptr_array_new_with_free_func((GDestroyNotify)json_object_unref);
    g_ptr_array_add(sheet->held, json_object_ref(record));
}

void xt_sheet_clear(XtSheet *sheet)
{
    end_table(sheet);
    g_clear_pointer(&sheet->held, g_ptr_array_unref);
}

/* A cell is a C string, so a NUL is spelled here as a terminal's other escapes are. */
static void put_node(XtBuffer *out, JsonNode *node)
{
    g_auto(XtBuffer) text = { 0 };

    xt_json_node_put_text(&text, node);
    for (gsize i = 0; i < text.len; i++)
        xt_buffer_put_view(out, text.data[i] ? xt_view(text.data + i, 1) : xt_view_of("\\x00"));
}

char *xt_sheet_text(JsonObject *record, const char *key)
{
    JsonNode *node = xt_json_get(record, key);
    JsonArray *list = xt_json_node_array(node);
    XtBuffer text = { 0 };

    if (!node || (list && xt_json_length(list) == 0))
        return NULL;
    for (guint i = 0; i < (list ? xt_json_length(list) : 1); i++) {
        xt_buffer_put_text(&text, i > 0 ? ", " : "");
        put_node(&text, list ? xt_json_element(list, i) : node);
    }
    return xt_buffer_steal_text(&text);
}

void xt_cell_text(XtSheet *sheet, JsonObject *record, const XtColumn *column)
{
    g_autofree char *text = xt_sheet_text(record, column->key);

    xt_grid_add(sheet->grid, text && *text ? text : NULL);
}

void xt_cell_brief(XtSheet *sheet, JsonObject *record, const XtColumn *column)
{
    g_autofree char *text = xt_sheet_text(record, column->key);

    if (text && g_utf8_strlen(text, -1) > BRIEF_CHARACTERS)
        g_strlcpy(g_utf8_offset_to_pointer(text, BRIEF_CHARACTERS - strlen("...")), "...", sizeof "...");
    xt_grid_add(sheet->grid, text);
}

void xt_cell_count(XtSheet *sheet, JsonObject *record, const XtColumn *column)
{
    xt_grid_add_count(sheet->grid, xt_json_get_int64(record, column->key, -1));
}

const char *xt_sheet_path(const XtSheet *sheet, JsonObject *record)
{
    const char *path = xt_json_get_string(record, "path", "");
    XtView rest;

    return sheet->root && xt_location_below(xt_view_of(path), xt_view_of(sheet->root), &rest) ? rest.text : path;
}

void xt_cell_path(XtSheet *sheet, JsonObject *record, const XtColumn *column)
{
    xt_grid_add(sheet->grid, xt_sheet_path(sheet, record));
}
