#include "xt-hudi-forge.h"

#define PAYLOAD(name) "set hoodie.compaction.payload.class=org.apache.hudi.common.model." name "; "
#define MODE(name) XT_FORGE_LAYOUT_2 "set hoodie.record.merge.mode=" name "; "
#define LOG "log .f_1.log.1_0 "
#define DELETE "delete .f_1.log.1_0 "

/* The base file holds a:5:x and b:5:x, and instants 1 to 3 are complete. */
typedef struct {
    const char *name, *settings, *logs, *want;
    gint code;
} Case;

static const Case cases[] = {
    { "0.x: a log beats the base row", "", LOG "2 a:1:y", "(a:1:y) f_0_1.parquetx0" },
    { "0.x: the ordering value decides between logs", "", LOG "2 a:3:y; " LOG "3 a:2:z", "(a:3:y) f_0_1.parquetx0" },
    { "1.x on version 6: the last log wins", "set hoodie.timeline.history.path=history; ",
      LOG "2 a:3:y; " LOG "3 a:2:z", "(a:2:z) f_0_1.parquetx0" },
    { "event time", MODE("EVENT_TIME_ORDERING"), LOG "2 a:4:old b:5:tie c:0:new", "(b:5:tie,c:0:new) f_0_1.parquetx1" },
    { "1.x: deletes keep their order", MODE("EVENT_TIME_ORDERING"), DELETE "2 a:4 b:7; " LOG "3 b:6:y",
      "f_0_1.parquetx1" },
    { "1.x: a delete without an ordering value", MODE("EVENT_TIME_ORDERING"), LOG "2 a:9:y; " DELETE "3 a",
      "f_0_1.parquetx0" },
    { "1.x: a later delete does not weaken it", MODE("EVENT_TIME_ORDERING"), DELETE "2 a; " DELETE "3 a:1",
      "f_0_1.parquetx0" },
    { "1.x: with a payload, any delete wins", XT_FORGE_LAYOUT_2 PAYLOAD("PartialUpdateAvroPayload"),
      LOG "2 a:9:y; " DELETE "3 a:1", "f_0_1.parquetx0" },
    { "0.x: a delete beats the base row, and loses to later writes", PAYLOAD("DefaultHoodieRecordPayload"),
      DELETE "2 a:4 b:7; " LOG "3 b:6:y", "(b:6:y)" },
    { "0.x: a delete loses to an earlier number", "", LOG "2 a:9:y; " DELETE "3 a:7", "(a:9:y) f_0_1.parquetx0" },
    { "0.x: but not to a string", "set hoodie.table.precombine.field=v; ", LOG "2 a:9:y; " DELETE "3 a:7",
      "f_0_1.parquetx0" },
    { "partial update", PAYLOAD("PartialUpdateAvroPayload"), LOG "2 a:6:~ c:2:~; " LOG "3 c:1:late",
      "(a:6:x,c:2:late) f_0_1.parquetx0" },
    { "non-defaults", PAYLOAD("OverwriteNonDefaultsWithLatestAvroPayload"), LOG "2 a:1:~", "(a:1:x) f_0_1.parquetx0" },
    { "a partial block sets null too", MODE("COMMIT_TIME_ORDERING"), "partial .f_1.log.1_0 2 b::~",
      "(b:5:~) f_0_1.parquetx1" },
    { "a block that is not committed", "", LOG "4 a:9:y", "f_0_1.parquet" },
    { "a rollback, and another attempt", "", LOG "2 a:9:y; rollback .f_1.log.1_0 2; " LOG "2 b:9:z",
      "(b:9:z) f_0_1.parquetx1" },
    { "a log compaction stands where its blocks stood", MODE("COMMIT_TIME_ORDERING"),
      LOG "1 a:1:old c:1:old; " LOG "3 a:3:later; " LOG "2<1 a:1:merged d:1:merged",
      "(a:3:later,d:1:merged) f_0_1.parquetx0" },
    { "torn bytes before a block", "", "put .f_1.log.1_0 #HUDI#torn; " LOG "2 a:9:y", "(a:9:y) f_0_1.parquetx0" },
    { "0.x: the first of two base rows", "", "base f_0_1.parquet a:5:x a:5:x; " LOG "2 a:9:y",
      "(a:9:y) f_0_1.parquetx0" },
    { "an unknown payload with dead logs", PAYLOAD("Mine"), LOG "4 a:9:y", "f_0_1.parquet" },

    { "an unknown payload", PAYLOAD("Mine"), LOG "2 a:9:y", "Mine can merge its logs; run a compaction",
      XT_ERROR_REFUSED },
    { "an unknown merger", "set hoodie.record.merge.strategy.id=7; ", LOG "2 a:9:y", "strategy 7", XT_ERROR_REFUSED },
    { "a delete marker", MODE("COMMIT_TIME_ORDERING") "set hoodie.record.merge.property.marker=D; ", LOG "2 a:9:y",
      "property.marker", XT_ERROR_REFUSED },
    { "a compound key without meta columns", "set hoodie.table.recordkey.fields=id,v; ", LOG "2 a:9:y", "one string",
      XT_ERROR_REFUSED },
    { "no ordering value", MODE("EVENT_TIME_ORDERING"), LOG "2 a:~:y", "ordering column \"ts\"", XT_ERROR_REFUSED },
    { "1.x: two base rows", MODE("COMMIT_TIME_ORDERING"), "base f_0_1.parquet a:5:x a:5:x; " LOG "2 a:9:y",
      "several rows", XT_ERROR_REFUSED },
    { "a changed type",
      "extra schema={'type':'record','name':'r','fields':[{'name':'id','type':'string'},"
      "{'name':'ts','type':'string'}]}; ",
      LOG "2 a:9:y", "\"ts\" is stored as long", XT_ERROR_REFUSED },
};

