#include "xt-iceberg-head.h"
#include "xt-iceberg-table.h"
#include "xt-iceberg-test.h"
#include "xt-job-private.h"

/* ---- Metadata that is no good ---- */

#define ONE_COLUMN SCHEMA(9, FIELD(1, "a", "int"))
#define OF_TYPE(type) TABLE(SCHEMA(9, FIELD(1, "a", type)), NO_PARTITIONS)

typedef struct {
    const char *name, *json;
    XtError code;
    const char *message;
} BadCase;

static const BadCase bad_cases[] = {
    { "cut short", "{'format-version':2,'sch", XT_ERROR_CORRUPT, "v1.metadata.json" },
    { "a later format", "{'format-version':4}", XT_ERROR_REFUSED, "version 4" },
    { "no schemas", "{'format-version':2}", XT_ERROR_CORRUPT, "schemas" },
    { "no current schema", TABLE(SCHEMA(1, ""), NO_PARTITIONS), XT_ERROR_CORRUPT, "current schema, 9" },
    { "no current snapshot", TABLE(ONE_COLUMN, NO_PARTITIONS ",'current-snapshot-id':7"), XT_ERROR_CORRUPT,
      "current snapshot, 7" },
    { "a snapshot id as text", TABLE(ONE_COLUMN, NO_PARTITIONS ",'current-snapshot-id':'x'"), XT_ERROR_CORRUPT,
      "current-snapshot-id" },
    { "no default spec", TABLE(ONE_COLUMN, "'default-spec-id':1,'partition-specs':[]"), XT_ERROR_CORRUPT, "spec 1" },
    { "one id twice", TABLE(SCHEMA(9, FIELD(1, "a", "int") "," FIELD(1, "b", "int")), NO_PARTITIONS), XT_ERROR_CORRUPT,
      "v1.metadata.json" },
    { "variant", OF_TYPE("variant"), XT_ERROR_REFUSED, "column a has the type variant" },
    { "nanoseconds", OF_TYPE("timestamp_ns"), XT_ERROR_REFUSED, "timestamp_ns" },
    { "too many digits", OF_TYPE("decimal(39, 0)"), XT_ERROR_CORRUPT, "v1.metadata.json" },
    { "a broken name mapping", TABLE(ONE_COLUMN, NO_PARTITIONS ",'properties':{'schema.name-mapping.default':'{}'}"),
      XT_ERROR_CORRUPT, "schema.name-mapping.default" },
};

static XtTable *table_of(const char *json, GError **error)
{
    g_autoptr(XtIcebergMetadata) metadata = metadata_of(json, error);
    g_autoptr(XtTable) table = metadata ? xt_iceberg_table_new(metadata, metadata->schema_id, error) : NULL;
    g_autoptr(GPtrArray) specs = table ? xt_iceberg_table_add_specs(table, metadata, metadata->spec_id, error) : NULL;

    return specs ? g_steal_pointer(&table) : NULL;
}

static void test_bad(void **state)
{
    const BadCase *c = *state;
    g_autoptr(GError) error = NULL;
    g_autoptr(XtTable) table = table_of(c->json, &error);

    assert_null(table);
    assert_error(error, c->code, c->message);
}

/* ---- What a table says of its fields ---- */

#define PARTITION(source, transform)                                                                                   \
    "{'name':'p" #source transform "','transform':'" transform "','source-id':" #source "}"
#define SPEC(fields) "'default-spec-id':0,'partition-specs':[{'spec-id':0,'fields':[" fields "]}]"

typedef struct {
    const char *name, *json, *want;
} TableCase;

static const TableCase table_cases[] = {
    { "format 1", "{'format-version':1,'schema':" ONE_COLUMN ",'partition-spec':[" PARTITION(1, "bucket[4]") "]}",
      "a by bucket" },
    { "renamed", TABLE(SCHEMA(0, FIELD(1, "x", "int")) "," ONE_COLUMN, NO_PARTITIONS), "a was x" },
    { "dropped, of a type that we lack",
      TABLE(SCHEMA(0, FIELD(1, "a", "int") "," FIELD(2, "v", "variant")) "," ONE_COLUMN, NO_PARTITIONS), "a -v" },
    { "dropped and added again", TABLE(SCHEMA(0, FIELD(2, "a", "int")) "," ONE_COLUMN, NO_PARTITIONS), "a -a" },
    { "mapped",
      TABLE(ONE_COLUMN,
            NO_PARTITIONS ",'properties':{'schema.name-mapping.default':'[{\\'field-id\\':1,\\'names\\':[\\'b\\']}]'}"),
      "a as b" },
    { "a default",
      TABLE(SCHEMA(9, "{'id':1,'name':'a','required':true,'type':'int','initial-default':3}"), NO_PARTITIONS),
      "a default" },
    { "void, unknown and orphaned partition fields",
      TABLE(ONE_COLUMN, SPEC(PARTITION(1, "void") "," PARTITION(1, "zorder") "," PARTITION(5, "identity") "," PARTITION(
                            1, "truncate[10]"))),
      "a by truncate" },
};

