#include "xt-runner.h"

#include <glib-unix.h>

struct XtRunner {
    const XtErrand *errand;
    XtContext *context;
    XtConsole *console;
    XtRunnerFunc on_done;
    gpointer data;
    XtCrew *crew;
    XtHost host;
    GMainContext *events;
    int signal;
    gint stopped;     /* atomic */
    gint outstanding; /* atomic, as workers read it for the progress line */
};

typedef struct {
    XtRunner *runner;
    XtDataset *dataset;
    const char *label;
    gpointer tag;
    gpointer result;
} Task;

static gpointer run_sync(XtContext *context, const XtRequest *request, XtEventFunc on_event, gpointer data)
{
    return xt_sync(context, request, on_event, data);
}

static gboolean sync_has_failed(gconstpointer result)
{
    return ((const XtResult *)result)->status == XT_STATUS_FAILED;
}

const XtErrand xt_sync_errand = { run_sync, sync_has_failed, (GDestroyNotify)xt_result_free };

static void attach(XtRunner *runner, GSource *source, GSourceFunc func, gpointer data)
{
    g_source_set_callback(source, func, data, NULL);
    g_source_attach(source, runner->events);
    g_source_unref(source);
}

static void show_progress(const Task *task, const XtEvent *event)
{
    XtRunner *runner = task->runner;

    if (task->label)
        xt_console_progress(runner->console, "%d to go; %s: %" G_GUINT64_FORMAT " files of %s",
                            g_atomic_int_get(&runner->outstanding), event->text, event->files, task->label);
    else
        xt_console_progress(runner->console, "%s: %" G_GUINT64_FORMAT " files", event->text, event->files);
}

/* Warnings come with the result, where those that only repeat can be left out. */
static void on_event(const XtEvent *event, gpointer data)
{
    const Task *task = data;

    if (event->kind == XT_EVENT_PROGRESS)
        show_progress(task, event);
    else if (event->kind != XT_EVENT_WARNING)
        xt_console_say(task->runner->console, event->kind == XT_EVENT_ADVICE ? XT_LEVEL_NOTE : XT_LEVEL_DETAIL,
                       task->label, "%s", event->text);
}

static gboolean hand_back(gpointer data)
{
    g_autofree Task *task = data;
    XtRunner *runner = task->runner;

    if (g_atomic_int_dec_and_test(&runner->outstanding))
        xt_console_erase_progress(runner->console);
    runner->on_done(task->tag, task->result, runner->data);
    g_clear_pointer(&task->result, runner->errand->free_result);
    xt_dataset_unref(task->dataset);
    return G_SOURCE_REMOVE;
}

static void work(gpointer data)
{
    Task *task = data;
    XtRunner *runner = task->runner;

    if (!g_atomic_int_get(&runner->stopped))
        task->result = runner->errand->run(runner->context, task->dataset->request, on_event, task);
    if (g_atomic_int_get(&runner->stopped) && task->result && runner->errand->has_failed(task->result))
        g_clear_pointer(&task->result, runner->errand->free_result);
    if (task->result && runner->host.saw)
        runner->host.saw(task->dataset, task->result, runner->host.data);
    attach(runner, g_idle_source_new(), hand_back, task);
}

/* Removing the source gives SIGINT its default action back. */
static gboolean on_sigint(gpointer data)
{
    XtRunner *runner = data;

    runner->signal = SIGINT;
    xt_runner_stop(runner);
    return G_SOURCE_REMOVE;
}

/* Supervisors send SIGTERM to the process and again to its group, so a second one is no reason to hurry. */
static gboolean on_sigterm(gpointer data)
{
    XtRunner *runner = data;

    runner->signal = SIGTERM;
    xt_runner_stop(runner);
    return G_SOURCE_CONTINUE;
}

XtRunner *xt_runner_new(const XtErrand *errand, XtContext *context, XtConsole *console, XtRunnerFunc on_done,
                        gpointer data)
{
    XtRunner *runner = g_new0(XtRunner, 1);

    *runner = (XtRunner){ .errand = errand, .context = context, .console = console, .on_done = on_done, .data = data };
    runner->events = g_main_context_new();
    runner->crew = xt_crew_new(xt_context_threads(context));
    attach(runner, g_unix_signal_source_new(SIGINT), on_sigint, runner);
    attach(runner, g_unix_signal_source_new(SIGTERM), on_sigterm, runner);
    return runner;
}

XtCrew *xt_runner_share(XtRunner *runner, const XtHost *host)
{
    runner->host = *host;
    return runner->crew;
}

void xt_runner_start(XtRunner *runner, XtDataset *dataset, gboolean labelled, gpointer tag)
{
    g_autofree char *key = runner->host.key_of ? runner->host.key_of(dataset, runner->host.data) : NULL;
    Task *task = g_new0(Task, 1);

    *task = (Task){ runner, xt_dataset_ref(dataset), labelled ? dataset->label : NULL, tag };
    g_atomic_int_inc(&runner->outstanding);
    xt_crew_add(runner->crew, key, FALSE, work, task);
}

void xt_runner_drain(XtRunner *runner)
{
    while (g_atomic_int_get(&runner->outstanding))
        g_main_context_iteration(runner->events, TRUE);
}

static gboolean set_flag(gpointer flag)
{
    *(gboolean *)flag = TRUE;
    return G_SOURCE_REMOVE;
}

gboolean xt_runner_wait_until(XtRunner *runner, gint64 deadline)
{
    GTimeSpan left = MAX(deadline - g_get_monotonic_time(), 0);
    g_autoptr(GSource) timer = g_timeout_source_new((guint)(left / G_TIME_SPAN_MILLISECOND));
    gboolean due = FALSE;

    /* No more urgent than results, which would otherwise wait for ever once rounds run late. */
    g_source_set_priority(timer, G_PRIORITY_DEFAULT_IDLE);
    attach(runner, g_source_ref(timer), set_flag, &due);
    while (!due && !g_atomic_int_get(&runner->stopped))
        g_main_context_iteration(runner->events, TRUE);
    g_source_destroy(timer);
    return !g_atomic_int_get(&runner->stopped);
}

void xt_runner_stop(XtRunner *runner)
{
    g_atomic_int_set(&runner->stopped, TRUE);
    if (!runner->host.is_patient)
        xt_context_cancel(runner->context);
}

void xt_runner_free(XtRunner *runner)
{
    xt_crew_free(runner->crew);
    g_main_context_unref(runner->events);
    g_free(runner);
}

int xt_runner_run_all(const XtErrand *errand, XtContext *context, XtConsole *console, const GPtrArray *datasets,
                      XtRunnerFunc on_done, gpointer data)
{
    g_autoptr(XtRunner) runner = xt_runner_new(errand, context, console, on_done, data);

    for (guint i = 0; i < datasets->len; i++)
        xt_runner_start(runner, datasets->pdata[i], datasets->len > 1, GUINT_TO_POINTER(i));
    xt_runner_drain(runner);
    return runner->signal;
}
