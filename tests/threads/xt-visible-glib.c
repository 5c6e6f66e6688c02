/* Shows ThreadSanitizer how GLib orders threads. GLib is not instrumented, and locks with atomics and futexes that the
 * sanitizer cannot see. Each function here takes the place of GLib's, calls that, and reports just the order that it
 * promises. So none of our accesses is hidden, and two different locks still protect nothing. */
#include <dlfcn.h>
#include <glib.h>
#include <pthread.h>
#include <sanitizer/tsan_interface.h>
#include <sched.h>

#pragma GCC visibility push(default)

/* This file is built without the sanitizer, so that its own atomics order nothing in its eyes. */
static gpointer find(gpointer *kept, const char *name)
{
    gpointer function = __atomic_load_n(kept, __ATOMIC_RELAXED);

    if (!function)
        __atomic_store_n(kept, function = dlsym(RTLD_NEXT, name), __ATOMIC_RELAXED);
    return function;
}

#define REAL(name)                                                                                                     \
    (__extension__({                                                                                                   \
        static gpointer kept;                                                                                          \
        (__typeof__(&(name)))find(&kept, #name);                                                                       \
    }))

/* ---- Locks and conditions ---- */

static void report_locked(GMutex *mutex)
{
    __tsan_mutex_pre_lock(mutex, 0);
    __tsan_mutex_post_lock(mutex, 0, 0);
}

static void report_unlocking(GMutex *mutex)
{
    __tsan_mutex_pre_unlock(mutex, 0);
    __tsan_mutex_post_unlock(mutex, 0);
}

void g_mutex_lock(GMutex *mutex)
{
    REAL(g_mutex_lock)(mutex);
    report_locked(mutex);
}

void g_mutex_unlock(GMutex *mutex)
{
    report_unlocking(mutex);
    REAL(g_mutex_unlock)(mutex);
}

void g_mutex_clear(GMutex *mutex)
{
    __tsan_mutex_destroy(mutex, 0);
    REAL(g_mutex_clear)(mutex);
}

void g_cond_wait(GCond *cond, GMutex *mutex)
{
    report_unlocking(mutex);
    REAL(g_cond_wait)(cond, mutex);
    report_locked(mutex);
}

gboolean g_cond_wait_until(GCond *cond, GMutex *mutex, gint64 end_time)
{
    gboolean signalled;

    report_unlocking(mutex);
    signalled = REAL(g_cond_wait_until)(cond, mutex, end_time);
    report_locked(mutex);
    return signalled;
}

/* ---- What is done once. GLib's macros look first, with an atomic load that the sanitizer sees ---- */

gboolean(g_once_init_enter)(volatile void *location)
{
    gboolean is_first = REAL(g_once_init_enter)(location);

    __tsan_acquire((gpointer)location);
    return is_first;
}

void(g_once_init_leave)(volatile void *location, gsize result)
{
    __tsan_release((gpointer)location);
    REAL(g_once_init_leave)(location, result);
}

typedef struct {
    GOnce *once;
    GThreadFunc func;
    gpointer arg;
} Once;

static gpointer run_once(gpointer data)
{
    const Once *once = data;
    gpointer result = once->func(once->arg);

    __tsan_release((gpointer)&once->once->status);
    return result;
}

gpointer g_once_impl(GOnce *once, GThreadFunc func, gpointer arg)
{
    gpointer result = REAL(g_once_impl)(once, run_once, &(Once){ once, func, arg });

    __tsan_acquire((gpointer)&once->status);
    return result;
}

/* ---- Queues. GLib allocates and frees their links under the queue's lock, so the reports go there too ---- */

static void lock_queue(GAsyncQueue *queue)
{
    g_async_queue_lock(queue);
    __tsan_acquire(queue);
}

static void unlock_queue(GAsyncQueue *queue)
{
    __tsan_release(queue);
    g_async_queue_unlock(queue);
}

void g_async_queue_push(GAsyncQueue *queue, gpointer data)
{
    lock_queue(queue);
    g_async_queue_push_unlocked(queue, data);
    unlock_queue(queue);
}

gpointer g_async_queue_try_pop(GAsyncQueue *queue)
{
    gpointer data;

    lock_queue(queue);
    data = g_async_queue_try_pop_unlocked(queue);
    unlock_queue(queue);
    return data;
}

/* GLib's own wait would take the lock again unseen. */
gpointer g_async_queue_pop(GAsyncQueue *queue)
{
    gpointer data;

    while (!(data = g_async_queue_try_pop(queue)))
        sched_yield();
    return data;
}

/* ---- Main contexts: an idle source hands work from one thread to another ---- */

void AnnotateIgnoreWritesBegin(const char *file, int line);
void AnnotateIgnoreWritesEnd(const char *file, int line);
void report_read(void *address) __asm__("__tsan_read1");
void report_write(void *address) __asm__("__tsan_write1");

typedef struct {
    GSource *source;
    GSourceFunc func;
    gpointer data;
} Handover;

static gboolean take_over(gpointer data)
{
    const Handover *handover = data;

    __tsan_acquire(handover->source);
    return handover->func(handover->data);
}

void g_source_set_callback(GSource *source, GSourceFunc func, gpointer data, GDestroyNotify notify)
{
    const Handover handover = { source, func, data };

    if (source->source_funcs == &g_idle_funcs && !notify)
        REAL(g_source_set_callback)(source, take_over, g_memdup2(&handover, sizeof handover), g_free);
    else
        REAL(g_source_set_callback)(source, func, data, notify);
}

/* In these three, GLib allocates and frees the context's lists under a lock of its own, and runs no code of ours. */
guint g_source_attach(GSource *source, GMainContext *context)
{
    guint id;

    __tsan_release(source);
    AnnotateIgnoreWritesBegin(__FILE__, __LINE__);
    id = REAL(g_source_attach)(source, context);
    AnnotateIgnoreWritesEnd(__FILE__, __LINE__);
    return id;
}

/* It takes the context's lock, so a context that another thread frees meanwhile is a race. */
void g_source_unref(GSource *source)
{
    if (source->context)
        report_read(source->context);
    AnnotateIgnoreWritesBegin(__FILE__, __LINE__);
    REAL(g_source_unref)(source);
    AnnotateIgnoreWritesEnd(__FILE__, __LINE__);
}

/* It also closes the descriptor by which GLib's signal thread wakes the context, once that thread is done with it. */
void g_main_context_unref(GMainContext *context)
{
    report_write(context);
    AnnotateIgnoreWritesBegin(__FILE__, __LINE__);
    REAL(g_main_context_unref)(context);
    AnnotateIgnoreWritesEnd(__FILE__, __LINE__);
}

/* ---- Reference counts: whoever frees a thing comes after all who let go of it ---- */

static _Thread_local GDestroyNotify clear_box;

static void acquire_and_clear(gpointer box)
{
    __tsan_acquire(box);
    if (clear_box)
        clear_box(box);
}

void g_atomic_rc_box_release_full(gpointer mem_block, GDestroyNotify clear_func)
{
    __tsan_release(mem_block);
    clear_box = clear_func;
    REAL(g_atomic_rc_box_release_full)(mem_block, acquire_and_clear);
}

/* It has no hook for the last reference, so the report and the count are made one step. */
void g_bytes_unref(GBytes *bytes)
{
    static gboolean busy;
    static _Thread_local guint depth;

    if (!bytes)
        return;
    while (depth == 0 && __atomic_exchange_n(&busy, TRUE, __ATOMIC_ACQUIRE))
        sched_yield();
    depth++;
    __tsan_acquire(bytes);
    __tsan_release(bytes);
    REAL(g_bytes_unref)(bytes);
    if (--depth == 0)
        __atomic_store_n(&busy, FALSE, __ATOMIC_RELEASE);
}

/* ---- Tables of strings that GLib keeps under locks of its own ---- */

static pthread_mutex_t quark_lock = PTHREAD_MUTEX_INITIALIZER, error_text_lock = PTHREAD_MUTEX_INITIALIZER;

#define UNDER_LOCK(lock, Result, name, Argument, argument)                                                             \
    Result name(Argument argument)                                                                                     \
    {                                                                                                                  \
        Result result;                                                                                                 \
                                                                                                                       \
        pthread_mutex_lock(&(lock));                                                                                   \
        result = REAL(name)(argument);                                                                                 \
        pthread_mutex_unlock(&(lock));                                                                                 \
        return result;                                                                                                 \
    }

UNDER_LOCK(quark_lock, const gchar *, g_intern_string, const gchar *, string)
UNDER_LOCK(quark_lock, GQuark, g_quark_from_string, const gchar *, string)
UNDER_LOCK(quark_lock, GQuark, g_quark_from_static_string, const gchar *, string)
UNDER_LOCK(error_text_lock, const gchar *, g_strerror, gint, errnum)

/* ---- What GLib allocates at its first use, and hands to other threads with an atomic of its own ---- */

/* Here it is made before there is a second thread. */
__attribute__((constructor)) static void use_first(void)
{
    g_autoptr(GDateTime) epoch = g_date_time_new_from_unix_utc(0);

    g_free(g_date_time_format(epoch, "%Y"));
    g_error_free(g_error_new_literal(G_FILE_ERROR, G_FILE_ERROR_FAILED, "each error takes a lock"));
    g_get_home_dir();
    g_get_host_name();
    g_get_tmp_dir();
    g_get_user_name();
}
