/* xt-metrics.h: Prometheus's text format. docs/xt-serve.md lists the metrics. */
#pragma once
#include "xt-desk.h"

XtReply xt_metrics_reply(XtBoard *board, XtDeskLoad load, const XtTraffic *traffic);
