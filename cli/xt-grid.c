#include "xt-grid.h"

#include "xt-escape.h"

#define ROWS_AT_A_TIME 200
#define LONGEST_WAIT G_TIME_SPAN_SECOND /* for rows that come slowly */
#define GAP 2

typedef struct {
    char *text;
    gsize width;
    XtTone tone;
} Cell;

typedef struct {
    gsize width;
    gboolean to_right;
} Column;

struct XtGrid {
    XtConsole *console;
    GArray *columns, *cells;
    gint64 due; /* the monotonic time at which the waiting rows are printed with the next one; 0 while there are none */
};

static void cell_clear(gpointer data)
{
    g_free(((Cell *)data)->text);
}

XtGrid *xt_grid_new(XtConsole *console, const char *const *headings)
{
    XtGrid *grid = g_new(XtGrid, 1);

    *grid = (XtGrid){ console, g_array_new(FALSE, FALSE, sizeof(Column)), g_array_new(FALSE, FALSE, sizeof(Cell)) };
    g_array_set_clear_func(grid->cells, cell_clear);
    for (const char *const *heading = headings; *heading; heading++)
        g_array_append_vals(grid->columns, &(Column){ .to_right = **heading == '>' }, 1);
    for (const char *const *heading = headings; *heading; heading++)
        xt_grid_add_toned(grid, XT_TONE_HEADING, *heading + (**heading == '>'));
    return grid;
}

static gsize width_of(const char *text)
{
    gsize width = 0;

    for (; *text; text = g_utf8_next_char(text)) {
        gunichar c = g_utf8_get_char(text);

        if (c < 0x80 || !g_unichar_iszerowidth(c))
            width += c >= 0x80 && g_unichar_iswide(c) ? 2 : 1;
    }
    return width;
}

void xt_grid_put_toned(const XtConsole *console, XtBuffer *out, XtTone tone, const char *text)
{
    static const char *const colours[] = { NULL, "1", "32", "33", "31" };

    if (tone != XT_TONE_PLAIN && *text && xt_console_has_colour(console))
        xt_buffer_printf(out, "\033[%sm%s\033[0m", colours[tone], text);
    else
        xt_buffer_put_text(out, text);
}

static void put_cell(const XtGrid *grid, XtBuffer *out, const Cell *cell, guint position)
{
    const Column *column = &g_array_index(grid->columns, Column, position);
    gboolean is_last = position + 1 == grid->columns->len;
    int padding = (int)MIN(column->width - cell->width, G_MAXUINT16);

    xt_buffer_printf(out, "%*s", column->to_right ? padding : 0, "");
    xt_grid_put_toned(grid->console, out, cell->tone, cell->text);
    while (is_last && !*cell->text && xt_view_has_suffix(xt_buffer_view(out), " "))
        out->len--;
    if (is_last)
        xt_buffer_put_byte(out, '\n');
    else
        xt_buffer_printf(out, "%*s", (column->to_right ? 0 : padding) + GAP, "");
}

static void flush(XtGrid *grid)
{
    g_auto(XtBuffer) out = { 0 };

    for (guint i = 0; i < grid->cells->len; i++)
        put_cell(grid, &out, &g_array_index(grid->cells, Cell, i), i % grid->columns->len);
    g_array_set_size(grid->cells, 0);
    grid->due = 0;
    xt_console_write(grid->console, xt_buffer_view(&out));
}

void xt_grid_add_toned(XtGrid *grid, XtTone tone, const char *text)
{
    Column *column = &g_array_index(grid->columns, Column, grid->cells->len % grid->columns->len);
    g_auto(XtBuffer) escaped = { 0 };
    Cell cell = { .tone = tone };

    xt_escape_terminal(&escaped, xt_view_of(text ? text : "-"));
    cell.text = xt_buffer_steal_text(&escaped);
    cell.width = width_of(cell.text);
    column->width = MAX(column->width, cell.width);
    g_array_append_val(grid->cells, cell);
    if (grid->cells->len % grid->columns->len != 0)
        return;
    if (grid->due == 0)
        grid->due = g_get_monotonic_time() + LONGEST_WAIT;
    if (grid->cells->len == ROWS_AT_A_TIME * grid->columns->len || g_get_monotonic_time() >= grid->due)
        flush(grid);
}

void xt_grid_add(XtGrid *grid, const char *text)
{
    xt_grid_add_toned(grid, XT_TONE_PLAIN, text);
}

void xt_grid_add_count(XtGrid *grid, gint64 count)
{
    g_autoptr(GString) text = g_string_new(NULL);

    g_string_printf(text, "%" G_GINT64_FORMAT, count);
    for (gssize at = (gssize)text->len - 3; at > 0; at -= 3)
        g_string_insert_c(text, at, ',');
    xt_grid_add(grid, count < 0 ? NULL : text->str);
}

void xt_grid_free(XtGrid *grid)
{
    flush(grid);
    g_array_unref(grid->cells);
    g_array_unref(grid->columns);
    g_free(grid);
}
