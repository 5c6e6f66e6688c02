/* xt-verify: proves that the formats of a table agree. docs/xt-verify.md is its manual. */
#include "xt-json-lines.h"
#include "xt-program.h"
#include "xt-roster.h"
#include "xt-runner.h"
#include "xt-verdicts.h"

typedef struct {
    XtConsole *console;
    const XtSettings *flags;
    const GPtrArray *datasets;
    GPtrArray *tables; /* of JSON text, by position; NULL for a table that did not run */
    XtVerdict verdict;
    char *error;
    guint finished;
} Pass;

static gpointer verify(XtContext *context, const XtRequest *request, XtEventFunc on_event, gpointer data)
{
    return xt_verify(context, request, on_event, data);
}

static gboolean has_failed(gconstpointer result)
{
    return ((const XtVerification *)result)->error != NULL;
}

static void add_error(Pass *pass, XtVerdict verdict, const char *message)
{
    pass->verdict = MAX(pass->verdict, verdict);
    g_free(pass->error);
    pass->error = g_strdup(message);
    xt_console_say(pass->console, XT_LEVEL_ERROR, NULL, "%s", message);
}

static void on_done(gpointer tag, gconstpointer result, gpointer data)
{
    const XtVerification *verification = result;
    Pass *pass = data;
    guint position = GPOINTER_TO_UINT(tag);
    const char *label = pass->datasets->len > 1 ? ((const XtDataset *)pass->datasets->pdata[position])->label : NULL;

    if (!verification)
        return;
    pass->verdict = MAX(pass->verdict, verification->verdict);
    pass->tables->pdata[position] = xt_verification_to_json(verification);
    for (guint i = 0; i < verification->warnings->len; i++)
        xt_console_say(pass->console, XT_LEVEL_WARNING, label, "%s", (const char *)verification->warnings->pdata[i]);
    if (verification->error)
        xt_console_say(pass->console, XT_LEVEL_ERROR, label, "%s", verification->error);
    if (xt_settings_is_on(pass->flags, XT_OPTION_JSON) || xt_settings_is_on(pass->flags, XT_OPTION_QUIET)) {
        xt_verdicts_say_faults(pass->console, label, verification);
    } else if (verification->formats->len > 0) {
        if (label) {
            xt_console_write(pass->console, xt_view_of(pass->finished > 0 ? "\n" : ""));
            xt_console_print(pass->console, "%s:", label);
        }
        xt_verdicts_print(pass->console, verification);
    }
    pass->finished++;
}

static void verify_tables(XtInvocation *invocation, Pass *pass)
{
    static const XtErrand errand = { verify, has_failed, (GDestroyNotify)xt_verification_free };
    g_autoptr(XtContext) context = xt_context_new(invocation->arguments->threads);
    g_auto(XtRoster) roster = { .flags = pass->flags, .context = context, .console = pass->console };
    g_autoptr(GError) error = NULL;

    if (!xt_roster_load(&roster, &error)) {
        add_error(pass, XT_VERDICT_INVALID, error->message);
        return;
    }
    if (roster.unlisted)
        add_error(pass, XT_VERDICT_UNCHECKED, roster.unlisted);
    pass->datasets = roster.datasets;
    g_ptr_array_set_size(pass->tables, (gint)roster.datasets->len);
    invocation->stopped_by = xt_runner_run_all(&errand, context, pass->console, roster.datasets, on_done, pass);
    if (pass->finished < roster.datasets->len)
        add_error(pass, XT_VERDICT_UNCHECKED, "interrupted");
    else
        invocation->stopped_by = 0;
}

static XtExit run(XtInvocation *invocation)
{
    static const XtExit statuses[] = {
        [XT_VERDICT_AGREES] = XT_EXIT_DONE,      [XT_VERDICT_BEHIND] = XT_EXIT_BEHIND,
        [XT_VERDICT_UNCHECKED] = XT_EXIT_FAILED, [XT_VERDICT_DIFFERS] = XT_EXIT_FAILED,
        [XT_VERDICT_INVALID] = XT_EXIT_USAGE,
    };
    g_autoptr(GPtrArray) tables = g_ptr_array_new_with_free_func(g_free);
    Pass pass = { invocation->console, &invocation->arguments->settings, .tables = tables };

    if (invocation->mistake)
        add_error(&pass, XT_VERDICT_INVALID, invocation->mistake->message);
    else
        verify_tables(invocation, &pass);
    if (xt_settings_is_on(pass.flags, XT_OPTION_JSON))
        xt_json_lines_print_run(pass.console, "verdict", xt_verdict_name(pass.verdict), pass.error, tables);
    g_free(pass.error);
    return xt_console_output_failed(pass.console) ? XT_EXIT_FAILED : statuses[pass.verdict];
}

int main(int argc, char **argv)
{
    return xt_program_main(XT_PROGRAM_VERIFY, argc, argv, run);
}
