/* xt-gate.h: which requests come from someone whom the server serves. Each check fails with an XT_FAULT. */
#pragma once
#include "xt-listener.h"

/* With a token, the request must bear it. Without one, it must be addressed to loopback: a web page can point its own
 * name at 127.0.0.1, but the browser then sends that name. @for_people also takes the token as a password, which a
 * browser asks for. */
gboolean xt_gate_check_caller(const XtPolicy *policy, XtCall *call, gboolean for_people, GError **error) XT_CHECKED;
/* The body must be declared as JSON, which no other site's page can do unasked, and be within the limit. */
gboolean xt_gate_check_body(const XtCall *call, GError **error) XT_CHECKED;
