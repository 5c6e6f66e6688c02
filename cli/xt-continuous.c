#include "xt-continuous.h"

#define MAX_BACKOFF (5 * G_TIME_SPAN_MINUTE)

/* What a table carries from round to round. */
typedef struct {
    XtDataset *dataset;
    gboolean labelled;
    gboolean running;
    gboolean reported; /* since its settings last changed */
    guint failures;    /* in a row */
    guint64 listed;    /* the last round whose roster had it */
    guint64 due;       /* the first round in which it may start */
} Table;

struct XtContinuous {
    XtRoster *roster;
    XtReport *report;
    XtRunner *runner;
    GTimeSpan interval;
    GHashTable *tables; /* by label, and by its count among the datasets with that label */
    guint64 round;
    char *roster_error; /* the one that was last reported */
};

static void table_free(gpointer data)
{
    Table *table = data;

    xt_dataset_unref(table->dataset);
    g_free(table);
}

guint64 xt_continuous_backoff(guint failures, GTimeSpan interval)
{
    guint64 most = (guint64)MAX(MAX_BACKOFF / interval, 1);

    return MIN((guint64)1 << MIN(failures, 32), most);
}

static void on_done(gpointer tag, gconstpointer done, gpointer data)
{
    const XtResult *result = done;
    XtContinuous *loop = data;
    Table *table = tag;
    const char *label = table->labelled ? table->dataset->label : NULL;

    table->running = FALSE;
    if (!result)
        return;
    if (!table->reported || table->failures || xt_report_is_news(result)) {
        xt_report_add_table(loop->report, 0, label, result);
        xt_report_finish(loop->report);
    }
    table->reported = TRUE;
    table->failures = xt_status_is_success(result->status) ? 0 : table->failures + 1;
    if (table->failures) {
        guint64 rounds = xt_continuous_backoff(table->failures, loop->interval);

        table->due = loop->round + rounds;
        xt_console_say(loop->roster->console, XT_LEVEL_NOTE, label, "trying again in %g s",
                       (double)rounds * (double)loop->interval / G_TIME_SPAN_SECOND);
    }
    if (xt_console_output_failed(loop->roster->console))
        xt_runner_stop(loop->runner);
}

static Table *find_table(XtContinuous *loop, XtDataset *dataset)
{
    for (guint count = 0;; count++) {
        g_autofree char *key = g_strdup_printf("%u %s", count, dataset->label);
        Table *table = g_hash_table_lookup(loop->tables, key);

        if (!table) {
            table = g_new0(Table, 1);
            table->dataset = xt_dataset_ref(dataset);
            g_hash_table_insert(loop->tables, g_steal_pointer(&key), table);
        }
        if (table->listed != loop->round)
            return table;
    }
}

static void start_if_due(XtContinuous *loop, XtDataset *dataset)
{
    Table *table = find_table(loop, dataset);

    table->listed = loop->round;
    if (table->running)
        return;
    /* New settings may be the cure, so they get their try at once. */
    if (!g_str_equal(table->dataset->fingerprint, dataset->fingerprint)) {
        xt_dataset_unref(table->dataset);
        *table = (Table){ .dataset = xt_dataset_ref(dataset), .listed = loop->round };
    }
    if (loop->round < table->due)
        return;
    table->running = TRUE;
    table->labelled = loop->roster->datasets->len > 1 || loop->roster->flags->program == XT_PROGRAM_SERVE;
    xt_runner_start(loop->runner, table->dataset, table->labelled, table);
}

static gboolean is_dropped(gpointer key, gpointer value, gpointer data)
{
    const Table *table = value;
    const XtContinuous *loop = data;

    return table->listed != loop->round && !table->running;
}

static void start_round(XtContinuous *loop)
{
    loop->round++;
    for (guint i = 0; i < loop->roster->datasets->len; i++)
        start_if_due(loop, loop->roster->datasets->pdata[i]);
    g_hash_table_foreach_remove(loop->tables, is_dropped, loop);
}

/* @trouble: what is wrong with the roster now, or NULL. Returns: whether that is news. */
static gboolean tell_once(XtContinuous *loop, XtStatus status, const char *trouble)
{
    gboolean is_news = trouble && g_strcmp0(trouble, loop->roster_error) != 0;

    g_free(loop->roster_error);
    loop->roster_error = g_strdup(trouble);
    if (is_news) {
        xt_report_add_error(loop->report, status, trouble);
        xt_report_finish(loop->report);
    }
    return is_news;
}

/* A file that is being edited must not stop the tables that it listed before. */
static void reload(XtContinuous *loop)
{
    g_autoptr(GError) error = NULL;

    if (xt_roster_load(loop->roster, &error))
        tell_once(loop, XT_STATUS_FAILED, loop->roster->unlisted);
    else if (tell_once(loop, XT_STATUS_INVALID, error->message))
        xt_console_say(loop->roster->console, XT_LEVEL_NOTE, NULL, "going on with the tables that were listed before");
}

XtContinuous *xt_continuous_new(XtRoster *roster, GTimeSpan interval, XtReport *report)
{
    XtContinuous *loop = g_new0(XtContinuous, 1);

    *loop = (XtContinuous){ .roster = roster, .report = report, .interval = interval };
    loop->tables = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, table_free);
    loop->runner = xt_runner_new(&xt_sync_errand, roster->context, roster->console, on_done, loop);
    return loop;
}

XtRunner *xt_continuous_runner(XtContinuous *loop)
{
    return loop->runner;
}

void xt_continuous_run(XtContinuous *loop, XtRoundFunc on_round, gpointer data)
{
    gint64 next = g_get_monotonic_time();

    tell_once(loop, XT_STATUS_FAILED, loop->roster->unlisted);
    for (;;) {
        if (on_round)
            on_round(loop->roster->datasets, loop->roster_error, data);
        start_round(loop);
        next = MAX(next + loop->interval, g_get_monotonic_time()); /* rounds that were missed are not made up */
        if (!xt_runner_wait_until(loop->runner, next))
            return;
        reload(loop);
    }
}

XtExit xt_continuous_finish(XtContinuous *loop)
{
    xt_runner_drain(loop->runner);
    return xt_console_output_failed(loop->roster->console) ? XT_EXIT_FAILED : XT_EXIT_DONE;
}

void xt_continuous_free(XtContinuous *loop)
{
    xt_runner_free(loop->runner);
    g_hash_table_unref(loop->tables);
    g_free(loop->roster_error);
    g_free(loop);
}
