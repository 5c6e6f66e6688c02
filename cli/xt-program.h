/* xt-program.h: what every program does before and after its own work. */
#pragma once
#include "xt-arguments.h"
#include "xt-console.h"

typedef enum {
    XT_EXIT_DONE,
    XT_EXIT_FAILED,
    XT_EXIT_USAGE,
    XT_EXIT_REFUSED,
    XT_EXIT_BEHIND,
} XtExit;

typedef struct {
    const XtArguments *arguments;
    const GError *mistake; /* in the arguments, or NULL. The program reports it, as it may have to be JSON */
    XtConsole *console;
    int stopped_by; /* (out): the signal that cut the work short */
} XtInvocation;

/* Reads the arguments, answers --help and --version, and otherwise calls @run. Returns: the status for main(). */
int xt_program_main(XtProgram program, int argc, char **argv, XtExit (*run)(XtInvocation *invocation));
