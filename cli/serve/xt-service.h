/* xt-service.h: the routes, on a thread of their own, so that they answer however long a sync or a catalog takes. */
#pragma once
#include "xt-desk.h"

typedef struct XtService XtService;

/* Copies @office, and adds the listener. Returns: (transfer full): a service that is answering. */
XtService *xt_service_start(const XtOffice *office, GError **error);
/* Takes no more conversions, and cancels all syncs once the policy's time for draining is over. */
void xt_service_drain(XtService *service);
/* After that: waits until the conversions in hand have been answered, finishes the crew, and frees @service. */
void xt_service_finish(XtService *service);
