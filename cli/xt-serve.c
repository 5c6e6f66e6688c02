/* xt-serve: syncs tables when asked over HTTP, and those of a file by itself. docs/xt-serve.md is its manual. */
#include "xt-continuous.h"
#include "xt-service.h"

static char *key_of(const XtDataset *dataset, gpointer board)
{
    return xt_board_key_of(board, dataset);
}

static void on_synced(const XtDataset *dataset, gconstpointer result, gpointer board)
{
    xt_board_note_scheduled(board, dataset, result);
}

static void on_round(const GPtrArray *datasets, const char *trouble, gpointer board)
{
    xt_board_schedule(board, datasets, trouble);
}

static XtExit give_up(XtReport *report, const GError *error)
{
    xt_report_add_error(report, xt_error_is(error, XT_ERROR_IO) ? XT_STATUS_FAILED : XT_STATUS_INVALID, error->message);
    return xt_report_finish(report);
}

static XtExit serve(const XtPolicy *policy, XtRoster *roster, GTimeSpan interval, XtReport *report)
{
    g_autoptr(XtBoard) board = xt_board_new(roster->context, policy->max_tables);
    g_autoptr(XtContinuous) loop = xt_continuous_new(roster, interval, report);
    XtCrew *crew =
        xt_runner_share(xt_continuous_runner(loop), &(XtHost){ key_of, on_synced, .is_patient = TRUE, board });
    g_autoptr(GError) error = NULL;
    XtService *service;
    XtExit status;

    xt_board_schedule(board, roster->datasets, roster->unlisted); /* so that the first reply has them */
    if (!(service = xt_service_start(&(XtOffice){ policy, roster->context, roster->console, crew, board }, &error)))
        return give_up(report, error);
    xt_continuous_run(loop, on_round, board);
    xt_service_drain(service);
    status = xt_continuous_finish(loop);
    xt_service_finish(service);
    return status;
}

static XtExit run(XtInvocation *invocation)
{
    const XtArguments *arguments = invocation->arguments;
    const XtSettings *flags = &arguments->settings;
    g_autoptr(XtReport) report = xt_report_new(invocation->console, xt_settings_is_on(flags, XT_OPTION_JSON));
    g_autoptr(GError) error = NULL;
    g_auto(XtPolicy) policy = { 0 };
    g_autoptr(XtContext) context = xt_context_new(arguments->threads);
    g_autoptr(XtContext) file_context = xt_context_new(1);
    g_auto(XtRoster) roster = { .flags = flags, .console = invocation->console };

    if (invocation->mistake)
        return give_up(report, invocation->mistake);
    if (!xt_policy_read(&policy, flags, &error))
        return give_up(report, error);
    roster.context = context;
    roster.file_context = file_context;
    if (!xt_roster_read(&roster, &error) || !xt_policy_confine(&roster, &error) || !xt_roster_load(&roster, &error))
        return give_up(report, error);
    return serve(&policy, &roster, arguments->interval, report);
}

int main(int argc, char **argv)
{
    return xt_program_main(XT_PROGRAM_SERVE, argc, argv, run);
}
