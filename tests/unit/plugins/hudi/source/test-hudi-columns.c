#include "xt-hudi-forge.h"

#define FIELDS(names) "set hoodie.table.partition.fields=" names "; "
#define GENERATOR(name) "set hoodie.table.keygenerator.class=org.apache.hudi.keygen." name "KeyGenerator; "
#define DAYS "set hoodie.keygen.timebased.output.dateformat=yyyy/MM/dd; "
#define UTC "set hoodie.keygen.timebased.timezone=UTC; "
#define DROPPED "set hoodie.datasource.write.drop.partition.columns=true; "
#define NONE "__HIVE_DEFAULT_PARTITION__"

typedef struct {
    const char *name, *settings, *folder, *rows, *given;
    const char *want; /* the partition, or part of the refusal */
    gboolean refused;
} FolderCase;

static const FolderCase folder_cases[] = {
    { "bare folders", FIELDS("v,ts"), "x/7", "a:7:x", NULL, "{identity(v)=x}{identity(ts)=7}" },
    { "escapes stay", FIELDS("v"), "v=a%2Fb", "a:7:a%2Fb", NULL, "{identity(v)=a%2Fb}" },
    { "URL encoding", FIELDS("v") "set hoodie.datasource.write.partitionpath.urlencode=true; ", "v=a%2Fb+c",
      "a:7:a/b+c", NULL, "{identity(v)=a/b+c}" },
    { "only nulls", FIELDS("v,ts"), NONE "/" NONE, "a:~:~", NULL, "{identity(v)=~}{identity(ts)=~}" },
    { "nulls and empty strings", FIELDS("v,ts"), NONE "/7", "a:7:~ b:7:", NULL, "{identity(v)=~}{identity(ts)=7}" },
    { "a value in the null folder", FIELDS("v,ts"), NONE "/7", "a:7:~ b:7:x", NULL, "{identity(ts)=7}" },
    { "the old default folder", FIELDS("v"), "default", "a:7:~", NULL, "" },
    { "a value that is called default", FIELDS("v"), "default", "a:7:default", NULL, "{identity(v)=default}" },
    { "a timestamp's own text", FIELDS("at"), "25200000000", "a:7:x", NULL, "" },
    { "days in UTC", FIELDS("at") GENERATOR("TimestampBased") DAYS UTC, "1970/01/02", "a:24:x b:47:x", NULL,
      "{day(at)=1}" },
    { "null lands in the first day", FIELDS("at") GENERATOR("TimestampBased") DAYS UTC, "1970/01/01", "a:1:x b:~:x",
      NULL, "" },
    { "days in the writer's zone", FIELDS("at") GENERATOR("TimestampBased") DAYS, "1970/01/02", "a:24:x", NULL, "" },
    { "days of a number", FIELDS("ts") GENERATOR("TimestampBased") DAYS UTC, "1970/01/01", "a:1:x", NULL, "" },
    { "a field after an unknown pattern", FIELDS("at:TIMESTAMP,v:SIMPLE") GENERATOR("Custom"), "1970/01/02/x", "a:24:x",
      NULL, "{identity(v)=x}" },
    { "a custom field that is not the value", FIELDS("ts,v") GENERATOR("Custom"), "1970/x", "a:24:x", NULL,
      "{identity(v)=x}" },
    { "a dropped column", FIELDS("city") DROPPED, "city=" NONE, "a:7:x", NULL, "{identity(city)=~}" },
    { "a given spec", FIELDS("at") GENERATOR("TimestampBased"), "1970-02", "a:800:x", "at:MONTH", "{month(at)=1}" },
    { "an empty spec", FIELDS("v"), "x", "a:7:x", "", "" },
    { "a given spec that does not fit", FIELDS("v"), "x", "a:7:x", "ts:VALUE", "x", TRUE },
    { "a given spec without a dropped column", FIELDS("city") DROPPED, "x", "a:7:x", "v:VALUE", "city:VALUE", TRUE },
};

static void test_folders(void **state)
{
    const FolderCase *c = *state;
    g_autofree char *path = g_strconcat(c->folder, "/f_0_1.parquet", NULL), *want = g_strconcat(path, c->want, NULL);
    g_autofree char *script = g_strdup_printf("%sbase %s %s; 1.commit %s", c->settings, path, c->rows, path);
    g_autoptr(XtForge) forge = xt_forge_new(script);

    forge->settings.partition_spec = c->given;
    xt_forge_expect(forge, c->refused ? c->want : want, c->refused ? XT_ERROR_REFUSED : XT_FORGE_OK);
}

