#include "xt-hudi-forge.h"

#define MOR XT_FORGE_MERGE_ON_READ
#define FIRST "1.commit a/f_0_1.parquet b/g_0_1.parquet"
#define LOGGED                                                                                                         \
    MOR "base f_0_1.parquet a:1:x b:1:x; 1.deltacommit f_0_1.parquet; log .f_1.log.1_0 2 a:2:y; 2.deltacommit"

typedef struct {
    const char *name, *synced, *then;
    const char *want; /* each commit's changes, followed by |; or the reason for a full sync */
    gboolean replans;
} Case;

static const Case cases[] = {
    { "an update and an insert", FIRST, "2.commit a/f_0_2.parquet<1; 3.commit c/h_0_3.parquet",
      "-a/f_0_1.parquet a/f_0_2.parquet|c/h_0_3.parquet|" },
    { "an overwrite that adds elsewhere", FIRST, "2.replacecommit c/h_0_2.parquet -a/f",
      "-a/f_0_1.parquet c/h_0_2.parquet|" },
    { "clustering", FIRST, "extra operation=CLUSTER; 2.replacecommit a/h_0_2.parquet -a/f",
      "-a/f_0_1.parquet a/h_0_2.parquet compact|" },
    { "a clean alone", FIRST, "2.clean", "|" },
    { "a clean goes with the commit before it", FIRST, "2.commit h_0_2.parquet; 3.clean", "h_0_2.parquet|" },
    { "a late commit", FIRST "; 2.inflight; 3.commit i_0_3.parquet", "2.commit h_0_2.parquet", "h_0_2.parquet|" },
    { "the order of completion by file times", FIRST,
      "2.inflight; 3.inflight; 3.commit i_0_3.parquet; 2.commit h_0_2.parquet", "i_0_3.parquet|h_0_2.parquet|" },
    { "file times that a copy has shuffled", FIRST,
      "3.inflight; 3.commit i_0_3.parquet; 2.inflight; 2.commit h_0_2.parquet", "h_0_2.parquet|i_0_3.parquet|" },
    { "the order of completion by names", XT_FORGE_LAYOUT_2 "1_1.commit",
      "2_5.commit h_0_2.parquet; 3_4.commit i_0_3.parquet", "i_0_3.parquet|h_0_2.parquet|" },
    { "a failed write is rolled back", FIRST "; 2.inflight; 3.commit", "rm .hoodie/2.inflight; 4.rollback", "|" },
    { "older commits are archived", FIRST "; 2.commit; 3.commit", "rm .hoodie/1.commit; 4.commit a/f_0_4.parquet<1",
      "-a/f_0_1.parquet a/f_0_4.parquet|" },
    { "an upgrade", FIRST, "rm .hoodie/1.commit; " XT_FORGE_LAYOUT_2 "1_1.commit; 2_2.commit h_0_2.parquet",
      "h_0_2.parquet|" },
    { "a log changes only its rows", LOGGED, "log .f_1.log.1_0 3 a:3:z; 3.deltacommit .f_1.log.1_0",
      "(a:3:z) -(a:2:y)|" },
    { "a log changes only the mask", LOGGED, "delete .f_1.log.2_0 3 b; 3.deltacommit .f_1.log.2_0",
      "-f_0_1.parquetx0|" },
    { "a compaction", LOGGED, "extra operation=COMPACT; 3.compaction.requested; 3.commit f_0_3.parquet<1",
      "-(a:2:y) -f_0_1.parquetx0 f_0_3.parquet compact|" },

    { "the synced commit is archived", FIRST, "rm .hoodie/1.commit; 3.commit", "instant 1 was archived", TRUE },
    { "a pending write may be archived", FIRST "; 2.inflight; 3.commit", "rm .hoodie/1.commit; rm .hoodie/2.inflight",
      "instant 2 was archived", TRUE },
    { "a sync's target", "extra XTABLE_METADATA={}; 1.replacecommit", "2.replacecommit", "a sync's target", TRUE },
    { "an empty commit file", FIRST, "put a/h_0_2.parquet; put .hoodie/2.commit", "commit 2 is empty", TRUE },
    { "a restore", FIRST "; 2.commit", "rm .hoodie/2.commit; 3.restore; 4.commit", "commit 2 was rolled back", TRUE },
    { "an earlier commit is undone", FIRST "; 2.commit; 3.commit", "rm .hoodie/2.commit", "not those", TRUE },
    { "a commit slips in unannounced", FIRST "; 3.commit", "2.commit h_0_2.parquet", "not those", TRUE },
    { "the superseded file is cleaned", FIRST, "2.commit a/f_0_2.parquet<1; rm a/f_0_1.parquet; 3.clean",
      "have been cleaned", TRUE },
    { "the replaced group is cleaned", FIRST, "2.replacecommit -a/f; rm a/f_0_1.parquet; 3.clean", "have been cleaned",
      TRUE },
    { "the added file is cleaned", FIRST, "2.commit h_0_2.parquet; 3.commit h_0_3.parquet<2; rm h_0_2.parquet",
      "h_0_2.parquet is missing", TRUE },
    { "a savepoint hides what is cleaned", FIRST "; 1.savepoint; 2.commit a/f_0_2.parquet<1",
      "3.replacecommit -a/f; rm a/f_0_2.parquet; 4.clean", "clean 4 may have deleted", TRUE },
};

