#include "xt-bitmap.h"
#include "xt-inspection.h"
#include "xt-job-private.h"
#include "xt-parquet-writer.h"
#include "xt-test.h"

#define ROWS 3

/* Three rows: Id (1) is 10, 11, 12; at (2) is 1000, 1001, 1002 milliseconds; big (3) is unsigned, and null once. */
static GBytes *make_parquet(gboolean with_ids)
{
    const XtParquetField leaves[] = {
        { xt_view_of("Id"), XT_PARQUET_REQUIRED, XT_PARQUET_INT32, 0, with_ids, 1 },
        { xt_view_of("at"), XT_PARQUET_REQUIRED, XT_PARQUET_INT64, 0, with_ids, 2,
          .logical = { XT_PARQUET_LOGICAL_TIMESTAMP, XT_PARQUET_MILLIS, TRUE } },
        { xt_view_of("big"), XT_PARQUET_OPTIONAL, XT_PARQUET_INT32, 0, with_ids, 3,
          .logical = { XT_PARQUET_LOGICAL_INTEGER, .bit_width = 32 } },
    };
    g_autoptr(XtParquetSchema) schema = xt_parquet_schema_new();
    g_auto(XtBuffer) out = { 0 };
    g_autoptr(XtParquetBatch) batch = NULL;
    g_autoptr(XtParquetWriter) writer = NULL;

    for (gsize i = 0; i < G_N_ELEMENTS(leaves); i++)
        xt_parquet_schema_add(schema, NULL, &leaves[i]);
    assert_true(xt_parquet_schema_finish(schema, NULL));
    batch = xt_parquet_batch_new(schema, &(XtParquetOptions){ .statistics = TRUE });
    for (gint32 row = 0; row < ROWS; row++) {
        xt_parquet_put_int32(xt_parquet_batch_sink(batch, 0), 0, 10 + row);
        xt_parquet_put_int64(xt_parquet_batch_sink(batch, 1), 0, 1000 + row);
        if (row == 0)
            xt_parquet_put_null(xt_parquet_batch_sink(batch, 2), 0, 0);
        else
            xt_parquet_put_int32(xt_parquet_batch_sink(batch, 2), 0, -row);
    }
    writer = xt_parquet_writer_new_for_buffer(schema, &out);
    assert_true(xt_parquet_writer_append(writer, batch, NULL) && xt_parquet_writer_finish(writer, NULL));
    return xt_buffer_steal_bytes(&out);
}

/* A table of one column, with that file. */
typedef struct {
    XtContext *context;
    XtJob *job;
    XtTable *table;
    XtField *column;
    XtBatch *batch;
    XtFile *file;
    XtInspection *inspection;
} Fixture;

static Fixture fixture_new(const char *name, XtType type, gint32 id, gboolean file_has_ids)
{
    g_autoptr(XtSchema) schema = xt_schema_new();
    Fixture f = { xt_context_new(1) };

    f.job = xt_job_new(f.context, NULL, NULL, NULL);
    f.column = xt_field_add(schema->root, name, type);
    f.column->id = id;
    assert_true(xt_schema_seal(schema, NULL));
    f.table = xt_table_new(schema);
    f.table->match = id == XT_NO_ID ? XT_MATCH_NAME : XT_MATCH_ID;
    xt_table_add_spec(f.table);
    f.batch = xt_batch_new(f.table);
    f.file = xt_batch_add(f.batch, xt_view_of("f.parquet"));
    f.file->content = make_parquet(file_has_ids);
    f.inspection = xt_inspection_new(f.job, f.table, XT_INSPECT_FOR_STATISTICS);
    return f;
}

static void fixture_clear(Fixture *f)
{
    xt_inspection_free(f->inspection);
    xt_batch_free(f->batch);
    xt_table_free(f->table);
    xt_job_free(f->job);
    xt_context_free(f->context);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Fixture, fixture_clear)

typedef struct {
    const char *name, *column;
    XtType type;
    gint32 id;
    gboolean file_has_ids;
    guint32 traits;
    gint64 min, max, nulls;
} Case;