#define AVRO(name)                                                                                                     \
    "{'type':'record','name':'r','fields':[{'name':'id','type':'string'},{'name':'" name "','type':'int'}]}"
#define MEMBER(id, name, type) "{'id':" id ",'name':'" name "','type':'" type "'}"
#define INTERNAL(version, second, third, fourth)                                                                       \
    "{'version_id':" version ",'fields':[" MEMBER("0", "id", "string") "," second "," third "," fourth "]}"
#define TS MEMBER("1", "ts", "long")
#define OLD_SCHEMA INTERNAL("0", TS, MEMBER("2", "v", "string"), MEMBER("3", "at", "timestamp"))
#define NEW_SCHEMA INTERNAL("3", TS, MEMBER("4", "v", "string"), MEMBER("2", "w", "string"))
/* Commit 3 renames v to w, adds another v, and drops at. */
#define EVOLVED                                                                                                        \
    "put .hoodie/.schema/3.schemacommit {'schemas':[" NEW_SCHEMA "," OLD_SCHEMA "]}; extra latest_schema=" NEW_SCHEMA  \
    "; extra schema={'type':'record','name':'r','fields':[{'name':'id','type':'string'},{'name':'ts','type':'long'},"  \
    "{'name':'w','type':['null','string']},{'name':'v','type':['null','string']}]}; 3.commit"

typedef struct {
    const char *name, *script;
    const char *want; /* NAME[#ID][<FORMER NAME], and -NAME for a dropped column */
} SchemaCase;

static const SchemaCase schema_cases[] = {
    { "of the table's creation", "set hoodie.table.create.schema=" AVRO("made"), "id made " },
    { "of the last commit that has one", "extra schema=" AVRO("new") "; 1.commit; extra schema='null'; 2.replacecommit",
      "id new " },
    { "not of a later compaction",
      "extra schema=" AVRO("new") "; 1.commit; extra schema=" AVRO("old") "; extra operation=COMPACT; 2.commit",
      "id new " },
    { "of a data file", "extra schema=; base f_0_1.parquet a:1:x; 1.commit f_0_1.parquet", "id ts v at " },
    { "with its history", "1.commit; " EVOLVED, "id#1 ts#2 w#3<v v#5 -at " },
};

static void test_schema(void **state)
{
    const SchemaCase *c = *state;
    g_autoptr(XtForge) forge = xt_forge_new(c->script);
    g_autoptr(XtSnapshot) snapshot = NULL;
    g_autoptr(GError) error = NULL;
    g_auto(XtBuffer) got = { 0 };
    const XtField *root;

    assert_ok(xt_forge_open(forge, &error), error);
    assert_ok(snapshot = xt_snapshot_load(forge->source, forge->source->token, &error), error);
    root = snapshot->table->schema->root;
    for (guint i = 0; i < root->child_count; i++) {
        const XtField *field = root->children[i];

        xt_buffer_put_text(&got, field->name);
        if (field->id != XT_NO_ID)
            xt_buffer_printf(&got, "#%d", field->id);
        for (guint n = 0; n < field->former_names->len; n++)
            xt_buffer_printf(&got, "<%s", (const char *)field->former_names->pdata[n]);
        xt_buffer_put_byte(&got, ' ');
    }
    for (guint i = 0; i < root->dropped->len; i++)
        xt_buffer_printf(&got, "-%s ", ((const XtField *)root->dropped->pdata[i])->name);
    assert_string_equal(xt_buffer_text(&got), c->want);
}

static void test_logs_follow_renames(void **state)
{
    g_autoptr(XtForge) forge = xt_forge_new(XT_FORGE_MERGE_ON_READ "log .f_1.log.1_0 1 a:1:renamed; "
                                                                   "1.deltacommit .f_1.log.1_0; " EVOLVED);

    xt_forge_expect(forge, "(a:1:renamed)", XT_FORGE_OK);
}

int main(void)
{
    const struct CMUnitTest tests[] = { cmocka_unit_test(test_logs_follow_renames) };

    return xt_test_run_cases(folder_cases, test_folders) + xt_test_run_cases(schema_cases, test_schema) +
           cmocka_run_group_tests(tests, NULL, NULL);
}
