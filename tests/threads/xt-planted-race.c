/* Two tasks of the real pool add to one number at the same time. Usage: xt-planted-race one-lock|two-locks|no-lock */
#include <sched.h>
#include <stdatomic.h>

#include "xt-job-private.h"

#define TASKS 2

typedef struct {
    const char *mode;
    GMutex locks[TASKS];
    atomic_int arrived, done;
    int sum;
} Shared;

/* Relaxed, so that the tasks run side by side and in turn, and yet nothing orders them. */
static void await(atomic_int *counter, int value)
{
    while (atomic_load_explicit(counter, memory_order_relaxed) < value)
        sched_yield();
}

static gboolean add(gsize index, gpointer data, GError **error)
{
    Shared *shared = data;
    GMutex *lock = g_str_equal(shared->mode, "no-lock")
                       ? NULL
                       : &shared->locks[g_str_equal(shared->mode, "two-locks") ? index : 0];

    atomic_fetch_add_explicit(&shared->arrived, 1, memory_order_relaxed);
    await(&shared->arrived, TASKS);
    await(&shared->done, (int)index);
    if (lock)
        g_mutex_lock(lock);
    shared->sum++;
    if (lock)
        g_mutex_unlock(lock);
    atomic_fetch_add_explicit(&shared->done, 1, memory_order_relaxed);
    await(&shared->done, TASKS);
    return TRUE;
}

int main(int argc, char **argv)
{
    g_autoptr(XtContext) context = xt_context_new(TASKS);
    g_autoptr(XtJob) job = xt_job_new(context, NULL, NULL, NULL);
    Shared shared = { .mode = argv[argc - 1] };

    return xt_tasks_for_each(job, XT_WORK_CPU, TASKS, add, &shared, NULL) && shared.sum == TASKS ? 0 : 1;
}
