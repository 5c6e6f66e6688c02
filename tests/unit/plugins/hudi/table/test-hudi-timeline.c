#include "xt-hudi-timeline.h"
#include "xt-job-private.h"
#include "xt-test.h"

typedef struct {
    const char *name;
    const char *files;
    const char *want; /* TIME[_COMPLETION]:PLANNED>ACTION:STATE */
    const char *start;
} TimelineCase;

static const TimelineCase timeline_cases[] = {
    { "nothing", "hoodie.properties 1.commit.tmp 1.unknown _1.commit", "", NULL },
    { "furthest states", "1.commit.requested 1.inflight 1.commit 2.commit.requested 2.inflight 3.clean.requested",
      "1:commit>commit:2 2:commit>commit:1 3:clean>clean:0 ", "1" },
    { "a compaction completes as a commit", "1.compaction.requested 1.compaction.inflight 1.commit",
      "1:compaction>commit:2 ", "1" },
    { "completion times", "1.clustering.requested 1_9.replacecommit 1001_5.deltacommit",
      "1_9:clustering>replacecommit:2 1001_5:deltacommit>deltacommit:2 ", "1" },
    { "a savepoint holds a commit back", "1.commit 1.savepoint 4.clean 5.commit",
      "1:commit>commit:2 1:savepoint>savepoint:2 4:clean>clean:2 5:commit>commit:2 ", "5" },
};

static void test_timeline(void **state)
{
    const TimelineCase *c = *state;
    g_autoptr(XtTestFolder) folder = xt_test_folder_new();
    g_autoptr(XtContext) context = xt_context_new(1);
    g_autoptr(XtJob) job = xt_job_new(context, NULL, NULL, NULL);
    g_auto(GStrv) files = g_strsplit(c->files, " ", -1);
    g_autoptr(XtHudiTimeline) timeline = NULL;
    g_autoptr(GError) error = NULL;
    g_auto(XtBuffer) got = { 0 };

    for (gsize i = 0; files[i]; i++)
        xt_test_write(folder, files[i], xt_view_of(""));
    timeline = xt_hudi_timeline_read(job, folder, &(XtHudiConfig){ .timeline = "." }, XT_LIST_NAMES, &error);
    assert_ok(timeline, error);
    for (gsize i = 0; i < timeline->count; i++) {
        const XtHudiInstant *instant = &timeline->instants[i];

        xt_buffer_printf(&got, "%s%s%s:%s>%s:%d ", instant->time, instant->completion_time ? "_" : "",
                         instant->completion_time ? instant->completion_time : "",
                         xt_hudi_action_name(instant->planned_action), xt_hudi_action_name(instant->action),
                         instant->state);
        if (instant->action != XT_HUDI_SAVEPOINT)
            assert_ptr_equal(xt_hudi_timeline_find(timeline, xt_view_of(instant->time)), instant);
    }
    assert_string_equal(xt_buffer_text(&got), c->want);
    assert_null(xt_hudi_timeline_find(timeline, xt_view_of("10")));
    assert_int_equal(g_strcmp0(xt_hudi_timeline_start(timeline), c->start), 0);
}

typedef struct {
    const char *name;
    gint64 ms; /* -1: no time */
} TimeCase;

static const TimeCase time_cases[] = {
    { "20240501101530120", 1714558530120 },
    { "20240501101530", 1714558530999 },
    { "20240501101530120001", 1714558530120 },
    { "00000000000000010", -1 },
    { "20240501241530120", -1 },
    { "001", -1 },
};

static void test_time(void **state)
{
    const TimeCase *c = *state;
    g_auto(XtBuffer) text = { 0 };
    gint64 ms = -1;

    assert_int_equal(xt_hudi_time_parse(xt_view_of(c->name), &ms), c->ms >= 0);
    assert_int_equal(ms, c->ms);
    if (ms >= 0 && strlen(c->name) == 17) {
        xt_hudi_time_put(&text, ms);
        assert_view(xt_buffer_view(&text), c->name);
    }
}

int main(void)
{
    return xt_test_run_cases(timeline_cases, test_timeline) + xt_test_run_cases(time_cases, test_time);
}