static XtForge *lay_out(const char *settings, const char *logs)
{
    XtForge *forge = xt_forge_new(XT_FORGE_MERGE_ON_READ);

    xt_forge_run(forge, settings);
    xt_forge_run(forge, "base f_0_1.parquet a:5:x b:5:x; 1.deltacommit f_0_1.parquet; 2.deltacommit; 3.deltacommit");
    xt_forge_run(forge, logs);
    return forge;
}

static void test_merge(void **state)
{
    const Case *c = *state;
    g_autoptr(XtForge) forge = lay_out(c->settings, c->logs);

    xt_forge_expect(forge, c->want, c->code);
}

static void test_read_optimized(void **state)
{
    g_autoptr(XtForge) forge = lay_out(PAYLOAD("Mine"), LOG "2 a:9:y");

    forge->settings.read_optimized = TRUE;
    xt_forge_expect(forge, "f_0_1.parquet", XT_FORGE_OK);
}

static void test_damaged_bytes(void **state)
{
    g_autoptr(XtForge) forge = lay_out(MODE("EVENT_TIME_ORDERING"), LOG "2 a:9:y c:1:~; " DELETE "3 b:7 c");
    g_autofree char *path = g_build_filename(forge->folder, ".f_1.log.1_0", NULL), *log = NULL;
    guint failures = 0;
    gsize size;

    assert_true(g_file_get_contents(path, &log, &size, NULL) && xt_forge_open(forge, NULL));
    for (gsize i = 0; i < size; i++) {
        g_autoptr(GError) error = NULL;
        g_autofree char *files = NULL;

        log[i] ^= 0x41;
        assert_true(g_file_set_contents_full(path, log, (gssize)size, G_FILE_SET_CONTENTS_NONE, 0600, NULL));
        log[i] ^= 0x41;
        files = xt_forge_describe(forge, forge->source->token, FALSE, &error);
        if (files)
            continue;
        assert_true(xt_error_is(error, XT_ERROR_CORRUPT) || xt_error_is(error, XT_ERROR_REFUSED));
        failures++;
    }
    assert_true(failures > size / 4);
}

int main(void)
{
    const struct CMUnitTest tests[] = { cmocka_unit_test(test_read_optimized), cmocka_unit_test(test_damaged_bytes) };

    return xt_test_run_cases(cases, test_merge) + cmocka_run_group_tests(tests, NULL, NULL);
}
