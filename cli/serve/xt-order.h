/* xt-order.h: what a client asks for in the body of a request. */
#pragma once
#include "xt-dataset.h"

/* Start from `g_auto(XtOrder) order = { 0 };`. */
typedef struct {
    XtDataset *dataset;
    char *key;          /* its table's, in the crew and on the board */
    GStrv formats;      /* in capitals */
    XtRequest *stores;  /* names no table, and has the operator's settings for reaching one */
    GPtrArray *ignored; /* of char *: keys of "configurations" that mean nothing */
} XtOrder;

/* @flags: the server's, which win over the client's settings. Fails with an XT_FAULT, or as xt_reply_new_error() takes
 * it. No message holds the value of a setting that a client may not give. */
gboolean xt_order_read(XtOrder *order, XtView body, const XtSettings *flags, XtContext *context,
                       GError **error) XT_CHECKED;
void xt_order_clear(XtOrder *order);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(XtOrder, xt_order_clear)

/* Returns: (transfer full): valid UTF-8 that is the same for every way to name the table at @path. */
char *xt_table_key(XtContext *context, const char *path, GError **error);
