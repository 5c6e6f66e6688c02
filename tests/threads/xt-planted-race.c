/* Two tasks of the real pool add to one number at the same time.
 * Usage: xt-planted-race one-lock|two-locks|no-lock|one-queue|two-queues */
#include <sched.h>
#include <stdatomic.h>

#include "xt-job-private.h"

#define TASKS 2

typedef struct {
    const char *mode;
    GMutex locks[TASKS];
    GAsyncQueue *queues[TASKS];
    atomic_int arrived, done;
    int sum;
} Shared;

/* Relaxed, so that the tasks run side by side and in turn, and yet nothing orders them. */
static void await(atomic_int *counter, int value)
{
    while (atomic_load_explicit(counter, memory_order_relaxed) < value)
        sched_yield();
}

static void add_under(GMutex *lock, int *sum)
{
    g_mutex_lock(lock);
    ++*sum;
    g_mutex_unlock(lock);
}

static void add_and_hand_over(GAsyncQueue *queue, int *sum)
{
    g_async_queue_try_pop(queue);
    ++*sum;
    g_async_queue_push(queue, sum);
}

static gboolean add(gsize index, gpointer data, GError **error)
{
    Shared *shared = data;
    gsize own = g_str_has_prefix(shared->mode, "two-") ? index : 0;

    atomic_fetch_add_explicit(&shared->arrived, 1, memory_order_relaxed);
    await(&shared->arrived, TASKS);
    await(&shared->done, (int)index);
    if (g_str_equal(shared->mode, "no-lock"))
        shared->sum++;
    else if (strstr(shared->mode, "queue"))
        add_and_hand_over(shared->queues[own], &shared->sum);
    else
        add_under(&shared->locks[own], &shared->sum);
    atomic_fetch_add_explicit(&shared->done, 1, memory_order_relaxed);
    await(&shared->done, TASKS);
    return TRUE;
}

int main(int argc, char **argv)
{
    g_autoptr(XtContext) context = xt_context_new(TASKS);
    g_autoptr(XtJob) job = xt_job_new(context, NULL, NULL, NULL);
    g_autoptr(GAsyncQueue) first = g_async_queue_new(), second = g_async_queue_new();
    Shared shared = { .mode = argv[argc - 1], .queues = { first, second } };

    return xt_tasks_for_each(job, XT_WORK_CPU, TASKS, add, &shared, NULL) && shared.sum == TASKS ? 0 : 1;
}
