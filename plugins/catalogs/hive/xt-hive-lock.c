#include "xt-hive-lock.h"

/* Marks our locks. Most metastores never expire one, so we end those that a killed run has left. */
#define AGENT "xtkit"
#define FIRST_PAUSE_US 10000
#define LONGEST_PAUSE_US 500000

/* From hive_metastore.thrift. */
enum {
    TYPE_EXCLUSIVE = 3,
    LEVEL_TABLE = 2,
    OPERATION_NO_TXN = 6,
    STATE_ACQUIRED = 1,
    STATE_WAITING = 2
};
enum {
    COMPONENT_TYPE = 1,
    COMPONENT_LEVEL = 2,
    COMPONENT_DATABASE = 3,
    COMPONENT_OPERATION = 6
};
enum {
    REQUEST_COMPONENTS = 1,
    REQUEST_USER = 3,
    REQUEST_HOST = 4,
    REQUEST_AGENT = 5
};
enum {
    RESPONSE_ID = 1,
    RESPONSE_STATE = 2
};
enum {
    SHOWN_ID = 1,
    SHOWN_HEARTBEAT_MS = 8,
    SHOWN_USER = 10,
    SHOWN_HOST = 11,
    SHOWN_AGENT = 13
};

static const XtHiveMethod lock_method = { "lock", XT_HIVE_ONCE | XT_HIVE_PERSISTS };
static const XtHiveMethod check_lock = { "check_lock", .conflict = 3 };
static const XtHiveMethod heartbeat = { "heartbeat", .conflict = 1 };
static const XtHiveMethod unlock = { "unlock", XT_HIVE_PERSISTS, .not_found = 1 };
static const XtHiveMethod show_locks = { "show_locks" };

static XtWire *call_with_id(XtHiveClient *client, const XtHiveMethod *method, gint64 id, GError **error)
{
    g_autoptr(XtWire) arguments = xt_wire_new();

    xt_wire_put_integer(xt_wire_put_struct(arguments, 1), 1, XT_WIRE_I64, id);
    return xt_hive_call(client, method, arguments, error);
}

static XtWire *ask_for_lock(XtHiveClient *client, const XtTableName *name, GError **error)
{
    g_autoptr(XtWire) arguments = xt_wire_new();
    XtWire *request = xt_wire_put_struct(arguments, 1);
    XtWire *component = xt_wire_put_struct(xt_wire_put_list(request, REQUEST_COMPONENTS, XT_WIRE_STRUCT), 0);

    xt_wire_put_integer(component, COMPONENT_TYPE, XT_WIRE_I32, TYPE_EXCLUSIVE);
    xt_wire_put_integer(component, COMPONENT_LEVEL, XT_WIRE_I32, LEVEL_TABLE);
    xt_hive_put_name(component, COMPONENT_DATABASE, name);
    xt_wire_put_integer(component, COMPONENT_OPERATION, XT_WIRE_I32, OPERATION_NO_TXN);
    xt_wire_put_text(request, REQUEST_USER, client->user);
    xt_wire_put_text(request, REQUEST_HOST, g_get_host_name());
    xt_wire_put_text(request, REQUEST_AGENT, AGENT);
    return xt_hive_call(client, &lock_method, arguments, error);
}

static const char *shown_text(const XtWire *shown, gint16 id)
{
    const char *text = xt_wire_get_text(shown, id);

    return text ? text : "?";
}

/* Ages are measured against our own lock's heartbeat, so only the metastore's clock counts.
 * @holder: (inout): describes the oldest of the other locks. */
