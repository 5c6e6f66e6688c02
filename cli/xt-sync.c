/* xt-sync: makes tables readable in other formats. docs/xt-sync.md is its manual. */
#include <signal.h>
#include <unistd.h>

#include "xt-arguments.h"
#include "xt-continuous.h"
#include "xt-runner.h"

/* One pass over the roster. */
typedef struct {
    GPtrArray *datasets;
    XtReport *report;
    guint unfinished;
} Pass;

static void on_done(gpointer tag, const XtResult *result, gpointer data)
{
    Pass *pass = data;
    guint position = GPOINTER_TO_UINT(tag);
    const XtDataset *dataset = pass->datasets->pdata[position];

    if (result)
        xt_report_add_table(pass->report, position, pass->datasets->len > 1 ? dataset->base_path : NULL, result);
    else
        pass->unfinished++;
}

/* @stopped_by is set to the signal that cut the pass short, if one did. */
static XtExit sync_once(const XtRoster *roster, XtReport *report, int *stopped_by)
{
    Pass pass = { .datasets = roster->datasets, .report = report };
    g_autoptr(XtRunner) runner = xt_runner_new(roster->context, roster->console, on_done, &pass);

    for (guint i = 0; i < pass.datasets->len; i++)
        xt_runner_start(runner, pass.datasets->pdata[i], pass.datasets->len > 1, GUINT_TO_POINTER(i));
    xt_runner_drain(runner);
    if (pass.unfinished) {
        g_autofree char *message = g_strdup_printf(
            "interrupted with %u of %u tables unfinished; their targets stay readable, and the next run goes on",
            pass.unfinished, pass.datasets->len);

        xt_report_add_error(report, XT_STATUS_FAILED, message);
        *stopped_by = xt_runner_signal(runner);
    }
    return xt_report_finish(report);
}

static XtExit reject(XtReport *report, const GError *error)
{
    xt_report_add_error(report, XT_STATUS_INVALID, error->message);
    return xt_report_finish(report);
}

static XtExit sync_tables(const XtArguments *arguments, XtConsole *console, XtReport *report, int *stopped_by)
{
    g_autoptr(XtContext) context = xt_context_new(arguments->threads);
    g_auto(XtRoster) roster = { .flags = &arguments->settings, .context = context, .console = console };
    g_autoptr(GError) error = NULL;

    for (guint i = 0; i < arguments->warnings->len; i++)
        xt_console_say(console, XT_LEVEL_WARNING, NULL, "%s", (const char *)arguments->warnings->pdata[i]);
    if (!xt_roster_load(&roster, &error))
        return reject(report, error);
    if (arguments->interval)
        return xt_continuous_run(&roster, arguments->interval, report);
    return sync_once(&roster, report, stopped_by);
}

static XtExit print_about(const XtSettings *flags, XtConsole *console)
{
    g_auto(XtBuffer) text = { 0 };

    if (xt_settings_is_on(flags, XT_OPTION_HELP))
        xt_option_put_help(&text);
    else
        xt_buffer_printf(&text, "xt-sync %s\n", xt_version());
    xt_console_write(console, xt_buffer_view(&text));
    return xt_console_output_failed(console) ? XT_EXIT_FAILED : XT_EXIT_DONE;
}

static XtLevel level_of(const XtSettings *flags)
{
    if (xt_settings_is_on(flags, XT_OPTION_QUIET))
        return XT_LEVEL_ERROR;
    return xt_settings_is_on(flags, XT_OPTION_VERBOSE) ? XT_LEVEL_DETAIL : XT_LEVEL_NOTE;
}

static XtExit run(const char *const *words, int *stopped_by)
{
    g_auto(XtArguments) arguments = { 0 };
    g_autoptr(GError) error = NULL;
    gboolean valid = xt_arguments_parse(&arguments, words, &error);
    const XtSettings *flags = &arguments.settings;
    g_autoptr(XtConsole) console = xt_console_new("xt-sync", STDOUT_FILENO, STDERR_FILENO, level_of(flags));
    g_autoptr(XtReport) report = xt_report_new(console, xt_settings_is_on(flags, XT_OPTION_JSON));

    if (xt_settings_is_on(flags, XT_OPTION_HELP) || xt_settings_is_on(flags, XT_OPTION_VERSION))
        return print_about(flags, console);
    return valid ? sync_tables(&arguments, console, report, stopped_by) : reject(report, error);
}

int main(int argc, char **argv)
{
    int stopped_by = 0;
    XtExit status;

    xt_console_prepare_process();
    status = run((const char *const *)argv + MIN(argc, 1), &stopped_by);
    if (stopped_by) {
        /* A shell stops its script only if the program died of the signal. */
        signal(stopped_by, SIG_DFL);
        raise(stopped_by);
    }
    return (int)status;
}
