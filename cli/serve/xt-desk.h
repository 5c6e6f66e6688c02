/* xt-desk.h: conversions, from the order until the client has the reply. Only on the listener's thread. */
#pragma once
#include "xt-board.h"
#include "xt-crew.h"
#include "xt-listener.h"

#define XT_CONVERSIONS_PATH "/v1/conversion/table"

/* What the parts of the service share. It owns none of it. */
typedef struct {
    const XtPolicy *policy;
    XtContext *context;
    XtConsole *console;
    XtCrew *crew;
    XtBoard *board;
    XtListener *listener;
} XtOffice;

typedef struct XtDesk XtDesk;

typedef struct {
    guint pending; /* conversions that wait or run */
    guint kept;    /* asynchronous ones, pending or not */
    guint awaited; /* those that a client has polled, and whose reply it has not had */
} XtDeskLoad;

XtDesk *xt_desk_new(const XtOffice *office);
/* Each answers @call, now or later, or else fails as xt_reply_new_error() takes it. */
gboolean xt_desk_submit(XtDesk *desk, XtCall *call, GError **error) XT_CHECKED;
gboolean xt_desk_poll(XtDesk *desk, XtCall *call, const char *id, GError **error) XT_CHECKED;
XtDeskLoad xt_desk_load(const XtDesk *desk);
/* Forgets the replies that have been kept long enough. */
void xt_desk_tidy(XtDesk *desk);
/* Cancels every sync of the context, the scheduled ones too. */
void xt_desk_cut_short(XtDesk *desk);
/* None may be pending. */
void xt_desk_free(XtDesk *desk);
