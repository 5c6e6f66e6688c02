/* xt-conversion.h: the reply to an order, once its sync has run. */
#pragma once
#include "xt-order.h"
#include "xt-reply.h"

/* Reads each target for its metadata path and schema. @was_cut_short: the server has cancelled its syncs. */
XtReply xt_conversion_reply(XtContext *context, const XtOrder *order, const XtResult *result, gboolean was_cut_short);
/* Returns: (transfer full): all that went wrong in @result, as one text; empty if nothing did. */
char *xt_conversion_trouble(const XtResult *result);
