/* The pages that are one row for each record. */
#include "xt-pages.h"

/* An empty list still has its headings. */
static void list(XtSheet *sheet, const XtColumn *columns, JsonObject *record)
{
    if (record)
        xt_sheet_add_row(sheet, columns, record);
    else if (!sheet->has_text)
        xt_sheet_open(sheet, columns);
}

/* ---- history ---- */

static void add_version_note(XtSheet *sheet, JsonObject *record, const XtColumn *column)
{
    const char *pending = xt_json_get_string(record, "pending", NULL);
    const char *writer = xt_json_get_string(record, "syncedBy", NULL);
    const char *mirrors = xt_json_get_string(record, "mirrors", NULL);
    g_auto(XtBuffer) note = { 0 };

    if (pending)
        xt_buffer_put_text(&note, pending);
    else if (mirrors)
        xt_buffer_printf(&note, "mirrors %s %s", xt_json_get_string(record, "sourceFormat", "version"), mirrors);
    else if (writer)
        xt_buffer_put_text(&note, "synced");
    if (g_strcmp0(writer, "XTable") == 0)
        xt_buffer_put_text(&note, " by XTable");
    xt_grid_add_toned(sheet->grid, pending ? XT_TONE_DOUBTFUL : XT_TONE_PLAIN, xt_buffer_text(&note));
}

void xt_page_history(XtSheet *sheet, JsonObject *record)
{
    static const XtColumn columns[] = {
        { "VERSION", "version", xt_cell_text },
        { "TIME", "time", xt_cell_text },
        { "OPERATION", "operation", xt_cell_text },
        { ">+FILES", "filesAdded", xt_cell_count },
        { ">-FILES", "filesRemoved", xt_cell_count },
        { ">+ROWS", "rowsAdded", xt_cell_count },
        { ">-ROWS", "rowsRemoved", xt_cell_count },
        { "NOTE", NULL, add_version_note },
        { NULL },
    };

    list(sheet, columns, record);
}

/* ---- schema ---- */

void xt_cell_field(XtSheet *sheet, JsonObject *record, const XtColumn *column)
{
    g_autofree char *name = xt_sheet_text(record, "name");
    g_autofree char *text = g_strdup_printf("%*s%s", 2 * ((int)xt_json_get_int64(record, "depth", 1) - 1), "", name);

    xt_grid_add(sheet->grid, text);
}

void xt_cell_type(XtSheet *sheet, JsonObject *record, const XtColumn *column)
{
    g_autofree char *text = g_strconcat(xt_json_get_string(record, "type", ""),
                                        xt_json_get_bool(record, "required", FALSE) ? " not null" : "",
                                        xt_json_get_bool(record, "key", FALSE) ? ", key" : "", NULL);

    xt_grid_add(sheet->grid, text);
}

static void add_field_note(XtSheet *sheet, JsonObject *record, const XtColumn *column)
{
    g_autofree char *former = xt_sheet_text(record, "formerNames"), *comment = xt_sheet_text(record, "comment");
    g_auto(XtBuffer) note = { 0 };

    if (former)
        xt_buffer_printf(&note, "was %s%s", former, comment ? "; " : "");
    xt_buffer_put_text(&note, comment ? comment : "");
    xt_grid_add(sheet->grid, xt_buffer_text(&note));
}

void xt_page_schema(XtSheet *sheet, JsonObject *record)
{
    static const XtColumn columns[] = {
        { ">ID", "id", xt_cell_text },    { "COLUMN", NULL, xt_cell_field },
        { "TYPE", NULL, xt_cell_type },   { "STORED AS", "storedNames", xt_cell_text },
        { "NOTE", NULL, add_field_note }, { NULL },
    };

    list(sheet, columns, record);
}

/* ---- partitions and files ---- */

void xt_page_partitions(XtSheet *sheet, JsonObject *record)
{
    static const XtColumn columns[] = {
        { ">ROWS", "rows", xt_cell_count },         { ">DELETED", "deletedRows", xt_cell_count },
        { ">FILES", "files", xt_cell_count },       { ">BYTES", "bytes", xt_cell_count },
        { "PARTITION", "partition", xt_cell_text }, { NULL },
    };

    list(sheet, columns, record);
}

/* A line for the file, and a table of its columns. */
static void add_file_with_stats(XtSheet *sheet, JsonObject *file, JsonObject *stats)
{
    static const XtColumn columns[] = {
        { "COLUMN", "column", xt_cell_text }, { ">NULLS", "nulls", xt_cell_count }, { ">NANS", "nans", xt_cell_count },
        { "MIN", "min", xt_cell_brief },      { "MAX", "max", xt_cell_brief },      { NULL },
    };
    static const char *const facts[][2] = {
        { "rows", "rows" }, { "deleted", "deletedRows" }, { "bytes", "bytes" }, { "partition", "partition" }
    };
    g_autoptr(GList) names = json_object_get_members(stats);
    g_auto(XtBuffer) line = { 0 };

    for (gsize i = 0; i < G_N_ELEMENTS(facts); i++) {
        g_autofree char *value = xt_sheet_text(file, facts[i][1]);

        if (value && *value)
            xt_buffer_printf(&line, "%s%s %s", line.len ? ", " : "", facts[i][0], value);
    }
    xt_sheet_begin_paragraph(sheet);
    xt_console_print(sheet->console, "%s: %s", xt_sheet_path(sheet, file), xt_buffer_text(&line));
    sheet->has_text = FALSE; /* the table belongs to that line */
    for (const GList *name = names; name; name = name->next) {
        JsonObject *stat = xt_json_get_object(stats, name->data);

        json_object_set_string_member(stat, "column", name->data);
        xt_sheet_add_row(sheet, columns, stat);
    }
    sheet->has_text = TRUE;
}