static const Case cases[] = {
    { "by name, ignoring case", "id", { XT_TYPE_INT }, XT_NO_ID, FALSE, XT_STORED_NO_ID, 10, 12 },
    { "by id, whatever the name", "big", { XT_TYPE_INT }, 1, TRUE, XT_STORED_WITH_ID, 10, 12 },
    { "a name used again is a new column", "Id", { XT_TYPE_INT }, 9, TRUE, XT_STORED_ABSENT, .nulls = ROWS },
    { "by name where the file has no ids", "Id", { XT_TYPE_INT }, 9, FALSE, XT_STORED_NO_ID, 10, 12 },
    { "widened", "Id", { XT_TYPE_LONG }, XT_NO_ID, FALSE, XT_STORED_NO_ID | XT_STORED_NARROWER, 10, 12 },
    { "milliseconds",
      "at",
      { XT_TYPE_TIMESTAMP, .zoned = TRUE },
      2,
      TRUE,
      XT_STORED_WITH_ID | XT_STORED_MILLIS,
      1000000,
      1002000 },
    { "unsigned", "big", { XT_TYPE_LONG }, 3, TRUE, XT_STORED_WITH_ID | XT_STORED_UNSIGNED, 4294967294, 4294967295, 1 },
};

static void test_column(void **state)
{
    const Case *c = *state;
    g_auto(Fixture) f = fixture_new(c->column, c->type, c->id, c->file_has_ids);
    g_autoptr(GError) error = NULL;
    const XtSurvey *survey;
    const XtStat *stat;

    assert_ok(xt_inspection_complete(f.inspection, f.batch, NULL, &error), error);
    assert_ok(survey = xt_inspection_survey(f.inspection, &error), error);
    stat = &f.file->stats[0];
    assert_int_equal(f.file->rows, ROWS);
    assert_int_equal(survey->fields[0].traits, c->traits);
    assert_true(stat->known & XT_STAT_NULLS);
    assert_int_equal(stat->nulls, c->nulls);
    assert_int_equal((stat->known & XT_STAT_MAX) != 0, c->nulls < ROWS);
    assert_true(stat->min.integer == c->min && stat->max.integer == c->max);
}

static void test_the_written_schema_gives_names_their_ids(void **state)
{
    g_auto(Fixture) f = fixture_new("big", (XtType){ XT_TYPE_INT }, 5, FALSE);
    g_autoptr(XtSchema) written = xt_schema_new();
    g_autoptr(GError) error = NULL;

    xt_field_add(written->root, "Id", (XtType){ XT_TYPE_INT })->id = 5;
    xt_field_add(written->root, "big", (XtType){ XT_TYPE_LONG })->id = 6;
    assert_true(xt_schema_seal(written, NULL));
    f.file->written_schema = written;
    assert_ok(xt_file_read_footer(f.job, f.batch, f.file, &error), error);
    assert_int_equal(f.file->stats[0].max.integer, 12);
}

static void test_a_default_that_no_file_holds_is_a_risk(void **state)
{
    g_auto(Fixture) f = fixture_new("added", (XtType){ XT_TYPE_INT }, 9, TRUE);
    g_autoptr(GError) error = NULL;

    f.column->has_default = TRUE;
    assert_ok(xt_inspection_complete(f.inspection, f.batch, NULL, &error), error);
    assert_int_equal(f.file->stats[0].known, 0);
    assert_null(xt_inspection_survey(f.inspection, &error));
    assert_error(error, XT_ERROR_REFUSED, "--accept column-defaults");
}

static void assert_not_complete(Fixture *f, XtError code, const char *part)
{
    g_autoptr(GError) error = NULL;

    assert_false(xt_inspection_complete(f->inspection, f->batch, NULL, &error));
    assert_error(error, code, part);
}

static void test_another_type_is_refused(void **state)
{
    g_auto(Fixture) f = fixture_new("Id", (XtType){ XT_TYPE_STRING }, XT_NO_ID, FALSE);

    assert_not_complete(&f, XT_ERROR_REFUSED, "f.parquet: it stores column Id as int");
}

