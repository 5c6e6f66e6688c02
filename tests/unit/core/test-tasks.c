#include "xt-job-private.h"
#include "xt-test.h"

#define WIDTH 40

typedef struct {
    const char *name;
    guint threads;
} Case;

static const Case cases[] = { { "one thread", 1 }, { "two threads", 2 }, { "eight threads", 8 } };

typedef struct {
    XtJob *job;
    gint leaves, destroyed;
    gint fail_at;
} Counter;

static gboolean count_leaf(gsize index, gpointer data, GError **error)
{
    Counter *counter = data;

    return g_atomic_int_add(&counter->leaves, 1) + 1 != counter->fail_at ||
           xt_fail(error, XT_ERROR_IO, "a leaf failed");
}

static gboolean run_branch(gpointer data, GError **error)
{
    return xt_tasks_for_each(((Counter *)data)->job, XT_WORK_IO, WIDTH, count_leaf, data, error);
}

static void destroy_branch(gpointer data)
{
    g_atomic_int_inc(&((Counter *)data)->destroyed);
}

static gboolean run_tree(XtContext *context, Counter *counter, GError **error)
{
    g_autoptr(XtJob) job = xt_job_new(context, NULL, NULL, NULL);
    g_autoptr(XtTasks) tasks = xt_tasks_new(job, XT_WORK_CPU);

    counter->job = job;
    for (int i = 0; i < WIDTH; i++)
        xt_tasks_add(tasks, run_branch, counter, destroy_branch);
    return xt_tasks_wait(tasks, error);
}

static void test_nested_tasks_all_run(void **state)
{
    g_autoptr(XtContext) context = xt_context_new(((const Case *)*state)->threads);
    g_autoptr(GError) error = NULL;
    Counter counter = { 0 };

    assert_ok(run_tree(context, &counter, &error), error);
    assert_true(counter.leaves == WIDTH * WIDTH && counter.destroyed == WIDTH);
}

static void test_a_failure_is_reported_and_frees_all(void **state)
{
    g_autoptr(XtContext) context = xt_context_new(((const Case *)*state)->threads);
    g_autoptr(GError) error = NULL;
    Counter counter = { .fail_at = 3 };

    assert_false(run_tree(context, &counter, &error));
    assert_error(error, XT_ERROR_IO, "a leaf failed");
    assert_true(counter.leaves < WIDTH * WIDTH || xt_context_threads(context) > 1);
    assert_int_equal(counter.destroyed, WIDTH);
}

static void test_cancelling_stops_tasks(void **state)
{
    g_autoptr(XtContext) context = xt_context_new(((const Case *)*state)->threads);
    g_autoptr(GError) error = NULL;
    Counter counter = { 0 };

    xt_context_cancel(context);
    assert_false(run_tree(context, &counter, &error));
    assert_error(error, XT_ERROR_CANCELLED, "cancelled");
    assert_int_equal(counter.leaves, 0);
}

int main(void)
{
    return xt_test_run_cases(cases, test_nested_tasks_all_run) +
           xt_test_run_cases(cases, test_a_failure_is_reported_and_frees_all) +
           xt_test_run_cases(cases, test_cancelling_stops_tasks);
}
