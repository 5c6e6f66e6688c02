/* Types, schema files, their history, and the options that are refused. */
#include "xt-job-private.h"
#include "xt-paimon-test.h"
#include "xt-paimon-version.h"

typedef struct {
    const char *text;
    XtPaimonType want;
    gboolean refused;
} TypeCase;

static const TypeCase type_cases[] = {
    { "INT NOT NULL", { { XT_TYPE_INT }, .required = TRUE } },
    { "integer null", { { XT_TYPE_INT } } },
    { "DOUBLE PRECISION", { { XT_TYPE_DOUBLE } } },
    { "DECIMAL", { { XT_TYPE_DECIMAL, 10 }, 10 } },
    { "DECIMAL(38, 10) NOT NULL", { { XT_TYPE_DECIMAL, 38, 10 }, 38, .required = TRUE } },
    { "CHAR(3)", { { XT_TYPE_STRING }, 3, .padded = TRUE } },
    { "VARBINARY(2147483647)", { { XT_TYPE_BINARY }, G_MAXINT32 } },
    { "TIME(9)", { { XT_TYPE_TIME, .unit = XT_UNIT_MILLIS }, 9 } },
    { "TIMESTAMP", { { XT_TYPE_TIMESTAMP }, 6 } },
    { "TIMESTAMP(3) WITHOUT TIME ZONE", { { XT_TYPE_TIMESTAMP, .unit = XT_UNIT_MILLIS }, 3 } },
    { "TIMESTAMP(6) WITH LOCAL TIME ZONE NOT NULL", { { XT_TYPE_TIMESTAMP, .zoned = TRUE }, 6, .required = TRUE } },
    { "TIMESTAMP_LTZ(9)", { { XT_TYPE_TIMESTAMP, .zoned = TRUE }, 9 } },
    { "VARIANT", .refused = TRUE },
    { "INTERVAL", .refused = TRUE },
    { "INT(4)", .refused = TRUE },
    { "DECIMAL(39, 0)", .refused = TRUE },
    { "DECIMAL(5, 6)", .refused = TRUE },
    { "VARCHAR(99999999999)", .refused = TRUE },
    { "TIMESTAMP(10)", .refused = TRUE },
    { "TIMESTAMP(6", .refused = TRUE },
    { "TIMESTAMP(6) WITH TIME ZONE", .refused = TRUE },
};

static void test_type(void **state)
{
    const TypeCase *c = *state;
    XtPaimonType got = { 0 };

    assert_int_equal(xt_paimon_type_parse(c->text, &got), !c->refused);
    if (!c->refused)
        assert_memory_equal(&got, &c->want, sizeof got);
}

typedef struct {
    const char *name, *from, *to;
    gboolean kept;
} ChangeCase;

static const ChangeCase change_cases[] = {
    { "a wider integer", "SMALLINT", "BIGINT", TRUE },
    { "more digits", "DECIMAL(5, 2)", "DECIMAL(20, 2)", TRUE },
    { "a longer string", "CHAR(3)", "STRING", TRUE },
    { "a finer timestamp", "TIMESTAMP(3)", "TIMESTAMP(6)", TRUE },
    { "a narrower integer", "BIGINT", "INT" },
    { "another scale", "DECIMAL(5, 2)", "DECIMAL(20, 3)" },
    { "a string that is cut", "STRING", "VARCHAR(3)" },
    { "a string that is padded", "CHAR(3)", "CHAR(4)" },
    { "a coarser timestamp", "TIMESTAMP(6)", "TIMESTAMP(5)" },
    { "a zone", "TIMESTAMP(6)", "TIMESTAMP_LTZ(6)" },
    { "a number as text", "INT", "STRING" },
};

static void test_change(void **state)
{
    const ChangeCase *c = *state;
    XtPaimonType from, to;

    assert_true(xt_paimon_type_parse(c->from, &from) && xt_paimon_type_parse(c->to, &to));
    assert_int_equal(xt_paimon_type_keeps(&from, &to), c->kept);
}

#define K "{'id':0,'name':'k','type':'INT'}"

typedef struct {
    const char *name, *fields, *key, *options;
    XtError code;
    const char *part;
} RefusalCase;

static const RefusalCase refusal_cases[] = {
    { "no type", "{'id':0,'name':'k'}", "", "", XT_ERROR_CORRUPT, "no type" },
    { "no id", "{'name':'k','type':'INT'}", "", "", XT_ERROR_CORRUPT, "id" },
    { "a negative id", "{'id':-1,'name':'k','type':'INT'}", "", "", XT_ERROR_CORRUPT, "negative" },
    { "one id twice", K ",{'id':0,'name':'j','type':'INT'}", "", "", XT_ERROR_CORRUPT, "id" },
    { "a list of nothing", "{'id':0,'name':'k','type':{'type':'ARRAY'}}", "", "", XT_ERROR_CORRUPT, "element" },
    { "a key that is no column", K, "'j'", "", XT_ERROR_CORRUPT, "primaryKeys" },
    { "a variant", "{'id':0,'name':'k','type':'VARIANT'}", "", "", XT_ERROR_REFUSED, "k has the type VARIANT" },
    { "data evolution", K, "", "'data-evolution.enabled':'TRUE'", XT_ERROR_REFUSED, "data-evolution" },
    { "a fallback branch", K, "", "'scan.fallback-branch':'b'", XT_ERROR_REFUSED, "another branch" },
    { "a format table", K, "", "'type':'format-table'", XT_ERROR_REFUSED, "format-table" },
    { "no such sequence field", K, "'k'", "'sequence.field':'j'", XT_ERROR_REFUSED, "sequence.field" },
};