static void test_a_folder_that_lies_is_refused(void **state)
{
    g_auto(Fixture) f = fixture_new("Id", (XtType){ XT_TYPE_INT }, XT_NO_ID, FALSE);
    XtSpec *spec = f.table->specs->pdata[0];

    xt_spec_add(spec, f.column, XT_TRANSFORM_IDENTITY, 0);
    f.table->partitioned_by_folders = TRUE;
    *xt_batch_add_partition(f.batch, f.file, spec) = (XtNullable){ .value.integer = 10 };
    assert_not_complete(&f, XT_ERROR_REFUSED, "that its folder does not stand for");
}

static void test_a_mask_past_the_end_is_corrupt(void **state)
{
    g_auto(Fixture) f = fixture_new("Id", (XtType){ XT_TYPE_INT }, XT_NO_ID, FALSE);

    xt_bitmap_add(f.file->mask = xt_bitmap_new(), ROWS);
    assert_not_complete(&f, XT_ERROR_CORRUPT, "has only 3 rows");
}

typedef struct {
    const char *name;
    gint64 rows, max, nulls;
    gboolean is_true;
} Claim;

static const Claim claims[] = {
    { "exact", ROWS, 1002000, 0, TRUE },
    { "a wider bound", ROWS, 1002999, 0, TRUE },
    { "no rows", 0, 1002000, 0, FALSE },
    { "a maximum cut to the second", ROWS, 1000000, 0, FALSE },
    { "a null too many", ROWS, 1002000, 1, FALSE },
};

static void test_audit(void **state)
{
    const Claim *c = *state;
    g_auto(Fixture) f = fixture_new("at", (XtType){ XT_TYPE_TIMESTAMP, .zoned = TRUE }, XT_NO_ID, FALSE);
    g_autoptr(GError) error = NULL;
    gboolean is_true = !c->is_true;

    f.file->rows = c->rows;
    *xt_batch_add_stats(f.batch, f.file) =
        (XtStat){ .max.integer = c->max, .nulls = c->nulls, .known = XT_STAT_MAX | XT_STAT_NULLS };
    assert_ok(xt_inspection_audit(f.inspection, f.batch, &is_true, &error), error);
    assert_int_equal(is_true, c->is_true);
}

static gboolean is_newer(gpointer entry, const XtRow *row, gpointer data)
{
    return *(gint64 *)entry > 1;
}

static void test_a_key_merge_masks_superseded_rows(void **state)
{
    const gint64 deletes[][2] = { { 10, 1 }, { 12, 2 }, { 99, 2 } }; /* key and sequence */
    g_auto(Fixture) f = fixture_new("Id", (XtType){ XT_TYPE_LONG }, 1, TRUE);
    g_autoptr(XtKeyMerge) merge = xt_key_merge_new(sizeof(gint64));
    const XtRowQuery query = { f.table, (const XtField *const *)&f.column, 1, 1 };
    g_autoptr(GError) error = NULL;

    for (gsize i = 0; i < G_N_ELEMENTS(deletes); i++) {
        g_auto(XtBuffer) key = { 0 };

        xt_value_put_key(&f.column->type, &(XtNullable){ .value.integer = deletes[i][0] }, &key);
        *(gint64 *)xt_key_merge_add(merge, xt_buffer_view(&key), NULL) = deletes[i][1];
    }
    assert_ok(xt_key_merge_mask(merge, f.job, &query, f.file, is_newer, NULL, &error), error);
    assert_non_null(f.file->mask);
    assert_true(xt_bitmap_cardinality(f.file->mask) == 1 && xt_bitmap_contains(f.file->mask, 2));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_the_written_schema_gives_names_their_ids),
        cmocka_unit_test(test_a_default_that_no_file_holds_is_a_risk),
        cmocka_unit_test(test_another_type_is_refused),
        cmocka_unit_test(test_a_folder_that_lies_is_refused),
        cmocka_unit_test(test_a_mask_past_the_end_is_corrupt),
        cmocka_unit_test(test_a_key_merge_masks_superseded_rows),
    };

    return xt_test_run_cases(cases, test_column) + xt_test_run_cases(claims, test_audit) +
           cmocka_run_group_tests(tests, NULL, NULL);
}
