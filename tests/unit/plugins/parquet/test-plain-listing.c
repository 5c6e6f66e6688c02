/* Which files of a folder are data, and how one sync hands its listing to the next. */
#include "xt-job-private.h"
#include "xt-plain-memo.h"
#include "xt-plain-walk.h"
#include "xt-test.h"

typedef struct {
    const char *path;
    gboolean is_data;
} WalkCase;

static const WalkCase walk_cases[] = {
    { "a.parquet", TRUE },
    { "k=1/000000_0", TRUE },
    { "_k=1/a.parquet", TRUE },
    { "metadata/a.parquet", TRUE },
    { "other/a.avro", TRUE },
    { "_SUCCESS" },
    { "k=1/.a.parquet.crc" },
    { "k=1/a.parquet._COPYING_" },
    { "k=1_$folder$" },
    { "_temporary/0/k=1/a.parquet" },
    { "_delta_log/00000000000000000010.checkpoint.parquet" },
    { "_xtkit/iceberg/deletes.parquet" },
    { ".hoodie/timeline/history/a.parquet" },
    { "metadata/v1.metadata.json" },
    { "metadata/snap-1.avro" },
    { "metadata/version-hint.text" },
    { "target/metadata/partition-stats-1.parquet" },
};

static void test_walk(void **state)
{
    const WalkCase *c = *state;
    g_autoptr(XtTestFolder) folder = xt_test_folder_new();
    g_autoptr(XtContext) context = xt_context_new(2);
    g_autoptr(XtJob) job = xt_job_new(context, NULL, NULL, NULL);
    g_autoptr(GPtrArray) tables = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(XtPlainListing) listing = NULL;
    g_autoptr(GError) error = NULL;

    xt_test_write(folder, c->path, xt_view_of("content"));
    assert_ok(listing = xt_plain_walk(job, folder, tables, &error), error);
    assert_int_equal(xt_spool_count(listing->spool), c->is_data);
}

static void add(XtPlainListing *listing, const char *path, gint64 size, guint64 revision)
{
    const XtPlainFile file = { .path = xt_view_of(path), .size = size, .revision = revision };

    assert_true(xt_plain_listing_add(listing, &file, NULL));
}

typedef struct {
    const char *name, *path;
    gint64 size;
    guint64 revision;
    const char *spec, *changes;
} ChangeCase;

static const ChangeCase change_cases[] = {
    { "the same files in another order", "b", 2, 20, NULL, "" },
    { "another size", "b", 3, 20, NULL, "-b+b" },
    { "another revision", "b", 2, 21, NULL, "-b+b" },
    { "another name", "c", 2, 20, NULL, "-b+c" },
    { "another partition spec", "b", 2, 20, "k:VALUE", "" },
};

static gboolean describe_change(const XtPlainFile *before, const XtPlainFile *after, gpointer out, GError **error)
{
    if (xt_plain_file_unchanged(before, after))
        return TRUE;
    if (before)
        xt_buffer_printf(out, "-%.*s", XT_VIEW_ARGS(before->path));
    if (after)
        xt_buffer_printf(out, "+%.*s", XT_VIEW_ARGS(after->path));
    return TRUE;
}

static void test_change(void **state)
{
    const ChangeCase *c = *state;
    g_autoptr(XtPlainListing) before = xt_plain_listing_new();
    g_autoptr(XtPlainListing) after = xt_plain_listing_new();
    g_autofree char *old_token = NULL, *new_token = NULL;
    g_auto(XtBuffer) changes = { 0 };

    add(before, "a", 1, 10);
    add(before, "b", 2, 20);
    add(after, c->path, c->size, c->revision);
    add(after, "a", 1, 10);
    old_token = xt_plain_listing_token(before, NULL);
    new_token = xt_plain_listing_token(after, c->spec);
    assert_int_equal(g_str_equal(old_token, new_token), !c->spec && !*c->changes);
    assert_true(xt_plain_listing_join(before, after, describe_change, &changes, NULL));
    assert_view(xt_buffer_view(&changes), c->changes);
}

