#include "xt-status-page.h"

#include "xt-escape.h"
#include "xt-location.h"

/* In the order of the page. */
typedef enum {
    STATE_FAILING,
    STATE_WAITING,
    STATE_SYNCED,
    STATE_COUNT,
} State;

static const struct {
    const char *class, *label;
} states[] = {
    [STATE_FAILING] = { "failing", "Failing" },
    [STATE_WAITING] = { "waiting", "Waiting" },
    [STATE_SYNCED] = { "synced", "In sync" },
};

/* Its links are relative, so that a proxy may put the server under a prefix. */
static const char page_start[] = "<!doctype html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
                                 "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
                                 "<link rel=\"icon\" href=\"data:,\">\n<link rel=\"stylesheet\" href=\"status.css\">\n"
                                 "<script src=\"status.js\" defer></script>\n";

static const char table_start[] =
    "<table>\n<thead><tr><th>State</th><th>Table</th><th>Source</th><th>Targets</th>"
    "<th class=\"number\" title=\"Time since every target was known to be up to date\">Lag</th>"
    "<th class=\"number\" title=\"Time that the last sync took\">Took</th><th>Last error</th></tr></thead>\n";

static State state_of(const XtBoardRow *row)
{
    if (xt_board_row_is_failing(row))
        return STATE_FAILING;
    return row->targets->len || (row->syncs && !row->is_scheduled) ? STATE_SYNCED : STATE_WAITING;
}

/* What would steer a terminal, such as a mark that reverses text, would mislead here too. */
static void put_element(XtBuffer *out, const char *class, XtView text)
{
    g_auto(XtBuffer) plain = { 0 };
    g_autofree char *html = NULL;

    xt_escape_terminal(&plain, text);
    html = g_markup_escape_text(xt_buffer_text(&plain), -1);
    xt_buffer_printf(out, "<span class=\"%s\">%s</span>", class, html);
}

static void put_span(XtBuffer *out, GTimeSpan span)
{
    if (span < G_TIME_SPAN_MILLISECOND)
        xt_buffer_put_text(out, "&lt;1 ms");
    else if (span < G_TIME_SPAN_SECOND)
        xt_buffer_printf(out, "%d ms", (int)(span / G_TIME_SPAN_MILLISECOND));
    else if (span < 2 * G_TIME_SPAN_MINUTE)
        xt_buffer_printf(out, "%d s", (int)(span / G_TIME_SPAN_SECOND));
    else if (span < 2 * G_TIME_SPAN_HOUR)
        xt_buffer_printf(out, "%d min", (int)(span / G_TIME_SPAN_MINUTE));
    else if (span < 2 * G_TIME_SPAN_DAY)
        xt_buffer_printf(out, "%d h", (int)(span / G_TIME_SPAN_HOUR));
    else
        xt_buffer_printf(out, "%d days", (int)(span / G_TIME_SPAN_DAY));
}

static void put_age(XtBuffer *out, GTimeSpan age)
{
    if (age < G_TIME_SPAN_SECOND)
        xt_buffer_put_text(out, "&lt;1 s");
    else
        put_span(out, age);
}

static void put_names(XtBuffer *out, const XtBoardRow *row)
{
    xt_buffer_put_text(out, "<td class=\"table\">");
    put_element(out, "name", xt_location_name(xt_view_of(row->name)));
    if (!row->is_scheduled)
        xt_buffer_put_text(out, " <span class=\"tag\">on request</span>");
    xt_buffer_put_byte(out, ' ');
    put_element(out, "detail path", xt_view_of(row->name));
    xt_buffer_put_text(out, "</td> <td class=\"source\">");
    put_element(out, "format", xt_view_of(row->source_format ? row->source_format : "–"));
    xt_buffer_put_byte(out, ' ');
    put_element(out, "detail version", xt_view_of(row->source_version ? row->source_version : ""));
    xt_buffer_put_text(out, "</td> ");
}

/* Returns: whether each has been up to date at some time. */
static gboolean put_targets(XtBuffer *out, const XtBoardRow *row)
{
    gboolean were_current = row->targets->len > 0;

    xt_buffer_put_text(out, "<td class=\"targets\">");
    for (guint i = 0; i < row->targets->len; i++) {
        const XtBoardTarget *target = row->targets->pdata[i];
        gboolean is_bad = target->status > XT_STATUS_UP_TO_DATE;

        xt_buffer_printf(out, "<span class=\"target%s\">", is_bad ? " bad" : "");
        put_element(out, "format", xt_view_of(target->format));
        if (is_bad)
            xt_buffer_printf(out, " %s", xt_status_name(target->status));
        else if (target->version >= 0)
            xt_buffer_printf(out, " <small>v%" G_GINT64_FORMAT "</small>", target->version);
        xt_buffer_put_text(out, "</span> ");
        were_current &= target->was_current;
    }
    xt_buffer_put_text(out, "</td>");
    return were_current;
}

static void put_error(XtBuffer *out, const XtBoardRow *row, gint64 now)
{
    xt_buffer_put_text(out, "<td class=\"error\">");
    if (row->error) {
        put_element(out, "message", xt_view_of(row->error));
        xt_buffer_put_text(out, " <span class=\"detail\">");
        put_age(out, now - row->failed_at);
        xt_buffer_printf(out, " ago; %" G_GUINT64_FORMAT " of %" G_GUINT64_FORMAT " syncs failed</span>", row->failures,
                         row->syncs);
    }
    xt_buffer_put_text(out, "</td>");
}

