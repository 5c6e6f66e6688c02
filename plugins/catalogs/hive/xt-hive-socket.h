/* xt-hive-socket.h: a TCP connection that gives up after a time, or when its job is cancelled. Failures are
 * XT_ERROR_IO. */
#pragma once
#include "xt-job.h"
#include "xt-view.h"

typedef struct XtHiveSocket XtHiveSocket;

/* @timeout_ms bounds the connecting, and later each exchange from the start of its request. What is not
 * @cancellable gets a few seconds even if the job is cancelled. */
XtHiveSocket *xt_hive_socket_connect(XtJob *job, const char *host, int port, gint64 timeout_ms, gboolean cancellable,
                                     GError **error);
void xt_hive_socket_free(XtHiveSocket *socket);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(XtHiveSocket, xt_hive_socket_free)

/* Starts an exchange. */
XT_CHECKED gboolean xt_hive_socket_send(XtHiveSocket *socket, XtView request, gboolean cancellable, GError **error);
/* Waits for the reply. @first: (out): its first byte, which stays to be read. */
XT_CHECKED gboolean xt_hive_socket_peek(XtHiveSocket *socket, guint8 *first, GError **error);
/* An XtWireReadFunc. */
XT_CHECKED gboolean xt_hive_socket_read(gpointer socket, guint8 *out, gsize len, GError **error);