static XtPlainMemo *write_memo(XtJob *job, const char *location, guint file_count)
{
    XtPlainMemo *memo = xt_plain_memo_new();
    g_autoptr(XtOutput) output = xt_output_new(job, location, XT_WRITE_CREATE, NULL);
    g_autoptr(GError) error = NULL;
    XtField *list;

    memo->schema = xt_schema_new();
    xt_field_add(memo->schema->root, "price", (XtType){ XT_TYPE_DECIMAL, 9, 2 })->required = TRUE;
    list = xt_field_add(memo->schema->root, "k", (XtType){ .kind = XT_TYPE_LIST });
    xt_field_add(list, "element", (XtType){ .kind = XT_TYPE_TIMESTAMP, .unit = XT_UNIT_NANOS, .zoned = TRUE });
    assert_ok(xt_schema_seal(memo->schema, &error), error);
    g_ptr_array_add(memo->layouts, xt_schema_ref(memo->schema));
    g_ptr_array_add(memo->partition_names, g_strdup("price"));
    for (guint i = 0; i < file_count; i++) {
        g_autofree char *path = g_strdup_printf("price=%u/a name long enough to fill several frames-%u", i % 7, i);

        add(memo->files, path, i, G_MAXUINT64 - i);
    }
    assert_ok(xt_plain_memo_write(memo, output, &error) && xt_output_finish(output, &error), error);
    return memo;
}

static void test_memo_round_trip(void **state)
{
    g_autoptr(XtTestFolder) folder = xt_test_folder_new();
    g_autofree char *location = xt_location_join(folder, "memo");
    g_autoptr(XtContext) context = xt_context_new(1);
    g_autoptr(XtJob) job = xt_job_new(context, NULL, NULL, NULL);
    g_autoptr(XtPlainMemo) written = write_memo(job, location, 40000);
    g_autoptr(GError) error = NULL;
    g_autoptr(XtPlainMemo) read = xt_plain_memo_read(job, location, &error);

    assert_ok(read, error);
    assert_true(xt_digest_equal(read->files->sum, written->files->sum));
    assert_true(xt_digest_equal(read->schema->digest, written->schema->digest));
    assert_int_equal(read->layouts->len, 1);
    assert_true(xt_digest_equal(((XtSchema *)read->layouts->pdata[0])->digest, written->schema->digest));
    assert_string_equal(read->partition_names->pdata[0], "price");
}

static void assert_replan(XtJob *job, const char *location, const char *part)
{
    g_autoptr(GError) error = NULL;

    assert_null(xt_plain_memo_read(job, location, &error));
    assert_error(error, XT_ERROR_REPLAN, part);
}

static void test_every_damage_to_a_memo_is_noticed(void **state)
{
    g_autoptr(XtTestFolder) folder = xt_test_folder_new();
    g_autofree char *location = xt_location_join(folder, "memo");
    g_autoptr(XtContext) context = xt_context_new(1);
    g_autoptr(XtJob) job = xt_job_new(context, NULL, NULL, NULL);
    g_autofree char *content = NULL;
    gsize len;

    assert_replan(job, location, "is gone");
    xt_plain_memo_free(write_memo(job, location, 3));
    assert_true(g_file_get_contents(location, &content, &len, NULL));
    for (gsize i = 0; i < len; i++) {
        xt_test_write(folder, "memo", xt_view(content, i));
        assert_replan(job, location, "is damaged");
        content[i] ^= 0x10;
        xt_test_write(folder, "memo", xt_view(content, len));
        assert_replan(job, location, "is damaged");
        content[i] ^= 0x10;
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_memo_round_trip),
        cmocka_unit_test(test_every_damage_to_a_memo_is_noticed),
    };

    return xt_test_run_cases(walk_cases, test_walk) + xt_test_run_cases(change_cases, test_change) +
           cmocka_run_group_tests(tests, NULL, NULL);
}