static gboolean end_stale_locks(const XtHiveLock *lock, const XtTableName *name, char **holder, GError **error)
{
    g_autoptr(XtWire) arguments = xt_wire_new();
    g_autoptr(XtWire) reply = NULL;
    const XtWire *locks;
    gint64 now_ms = 0, oldest = lock->id;

    xt_hive_put_name(xt_wire_put_struct(arguments, 1), 1, name);
    if (!(reply = xt_hive_call(lock->client, &show_locks, arguments, error)))
        return FALSE;
    locks = xt_wire_get(xt_wire_get(reply, 0, XT_WIRE_STRUCT), 1, XT_WIRE_LIST);
    for (guint i = 0; i < xt_wire_count(locks); i++)
        if (xt_wire_get_integer(xt_wire_at(locks, i, XT_WIRE_STRUCT), SHOWN_ID, XT_WIRE_I64) == lock->id)
            now_ms = xt_wire_get_integer(xt_wire_at(locks, i, XT_WIRE_STRUCT), SHOWN_HEARTBEAT_MS, XT_WIRE_I64);
    for (guint i = 0; i < xt_wire_count(locks); i++) {
        const XtWire *shown = xt_wire_at(locks, i, XT_WIRE_STRUCT);
        gint64 id = xt_wire_get_integer(shown, SHOWN_ID, XT_WIRE_I64);
        gint64 beat_ms = xt_wire_get_integer(shown, SHOWN_HEARTBEAT_MS, XT_WIRE_I64);

        if (id < oldest) {
            oldest = id;
            g_free(*holder);
            *holder = g_strdup_printf("lock %" G_GINT64_FORMAT " of %s on %s", id, shown_text(shown, SHOWN_USER),
                                      shown_text(shown, SHOWN_HOST));
        }
        if (strcmp(shown_text(shown, SHOWN_AGENT), AGENT) != 0 || beat_ms <= 0 || now_ms < beat_ms ||
            now_ms - beat_ms < lock->client->lock_lease_s * 1000)
            continue;
        xt_job_detail(lock->client->job, "ending lock %" G_GINT64_FORMAT ", which an earlier run has left", id);
        xt_wire_free(call_with_id(lock->client, &unlock, id, NULL));
    }
    return TRUE;
}

static gboolean wait_for_lock(const XtHiveLock *lock, const XtTableName *name, gint64 state, GError **error)
{
    gint64 deadline = g_get_monotonic_time() + lock->client->lock_wait_s * G_TIME_SPAN_SECOND;
    g_autofree char *holder = g_strdup("a lock on its database");

    for (gulong pause = FIRST_PAUSE_US; state == STATE_WAITING; pause = MIN(pause * 2, LONGEST_PAUSE_US)) {
        g_autoptr(XtWire) reply = NULL;

        if (pause == LONGEST_PAUSE_US && !end_stale_locks(lock, name, &holder, error))
            return FALSE;
        if (pause == LONGEST_PAUSE_US && g_get_monotonic_time() > deadline)
            return xt_fail(error, XT_ERROR_IO,
                           "the table is still held by %s after %" G_GINT64_FORMAT
                           " s; try again, or end that lock if its holder is gone",
                           holder, lock->client->lock_wait_s);
        g_usleep(pause);
        if (!(reply = call_with_id(lock->client, &check_lock, lock->id, error)))
            return FALSE;
        state = xt_wire_get_integer(xt_wire_get(reply, 0, XT_WIRE_STRUCT), RESPONSE_STATE, XT_WIRE_I32);
    }
    return state == STATE_ACQUIRED || xt_fail(error, XT_ERROR_IO, "the metastore denies a lock on the table");
}

gboolean xt_hive_lock_take(XtHiveLock *lock, XtHiveClient *client, const XtTableName *name, GError **error)
{
    g_autoptr(GError) failure = NULL;
    g_autoptr(XtWire) reply = client->locks ? ask_for_lock(client, name, &failure) : NULL;
    const XtWire *response = xt_wire_get(reply, 0, XT_WIRE_STRUCT);

    if (failure)
        return xt_fail(
            error, failure->code, "%s%s", failure->message,
            xt_error_is(failure, XT_ERROR_IO) && client->socket
                ? "; if it has no tables for locks, and runs never overlap, set the catalog option lock=false"
                : "");
    if (!reply)
        return TRUE;
    *lock = (XtHiveLock){ client, xt_wire_get_integer(response, RESPONSE_ID, XT_WIRE_I64) };
    return wait_for_lock(lock, name, xt_wire_get_integer(response, RESPONSE_STATE, XT_WIRE_I32), error);
}

gboolean xt_hive_lock_renew(const XtHiveLock *lock, GError **error)
{
    g_autoptr(XtWire) reply = lock->client ? call_with_id(lock->client, &heartbeat, lock->id, error) : NULL;

    return reply || !lock->client;
}

void xt_hive_lock_release(XtHiveLock *lock)
{
    g_autoptr(GError) failure = NULL;

    if (!lock->client)
        return;
    xt_wire_free(call_with_id(lock->client, &unlock, lock->id, &failure));
    if (failure && !xt_error_is(failure, XT_ERROR_NOT_FOUND))
        xt_job_warn(lock->client->job, "lock %" G_GINT64_FORMAT " stays in the metastore until a later run ends it: %s",
                    lock->id, failure->message);
    lock->client = NULL;
}
