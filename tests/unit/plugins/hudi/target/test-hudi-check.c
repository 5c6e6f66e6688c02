#include "xt-hudi-check.h"
#include "xt-job-private.h"
#include "xt-test.h"

/* A table of one column, and a file with one stored column. */
typedef struct {
    const char *name;
    const char *column;
    XtTypeKind key;     /* if not 0, the column is a map with such keys */
    gboolean dropped;   /* the source ignores the stored column */
    const char *stored; /* NULL: as the column */
    const char *refusal;
} CheckCase;

static const CheckCase check_cases[] = {
    { "a plain name", "_a1" },
    { "letters beyond ASCII", "größe" },
    { "a space", "unit price", .refusal = "forbids the name of column \"unit price\"" },
    { "a leading digit", "1st", .refusal = "forbids the name" },
    { "a dot", "a.b", .refusal = "forbids the name" },
    { "our own column", "_hoodie_folder", .refusal = "keeps the name" },
    { "string keys", "m", XT_TYPE_STRING },
    { "integer keys", "m", XT_TYPE_INT, .refusal = "only string keys" },
    { "stored in another case", "id", .stored = "ID" },
    { "stored under another name", "id", .stored = "col-1", .refusal = "/t/f.parquet stores \"id\" as \"col-1\"" },
    { "a dropped column", "id", .stored = "old", .dropped = TRUE },
    { "dropped and added again", "id", .dropped = TRUE, .refusal = "values of a dropped column" },
};

static void test_check(void **state)
{
    const CheckCase *c = *state;
    g_autoptr(XtContext) context = xt_context_new(1);
    g_autoptr(XtJob) job = xt_job_new(context, NULL, NULL, NULL);
    g_autoptr(XtSchema) schema = xt_schema_new();
    XtField *column = xt_field_add(schema->root, c->column, (XtType){ .kind = c->key ? XT_TYPE_MAP : XT_TYPE_INT });
    XtStoredField stored = { .name = c->stored ? c->stored : c->column, .field = c->dropped ? NULL : column };
    const XtStoredField *of_field[3] = { c->dropped ? NULL : &stored };
    const XtLayout layout = { "/t/f.parquet", { .children = &stored, .child_count = 1 }, .of_field = of_field };
    const XtLayout *layouts[] = { &layout };
    const XtFieldSurvey fields[3] = { 0 };
    const XtSurvey survey = { layouts, 1, fields };
    XtTarget target = { .job = job };
    g_autoptr(XtTable) table = NULL;
    g_autoptr(GError) error = NULL;
    gboolean passed;

    if (c->key) {
        xt_field_add(column, "key", (XtType){ .kind = c->key })->required = TRUE;
        xt_field_add(column, "value", (XtType){ .kind = XT_TYPE_INT });
    }
    assert_ok(xt_schema_seal(schema, &error), error);
    table = xt_table_new(schema);
    passed = xt_hudi_check_columns(&(XtCommit){ .target = &target, .table = table, .survey = &survey }, &error);
    if (c->refusal)
        assert_error(error, XT_ERROR_REFUSED, c->refusal);
    else
        assert_ok(passed, error);
}

int main(void)
{
    return xt_test_run_cases(check_cases, test_check);
}
