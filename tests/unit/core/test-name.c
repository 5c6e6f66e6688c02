#include "xt-name.h"
#include "xt-test.h"

typedef struct {
    const char *name, *pattern, *table;
    const char *want; /* its parts between bars, or the start of the error */
    const char *printed;
} NameCase;

static const NameCase cases[] = {
    { "two parts", "db.t", "x", "db|t", "db.t" },
    { "nested namespace", "a.b.t", "x", "a|b|t", "a.b.t" },
    { "the source's namespace by default", "t", "x", "n|m|t", "n.m.t" },
    { "quoted dot and quote", "`a.b`.`c``d`", "x", "a.b|c`d", "`a.b`.`c``d`" },
    { "every placeholder", "{namespace}.{table}_{format}", "x", "n|m|x_delta", "n.m.x_delta" },
    { "a table's name stays text", "db.{table}", "a.{format}", "db|a.{format}", "db.`a.{format}`" },
    { "a star is no wildcard", "db.{table}", "*", "db|*", "db.`*`" },
    { "empty part", "db..t", "x", "is not a name" },
    { "trailing dot", "db.", "x", "is not a name" },
    { "open quote", "db.`t", "x", "is not a name" },
    { "text after a quote", "db.`t`x", "x", "is not a name" },
    { "unknown placeholder", "db.{fromat}", "x", "is not {table} or {format}" },
    { "namespace within a part", "x{namespace}.t", "x", "is not {table} or {format}" },
};

static void test_name(void **state)
{
    const NameCase *c = *state;
    g_auto(XtOwnedName) owned = { 0 };
    g_autoptr(GError) error = NULL;
    g_autofree char *levels = NULL, *parts = NULL, *printed = NULL;
    gboolean valid =
        xt_name_init_from_pattern(&owned, c->pattern, (const char *[]){ "n", "m", NULL }, c->table, "DELTA", &error);

    if (!c->printed) {
        assert_false(valid);
        assert_error(error, XT_ERROR_USAGE, c->want);
        return;
    }
    assert_ok(valid, error);
    levels = g_strjoinv("|", (GStrv)owned.name.levels);
    parts = g_strconcat(levels, "|", owned.name.table, NULL);
    printed = xt_name_print(&owned.name);
    assert_string_equal(parts, c->want);
    assert_string_equal(printed, c->printed);
}

static void test_a_bare_name_needs_a_namespace(void **state)
{
    g_auto(XtOwnedName) owned = { 0 };
    g_autoptr(GError) error = NULL;

    assert_false(xt_name_init(&owned, "t", NULL, &error));
    assert_error(error, XT_ERROR_USAGE, "names no database");
}

int main(void)
{
    const struct CMUnitTest tests[] = { cmocka_unit_test(test_a_bare_name_needs_a_namespace) };

    return xt_test_run_cases(cases, test_name) + cmocka_run_group_tests(tests, NULL, NULL);
}
