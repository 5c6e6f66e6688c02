#include "xt-crew.h"

typedef struct {
    XtCrewFunc func;
    gpointer data;
    gboolean urgent;
} Task;

/* The tasks of one key. */
typedef struct {
    char *key;
    GQueue tasks;
    guint urgent;  /* among those; the ones ahead of them are then urgent too */
    GQueue *ready; /* where it waits for a thread; NULL while it has one */
    GList link;    /* in there */
} Line;

struct XtCrew {
    guint size;
    /* Not a GThreadPool, whose threads cannot be joined: one that ends while the process exits races with the clean-up
     * of a plugin's libraries, such as OpenSSL's. */
    GPtrArray *threads;

    GMutex mutex;
    GCond changed;
    GHashTable *lines; /* by key */
    GQueue ready[2];   /* by urgency */
    gboolean urgent_is_next;
    guint busy;
    gboolean is_ending;
};

XtCrew *xt_crew_new(guint size)
{
    XtCrew *crew = g_new0(XtCrew, 1);

    crew->size = size;
    crew->threads = g_ptr_array_new();
    crew->lines = g_hash_table_new(g_str_hash, g_str_equal);
    g_mutex_init(&crew->mutex);
    g_cond_init(&crew->changed);
    return crew;
}

static void make_ready(XtCrew *crew, Line *line)
{
    GQueue *queue = &crew->ready[line->urgent > 0];

    if (line->ready == queue)
        return;
    if (line->ready)
        g_queue_unlink(line->ready, &line->link);
    line->ready = queue;
    g_queue_push_tail_link(queue, &line->link);
    g_cond_signal(&crew->changed);
}

static Line *take_line(XtCrew *crew)
{
    gboolean urgent = crew->ready[crew->urgent_is_next].length ? crew->urgent_is_next : !crew->urgent_is_next;
    GList *link = g_queue_pop_head_link(&crew->ready[urgent]);

    if (!link)
        return NULL;
    crew->urgent_is_next = !urgent;
    return link->data;
}

static void run_first(XtCrew *crew, Line *line)
{
    g_autofree Task *task = g_queue_pop_head(&line->tasks);

    line->ready = NULL;
    line->urgent -= task->urgent;
    crew->busy++;
    g_mutex_unlock(&crew->mutex);
    task->func(task->data);
    g_mutex_lock(&crew->mutex);
    crew->busy--;
    if (line->tasks.length) {
        make_ready(crew, line);
        return;
    }
    if (line->key)
        g_hash_table_remove(crew->lines, line->key);
    g_free(line->key);
    g_free(line);
}

static gpointer work(gpointer data)
{
    XtCrew *crew = data;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&crew->mutex);

    for (;;) {
        Line *line = take_line(crew);

        if (line)
            run_first(crew, line);
        else if (crew->is_ending)
            return NULL;
        else
            g_cond_wait(&crew->changed, &crew->mutex);
    }
}

static void hire_if_needed(XtCrew *crew)
{
    GThread *thread;

    if (crew->threads->len >= MIN(crew->size, crew->busy + crew->ready[FALSE].length + crew->ready[TRUE].length))
        return;
    thread = crew->threads->len ? g_thread_try_new("xt-crew", work, crew, NULL) : g_thread_new("xt-crew", work, crew);
    if (thread)
        g_ptr_array_add(crew->threads, thread);
}

void xt_crew_add(XtCrew *crew, const char *key, gboolean urgent, XtCrewFunc func, gpointer data)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&crew->mutex);
    Line *line = key ? g_hash_table_lookup(crew->lines, key) : NULL;
    gboolean is_running = line && !line->ready;
    Task *task = g_new(Task, 1);

    *task = (Task){ func, data, urgent != FALSE };
    if (!line) {
        line = g_new0(Line, 1);
        line->key = g_strdup(key);
        line->link.data = line;
        if (key)
            g_hash_table_insert(crew->lines, line->key, line);
    }
    g_queue_push_tail(&line->tasks, task);
    line->urgent += task->urgent;
    if (!is_running)
        make_ready(crew, line);
    hire_if_needed(crew);
}

void xt_crew_finish(XtCrew *crew)
{
    g_mutex_lock(&crew->mutex);
    crew->is_ending = TRUE;
    g_cond_broadcast(&crew->changed);
    g_mutex_unlock(&crew->mutex);
    for (guint i = 0; i < crew->threads->len; i++)
        g_thread_join(crew->threads->pdata[i]);
    g_ptr_array_set_size(crew->threads, 0);
}

void xt_crew_free(XtCrew *crew)
{
    xt_crew_finish(crew);
    g_ptr_array_unref(crew->threads);
    g_hash_table_unref(crew->lines);
    g_cond_clear(&crew->changed);
    g_mutex_clear(&crew->mutex);
    g_free(crew);
}