static void test_refusal(void **state)
{
    const RefusalCase *c = *state;
    g_autoptr(GError) error = NULL;
    g_autoptr(XtPaimonSchema) schema = xt_paimon_test_parse(c->fields, "", c->key, c->options, &error);

    assert_null(schema ? xt_paimon_rules_new(schema, FALSE, &error) : NULL);
    assert_error(error, c->code, c->part);
}

static void test_depth_is_limited(void **state)
{
    g_autoptr(GString) type = g_string_new("'INT'");
    g_autoptr(GError) error = NULL;

    for (guint i = 0; i < XT_MAX_SCHEMA_DEPTH; i++)
        g_string_append(g_string_prepend(type, "{'type':'ARRAY','element':"), "}");
    g_string_append(g_string_prepend(type, "{'id':0,'name':'k','type':"), "}");
    assert_null(xt_paimon_test_parse(type->str, "", "", "", &error));
    assert_error(error, XT_ERROR_CORRUPT, "limit of 100 levels");
}

static void test_nested_ids_are_those_of_data_files(void **state)
{
    g_autoptr(XtPaimonSchema) schema = xt_paimon_test_parse(
        "{'id':2,'name':'m','type':{'type':'MAP NOT NULL','key':'INT','value':{'type':'ARRAY','element':'INT'}}},"
        "{'id':3,'name':'s','type':{'type':'MULTISET','element':'STRING'}}",
        "", "", "", NULL);
    const XtField *map = schema->fields->root->children[0], *set = schema->fields->root->children[1];

    assert_true(map->required && map->children[0]->required && !map->children[1]->required);
    assert_int_equal(map->children[0]->id, 536868862);
    assert_int_equal(map->children[1]->id, 536872960);
    assert_int_equal(map->children[1]->children[0]->id, 536872961);
    assert_true(set->type.kind == XT_TYPE_MAP && set->children[1]->type.kind == XT_TYPE_INT);
}

static void test_history(void **state)
{
    g_autoptr(XtPaimonSchema) first =
        xt_paimon_test_parse(K ",{'id':1,'name':'a','type':'VARIANT'},"
                               "{'id':2,'name':'r','type':{'type':'ROW','fields':[{'id':3,'name':'x','type':'INT'}]}}",
                             "", "", "", NULL);
    g_autoptr(XtPaimonSchema) second =
        xt_paimon_test_parse("{'id':2,'name':'r','type':{'type':'ROW','fields':[{'id':3,'name':'y','type':'STRING'}]}},"
                             "{'id':0,'name':'a','type':'BIGINT'},{'id':4,'name':'n','type':'INT'}",
                             "", "", "", NULL);
    const XtPaimonSchema *schemas[] = { first, second };
    g_autoptr(XtSchema) fields = xt_paimon_schema_with_history(schemas, 2, NULL);
    g_autoptr(XtPaimonRules) rules = xt_paimon_rules_new(second, FALSE, NULL);
    g_autoptr(XtPaimonLayout) layout = xt_paimon_layout_new(first, second, fields, rules, NULL);

    assert_true(xt_names_contain(xt_schema_find_id(fields, 0)->former_names, "k"));
    assert_true(xt_names_contain(xt_schema_find_id(fields, 3)->former_names, "x"));
    assert_int_equal(fields->root->dropped->len, 1);
    assert_int_equal(((XtField *)fields->root->dropped->pdata[0])->id, 1);
    assert_ptr_equal(layout->now[0], xt_schema_find_id(fields, 0));
    assert_null(layout->now[1]);
    assert_int_equal(layout->absent->len, 1);
    assert_int_equal(g_array_index(layout->absent, gint, 0), xt_schema_find_id(fields, 4)->column);
    assert_string_equal(layout->cast, "r.y");
    assert_string_equal(layout->clash, "a");
}

typedef struct {
    const char *name, *options;
    XtFileFormat format;
    guint warnings;
    const char *refusal;
} InstantCase;

static const InstantCase instant_cases[] = {
    { "Parquet", "", XT_FORMAT_PARQUET },
    { "ORC", "", XT_FORMAT_ORC, 1 },
    { "ORC with no shift", "'orc.timestamp-ltz.legacy.type':'false'", XT_FORMAT_ORC },
    { "Avro", "", XT_FORMAT_AVRO, 0, "local-timestamp" },
};

static void test_instant(void **state)
{
    const InstantCase *c = *state;
    g_autoptr(XtContext) context = xt_context_new(1);
    g_autoptr(XtJob) job = xt_job_new(context, NULL, NULL, NULL);
    g_autoptr(XtPaimonSchema) schema =
        xt_paimon_test_parse("{'id':0,'name':'t','type':'TIMESTAMP_LTZ(6)'}", "", "", c->options, NULL);
    g_autoptr(XtPaimonRules) rules = xt_paimon_rules_new(schema, FALSE, NULL);
    g_autoptr(XtPaimonLayout) layout = xt_paimon_layout_new(schema, schema, schema->fields, rules, NULL);
    const XtPaimonPart part = { .layout = layout, .path = xt_view_of("/f"), .format = c->format };
    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) warnings = NULL;

    assert_int_equal(xt_paimon_part_check(job, &part, &error), !c->refusal);
    if (c->refusal)
        assert_error(error, XT_ERROR_REFUSED, c->refusal);
    warnings = xt_job_warnings(job);
    assert_int_equal(warnings->len, c->warnings);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_depth_is_limited),
        cmocka_unit_test(test_nested_ids_are_those_of_data_files),
        cmocka_unit_test(test_history),
    };

    return xt_test_run_cases(type_cases, test_type) + xt_test_run_cases(change_cases, test_change) +
           xt_test_run_cases(refusal_cases, test_refusal) + xt_test_run_cases(instant_cases, test_instant) +
           cmocka_run_group_tests(tests, NULL, NULL);
}
