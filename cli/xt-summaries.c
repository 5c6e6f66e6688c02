/* The pages that sum a table up: the overview, and the check. */
#include "xt-escape.h"
#include "xt-pages.h"

#define MOST_FIELDS 20 /* so that the overview stays on one screen */
#define BAR_WIDTH 40

static JsonObject *held_at(const XtSheet *sheet, guint index)
{
    return sheet->held && index < sheet->held->len ? sheet->held->pdata[index] : NULL;
}

/* ---- The overview ---- */

static void add_standing(XtSheet *sheet, JsonObject *record, const XtColumn *column)
{
    gint64 behind = xt_json_get_int64(record, "behind", -1);
    const char *writer = xt_json_get_string(record, "syncedBy", NULL);
    gboolean is_good = behind == 0 && writer && !xt_json_get(record, "foreignCommit");
    g_auto(XtBuffer) text = { 0 };

    if (xt_json_get(record, "error")) {
        xt_grid_add_toned(sheet->grid, XT_TONE_BAD, xt_json_get(record, "version") ? "damaged" : "unreadable");
        return;
    }
    if (record == held_at(sheet, 0)) {
        xt_grid_add(sheet->grid, "source");
        return;
    }
    if (!writer)
        xt_buffer_put_text(&text, "not written by a sync");
    else if (behind > 0)
        xt_buffer_printf(&text, "behind by %" G_GINT64_FORMAT " commit%s", behind, behind == 1 ? "" : "s");
    else
        xt_buffer_put_text(&text, behind == 0 ? "up to date" : "behind");
    xt_buffer_put_text(&text, g_strcmp0(writer, "XTable") == 0 ? ", by XTable" : "");
    xt_buffer_put_text(&text, xt_json_get(record, "foreignCommit") ? ", changed by someone else" : "");
    xt_grid_add_toned(sheet->grid, is_good ? XT_TONE_GOOD : XT_TONE_DOUBTFUL, xt_buffer_text(&text));
}

static void print_fact(XtSheet *sheet, const char *label, JsonObject *record, const char *key, const char *fallback)
{
    g_autofree char *text = xt_sheet_text(record, key);

    if (text || fallback)
        xt_console_print(sheet->console, "%-16s%s", label, text ? text : fallback);
}

static void print_fields(XtSheet *sheet, JsonArray *fields)
{
    static const XtColumn columns[] = { { "COLUMN", NULL, xt_cell_field }, { "TYPE", NULL, xt_cell_type }, { NULL } };
    guint count = xt_json_length(fields);

    for (guint i = 0; i < MIN(count, MOST_FIELDS); i++)
        xt_sheet_add_row(sheet, columns, xt_json_node_object(xt_json_element(fields, i)));
    if (count <= MOST_FIELDS)
        return;
    xt_sheet_begin_paragraph(sheet);
    xt_console_print(sheet->console, "The command \"schema\" shows these and %u more.", count - MOST_FIELDS);
}

static void print_troubles(XtSheet *sheet)
{
    gboolean has_begun = FALSE;
    JsonObject *format;

    for (guint i = 0; (format = held_at(sheet, i)); i++) {
        const char *error = xt_json_get_string(format, "error", NULL);
        const char *foreigner = xt_json_get_string(format, "foreignCommit", NULL);

        if (!error && !foreigner)
            continue;
        if (!has_begun)
            xt_sheet_begin_paragraph(sheet);
        has_begun = TRUE;
        xt_console_print(sheet->console, "%s: %s%s", xt_json_get_string(format, "format", ""),
                         error ? "" : "someone else wrote ", error ? error : foreigner);
    }
}

