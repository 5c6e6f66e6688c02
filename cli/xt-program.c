#include "xt-program.h"

#include <signal.h>
#include <unistd.h>

static XtExit print_about(const XtSettings *flags, XtConsole *console)
{
    g_auto(XtBuffer) text = { 0 };

    if (xt_settings_is_on(flags, XT_OPTION_HELP))
        xt_option_put_help(flags->program, &text);
    else
        xt_buffer_printf(&text, "%s %s\n", xt_program_name(flags->program), xt_version());
    xt_console_write(console, xt_buffer_view(&text));
    return xt_console_output_failed(console) ? XT_EXIT_FAILED : XT_EXIT_DONE;
}

static XtLevel level_of(const XtSettings *flags)
{
    if (xt_settings_is_on(flags, XT_OPTION_QUIET))
        return XT_LEVEL_ERROR;
    return xt_settings_is_on(flags, XT_OPTION_VERBOSE) ? XT_LEVEL_DETAIL : XT_LEVEL_NOTE;
}

static XtExit invoke(XtProgram program, const char *const *words, XtExit (*run)(XtInvocation *), int *stopped_by)
{
    g_auto(XtArguments) arguments = { .settings.program = program };
    g_autoptr(GError) mistake = NULL;
    gboolean valid = xt_arguments_parse(&arguments, words, &mistake);
    const XtSettings *flags = &arguments.settings;
    g_autoptr(XtConsole) console =
        xt_console_new(xt_program_name(program), STDOUT_FILENO, STDERR_FILENO, level_of(flags));
    XtInvocation invocation = { &arguments, mistake, console };
    XtExit status;

    if (xt_settings_is_on(flags, XT_OPTION_HELP) || xt_settings_is_on(flags, XT_OPTION_VERSION))
        return print_about(flags, console);
    for (guint i = 0; valid && i < arguments.warnings->len; i++)
        xt_console_say(console, XT_LEVEL_WARNING, NULL, "%s", (const char *)arguments.warnings->pdata[i]);
    status = run(&invocation);
    *stopped_by = invocation.stopped_by;
    return status;
}

int xt_program_main(XtProgram program, int argc, char **argv, XtExit (*run)(XtInvocation *invocation))
{
    int stopped_by = 0;
    XtExit status;

    xt_console_prepare_process();
    status = invoke(program, (const char *const *)argv + MIN(argc, 1), run, &stopped_by);
    if (stopped_by) {
        /* A shell stops its script only if the program died of the signal. */
        signal(stopped_by, SIG_DFL);
        raise(stopped_by);
    }
    return (int)status;
}