void xt_page_files(XtSheet *sheet, JsonObject *record)
{
    static const XtColumn columns[] = {
        { ">ROWS", "rows", xt_cell_count },   { ">DELETED", "deletedRows", xt_cell_count },
        { ">BYTES", "bytes", xt_cell_count }, { "PARTITION", "partition", xt_cell_text },
        { "PATH", "path", xt_cell_path },     { NULL },
    };
    JsonObject *stats = xt_json_get_object(record, "stats");

    if (stats)
        add_file_with_stats(sheet, record, stats);
    else
        list(sheet, columns, record);
}

/* ---- diff ---- */

static void add_change(XtSheet *sheet, JsonObject *record, const XtColumn *column)
{
    g_autofree char *change = g_strdelimit(g_strdup(xt_json_get_string(record, "change", "")), "-", ' ');
    gboolean is_loss = g_str_has_suffix(change, "removed") || g_str_has_suffix(change, "dropped");

    xt_grid_add_toned(sheet->grid,
                      g_str_has_suffix(change, "added") ? XT_TONE_GOOD
                      : is_loss                         ? XT_TONE_BAD
                                                        : XT_TONE_DOUBTFUL,
                      change);
}

void xt_page_diff(XtSheet *sheet, JsonObject *record)
{
    static const XtColumn of_table[] = {
        { "CHANGE", NULL, add_change },
        { "COLUMN", "column", xt_cell_text },
        { "BEFORE", "before", xt_cell_text },
        { "AFTER", "after", xt_cell_text },
        { NULL },
    };
    static const XtColumn of_files[] = {
        { "CHANGE", NULL, add_change },
        { ">ROWS BEFORE", "rowsBefore", xt_cell_count },
        { ">ROWS AFTER", "rowsAfter", xt_cell_count },
        { ">BYTES", "bytes", xt_cell_count },
        { "PATH", "path", xt_cell_path },
        { NULL },
    };

    if (record)
        xt_sheet_add_row(sheet, xt_json_get(record, "path") ? of_files : of_table, record);
    else if (!sheet->has_text)
        xt_console_print(sheet->console, "The two versions have the same schema and files.");
}

/* ---- manifests ---- */

/* Each format knows other things of these files. */
static void add_details(XtSheet *sheet, JsonObject *record, const XtColumn *column)
{
    static const char *const common[] = { "path", "kind", "bytes", NULL };
    g_autoptr(GList) keys = json_object_get_members(record);
    g_auto(XtBuffer) details = { 0 };

    for (const GList *key = keys; key; key = key->next) {
        g_autofree char *value = g_strv_contains(common, key->data) ? NULL : xt_sheet_text(record, key->data);

        if (value)
            xt_buffer_printf(&details, "%s%s=%s", details.len ? " " : "", (const char *)key->data, value);
    }
    xt_grid_add(sheet->grid, xt_buffer_text(&details));
}

void xt_page_manifests(XtSheet *sheet, JsonObject *record)
{
    static const XtColumn columns[] = {
        { "KIND", "kind", xt_cell_text },
        { ">BYTES", "bytes", xt_cell_count },
        { "PATH", "path", xt_cell_path },
        { "DETAILS", NULL, add_details },
        { NULL },
    };

    list(sheet, columns, record);
}

/* ---- plugins ---- */

static void add_plugin_state(XtSheet *sheet, JsonObject *record, const XtColumn *column)
{
    gboolean is_format = g_str_equal(xt_json_get_string(record, "kind", ""), "format");

    if (xt_json_get(record, "error"))
        xt_grid_add_toned(sheet->grid, XT_TONE_BAD, "not loaded");
    else
        xt_grid_add_toned(sheet->grid, XT_TONE_GOOD,
                          !is_format                                  ? "loaded"
                          : xt_json_get_bool(record, "writes", FALSE) ? "source, target"
                                                                      : "source");
}

static void add_plugin_detail(XtSheet *sheet, JsonObject *record, const XtColumn *column)
{
    xt_grid_add(sheet->grid, xt_json_get_string(record, "error", xt_json_get_string(record, "path", NULL)));
}

void xt_page_plugins(XtSheet *sheet, JsonObject *record)
{
    static const XtColumn columns[] = {
        { "KIND", "kind", xt_cell_text },
        { "NAME", "name", xt_cell_text },
        { "STATE", NULL, add_plugin_state },
        { "FILE OR REASON", NULL, add_plugin_detail },
        { NULL },
    };

    list(sheet, columns, record);
}