static gboolean replay(XtForge *forge, const char *since, XtBuffer *out, GError **error)
{
    g_autoptr(GPtrArray) tokens = g_ptr_array_new_with_free_func(g_free);

    if (!xt_source_format(forge->source)->source.history(forge->source, since, 100, tokens, error))
        return FALSE;
    assert_string_equal(tokens->pdata[tokens->len - 1], forge->source->token);
    for (guint i = 0; i < tokens->len; i++) {
        g_autofree char *changes = xt_forge_describe(forge, tokens->pdata[i], TRUE, error);

        if (!changes)
            return FALSE;
        xt_buffer_printf(out, "%s|", changes);
    }
    return TRUE;
}

static char *take_token(XtForge *forge)
{
    g_autoptr(GError) error = NULL;

    assert_ok(xt_forge_open(forge, &error), error);
    return g_strdup(forge->source->token);
}

static void test_replay(void **state)
{
    const Case *c = *state;
    g_autoptr(XtForge) forge = xt_forge_new(c->synced);
    g_autofree char *since = take_token(forge), *newest = NULL;
    g_autoptr(GError) error = NULL;
    g_auto(XtBuffer) got = { 0 };
    gboolean replayed;

    xt_forge_run(forge, c->then);
    newest = take_token(forge);
    assert_string_not_equal(since, newest);
    replayed = replay(forge, since, &got, &error);
    if (c->replans) {
        assert_error(error, XT_ERROR_REPLAN, c->want);
        return;
    }
    assert_ok(replayed, error);
    assert_string_equal(xt_buffer_text(&got), c->want);
}

static void test_older_version(void **state)
{
    g_autoptr(XtForge) forge = xt_forge_new(LOGGED);
    g_autofree char *token = take_token(forge), *files = NULL;
    g_autoptr(GError) error = NULL;

    xt_forge_run(forge, "log .f_1.log.1_0 3 b:3:z; 3.deltacommit; 4.commit f_0_4.parquet<1");
    assert_ok(xt_forge_open(forge, &error) && (files = xt_forge_describe(forge, token, FALSE, &error)), error);
    assert_string_equal(files, "(a:2:y) f_0_1.parquetx0");
    xt_forge_run(forge, "5.clean.requested");
    assert_ok(xt_forge_open(forge, &error), error);
    assert_null(xt_forge_describe(forge, token, FALSE, &error));
    assert_error(error, XT_ERROR_NOT_FOUND, "clean 5");
}

static void test_watermark(void **state)
{
    g_autoptr(XtForge) forge = xt_forge_new("20240501101530120.commit; 20240501101531000.inflight; "
                                            "20240501101532000.clean; 20240501101533000.inflight");
    g_autofree char *token = take_token(forge);
    g_autoptr(GError) error = NULL;
    g_autoptr(XtSnapshot) snapshot = xt_snapshot_load(forge->source, token, &error);

    assert_ok(snapshot, error);
    assert_string_equal(snapshot->version, "20240501101532000");
    assert_int_equal(snapshot->time_ms, 1714558532000);
    assert_int_equal(snapshot->pending_ms->len, 1);
    assert_int_equal(g_array_index(snapshot->pending_ms, gint64, 0), 1714558531000);
}

int main(void)
{
    const struct CMUnitTest tests[] = { cmocka_unit_test(test_older_version), cmocka_unit_test(test_watermark) };

    return xt_test_run_cases(cases, test_replay) + cmocka_run_group_tests(tests, NULL, NULL);
}
