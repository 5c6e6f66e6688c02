#include "xt-avro-writer.h"
#include "xt-hudi-commit.h"
#include "xt-test.h"

static GBytes *json_commit(void)
{
    static const char text[] =
        "{'partitionToWriteStats':{'a/b':[{'path':null},{'path':'a/b/f_0_2.parquet','prevCommit':'1','numWrites':7,"
        "'runtimeStats':{},'fileSizeInBytes':90}]},'compacted':true,'extraMetadata':{'schema':'s','none':null},"
        "'operationType':'CLUSTER','partitionToReplaceFileIds':{'':['g']}}";

    return g_bytes_new_take(g_strdelimit(g_strdup(text), "'", '"'), strlen(text));
}

static void begin_partition(XtBuffer *out, const char *partition)
{
    xt_avro_put_present(out, TRUE);
    xt_avro_begin_items(out, 1);
    xt_avro_put_text(out, partition);
    xt_avro_begin_items(out, 1);
}

static GBytes *avro_commit(void)
{
    g_autofree char *schema = g_strdelimit(
        g_strdup("{'type':'record','name':'c','fields':[{'name':'partitionToWriteStats','type':['null',{'type':'map',"
                 "'values':{'type':'array','items':{'type':'record','name':'w','fields':[{'name':'path','type':'string'"
                 "},{'name':'prevCommit','type':'string'},{'name':'numWrites','type':['null','long']},{'name':'other',"
                 "'type':'string'},{'name':'fileSizeInBytes','type':'long'}]}}}]},{'name':'compacted','type':'boolean'"
                 "},{'name':'extraMetadata','type':{'type':'map','values':'string'}},{'name':'operationType','type':"
                 "'string'},{'name':'partitionToReplaceFileIds','type':['null',{'type':'map','values':{'type':'array',"
                 "'items':'string'}}]}]}"),
        "'", '"');
    g_auto(XtAvroWriter) writer = { 0 };
    XtBuffer *out = &writer.records;

    xt_avro_writer_start(&writer, XT_CODEC_NONE, xt_view_of(schema), NULL, 0);
    begin_partition(out, "a/b");
    xt_avro_put_text(out, "a/b/f_0_2.parquet");
    xt_avro_put_text(out, "1");
    xt_avro_put_present(out, TRUE);
    xt_avro_put_long(out, 7);
    xt_avro_put_text(out, "skipped");
    xt_avro_put_long(out, 90);
    xt_avro_end_items(out);
    xt_avro_end_items(out);
    xt_avro_put_boolean(out, TRUE);
    xt_avro_begin_items(out, 1);
    xt_avro_put_text(out, "schema");
    xt_avro_put_text(out, "s");
    xt_avro_end_items(out);
    xt_avro_put_text(out, "CLUSTER");
    begin_partition(out, "");
    xt_avro_put_text(out, "g");
    xt_avro_end_items(out);
    xt_avro_end_items(out);
    xt_avro_writer_end_record(&writer);
    return xt_avro_writer_finish(&writer);
}

typedef struct {
    const char *name;
    GBytes *(*make)(void);
} Case;

static const Case cases[] = { { "JSON", json_commit }, { "Avro", avro_commit } };

static void test_parts(void **state)
{
    g_autoptr(GBytes) content = ((const Case *)*state)->make();
    g_autoptr(GError) error = NULL;
    g_autoptr(XtHudiCommit) whole = xt_hudi_commit_parse(xt_view_of_bytes(content), XT_HUDI_COMMIT_WHOLE, &error);
    g_autoptr(XtHudiCommit) summary = xt_hudi_commit_parse(xt_view_of_bytes(content), XT_HUDI_COMMIT_SUMMARY, NULL);
    const XtHudiWrite *write;

    assert_ok(whole && summary, error);
    assert_int_equal(whole->writes->len, 1);
    write = &g_array_index(whole->writes, XtHudiWrite, 0);
    assert_view(write->partition, "a/b");
    assert_view(write->name, "f_0_2.parquet");
    assert_view(write->previous, "1");
    assert_true(write->rows == 7 && write->size == 90);
    assert_int_equal(whole->replaced->len, 1);
    assert_view(g_array_index(whole->replaced, XtHudiGroupId, 0).file_id, "g");
    assert_true(summary->writes->len == 0 && summary->replaced->len == 0 && summary->compacted);
    assert_string_equal(summary->operation, "CLUSTER");
    assert_string_equal(xt_hudi_commit_extra(summary, "schema"), "s");
    assert_null(xt_hudi_commit_extra(summary, "none"));
}

static void test_cut_short(void **state)
{
    g_autoptr(GBytes) content = ((const Case *)*state)->make();

    for (gsize len = 1; len < g_bytes_get_size(content); len++) {
        g_autofree guint8 *cut = g_memdup2(g_bytes_get_data(content, NULL), len);
        g_autoptr(GError) error = NULL;

        assert_null(xt_hudi_commit_parse(xt_view(cut, len), XT_HUDI_COMMIT_WHOLE, &error));
        assert_error(error, XT_ERROR_CORRUPT, "");
    }
}

int main(void)
{
    return xt_test_run_cases(cases, test_parts) + xt_test_run_cases(cases, test_cut_short);
}