void xt_page_overview(XtSheet *sheet, JsonObject *record)
{
    static const XtColumn columns[] = {
        { "FORMAT", "format", xt_cell_text }, { "VERSION", "version", xt_cell_text },
        { ">ROWS", "rows", xt_cell_count },   { ">DELETED", "deletedRows", xt_cell_count },
        { ">FILES", "files", xt_cell_count }, { ">BYTES", "bytes", xt_cell_count },
        { "STATE", NULL, add_standing },      { NULL },
    };
    JsonObject *source = held_at(sheet, 0);

    if (record) {
        xt_sheet_hold(sheet, record);
        return;
    }
    xt_sheet_begin_paragraph(sheet);
    print_fact(sheet, "Table", source, "name", NULL);
    print_fact(sheet, "Path", source, "path", NULL);
    print_fact(sheet, "Comment", source, "comment", NULL);
    print_fact(sheet, "Last change", source, "time", NULL);
    print_fact(sheet, "Partitioned by", source, "partitioning", "nothing");
    for (guint i = 0; held_at(sheet, i); i++)
        xt_sheet_add_row(sheet, columns, held_at(sheet, i));
    print_troubles(sheet);
    print_fields(sheet, xt_json_get_array(source, "schema"));
}

/* ---- The check ---- */

static void print_target(XtSheet *sheet, JsonObject *target)
{
    const char *status = xt_json_get_string(target, "status", ""), *error = xt_json_get_string(target, "error", NULL);
    JsonArray *warnings = xt_json_get_array(target, "warnings");
    XtTone tone = !g_str_equal(status, "possible") ? XT_TONE_BAD
                  : xt_json_length(warnings)       ? XT_TONE_DOUBTFUL
                                                   : XT_TONE_GOOD;
    g_auto(XtBuffer) line = { 0 };

    xt_escape_terminal(&line, xt_view_of(xt_json_get_string(target, "format", "")));
    xt_buffer_put_text(&line, ": ");
    xt_grid_put_toned(sheet->console, &line, tone, tone == XT_TONE_BAD ? status : "can be synced");
    xt_buffer_put_byte(&line, '\n');
    xt_console_write(sheet->console, xt_buffer_view(&line));
    if (error)
        xt_console_print(sheet->console, "  %s", error);
    for (guint i = 0; i < xt_json_length(warnings); i++)
        xt_console_print(sheet->console, "  warning: %s", xt_json_node_string(xt_json_element(warnings, i)));
    sheet->has_text = TRUE;
}

static void add_size_class(XtSheet *sheet, JsonObject *record, const XtColumn *column)
{
    static const char *const units[] = { "B", "KiB", "MiB", "GiB", "TiB" };
    gint64 below = xt_json_get_int64(record, "below", -1);
    gint64 size = below < 0 ? xt_json_get_int64(record, "from", 0) : below;
    g_autofree char *text = NULL;
    gsize unit = 0;

    for (; size >= 1024 && unit + 1 < G_N_ELEMENTS(units); unit++)
        size /= 1024;
    text = g_strdup_printf("%s %" G_GINT64_FORMAT " %s", below < 0 ? ">=" : "<", size, units[unit]);
    xt_grid_add(sheet->grid, text);
}

/* Any file at all gets a mark. */
static void add_bar(XtSheet *sheet, JsonObject *record, const XtColumn *column)
{
    gint64 files = xt_json_get_int64(record, "files", 0), most = 1;
    g_autofree char *bar = NULL;

    for (guint i = 0; held_at(sheet, i); i++)
        most = MAX(most, xt_json_get_int64(held_at(sheet, i), "files", 0));
    bar = g_strnfill((gsize)((files * BAR_WIDTH + most - 1) / most), '#');
    xt_grid_add(sheet->grid, bar);
}

void xt_page_check(XtSheet *sheet, JsonObject *record)
{
    static const XtColumn columns[] = {
        { ">FILE SIZE", NULL, add_size_class },
        { ">FILES", "files", xt_cell_count },
        { ">BYTES", "bytes", xt_cell_count },
        { "", NULL, add_bar },
        { NULL },
    };

    if (xt_json_get(record, "format"))
        print_target(sheet, record);
    else if (record)
        xt_sheet_hold(sheet, record);
    for (guint i = 0; !record && held_at(sheet, i); i++)
        xt_sheet_add_row(sheet, columns, held_at(sheet, i));
}
