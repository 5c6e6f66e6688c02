#include "xt-metrics.h"

#include "xt-number.h"

#define MEDIA_TYPE "text/plain; version=0.0.4; charset=utf-8"

static void put_family(XtBuffer *out, const char *name, const char *type, const char *help)
{
    xt_buffer_printf(out, "# HELP xtkit_%s %s\n# TYPE xtkit_%s %s\n", name, help, name, type);
}

static void put_label_value(XtBuffer *out, const char *text)
{
    xt_buffer_put_byte(out, '"');
    for (const char *c = text; *c; c++) {
        if (strchr("\\\"\n", *c))
            xt_buffer_put_byte(out, '\\');
        xt_buffer_put_byte(out, *c == '\n' ? 'n' : (guint8)*c);
    }
    xt_buffer_put_byte(out, '"');
}

/* @format may be NULL. */
static void put_sample(XtBuffer *out, const char *name, const XtBoardRow *row, const char *format, double value)
{
    xt_buffer_printf(out, "xtkit_%s{table=", name);
    put_label_value(out, row->name);
    if (format) {
        xt_buffer_put_text(out, ",format=");
        put_label_value(out, format);
    }
    xt_buffer_put_text(out, "} ");
    xt_number_put_double(out, value);
    xt_buffer_put_byte(out, '\n');
}

static void put_lag(XtBuffer *out, const char *name, const XtBoardRow *row, gint64 now)
{
    put_sample(out, name, row, NULL, (double)xt_board_row_lag(row, now) / G_TIME_SPAN_SECOND);
}

static void put_failing(XtBuffer *out, const char *name, const XtBoardRow *row, gint64 now)
{
    put_sample(out, name, row, NULL, xt_board_row_is_failing(row));
}

static void put_scheduled(XtBuffer *out, const char *name, const XtBoardRow *row, gint64 now)
{
    put_sample(out, name, row, NULL, row->is_scheduled);
}

static void put_failures(XtBuffer *out, const char *name, const XtBoardRow *row, gint64 now)
{
    put_sample(out, name, row, NULL, (double)row->failures);
}

static void put_durations(XtBuffer *out, const char *name, const XtBoardRow *row, gint64 now)
{
    put_sample(out, "table_sync_duration_seconds_sum", row, NULL, row->total_seconds);
    put_sample(out, "table_sync_duration_seconds_count", row, NULL, (double)row->syncs);
}

/* Samples must differ in their labels, so all targets of one format count as one, in the place of the first.
 * Returns: FALSE for the others. */
static gboolean merge_targets(const XtBoardRow *row, guint index, XtBoardTarget *merged)
{
    *merged = *(const XtBoardTarget *)row->targets->pdata[index];
    for (guint i = 0; i < row->targets->len; i++) {
        const XtBoardTarget *other = row->targets->pdata[i];

        if (i == index || !g_str_equal(other->format, merged->format))
            continue;
        if (i < index)
            return FALSE;
        merged->current_at = MIN(merged->current_at, other->current_at);
        merged->commits += other->commits;
    }
    return TRUE;
}

static void put_target_lags(XtBuffer *out, const char *name, const XtBoardRow *row, gint64 now)
{
    XtBoardTarget target;

    for (guint i = 0; i < row->targets->len; i++)
        if (merge_targets(row, i, &target))
            put_sample(out, name, row, target.format, (double)(now - target.current_at) / G_TIME_SPAN_SECOND);
}

static void put_commits(XtBuffer *out, const char *name, const XtBoardRow *row, gint64 now)
{
    XtBoardTarget target;

    for (guint i = 0; i < row->targets->len; i++)
        if (merge_targets(row, i, &target))
            put_sample(out, name, row, target.format, (double)target.commits);
}

static const struct {
    const char *name, *type, *help;
    void (*put)(XtBuffer *out, const char *name, const XtBoardRow *row, gint64 now);
} table_families[] = {
    { "table_lag_seconds", "gauge", "Time since all of the table's targets were known to be up to date.", put_lag },
    { "table_failing", "gauge", "Whether the last sync of the table, or of one of its targets, went wrong.",
      put_failing },
    { "table_scheduled", "gauge", "Whether the server keeps the table in sync by itself.", put_scheduled },
    { "table_failures_total", "counter", "Syncs that failed or were refused.", put_failures },
    { "table_sync_duration_seconds", "summary", "Time that syncs took.", put_durations },
    { "target_lag_seconds", "gauge", "Time since the target was known to be up to date.", put_target_lags },
    { "target_commits_total", "counter", "Commits made to the target.", put_commits },
};

static void put_gauge(XtBuffer *out, const char *name, const char *help, guint value)
{
    put_family(out, name, "gauge", help);
    xt_buffer_printf(out, "xtkit_%s %u\n", name, value);
}

static void put_server(XtBuffer *out, XtDeskLoad load, const XtTraffic *traffic)
{
    put_family(out, "build_info", "gauge", "The version of xtkit.");
    xt_buffer_printf(out, "xtkit_build_info{version=\"%s\"} 1\n", xt_version());
    put_gauge(out, "conversions_pending", "Conversions that wait or run.", load.pending);
    put_gauge(out, "conversions_kept", "Asynchronous conversions that can be polled.", load.kept);
    put_gauge(out, "http_connections", "Open connections.", traffic->connections);
    put_family(out, "http_replies_total", "counter", "Replies, by status.");
    for (guint code = 0; code < XT_STATUS_CODES; code++)
        if (traffic->replies[code])
            xt_buffer_printf(out, "xtkit_http_replies_total{code=\"%u\"} %" G_GUINT64_FORMAT "\n", code,
                             traffic->replies[code]);
}

XtReply xt_metrics_reply(XtBoard *board, XtDeskLoad load, const XtTraffic *traffic)
{
    g_auto(XtBoardLook) look = xt_board_look(board);
    g_auto(XtBuffer) out = { 0 };

    put_server(&out, load, traffic);
    put_gauge(&out, "config_failing", "Whether the file of tables is broken, or a catalog could not be listed.",
              look.trouble != NULL);
    for (gsize i = 0; i < G_N_ELEMENTS(table_families); i++) {
        put_family(&out, table_families[i].name, table_families[i].type, table_families[i].help);
        for (guint row = 0; row < look.rows->len; row++)
            table_families[i].put(&out, table_families[i].name, look.rows->pdata[row], look.now);
    }
    return xt_reply_new(200, MEDIA_TYPE, &out);
}