static void put_row(XtBuffer *out, const XtBoardRow *row, State state, gint64 now)
{
    gboolean were_current;

    xt_buffer_printf(out, "<tr class=\"%s\"><td class=\"state\">%s</td> ", states[state].class, states[state].label);
    put_names(out, row);
    were_current = put_targets(out, row);
    xt_buffer_put_text(out, "<td class=\"number lag\">");
    put_age(out, xt_board_row_lag(row, now));
    if (!were_current && state == STATE_FAILING)
        xt_buffer_put_text(out, " <span class=\"detail\">or more</span>");
    xt_buffer_put_text(out, "</td> <td class=\"number took\">");
    if (row->syncs)
        put_span(out, (GTimeSpan)(row->last_seconds * G_TIME_SPAN_SECOND));
    xt_buffer_put_text(out, "</td> ");
    put_error(out, row, now);
    xt_buffer_put_text(out, "</tr>\n");
}

static void put_summary(XtBuffer *out, const XtBoardLook *look, const guint counts[STATE_COUNT], XtDeskLoad load)
{
    GTimeSpan lag = -1;

    for (guint i = 0; i < look->rows->len; i++)
        if (((const XtBoardRow *)look->rows->pdata[i])->is_scheduled)
            lag = MAX(lag, xt_board_row_lag(look->rows->pdata[i], look->now));
    xt_buffer_put_text(out, "<dl>");
    for (State state = 0; state < STATE_COUNT; state++)
        xt_buffer_printf(out, "<div class=\"%s\"><dt>%s</dt><dd id=\"%s\">%u</dd></div>",
                         counts[state] ? states[state].class : "", states[state].label, states[state].class,
                         counts[state]);
    if (lag >= 0) {
        xt_buffer_put_text(out, "<div><dt>Longest scheduled lag</dt><dd>");
        put_age(out, lag);
        xt_buffer_put_text(out, "</dd></div>");
    }
    xt_buffer_printf(out, "<div><dt>Requests in hand</dt><dd>%u</dd></div></dl>\n", load.pending);
}

static void put_notices(XtBuffer *out, const char *trouble, gboolean is_draining)
{
    if (is_draining)
        xt_buffer_put_text(out, "<p class=\"notice\">The server is shutting down, and starts no more syncs.</p>\n");
    if (trouble) {
        xt_buffer_put_text(out, "<p class=\"notice\">The list of tables is out of date: ");
        put_element(out, "message", xt_view_of(trouble));
        xt_buffer_put_text(out, "</p>\n");
    }
}

static void put_rows(XtBuffer *out, const XtBoardLook *look)
{
    xt_buffer_put_text(out, "<tbody id=\"rows\">\n");
    for (State state = 0; state < STATE_COUNT; state++)
        for (guint i = 0; i < look->rows->len; i++)
            if (state_of(look->rows->pdata[i]) == state)
                put_row(out, look->rows->pdata[i], state, look->now);
    if (look->rows->len == 0)
        xt_buffer_put_text(out, "<tr><td class=\"empty\" colspan=\"7\">No tables yet. They come from "
                                "<code>--datasetconfig</code>, and from requests for a conversion.</td></tr>\n");
    xt_buffer_put_text(out, "</tbody>\n");
}

XtReply xt_status_page_reply(XtBoard *board, XtDeskLoad load, gboolean is_draining)
{
    g_auto(XtBoardLook) look = xt_board_look(board);
    g_auto(XtBuffer) out = { 0 };
    guint counts[STATE_COUNT] = { 0 };

    for (guint i = 0; i < look.rows->len; i++)
        counts[state_of(look.rows->pdata[i])]++;
    xt_buffer_printf(&out, "%s<title>", page_start);
    if (counts[STATE_FAILING])
        xt_buffer_printf(&out, "%u failing · ", counts[STATE_FAILING]);
    xt_buffer_printf(&out,
                     "xt-serve</title>\n</head>\n<body>\n<header><h1>xt-serve <small>%s</small></h1>"
                     "<nav><a href=\"metrics\">Metrics</a> <a href=\"openapi.yaml\">OpenAPI</a></nav></header>\n"
                     "<main>\n<p id=\"stale\" class=\"notice\" role=\"alert\" hidden></p>\n<section id=\"summary\">\n",
                     xt_version());
    put_notices(&out, look.trouble, is_draining);
    put_summary(&out, &look, counts, load);
    xt_buffer_printf(&out,
                     "</section>\n<div id=\"tools\" hidden><input id=\"filter\" type=\"search\" aria-label=\"Filter\" "
                     "placeholder=\"Filter by name, format, state or error\"><span id=\"shown\"></span></div>\n"
                     "<div class=\"sheet\">%s",
                     table_start);
    put_rows(&out, &look);
    xt_buffer_put_text(&out, "</table></div>\n</main>\n</body>\n</html>\n");
    return xt_reply_new(200, "text/html; charset=utf-8", &out);
}
