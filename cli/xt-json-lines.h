/* xt-json-lines.h: JSON documents on standard output, a line each or laid out for people. Characters that could steer a
 * terminal are written as \u escapes. One thread at a time. */
#pragma once
#include "xt-buffer.h"
#include "xt-console.h"

/* Start from `g_auto(XtJsonLines) lines = { console, indents };`. Clearing it prints what is waiting. */
typedef struct {
    XtConsole *console;
    gboolean indents;

    XtBuffer waiting;
    gint64 due; /* the monotonic time from which nothing waits any longer */
} XtJsonLines;

/* @json is valid, and on one line. */
void xt_json_lines_add(XtJsonLines *lines, XtView json);
void xt_json_lines_clear(XtJsonLines *lines);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(XtJsonLines, xt_json_lines_clear)

/* Prints the document of a whole run: {@key: @outcome, "error": @error, "tables": [...]}. @error may be NULL, and so
 * may any of @tables, which holds JSON text. */
void xt_json_lines_print_run(XtConsole *console, const char *key, const char *outcome, const char *error,
                             const GPtrArray *tables);
