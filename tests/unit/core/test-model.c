#include <math.h>

#include "xt-limits.h"
#include "xt-table.h"
#include "xt-test.h"

static const XtType int_type = { XT_TYPE_INT }, struct_type = { XT_TYPE_STRUCT };

typedef struct {
    const char *name;
    XtType type;
    const char *text, *want; /* NULL: not a value */
} TextCase;

static const TextCase text_cases[] = {
    { "boolean", { XT_TYPE_BOOLEAN }, "TRUE", "true" },
    { "not a boolean", { XT_TYPE_BOOLEAN }, "1", NULL },
    { "leading zero", { XT_TYPE_INT }, "007", "7" },
    { "byte overflows", { XT_TYPE_BYTE }, "128", NULL },
    { "lowest long", { XT_TYPE_LONG }, "-9223372036854775808", "-9223372036854775808" },
    { "float keeps its digits", { XT_TYPE_FLOAT }, "0.1", "0.1" },
    { "decimal gains its scale", { XT_TYPE_DECIMAL, 5, 2 }, "-1.5", "-1.50" },
    { "decimal is never rounded", { XT_TYPE_DECIMAL, 5, 2 }, "1.505", NULL },
    { "date before 1970", { XT_TYPE_DATE }, "1969-12-31", "1969-12-31" },
    { "a time is no date", { XT_TYPE_DATE }, "2024-01-01 10:00:00", NULL },
    { "timestamp with a zone", { XT_TYPE_TIMESTAMP }, "2024-05-01T10:00:00.5+05:30", "2024-05-01 04:30:00.500000" },
    { "nanoseconds are not dropped", { XT_TYPE_TIMESTAMP }, "2024-05-01 10:00:00.000000001", NULL },
    { "string is UTF-8", { XT_TYPE_STRING }, "\xff", NULL },
    { "uuid", { XT_TYPE_UUID }, "00112233-4455-6677-8899-AABBCCDDEEFF", "00112233-4455-6677-8899-aabbccddeeff" },
};

static void test_text(void **state)
{
    const TextCase *c = *state;
    g_autoptr(GError) error = NULL;
    g_auto(XtArena) arena = { 0 };
    g_auto(XtBuffer) out = { 0 };
    XtValue value;

    assert_int_equal(xt_value_parse(&c->type, xt_view_of(c->text), &arena, &value, &error), c->want != NULL);
    if (!c->want) {
        assert_error(error, XT_ERROR_CORRUPT, "is not a value of type");
        return;
    }
    xt_value_format(&c->type, &value, &out);
    assert_view(xt_buffer_view(&out), c->want);
}

typedef struct {
    const char *name;
    XtTransform transform;
    XtTypeKind kind;
    gint64 value, want;
} TimeCase;

static const TimeCase time_cases[] = {
    { "hour before 1970", XT_TRANSFORM_HOUR, XT_TYPE_TIMESTAMP, -1, -1 },
    { "day before 1970", XT_TRANSFORM_DAY, XT_TYPE_TIMESTAMP, -1, -1 },
    { "month before 1970", XT_TRANSFORM_MONTH, XT_TYPE_DATE, -32, -2 },
    { "month of 2024-05-01", XT_TRANSFORM_MONTH, XT_TYPE_DATE, 19844, 652 },
    { "year of 2024-05-01", XT_TRANSFORM_YEAR, XT_TYPE_TIMESTAMP, G_GINT64_CONSTANT(1714521600000000), 54 },
};

static void test_time_transform(void **state)
{
    const TimeCase *c = *state;

    assert_int_equal(xt_transform_time(c->transform, &(XtType){ c->kind }, c->value), c->want);
}

static void test_reals_have_a_total_order(void **state)
{
    const XtValue ascending[] = {
        { .real = -INFINITY }, { .real = -0.0 }, { .real = 0.0 }, { .real = INFINITY }, { .real = NAN }
    };

    for (gsize a = 0; a < G_N_ELEMENTS(ascending); a++)
        for (gsize b = 0; b < G_N_ELEMENTS(ascending); b++)
            assert_int_equal(xt_value_compare(&(XtType){ XT_TYPE_DOUBLE }, &ascending[a], &ascending[b]),
                             (a > b) - (a < b));
}

