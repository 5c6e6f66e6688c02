#include "xt-hudi-metadata.h"
#include "xt-hudi-name.h"
#include "xt-hudi-storage-test.h"

typedef struct {
    XtHudiConfig *config;
    XtHudiTimeline *timeline;
    XtHudiMetadata *metadata;
} Table;

static void table_clear(Table *table)
{
    xt_hudi_metadata_free(table->metadata);
    xt_hudi_timeline_free(table->timeline);
    xt_hudi_config_free(table->config);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Table, table_clear)

static gboolean open_table(const Bench *bench, Table *table, GError **error)
{
    return (table->config = xt_hudi_config_read(bench->job, bench->folder, error)) &&
           (table->timeline = xt_hudi_timeline_read(bench->job, bench->folder, table->config, XT_LIST_NAMES, error)) &&
           xt_hudi_metadata_open(bench->job, bench->folder, table->config, table->timeline, &table->metadata, error);
}

/* Copies a fixture to the scratch folder. The file whose name holds @cut is cut to @len bytes, or left out with -1. */
static void copy_below(const Bench *bench, const char *fixture, const char *path, const char *cut, gssize len)
{
    g_autofree char *relative = g_strconcat(FIXTURES, fixture, "/", path, NULL);
    g_autofree char *source = g_build_filename(g_getenv("XT_TEST_SOURCE_DIR"), relative, NULL);
    g_autoptr(GDir) folder = g_dir_open(source, 0, NULL);
    g_autoptr(GBytes) content = folder ? NULL : xt_test_read(relative);

    for (const char *name; folder && (name = g_dir_read_name(folder));) {
        g_autofree char *below = g_build_filename(path, name, NULL);

        copy_below(bench, fixture, below, cut, len);
    }
    if (content && !(cut && strstr(path, cut)))
        xt_test_write(bench->folder, path, xt_view_of_bytes(content));
    else if (content && len >= 0)
        xt_test_write(bench->folder, path, xt_view_slice(xt_view_of_bytes(content), 0, (gsize)len));
}

static gboolean describe_partition(const XtHudiPartition *partition, gpointer out, GError **error)
{
    for (gsize i = 0; i < partition->count; i++)
        assert_true(partition->files[i].size > 0);
    xt_buffer_printf(out, "%s:%zu ", partition->path.text, partition->count);
    return TRUE;
}

typedef struct {
    const char *name, *fixture;
    const char *cut;
    gssize len;
    const char *want; /* each partition's number of files; "unusable"; or part of the error after a "!" */
} ListCase;

static const ListCase list_cases[] = {
    { "Hudi 0.14", "version-6", .want = ":2 " },
    { "XTable", "xtable", .want = "city=DFW:1 city=NYC:1 city=ORD:1 city=SEA:1 city=SFO:1 " },
    { "version 8, with a log that began before its base file", "version-8", .want = "a:2 b:1 " },
    { "version 9", "version-9", .want = "a:2 b:1 " },
    { "behind the table", "version-6", "20261225081132631.deltacommit", -1, "unusable" },
    { "with no properties", "version-6", "metadata/.hoodie/hoodie.properties", -1, "unusable" },
    { "a base file cut short", "version-6", ".hfile", 5000, "!00000000000000010.hfile: " },
    { "a log cut short", "version-6", "files-0000-0_00000000000000010.log.3", 13000, "!is torn" },
};

static void test_list(void **state)
{
    const ListCase *c = *state;
    g_auto(Bench) bench = bench_new();
    g_auto(Table) table = { 0 };
    g_auto(XtBuffer) got = { 0 };
    g_autoptr(GError) error = NULL;
    gboolean ok;

    copy_below(&bench, c->fixture, ".hoodie", c->cut, c->len);
    ok = open_table(&bench, &table, &error) &&
         (!table.metadata || xt_hudi_metadata_list(table.metadata, describe_partition, &got, &error));
    if (c->want[0] == '!') {
        assert_error(error, XT_ERROR_CORRUPT, c->want + 1);
        return;
    }
    assert_ok(ok, error);
    assert_string_equal(table.metadata ? xt_buffer_text(&got) : "unusable", c->want);
}

