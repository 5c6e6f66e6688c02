/* A thread that waits for a group runs the queued tasks of that group and of the groups that those tasks made. So no
 * thread idles while its own work is left, nested groups cannot deadlock, and none is held up by unrelated work. */
#include "xt-pool.h"

#include "xt-job-private.h"

struct XtPool {
    GMutex lock;
    GCond work_queued; /* for idle workers */
    GCond changed;     /* for threads that wait for a group */
    GQueue queue;
    GPtrArray *workers;
    guint max_workers, idle_workers;
    gboolean closing;
};

struct XtTasks {
    XtJob *job;
    XtPool *pool;
    const XtTasks *parent; /* the group whose task made this one */
    gint stopped;          /* atomic */
    /* Under the pool's lock: */
    guint queued, unfinished;
    GError *error;
};

typedef struct {
    GList link;
    XtTasks *group;
    XtTaskFunc func;
    gpointer data;
    GDestroyNotify destroy;
} Task;

static _Thread_local const XtTasks *running_group;

XtPool *xt_pool_new(guint max_workers)
{
    XtPool *pool = g_new0(XtPool, 1);

    g_mutex_init(&pool->lock);
    g_cond_init(&pool->work_queued);
    g_cond_init(&pool->changed);
    pool->workers = g_ptr_array_new();
    pool->max_workers = max_workers;
    return pool;
}

void xt_pool_free(XtPool *pool)
{
    if (!pool)
        return;
    g_mutex_lock(&pool->lock);
    pool->closing = TRUE;
    g_cond_broadcast(&pool->work_queued);
    g_mutex_unlock(&pool->lock);
    for (guint i = 0; i < pool->workers->len; i++)
        g_thread_join(pool->workers->pdata[i]);
    g_ptr_array_unref(pool->workers);
    g_cond_clear(&pool->work_queued);
    g_cond_clear(&pool->changed);
    g_mutex_clear(&pool->lock);
    g_free(pool);
}

/* Called with the lock held, which it gives up meanwhile. */
static void run_task(const Task *task)
{
    XtTasks *group = task->group;
    const XtTasks *outer = running_group;
    g_autoptr(GError) error = NULL;

    g_mutex_unlock(&group->pool->lock);
    running_group = group;
    if (!g_atomic_int_get(&group->stopped) && !(xt_job_check(group->job, &error) && task->func(task->data, &error)))
        g_atomic_int_set(&group->stopped, TRUE);
    running_group = outer;
    if (task->destroy)
        task->destroy(task->data);
    g_mutex_lock(&group->pool->lock);
    if (!group->error)
        group->error = g_steal_pointer(&error);
    if (--group->unfinished == 0)
        g_cond_broadcast(&group->pool->changed);
}

static void run_queued(XtPool *pool, GList *link)
{
    g_autofree Task *task = link->data;

    g_queue_unlink(&pool->queue, link);
    task->group->queued--;
    run_task(task);
}

static gpointer work(gpointer data)
{
    XtPool *pool = data;

    g_mutex_lock(&pool->lock);
    while (!pool->closing) {
        if (pool->queue.head) {
            run_queued(pool, pool->queue.head);
        } else {
            pool->idle_workers++;
            g_cond_wait(&pool->work_queued, &pool->lock);
            pool->idle_workers--;
        }
    }
    g_mutex_unlock(&pool->lock);
    return NULL;
}

static void enqueue(XtPool *pool, const Task *task)
{
    Task *copy = g_memdup2(task, sizeof *task);

    copy->link.data = copy;
    g_queue_push_tail_link(&pool->queue, &copy->link);
    task->group->queued++;
    if (pool->queue.length > pool->idle_workers && pool->workers->len < pool->max_workers) {
        GThread *worker = g_thread_try_new("xt-worker", work, pool, NULL);

        if (worker) /* without it, the threads that wait do the work */
            g_ptr_array_add(pool->workers, worker);
    }
    g_cond_signal(&pool->work_queued);
    g_cond_broadcast(&pool->changed);
}

static GList *find_task_below(XtPool *pool, const XtTasks *group)
{
    for (GList *link = pool->queue.head; link; link = link->next)
        for (const XtTasks *owner = ((Task *)link->data)->group; owner; owner = owner->parent)
            if (owner == group)
                return link;
    return NULL;
}

XtTasks *xt_tasks_new(XtJob *job, XtWork kind)
{
    XtTasks *tasks = g_new0(XtTasks, 1);

    tasks->job = job;
    tasks->pool = xt_job_pool(job, kind);
    tasks->parent = running_group;
    return tasks;
}

gboolean xt_tasks_add(XtTasks *tasks, XtTaskFunc func, gpointer data, GDestroyNotify destroy)
{
    const Task task = { .group = tasks, .func = func, .data = data, .destroy = destroy };
    XtPool *pool = tasks->pool;

    g_mutex_lock(&pool->lock);
    tasks->unfinished++;
    if (tasks->queued < 2 * pool->max_workers)
        enqueue(pool, &task);
    else
        run_task(&task);
    g_mutex_unlock(&pool->lock);
    return !g_atomic_int_get(&tasks->stopped);
}

gboolean xt_tasks_wait(XtTasks *tasks, GError **error)
{
    XtPool *pool = tasks->pool;

    g_mutex_lock(&pool->lock);
    while (tasks->unfinished > 0) {
        GList *link = find_task_below(pool, tasks);

        if (link)
            run_queued(pool, link);
        else
            g_cond_wait(&pool->changed, &pool->lock);
    }
    g_mutex_unlock(&pool->lock);
    if (!g_atomic_int_get(&tasks->stopped))
        return TRUE;
    if (!tasks->error)
        return xt_fail(error, XT_ERROR_IO, "a task failed without saying why");
    g_propagate_error(error, g_error_copy(tasks->error));
    return FALSE;
}

void xt_tasks_free(XtTasks *tasks)
{
    if (!tasks)
        return;
    g_atomic_int_set(&tasks->stopped, TRUE);
    if (!xt_tasks_wait(tasks, NULL))
        g_clear_error(&tasks->error);
    g_free(tasks);
}

typedef struct {
    XtTasks *tasks;
    gsize count;
    gsize next; /* atomic */
    XtIndexFunc func;
    gpointer data;
} Loop;

static gboolean run_loop(gpointer data, GError **error)
{
    Loop *loop = data;
    gsize index;

    while (!g_atomic_int_get(&loop->tasks->stopped) && (index = g_atomic_pointer_add(&loop->next, 1)) < loop->count)
        if (!xt_job_check(loop->tasks->job, error) || !loop->func(index, loop->data, error))
            return FALSE;
    return TRUE;
}

gboolean xt_tasks_for_each(XtJob *job, XtWork kind, gsize count, XtIndexFunc func, gpointer data, GError **error)
{
    Loop loop = { .count = count, .func = func, .data = data };
    g_autoptr(XtTasks) tasks = NULL;

    if (count <= 1)
        return count == 0 || func(0, data, error);
    loop.tasks = tasks = xt_tasks_new(job, kind);
    for (gsize i = 0; i < MIN(count, (gsize)tasks->pool->max_workers + 1); i++)
        xt_tasks_add(tasks, run_loop, &loop, NULL);
    return xt_tasks_wait(tasks, error);
}
