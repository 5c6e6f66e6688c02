/* threads CANCELLED TABLE...: syncs all the tables at once through one context, each from a thread of its own. The main
 * thread cancels the first in the middle. Prints a line of JSON for each. Built by test_c_api.py. */
#include <stdio.h>
#include <xtkit.h>

typedef struct {
    XtContext *context;
    XtRequest *request;
    GThread *thread;
    GAsyncQueue *paused, *resumed; /* of the one to cancel */
    gint listeners;                /* atomic */
    guint64 most_files;
    gboolean has_paused;
} Call;

static void on_event(const XtEvent *event, gpointer data)
{
    Call *call = data;

    if (g_atomic_int_add(&call->listeners, 1) != 0)
        g_error("two events of one sync overlap");
    if (event->kind == XT_EVENT_PROGRESS)
        call->most_files = MAX(call->most_files, event->files);
    if (call->paused && call->most_files > 0 && !call->has_paused) {
        call->has_paused = TRUE;
        g_async_queue_push(call->paused, call);
        g_async_queue_pop(call->resumed);
    }
    g_atomic_int_add(&call->listeners, -1);
}

static gpointer run(gpointer data)
{
    Call *call = data;

    return xt_sync(call->context, call->request, on_event, call);
}

static void start(Call *call, XtContext *context, const char *table)
{
    g_autoptr(GError) error = NULL;

    call->context = context;
    call->request = xt_request_new();
    if (!xt_request_set(call->request, "basepath", table, &error) ||
        !xt_request_set(call->request, "targets", "ICEBERG,DELTA", &error))
        g_error("%s", error->message);
    call->thread = g_thread_new("sync", run, call);
}

static void finish(Call *call)
{
    g_autoptr(XtResult) result = g_thread_join(call->thread);
    g_autofree char *json = xt_result_to_json(result);

    printf("{\"files\": %" G_GUINT64_FORMAT ", \"result\": %s}\n", call->most_files, json);
    xt_request_free(call->request);
}

int main(int argc, char **argv)
{
    g_autoptr(XtContext) context = xt_context_new(4);
    g_autoptr(GAsyncQueue) paused = g_async_queue_new(), resumed = g_async_queue_new();
    g_autofree Call *calls = g_new0(Call, argc);

    calls[0] = (Call){ .paused = paused, .resumed = resumed };
    for (int i = 1; i < argc; i++)
        start(&calls[i - 1], context, argv[i]);
    g_async_queue_pop(paused);
    xt_request_cancel(calls[0].request);
    g_async_queue_push(resumed, calls);
    for (int i = 1; i < argc; i++)
        finish(&calls[i - 1]);
    return 0;
}
