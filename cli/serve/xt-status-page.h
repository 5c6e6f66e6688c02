/* xt-status-page.h: the board as a web page. It is whole without its script, which only filters and refreshes it. */
#pragma once
#include "xt-desk.h"

XtReply xt_status_page_reply(XtBoard *board, XtDeskLoad load, gboolean is_draining);
