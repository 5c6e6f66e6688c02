/* xt-hive-lock.h: the exclusive lock on a table under which Iceberg's clients commit too. Before version 4, a metastore
 * has no other way to change a table only if it is unchanged. */
#pragma once
#include "xt-hive-client.h"

/* Start from `g_auto(XtHiveLock) lock = { 0 };`. With locks turned off, these do nothing. */
typedef struct {
    XtHiveClient *client; /* NULL unless a lock was asked for */
    gint64 id;
} XtHiveLock;

XT_CHECKED gboolean xt_hive_lock_take(XtHiveLock *lock, XtHiveClient *client, const XtTableName *name, GError **error);
/* Call it right before a change. A lock that has lapsed is XT_ERROR_CONFLICT. */
XT_CHECKED gboolean xt_hive_lock_renew(const XtHiveLock *lock, GError **error);
void xt_hive_lock_release(XtHiveLock *lock);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(XtHiveLock, xt_hive_lock_release)
