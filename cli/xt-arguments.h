/* xt-arguments.h: the command line of a program.
 * Case and dashes within a long flag do not count, so --datasetconfig and --datasetConfig are one flag. */
#pragma once
#include "xt-dataset.h"

/* Start from `g_auto(XtArguments) arguments = { .settings.program = ... };`. */
typedef struct {
    XtSettings settings;
    guint threads;       /* 0: one per core */
    GTimeSpan interval;  /* between rounds; 0 unless the mode is continuous */
    GPtrArray *operands; /* borrowed words that are no flag, for xt-inspect to make sense of */
    GPtrArray *warnings; /* of char * */
} XtArguments;

/* @words ends with NULL, and leaves out the program's name. Fails with XT_ERROR_USAGE for the first mistake, but
 * still reads the other flags, so that --json and --help hold wherever they stand. */
gboolean xt_arguments_parse(XtArguments *arguments, const char *const *words, GError **error) XT_CHECKED;
void xt_arguments_clear(XtArguments *arguments);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(XtArguments, xt_arguments_clear)
