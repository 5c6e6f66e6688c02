/* xt-listener.h: HTTP, on libmicrohttpd. One thread at a time, which is also the one that it calls back on. */
#pragma once
#include "xt-policy.h"
#include "xt-reply.h"

#define XT_MAX_BODY_BYTES ((gsize)64 << 10)
#define XT_STATUS_CODES 600

typedef struct XtListener XtListener;

/* One request. It is valid until it has been answered. */
typedef struct {
    const char *method, *path;
    XtBuffer body;
    gboolean is_too_large; /* then @body is empty */
} XtCall;

/* Returns: (transfer none): NULL if the request has no such header. */
const char *xt_call_header(const XtCall *call, const char *name);
/* For the reply. */
void xt_call_add_header(XtCall *call, const char *name, const char *value);
/* Takes @reply. */
void xt_call_answer(XtCall *call, XtReply reply);

/* It may leave @call to be answered later. */
typedef void (*XtCallFunc)(XtCall *call, gpointer data);

typedef struct {
    guint connections;
    guint64 replies[XT_STATUS_CODES];
} XtTraffic;

/* Binds the address. All arguments must outlive it. */
XtListener *xt_listener_new(const XtPolicy *policy, XtConsole *console, XtCallFunc on_call, gpointer data,
                            GError **error);
/* Returns: (transfer none): as in "http://127.0.0.1:8080". */
const char *xt_listener_url(const XtListener *listener);
const XtTraffic *xt_listener_traffic(const XtListener *listener);
/* Has @func called on the listener's thread. This alone is safe from any thread. */
void xt_listener_post(XtListener *listener, GSourceFunc func, gpointer data);
/* Waits for something to do, a fraction of a second at most, and does it. */
void xt_listener_step(XtListener *listener);
/* Sends the replies given so far, and closes all connections. No call may be unanswered. */
void xt_listener_free(XtListener *listener);
