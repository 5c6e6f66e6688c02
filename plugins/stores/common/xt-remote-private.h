#pragma once
#include "xt-remote.h"

typedef enum {
    XT_CONDITION_UNTESTED,
    XT_CONDITION_HONOURED,
    XT_CONDITION_IGNORED,
} XtCondition;

struct XtRemote {
    const XtRemoteOps *ops;
    gpointer service;
    XtHttp *http;
    XtHttpService http_service;

    GMutex condition_lock;
    XtCondition conditions[2]; /* for puts and for uploads: some servers honour only the first */
};

/* The result borrows from @location. */
XtRemoteCall xt_remote_call(XtRemote *remote, XtJob *job, const char *location, const char *action);
/* The same call for undoing something: it goes on after a cancellation, but not for long. */
XtRemoteCall xt_remote_tidying(const XtRemoteCall *call);
/* Returns: TRUE if @failure is NULL or says only that something is missing. Takes @failure. */
gboolean xt_remote_forgive_missing(GError *failure, GError **error);
/* Whether any key lies below that of @call. */
gboolean xt_remote_has_children(const XtRemoteCall *call, gboolean *found, GError **error);
