#pragma once
#include "xt-http.h"

/* How far one attempt got. */
typedef struct {
    gboolean sent;      /* the server may have seen it */
    gboolean transient; /* if it failed: another attempt may help */
} XtHttpProgress;

/* One request and its reply: no retry, redirect or signature. */
gboolean xt_http_transfer(XtHttp *http, const XtHttpCaller *caller, XtHttpRequest *request, XtHttpReply *reply,
                          XtHttpProgress *progress, GError **error);
XtHttpRequest xt_http_request_copy(const XtHttpRequest *request);
/* Sets the code and reason of @reply. */
void xt_http_explain(const XtHttpRequest *request, XtHttpReply *reply);
