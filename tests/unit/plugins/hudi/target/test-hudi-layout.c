#include "xt-hudi-layout.h"
#include "xt-test.h"

#define NULL_FOLDER "__HIVE_DEFAULT_PARTITION__"

/* A table with the identity partition `k`. Each file is "path value", where the value NULL is null. */
typedef struct {
    const char *name;
    XtTypeKind kind;
    gboolean only_in_folders;
    const char *files[3];
    const char *want; /* the fields and what is turned on, or part of the refusal after a "!" */
} LayoutCase;

static const LayoutCase layout_cases[] = {
    { "no files", XT_TYPE_STRING, FALSE, { NULL }, "k" },
    { "all in the root", XT_TYPE_STRING, FALSE, { "f.parquet a", "g.parquet b" }, "" },
    { "Hive's folders", XT_TYPE_STRING, TRUE, { "k=a+b/f.parquet a+b", "k=" NULL_FOLDER "/f.parquet NULL" }, "k" },
    { "an escape", XT_TYPE_STRING, TRUE, { "k=a%2Fb/f.parquet a/b" }, "k escaped" },
    { "an escape, with the column in the files", XT_TYPE_STRING, FALSE, { "k=a%2Fb/f.parquet a/b" }, "_hoodie_folder" },
    { "Iceberg's plus for a space", XT_TYPE_STRING, FALSE, { "k=a+b/f.parquet a b" }, "_hoodie_folder" },
    { "Iceberg's null", XT_TYPE_STRING, FALSE, { "k=null/f.parquet NULL" }, "_hoodie_folder" },
    { "buckets", XT_TYPE_INT, FALSE, { "k=1/bucket-0/f.parquet 1" }, "_hoodie_folder" },
    { "several depths", XT_TYPE_INT, FALSE, { "a/f.parquet 1", "a/b/f.parquet 1" }, "_hoodie_folder" },
    { "a level above", XT_TYPE_INT, TRUE, { "data/k=1/f.parquet 1", "old/k=2/f.parquet 2" }, "_hoodie_folder,k" },
    { "levels around", XT_TYPE_INT, TRUE, { "a/k=1/k=1/f.parquet 1" }, "_hoodie_folder,k,_hoodie_folder_2" },
    { "a leading zero", XT_TYPE_INT, TRUE, { "k=07/f.parquet 7" }, "k decimal" },
    { "a leading zero that Hudi never spells", XT_TYPE_INT, TRUE, { "a/k=07/f.parquet 7" }, "_hoodie_folder,k" },
    { "a date", XT_TYPE_DATE, TRUE, { "k=2024-05-01/f.parquet 2024-05-01" }, "k" },
    { "a timestamp", XT_TYPE_TIMESTAMP, TRUE, { "k=2024-05-01 10%3A00%3A00/f.parquet 2024-05-01 10:00:00" }, "k" },
    { "a timestamp, with the column in the files",
      XT_TYPE_TIMESTAMP,
      FALSE,
      { "k=2024-05-01 10%3A00%3A00/f.parquet 2024-05-01 10:00:00" },
      "_hoodie_folder" },
    { "an escaped space", XT_TYPE_STRING, TRUE, { "k=a%20b/f.parquet a b" }, "!lack the partition column \"k\"" },
    { "escaped UTF-8", XT_TYPE_STRING, TRUE, { "a/k=%C3%A8/f.parquet è" }, "!lack the partition column" },
    { "another value", XT_TYPE_INT, TRUE, { "k=1/f.parquet 1", "k=1/g.parquet 2" }, "!lack the partition column" },
    { "random prefixes", XT_TYPE_INT, TRUE, { "xy/f.parquet 1" }, "!lack the partition column" },
    { "root and folders", XT_TYPE_INT, FALSE, { "f.parquet 1", "k=1/f.parquet 1" }, "!both in the target's root" },
    { "an empty value", XT_TYPE_STRING, FALSE, { "k=/f.parquet " }, "!starts or ends with \"=\"" },
    { "outside the root", XT_TYPE_INT, FALSE, { "../t2/f.parquet 1" }, "!lies outside /t" },
    { "a hidden name", XT_TYPE_INT, FALSE, { ".f.parquet 1" }, "!no data file to Hudi" },
    { "no suffix", XT_TYPE_INT, FALSE, { "a.parquet/000000_0 1" }, "!no data file to Hudi" },
    { "not UTF-8", XT_TYPE_INT, FALSE, { "\xff.parquet 1" }, "!cannot hold" },
};

static void add_file(XtBatch *batch, const char *text)
{
    const char *suffix = strstr(text, ".parquet "), *space = strchr(suffix ? suffix : text, ' ');
    g_autofree char *relative = g_strndup(text, (gsize)(space - text));
    g_autofree char *path = g_canonicalize_filename(relative, "/t");
    XtFile *file = xt_batch_add(batch, xt_view_of(path));
    XtNullable *value = xt_batch_add_partition(batch, file, batch->table->spec);

    file->size = 1;
    value->is_null = g_str_equal(space + 1, "NULL");
    assert_true(value->is_null ||
                xt_value_parse(&file->spec->fields[0].type, xt_view_of(space + 1), &batch->arena, &value->value, NULL));
}

static void test_layout(void **state)
{
    const LayoutCase *c = *state;
    g_autoptr(XtSchema) schema = xt_schema_new();
    XtField *column = xt_field_add(schema->root, "k", (XtType){ .kind = c->kind });
    g_autoptr(GPtrArray) needed = g_ptr_array_new();
    g_autoptr(XtTable) table = NULL;
    g_autoptr(XtBatch) batch = NULL;
    g_autoptr(XtHudiLayout) layout = NULL;
    g_autoptr(GError) error = NULL;
    g_autofree char *fields = NULL, *got = NULL;
    XtHudiShape shape;

    assert_ok(xt_schema_seal(schema, &error), error);
    table = xt_table_new(schema);
    xt_spec_add(xt_table_add_spec(table), column, XT_TRANSFORM_IDENTITY, 0);
    batch = xt_batch_new(table);
    for (const char *const *file = c->files; *file; file++)
        add_file(batch, *file);
    if (c->only_in_folders)
        g_ptr_array_add(needed, column);
    if (xt_hudi_shape_read(&shape, "/t", &(XtFileList){ table, (const XtFile *const *)batch->files, batch->count },
                           &error))
        layout = xt_hudi_layout_choose(&shape, table, needed, &error);
    if (c->want[0] == '!') {
        assert_error(error, XT_ERROR_REFUSED, c->want + 1);
        return;
    }
    assert_ok(layout, error);
    fields = xt_hudi_layout_print(layout);
    got = g_strconcat(fields, layout->url_encoded ? " escaped" : "", layout->as_decimal ? " decimal" : "", NULL);
    assert_string_equal(got, c->want);
}

int main(void)
{
    return xt_test_run_cases(layout_cases, test_layout);
}
