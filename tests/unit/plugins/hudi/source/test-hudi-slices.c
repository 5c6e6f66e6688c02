#include "xt-hudi-forge.h"

#define MOR XT_FORGE_MERGE_ON_READ
#define NEW XT_FORGE_LAYOUT_2
#define BASE_1 "base f_0_1.parquet a:1:x b:1:x; "

typedef struct {
    const char *name, *script, *want;
    gint code;
} Case;

static const Case cases[] = {
    { "the newest base file of each group", "1.commit a/f_0_1.parquet b/f_0_1.parquet; 2.commit a/f_0_2.parquet<1",
      "a/f_0_2.parquet b/f_0_1.parquet" },
    { "pending and rolled-back writes",
      "1.commit f_0_1.parquet; 2.inflight f_0_2.parquet g_0_2.parquet; put h_0_3.parquet; 4.commit i_0_4.parquet",
      "f_0_1.parquet i_0_4.parquet" },
    { "a first write that is still pending", "1.inflight f_0_1.parquet; 2.commit g_0_2.parquet", "g_0_2.parquet" },
    { "archived commits", "put f_0_1.parquet; put f_0_2.parquet; 5.commit g_0_5.parquet",
      "f_0_2.parquet g_0_5.parquet" },
    { "archived beyond a savepoint",
      "1.commit f_0_1.parquet g_0_1.parquet; 1.savepoint; put f_0_2.parquet; rm g_0_1.parquet; 5.commit",
      "f_0_2.parquet" },
    { "replaced groups", "1.commit a/f_0_1.parquet b/f_0_1.parquet; 2.replacecommit a/g_0_2.parquet -a/f",
      "a/g_0_2.parquet b/f_0_1.parquet" },
    { "pending clustering", "1.commit f_0_1.parquet; 2.replacecommit.inflight g_0_2.parquet -f", "f_0_1.parquet" },
    { "the commit says which attempt counts",
      "put f_0_1.parquet longer; put f_2_1.parquet longer; put g_0_1.parquet; 1.commit f_1_1.parquet",
      "f_1_1.parquet" },
    { "of archived attempts, the longest", "put f_0_1.parquet whole; put f_1_1.parquet cut; 2.commit g_0_2.parquet",
      "f_0_1.parquet g_0_2.parquet" },
    { "other files are no data",
      "set hoodie.table.partition.fields=none; 5.commit a/f_0_5.parquet; put unmarked/g_0_1.parquet; "
      "put a/part-0.parquet; put a/g_0_1.crc; put _xtkit/.hoodie_partition_metadata; put _xtkit/g_0_1.parquet; "
      "put t/.hoodie/x; put t/.hoodie_partition_metadata; put t/g_0_1.parquet",
      "a/f_0_5.parquet" },
    { "only the backup of the properties",
      "1.commit f_0_1.parquet; put .hoodie/hoodie.properties.backup hoodie.table.name=t; rm .hoodie/hoodie.properties",
      "f_0_1.parquet" },
    { "a cleaned file is not missed", "1.commit f_0_1.parquet; 2.commit f_0_2.parquet<1; rm f_0_1.parquet",
      "f_0_2.parquet" },

    { "compacted logs", MOR "1.deltacommit f_0_1.parquet; 2.deltacommit .f_1.log.1_0; 3.commit f_0_3.parquet<1",
      "f_0_3.parquet" },
    { "change data", MOR "1.deltacommit f_0_1.parquet .f_1.log.1_0.cdc", "f_0_1.parquet" },
    { "logs around a pending compaction",
      MOR BASE_1 "1.deltacommit f_0_1.parquet; log .f_1.log.1_0 2 a:2:y; 2.deltacommit .f_1.log.1_0; "
                 "3.compaction.inflight f_0_3.parquet; log .f_3.log.1_0 4 c:4:z; 4.deltacommit .f_3.log.1_0",
      "(a:2:y,c:4:z) f_0_1.parquetx0" },
    { "logs in the order of their versions",
      MOR "log .f_1.log.10_0 2 a:1:new; log .f_1.log.9_0 1 a:1:old; 1.deltacommit .f_1.log.9_0; 2.deltacommit",
      "(a:1:new)" },
    { "a log that completed after a compaction began",
      NEW MOR "base f_0_4.parquet a:1:x b:1:x; log .f_2.log.1_0 2 a:2:late; log .f_3.log.1_0 3 b:3:compacted; "
              "2_5.deltacommit .f_2.log.1_0; 3_3.deltacommit .f_3.log.1_0; 4_6.commit f_0_4.parquet",
      "(a:2:late) f_0_4.parquetx0" },
    { "the same once it is archived",
      NEW MOR "base f_0_4.parquet a:1:x b:1:x; log .f_2.log.1_0 2 a:2:late; log .f_3.log.1_0 3 b:3:compacted; "
              "history .hoodie/timeline/history/2_2_0.parquet 2 5; history .hoodie/timeline/history/3_3_0.parquet 3 3; "
              "4_6.commit f_0_4.parquet",
      "(a:2:late) f_0_4.parquetx0" },

    { "a missing base file", "1.commit f_0_1.parquet; 2.commit f_0_2.parquet<1; rm f_0_2.parquet",
      "f_0_2.parquet is missing, though commit 2 wrote it", XT_ERROR_NOT_FOUND },
    { "a missing folder", "1.commit a/f_0_1.parquet; rm a/f_0_1.parquet; rm a/.hoodie_partition_metadata; rm a",
      "a/f_0_1.parquet is missing", XT_ERROR_NOT_FOUND },
    { "a missing log", MOR "1.deltacommit f_0_1.parquet; 2.deltacommit .f_1.log.1_0; rm .f_1.log.1_0",
      ".f_1.log.1_0 is missing", XT_ERROR_NOT_FOUND },
    { "a damaged log", MOR BASE_1 "1.deltacommit f_0_1.parquet; 2.deltacommit .f_1.log.1_0",
      "lacks what commit 2 wrote", XT_ERROR_CORRUPT },
    { "a damaged commit", "put .hoodie/1.commit {'partitionToWriteStats':{; 2.commit", "1.commit", XT_ERROR_CORRUPT },
    { "an empty replacecommit", "1.commit; put .hoodie/2.replacecommit", "2.replacecommit is empty", XT_ERROR_CORRUPT },
    { "a partition outside the table",
      "put .hoodie/1.commit {'partitionToWriteStats':{'../x':[{'path':'f_0_1.parquet'}]}}; 2.commit", "no plain path",
      XT_ERROR_CORRUPT },
    { "a synced table without its metadata table", "extra XTABLE_METADATA={}; 1.replacecommit", "missing or behind",
      XT_ERROR_CORRUPT },
    { "no table", "rm .hoodie/hoodie.properties", "is no Hudi table", XT_ERROR_NOT_FOUND },
    { "no schema", "", "no schema yet", XT_ERROR_REFUSED },
    { "a bootstrapped table", "set hoodie.bootstrap.base.path=/old", "bootstrapped", XT_ERROR_REFUSED },
    { "HFile base files", "set hoodie.table.base.file.format=HFILE", "HFILE", XT_ERROR_REFUSED },
};

static void test_live_files(void **state)
{
    const Case *c = *state;
    g_autoptr(XtForge) forge = xt_forge_new(c->script);

    xt_forge_expect(forge, c->want, c->code);
}

int main(void)
{
    return xt_test_run_cases(cases, test_live_files);
}
