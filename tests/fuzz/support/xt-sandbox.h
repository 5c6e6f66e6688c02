/* xt-sandbox.h: keeps a target from the world, by defining the library functions that lead there. The world is the
 * input (xt-parts.h):
 *
 *   - A line "$NAME=VALUE" in the head is a variable of the environment.
 *   - A part named by a path is a file that settings may name.
 *   - A part named "@TEXT" is the reply to the first request that holds TEXT: in the method, URL or headers for HTTP,
 *     and in the method's name for a metastore. No socket is opened.
 *
 * No program starts. Time and chance are the same for every input, and waiting takes no time. */
#pragma once
#include "xt-view.h"

/* The time at which every input starts, in microseconds. */
#define XT_SANDBOX_EPOCH ((gint64)1800000000 * G_USEC_PER_SEC)

/* Empties the environment. The plugins in XT_PLUGIN_PATH can be loaded until the second call. */
void xt_sandbox_open(void);
void xt_sandbox_end_loading(void);

/* Before each input, and with no bytes after it. */
void xt_sandbox_reset(XtView input);

/* Each reply serves once. */
gboolean xt_sandbox_take_reply(const char *request, XtView *reply);
