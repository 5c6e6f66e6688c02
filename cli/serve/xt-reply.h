/* xt-reply.h: what the server answers. */
#pragma once
#include "xt-json-writer.h"
#include "xtkit.h"

/* Owns its body. */
typedef struct {
    guint status;
    const char *media_type;
    GBytes *body;
} XtReply;

/* Each has a status, and a name that is the "type" of XTable's error model. */
#define XT_FAULT (xt_fault_quark())
GQuark xt_fault_quark(void);

typedef enum {
    XT_FAULT_BAD_REQUEST,
    XT_FAULT_UNAUTHORIZED,
    XT_FAULT_FORBIDDEN,
    XT_FAULT_NOT_FOUND,
    XT_FAULT_NO_SUCH_TABLE, /* not 404, which tells a client that polls to ask again */
    XT_FAULT_METHOD,
    XT_FAULT_TOO_LARGE,
    XT_FAULT_MEDIA_TYPE,
    XT_FAULT_INVALID,
    XT_FAULT_REFUSED,
    XT_FAULT_BUSY,
    XT_FAULT_FAILED,
    XT_FAULT_DRAINING,
} XtFault;

/* As xt_fail(). */
#define xt_reject(error, fault, ...) (g_set_error((error), XT_FAULT, (fault), __VA_ARGS__), xt_false())

/* Both leave @body empty. */
XtReply xt_reply_new(guint status, const char *media_type, XtBuffer *body);
XtReply xt_reply_new_json(guint status, XtBuffer *body);
/* @result (nullable): the sync that failed. */
XtReply xt_reply_new_fault(XtFault fault, const char *message, const XtResult *result);
/* An XT_ERROR counts as the request's fault: forbidden, or else invalid. */
XtReply xt_reply_new_error(const GError *error);
/* The member "sync", which is what xt-sync --json prints for a table. */
void xt_reply_write_result(XtJsonWriter *json, const XtResult *result);
XtReply xt_reply_copy(const XtReply *reply);
void xt_reply_clear(XtReply *reply);