static void put_names(XtBuffer *out, const char *word, const GPtrArray *names)
{
    for (guint i = 0; i < names->len; i++)
        xt_buffer_printf(out, " %s %s", word, (const char *)names->pdata[i]);
}

static void test_table(void **state)
{
    const TableCase *c = *state;
    g_autoptr(GError) error = NULL;
    g_autoptr(XtTable) table = table_of(c->json, &error);
    g_auto(XtBuffer) got = { 0 };
    const XtField *field;

    assert_ok(table, error);
    field = table->schema->fields[0];
    xt_buffer_printf(&got, "%s%s", field->name, field->has_default ? " default" : "");
    put_names(&got, "was", field->former_names);
    put_names(&got, "as", field->stored_names);
    for (guint i = 0; i < field->parent->dropped->len; i++)
        xt_buffer_printf(&got, " -%s", ((const XtField *)field->parent->dropped->pdata[i])->name);
    for (guint i = 0; i < table->spec->count; i++)
        xt_buffer_printf(&got, " by %s", xt_transform_name(table->spec->fields[i].transform));
    assert_view(xt_buffer_view(&got), c->want);
}

/* ---- Which file is current ---- */

#define UPDATED_AT TABLE(ONE_COLUMN, NO_PARTITIONS ",'last-updated-ms':%u")

typedef struct {
    const char *name, *hint;
    const char *files; /* written in this order, each later than the one before */
    const char *want;  /* NULL: refused */
    gboolean hint_is_right;
} HeadCase;

static const HeadCase head_cases[] = {
    { "by the hint", "2", "v1 v2", "v2", TRUE },
    { "a stale hint", "1", "v1 v2 v3.gz", "v3.gz", FALSE },
    { "a very stale hint", "1", "v1 v2 v3 v4 v5 v6 v7 v8 v9 v10 v11 v12", "v12", FALSE },
    { "a hint to a deleted file", "1", "v9 v10", "v10", FALSE },
    { "a hint with a newline", "2\n", "v1 v2", "v2", FALSE },
    { "an empty hint", "", "v1 v2", "v2", FALSE },
    { "a hint that is a name", "00001-b", "00001-a 00001-b", "00001-b", TRUE },
    { "a catalog's", NULL, "00000-a 00001-b", "00001-b", FALSE },
    { "an unfinished commit", NULL, "v1 12345678-aaaa-4aaa-8aaa-aaaaaaaaaaaa", "v1", FALSE },
    { "the loser of an earlier race", NULL, "00001-a 00001-b 00002-c", "00002-c", FALSE },
    { "two of the highest number", NULL, "00000-a 00001-b 00001-c", NULL },
    { "made again", NULL, "00000-a 00001-b 00000-c", NULL },
};

static void test_head(void **state)
{
    const HeadCase *c = *state;
    g_autoptr(XtTestFolder) root = xt_test_folder_new();
    g_autoptr(XtContext) context = xt_context_new(1);
    g_autoptr(XtJob) job = xt_job_new(context, NULL, NULL, NULL);
    g_auto(GStrv) files = g_strsplit(c->files, " ", -1);
    g_auto(XtIcebergHead) head = { 0 };
    g_autoptr(GError) error = NULL;
    g_autofree char *want = g_strdup_printf("%s/metadata/%s.metadata.json", root, c->want ? c->want : "");

    for (guint i = 0; files[i]; i++) {
        g_autofree char *name = g_strdup_printf("metadata/%s.metadata.json", files[i]);
        g_autofree char *text = g_strdup_printf(UPDATED_AT, i);
        g_autofree char *json = json_of(text);

        xt_test_write(root, name, xt_view_of(json));
    }
    if (c->hint)
        xt_test_write(root, "metadata/version-hint.text", xt_view_of(c->hint));
    if (!c->want) {
        assert_false(xt_iceberg_head_find(job, root, &head, &error));
        assert_error(error, XT_ERROR_REFUSED, "00001-b.metadata.json, ");
        return;
    }
    assert_ok(xt_iceberg_head_find(job, root, &head, &error), error);
    assert_string_equal(head.file, want);
    assert_int_equal(head.hint_is_right, c->hint_is_right);
}

int main(void)
{
    return xt_test_run_cases(bad_cases, test_bad) + xt_test_run_cases(table_cases, test_table) +
           xt_test_run_cases(head_cases, test_head);
}