static void test_compound_keys_do_not_run_together(void **state)
{
    const char *const pairs[2][2] = { { "ab", "c" }, { "a", "bc" } };
    g_auto(XtBuffer) first = { 0 }, second = { 0 };

    for (gsize i = 0; i < 4; i++)
        xt_value_put_key(&(XtType){ XT_TYPE_STRING }, &(XtNullable){ .value.bytes = xt_view_of(pairs[i / 2][i % 2]) },
                         i < 2 ? &first : &second);
    assert_false(xt_view_equal(xt_buffer_view(&first), xt_buffer_view(&second)));
}

static void test_only_plain_fields_are_columns(void **state)
{
    g_autoptr(XtSchema) schema = xt_schema_new();
    g_autoptr(GError) error = NULL;
    XtField *nested = xt_field_add(xt_field_add(schema->root, "a", struct_type), "b", int_type);
    XtField *element = xt_field_add(xt_field_add(schema->root, "list", (XtType){ XT_TYPE_LIST }), "element", int_type);
    XtField *dotted = xt_field_add(schema->root, "x.Y", int_type);
    XtDigest before;

    nested->id = 0;
    assert_ok(xt_schema_seal(schema, &error), error);
    assert_true(schema->field_count == 5 && schema->column_count == 2);
    assert_true(nested->column == 0 && element->column == -1 && dotted->column == 1);
    assert_ptr_equal(xt_schema_find_id(schema, 0), nested);
    assert_ptr_equal(xt_schema_find_path(schema, "a.b"), nested);
    assert_ptr_equal(xt_schema_find_path(schema, "X.y"), dotted);
    assert_null(xt_schema_find_path(schema, "a.c"));
    before = schema->digest;
    nested->comment = g_strdup("new");
    assert_ok(xt_schema_seal(schema, &error), error);
    assert_false(xt_digest_equal(before, schema->digest));
}

static void test_history_gives_former_names_and_dropped_members(void **state)
{
    g_autoptr(XtSchema) schema = xt_schema_new(), past = xt_schema_new();
    XtField *renamed = xt_field_add(schema->root, "b", int_type);

    renamed->id = xt_field_add(past->root, "a", int_type)->id = 1;
    xt_field_add(past->root, "b", int_type)->id = 2;
    xt_field_recall(schema->root, past->root);
    xt_field_recall(schema->root, past->root);
    assert_true(renamed->former_names->len == 1 && xt_names_contain(renamed->former_names, "a"));
    assert_int_equal(schema->root->dropped->len, 1);
    assert_int_equal(((XtField *)schema->root->dropped->pdata[0])->id, 2);
}

static void assert_malformed(XtSchema *taken, const char *part)
{
    g_autoptr(XtSchema) schema = taken;
    g_autoptr(GError) error = NULL;

    assert_false(xt_schema_seal(schema, &error));
    assert_error(error, XT_ERROR_CORRUPT, part);
}

static void test_malformed_schemas(void **state)
{
    XtSchema *schema = xt_schema_new();
    XtField *parent;

    xt_field_add(schema->root, "a", int_type)->id = xt_field_add(schema->root, "b", int_type)->id = 7;
    assert_malformed(schema, "both have the id 7");
    schema = xt_schema_new();
    xt_field_add_copy(schema->root, xt_field_add(schema->root, "a", int_type));
    assert_malformed(schema, "two columns named a");
    schema = xt_schema_new();
    xt_field_add(schema->root, "d", (XtType){ XT_TYPE_DECIMAL, 39 });
    assert_malformed(schema, "decimal(39,0)");
    schema = xt_schema_new();
    parent = schema->root;
    for (int depth = 0; depth <= XT_MAX_SCHEMA_DEPTH; depth++)
        parent = xt_field_add(parent, "s", struct_type);
    assert_malformed(schema, "levels");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_reals_have_a_total_order),
        cmocka_unit_test(test_compound_keys_do_not_run_together),
        cmocka_unit_test(test_only_plain_fields_are_columns),
        cmocka_unit_test(test_history_gives_former_names_and_dropped_members),
        cmocka_unit_test(test_malformed_schemas),
    };

    return xt_test_run_cases(text_cases, test_text) + xt_test_run_cases(time_cases, test_time_transform) +
           cmocka_run_group_tests(tests, NULL, NULL);
}
