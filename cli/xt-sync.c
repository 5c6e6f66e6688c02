/* xt-sync: makes tables readable in other formats. docs/xt-sync.md is its manual. */
#include "xt-continuous.h"

/* One pass over the roster. */
typedef struct {
    GPtrArray *datasets;
    XtReport *report;
    guint unfinished;
} Pass;

static void on_done(gpointer tag, gconstpointer result, gpointer data)
{
    Pass *pass = data;
    guint position = GPOINTER_TO_UINT(tag);
    const XtDataset *dataset = pass->datasets->pdata[position];

    if (result)
        xt_report_add_table(pass->report, position, pass->datasets->len > 1 ? dataset->label : NULL, result);
    else
        pass->unfinished++;
}

/* @stopped_by is set to the signal that cut the pass short, if one did. */
static XtExit sync_once(const XtRoster *roster, XtReport *report, int *stopped_by)
{
    Pass pass = { .datasets = roster->datasets, .report = report };
    int signal;

    if (roster->unlisted)
        xt_report_add_error(report, XT_STATUS_FAILED, roster->unlisted);
    signal = xt_runner_run_all(&xt_sync_errand, roster->context, roster->console, pass.datasets, on_done, &pass);
    if (pass.unfinished) {
        g_autofree char *message = g_strdup_printf(
            "interrupted with %u of %u tables unfinished; their targets stay readable, and the next run goes on",
            pass.unfinished, pass.datasets->len);

        xt_report_add_error(report, XT_STATUS_FAILED, message);
        *stopped_by = signal;
    }
    return xt_report_finish(report);
}

static XtExit keep_syncing(XtRoster *roster, GTimeSpan interval, XtReport *report)
{
    g_autoptr(XtContinuous) loop = xt_continuous_new(roster, interval, report);

    xt_continuous_run(loop, NULL, NULL);
    return xt_continuous_finish(loop);
}

static XtExit reject(XtReport *report, const GError *error)
{
    xt_report_add_error(report, XT_STATUS_INVALID, error->message);
    return xt_report_finish(report);
}

static XtExit run(XtInvocation *invocation)
{
    const XtArguments *arguments = invocation->arguments;
    XtConsole *console = invocation->console;
    g_autoptr(XtReport) report = xt_report_new(console, xt_settings_is_on(&arguments->settings, XT_OPTION_JSON));
    g_autoptr(XtContext) context = xt_context_new(arguments->threads);
    g_auto(XtRoster) roster = { .flags = &arguments->settings, .context = context, .console = console };
    g_autoptr(GError) error = NULL;

    if (invocation->mistake)
        return reject(report, invocation->mistake);
    if (!xt_roster_load(&roster, &error))
        return reject(report, error);
    if (arguments->interval)
        return keep_syncing(&roster, arguments->interval, report);
    return sync_once(&roster, report, &invocation->stopped_by);
}

int main(int argc, char **argv)
{
    return xt_program_main(XT_PROGRAM_SYNC, argc, argv, run);
}