typedef struct {
    const char *name, *fixture, *partition;
    const char *column;
    XtType type;
    const char *want; /* of the partition's first file by time: "rows min..max nulls", with "?" for unknown */
} StatCase;

static const StatCase stat_cases[] = {
    { "an integer", "version-6", "", "id", { XT_TYPE_LONG }, "3 1..3 0" },
    { "a double with NaN", "version-6", "", "d", { XT_TYPE_DOUBLE }, "3 ?..? ?" },
    { "a decimal", "version-6", "", "price", { XT_TYPE_DECIMAL, 10, 2 }, "3 -8.00..-5.00 1" },
    { "a timestamp of unknown unit", "version-6", "", "at", { XT_TYPE_TIMESTAMP }, "3 ?..? 1" },
    { "a string", "version-6", "", "note", { XT_TYPE_STRING }, "3 b..é 1" },
    { "a column whose type has changed", "version-6", "", "id", { XT_TYPE_STRING }, "3 ?..? 0" },
    { "version 8, from a base file", "version-8", "a", "id", { XT_TYPE_LONG }, "3 0..2 0" },
    { "version 9, from a log", "version-9", "b", "id", { XT_TYPE_LONG }, "3 10..12 0" },
    { "XTable", "xtable", "city=SFO", "name", { XT_TYPE_STRING }, "1 Emily..Emily 0" },
};

/* Hudi's names end in their time. */
static gboolean add_oldest(const XtHudiPartition *partition, gpointer batch, GError **error)
{
    XtHudiName oldest = { 0 };
    XtView name = { 0 };

    for (gsize i = 0; i < partition->count; i++) {
        XtHudiName parts = xt_hudi_name_parse(partition->files[i].name);

        if (i > 0 && xt_view_compare(parts.time, oldest.time) >= 0)
            continue;
        oldest = parts;
        name = parts.kind == XT_HUDI_NAME_EXTERNAL ? parts.file_id : partition->files[i].name;
    }
    xt_batch_add(batch, name);
    return TRUE;
}

static void put_known(XtBuffer *out, const XtType *type, const XtValue *value, gboolean known, const char *before)
{
    xt_buffer_put_text(out, before);
    if (known)
        xt_value_format(type, value, out);
    else
        xt_buffer_put_byte(out, '?');
}

static void test_stats(void **state)
{
    const StatCase *c = *state;
    g_auto(Bench) bench = bench_new();
    g_auto(Table) table = { 0 };
    g_autoptr(XtSchema) schema = xt_schema_new();
    g_autoptr(XtTable) model = NULL;
    g_autoptr(XtBatch) batch = NULL;
    g_autoptr(XtHudiStats) stats = NULL;
    g_autoptr(GError) error = NULL;
    g_auto(XtBuffer) got = { 0 };
    XtView partition = xt_view_of(c->partition);
    const XtStat *stat;

    xt_field_add(schema->root, c->column, c->type);
    assert_ok(xt_schema_seal(schema, &error), error);
    model = xt_table_new(schema);
    xt_table_add_spec(model);
    batch = xt_batch_new(model);
    copy_below(&bench, c->fixture, ".hoodie", NULL, 0);
    assert_ok(open_table(&bench, &table, &error) && (stats = xt_hudi_stats_load(table.metadata, schema, &error)) &&
                  xt_hudi_metadata_list_one(table.metadata, partition, add_oldest, batch, &error) &&
                  xt_hudi_stats_fill(stats, partition, batch, batch->files[0], &error),
              error);
    stat = batch->files[0]->stats;
    assert_non_null(stat);
    xt_buffer_printf(&got, "%d", (int)batch->files[0]->rows);
    put_known(&got, &c->type, &stat->min, (stat->known & XT_STAT_MIN) != 0, " ");
    put_known(&got, &c->type, &stat->max, (stat->known & XT_STAT_MAX) != 0, "..");
    put_known(&got, &(XtType){ XT_TYPE_LONG }, &(XtValue){ .integer = stat->nulls }, (stat->known & XT_STAT_NULLS) != 0,
              " ");
    assert_string_equal(xt_buffer_text(&got), c->want);
}

int main(void)
{
    return xt_test_run_cases(list_cases, test_list) + xt_test_run_cases(stat_cases, test_stats);
}
