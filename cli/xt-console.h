/* xt-console.h: a program's standard output and standard error. Safe from several threads. */
#pragma once
#include "xt-error.h"
#include "xt-view.h"

/* A console shows the levels up to its own. */
typedef enum {
    XT_LEVEL_ERROR,
    XT_LEVEL_WARNING,
    XT_LEVEL_NOTE,
    XT_LEVEL_DETAIL,
} XtLevel;

typedef struct XtConsole XtConsole;

/* Call first in main(): makes a closed stream, a closed pipe and a file size limit fail as ordinary write errors. */
void xt_console_prepare_process(void);

/* @program starts each message, and must outlive the console. @out and @err are descriptors that stay open. */
XtConsole *xt_console_new(const char *program, int out, int err, XtLevel level);
/* Writes @text to standard output as it is. The first failure is reported as an error, and ends all output there. */
void xt_console_write(XtConsole *console, XtView text);
gboolean xt_console_output_failed(XtConsole *console);
/* From now on a closed pipe, as after `| head`, ends the output without a message. */
void xt_console_let_reader_leave(XtConsole *console);
gboolean xt_console_reader_has_left(XtConsole *console);
gboolean xt_console_is_quiet(const XtConsole *console);
/* Whether standard output is a terminal, and NO_COLOR is not set. */
gboolean xt_console_has_colour(const XtConsole *console);
/* One line on standard output, escaped for a terminal. A console that shows only errors drops it. */
void xt_console_print(XtConsole *console, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* One line on standard error, escaped for a terminal. @subject, unless NULL, says what it is about. */
void xt_console_say(XtConsole *console, XtLevel level, const char *subject, const char *format, ...)
    G_GNUC_PRINTF(4, 5);
/* Replaces the progress line, a few times a second at most, and only on a terminal. Other output erases it. */
void xt_console_progress(XtConsole *console, const char *format, ...) G_GNUC_PRINTF(2, 3);
void xt_console_erase_progress(XtConsole *console);
void xt_console_free(XtConsole *console);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(XtConsole, xt_console_free)
