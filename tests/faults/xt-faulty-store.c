#include "xt-faulty-store.h"

typedef enum {
    READ,
    WRITE,
    PUBLISH,
    DELETE,
} Operation;

typedef struct {
    XtFaultyStore *store;
    gpointer inner;
} Handle;

static gboolean is_exposed(XtFault fault, Operation operation)
{
    if (fault == XT_FAULT_LOST_ANSWER)
        return operation == PUBLISH || operation == DELETE;
    return fault == XT_FAULT_ERROR || operation == WRITE || operation == PUBLISH;
}

/* Returns: whether the operation is carried out. Then @answered says whether the caller learns so. */
static gboolean admit(XtFaultyStore *store, Operation operation, gboolean *answered, GError **error)
{
    gboolean exposed = is_exposed(store->fault, operation);
    gboolean is_broken = store->for_good && store->seen >= store->at && (exposed || store->fault != XT_FAULT_FULL_DISK);
    gboolean strikes = exposed && ++store->seen == store->at;

    if (answered)
        *answered = !strikes;
    if (!is_broken && (!strikes || store->fault == XT_FAULT_LOST_ANSWER))
        return TRUE;
    return xt_fail(error, XT_ERROR_IO, "injected fault: %s",
                   store->fault == XT_FAULT_FULL_DISK ? "the disk is full" : "I/O error");
}

static gpointer wrap(XtFaultyStore *store, gpointer inner)
{
    return inner ? g_memdup2(&(Handle){ store, inner }, sizeof(Handle)) : NULL;
}

static gboolean faulty_stat(gpointer data, XtJob *job, const char *location, XtEntry *entry, GError **error)
{
    XtFaultyStore *store = data;

    return admit(store, READ, NULL, error) && store->inner.ops->stat(store->inner.data, job, location, entry, error);
}

static gboolean faulty_list(gpointer data, XtJob *job, const char *folder, const char *after, XtListFlags flags,
                            XtListing *listing, GError **error)
{
    XtFaultyStore *store = data;

    return admit(store, READ, NULL, error) &&
           store->inner.ops->list(store->inner.data, job, folder, after, flags, listing, error);
}

static GBytes *faulty_read(gpointer data, XtJob *job, const char *location, gsize limit, GError **error)
{
    XtFaultyStore *store = data;

    return admit(store, READ, NULL, error) ? store->inner.ops->read(store->inner.data, job, location, limit, error)
                                           : NULL;
}

static gpointer faulty_open_input(gpointer data, XtJob *job, const char *location, gint64 *size, GError **error)
{
    XtFaultyStore *store = data;

    return admit(store, READ, NULL, error)
               ? wrap(store, store->inner.ops->open_input(store->inner.data, job, location, size, error))
               : NULL;
}

static gboolean faulty_read_input(gpointer input, guint64 offset, guint8 *into, gsize len, GError **error)
{
    const Handle *handle = input;

    return admit(handle->store, READ, NULL, error) &&
           handle->store->inner.ops->read_input(handle->inner, offset, into, len, error);
}

static void faulty_close_input(gpointer input)
{
    g_autofree Handle *handle = input;

    handle->store->inner.ops->close_input(handle->inner);
}

static gpointer faulty_open_output(gpointer data, XtJob *job, const char *location, XtWriteMode mode, GError **error)
{
    XtFaultyStore *store = data;

    return admit(store, WRITE, NULL, error)
               ? wrap(store, store->inner.ops->open_output(store->inner.data, job, location, mode, error))
               : NULL;
}

static gboolean faulty_write_output(gpointer output, XtView bytes, GError **error)
{
    const Handle *handle = output;

    return admit(handle->store, WRITE, NULL, error) &&
           handle->store->inner.ops->write_output(handle->inner, bytes, error);
}

static gboolean faulty_finish_output(gpointer output, GError **error)
{
    const Handle *handle = output;
    gboolean answered;

    return admit(handle->store, PUBLISH, &answered, error) &&
           handle->store->inner.ops->finish_output(handle->inner, error) &&
           (answered || xt_fail(error, XT_ERROR_OUTCOME_UNKNOWN, "injected fault: no answer"));
}

static void faulty_close_output(gpointer output)
{
    g_autofree Handle *handle = output;

    handle->store->inner.ops->close_output(handle->inner);
}

static gboolean faulty_remove(gpointer data, XtJob *job, const char *location, GError **error)
{
    XtFaultyStore *store = data;
    gboolean answered;

    return admit(store, DELETE, &answered, error) &&
           store->inner.ops->remove(store->inner.data, job, location, error) &&
           (answered || xt_fail(error, XT_ERROR_IO, "injected fault: no answer"));
}

const XtStoreOps xt_faulty_store_ops = {
    .struct_size = sizeof(XtStoreOps),
    .stat = faulty_stat,
    .list = faulty_list,
    .read = faulty_read,
    .open_input = faulty_open_input,
    .read_input = faulty_read_input,
    .close_input = faulty_close_input,
    .open_output = faulty_open_output,
    .write_output = faulty_write_output,
    .finish_output = faulty_finish_output,
    .close_output = faulty_close_output,
    .remove = faulty_remove,
};
