#include "xt-dataset-file.h"
#include "xt-test.h"

#define HEAD "targetFormats: [DELTA]\ndatasets:\n"
#define PLAIN HEAD "  - tableBasePath: /a\n"
#define PLAIN_SETTINGS "basepath=/a targets=DELTA "

/* Returns: (transfer full): each dataset's settings, with "| " between datasets. */
static char *parse(XtView text, const XtSettings *flags, GPtrArray *warnings, GError **error)
{
    g_autoptr(GPtrArray) datasets = xt_dataset_file_parse(text, flags, warnings, error);
    g_auto(XtBuffer) out = { 0 };

    if (!datasets)
        return NULL;
    for (guint i = 0; i < datasets->len; i++)
        xt_buffer_printf(&out, "%s%s", i ? "| " : "", ((XtDataset *)datasets->pdata[i])->fingerprint);
    return g_strdelimit(xt_buffer_steal_text(&out), "\n", ' ');
}

static void assert_settings(XtView text, const char *want, const char *warning)
{
    g_autoptr(GPtrArray) warnings = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GError) error = NULL;
    g_autofree char *got = parse(text, &(XtSettings){ 0 }, warnings, &error);

    assert_ok(got, error);
    assert_string_equal(got, want);
    assert_int_equal(warnings->len, warning != NULL);
    if (warning)
        assert_string_equal(warnings->pdata[0], warning);
}

static void assert_mistake(XtView text, const char *message)
{
    g_autoptr(GPtrArray) warnings = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GError) error = NULL;
    g_autofree char *got = parse(text, &(XtSettings){ 0 }, warnings, &error);

    assert_null(got);
    assert_error(error, XT_ERROR_USAGE, message);
}

typedef struct {
    const char *name, *text, *want, *warning;
} FileCase;

static const FileCase file_cases[] = {
    { "XTable's keys",
      "sourceFormat: HUDI\ntargetFormats:\n  - DELTA\n  - ICEBERG\ndatasets:\n  -\n    tableBasePath: /a\n"
      "    tableDataPath: /a/data\n    tableName: t\n    namespace: x.y\n    partitionSpec: city:VALUE\n",
      "basepath=/a targets=DELTA,ICEBERG sourceformat=HUDI datapath=/a/data tablename=t namespace=x.y "
      "partitionspec=city:VALUE " },
    { "byte order mark and CRLF", "\xef\xbb\xbftargetFormats: [DELTA]\r\ndatasets:\r\n- tableBasePath: /a\r\n",
      PLAIN_SETTINGS },
    { "JSON", "{\"targetFormats\": [\"DELTA\"], \"datasets\": [{\"tableBasePath\": \"/a\"}]}", PLAIN_SETTINGS },
    { "neither in a list", "targetFormats: DELTA\ndatasets:\n  tableBasePath: /a\n", PLAIN_SETTINGS },
    { "stray document marks", "---\n" PLAIN "---\n", PLAIN_SETTINGS },
    { "null and blank are not given", PLAIN "    tableName:\n    namespace: ~\n    partitionSpec: ' '\n",
      PLAIN_SETTINGS },
    { "a quoted null is text", PLAIN "    tableName: 'null'\n", PLAIN_SETTINGS "tablename=null " },
    { "a number stays as written", PLAIN "    tableName: 007\n", PLAIN_SETTINGS "tablename=007 " },
    { "YAML's words for true", PLAIN "    force: Yes\n    useDeltaKernel: on\n", PLAIN_SETTINGS "force=true " },
    { "the top level gives defaults, wherever it stands",
      PLAIN "  - {tableBasePath: /b, targetFormats: HUDI, maxReplay: 2}\nmaxReplay: 7\n",
      PLAIN_SETTINGS "max-replay=7 | basepath=/b targets=HUDI max-replay=2 " },
    { "own keys win over merged ones, and the first merged over the second",
      "shared:\n  - &x {mode: full, retention: 1}\n  - &y {mode: incremental, stats: source}\n" PLAIN
      "    <<: [*x, *y]\n    retention: 2\n",
      PLAIN_SETTINGS "mode=full retention=2 stats=source " },
    { "alias of a dataset", HEAD "  - &a {tableBasePath: /a}\n  - {<<: *a, targetFormats: HUDI}\n",
      PLAIN_SETTINGS "| basepath=/a targets=HUDI " },
    { "unknown key, warned about once", PLAIN "    owner: me\n  - {tableBasePath: /a, owner: you}\n",
      PLAIN_SETTINGS "| " PLAIN_SETTINGS, "line 4: unknown key 'owner' is ignored" },
    { "unknown key with a suggestion", PLAIN "    name: t\n", PLAIN_SETTINGS,
      "line 4: unknown key 'name' is ignored; did you mean 'tableName'?" },
    { "a word of its own beside a short key", PLAIN "    status: live\n", PLAIN_SETTINGS,
      "line 4: unknown key 'status' is ignored; did you mean 'stats'?" },
};

static void test_file(void **state)
{
    const FileCase *c = *state;

    assert_settings(xt_view_of(c->text), c->want, c->warning);
}

static const FileCase mistake_cases[] = {
    { "empty", "", "line 1: expected the keys targetFormats and datasets, but found nothing" },
    { "a list at the top", "- a\n", "line 1: expected the keys targetFormats and datasets, but found a list" },
    { "no datasets", "targetFormats: DELTA\n", "the key 'datasets'" },
    { "empty datasets", HEAD, "line 2: 'datasets' is empty" },
    { "no targets", "datasets:\n- tableBasePath: /a\n", "line 2: neither this dataset nor the top level has" },
    { "no path", PLAIN "  - tableName: b\n", "line 4: this dataset has no tableBasePath" },
    { "a bare path", HEAD "  - /a\n", "line 3: expected a dataset" },
    { "misspelt key", PLAIN "    partitonSpec: a:VALUE\n",
      "line 4: unknown key 'partitonSpec'; did you mean 'partitionSpec'" },
    { "key in another case", HEAD "  - table_base_path: /a\n", "did you mean 'tableBasePath'?" },
    { "a flag as a key", "targets: DELTA\n", "line 1: unknown key 'targets'; did you mean 'targetFormats'?" },
    { "singular", "dataset: []\n", "did you mean 'datasets'?" },
    { "forgotten dash", PLAIN "    tableBasePath: /b\n", "line 4: 'tableBasePath' is already set on line 3" },
    { "bad value", PLAIN "    maxReplay: many\n", "line 4: maxReplay: \"many\" is not a whole number" },
    { "a list for one value", PLAIN "    tableName: [a]\n", "line 4: tableName: expected text, but found a list" },
    { "unfilled template", HEAD "  - tableBasePath: {{ path }}\n", "line 3: a key must be text" },
    { "Markdown's fence", "```yaml\n" HEAD, "line 1: YAML does not allow a backquote here" },
    { "a name in backquotes", HEAD "  - table: `a.b`.t\n", "line 3: YAML does not allow a backquote here" },
    { "tab", HEAD "\t- tableBasePath: /a\n", "line 3: YAML does not allow a tab here" },
    { "no-break space after a colon", "mode:\xc2\xa0incremental\n" PLAIN, "line 1: this line has a no-break space" },
    { "no-break space as indentation", PLAIN "\xc2\xa0 - tableBasePath: /b\n", "line 4: this line has a no-break" },
    { "indentation", PLAIN "   tableName: t\n", "line 4: " },
    { "open quote", PLAIN "    tableName: \"t\n\n", "that starts on line 4" },
    { "Latin-1", PLAIN "    tableName: caf\xe9 x\n", "line 4: invalid trailing UTF-8 octet; save the file as UTF-8" },
    { "NUL", PLAIN "    tableName: \"a\\0b\"\n", "line 4: a value holds a NUL" },
    { "two documents", PLAIN "---\n" PLAIN, "line 5: a second document" },
    { "unknown alias", PLAIN "    <<: *x\n", "line 4: no anchor &x" },
    { "alias of itself", "a: &a [*a]\n", "line 1: no anchor &a" },
    { "merge of a scalar", PLAIN "    <<: 3\n", "line 4: the merge key" },
};

static void test_mistake(void **state)
{
    const FileCase *c = *state;

    assert_mistake(xt_view_of(c->text), c->want);
}

static void test_utf16(void **state)
{
    for (guint variant = 0; variant < 4; variant++) {
        void (*put)(XtBuffer *, guint64, gsize) = variant & 1 ? xt_buffer_put_be : xt_buffer_put_le;
        g_auto(XtBuffer) text = { 0 };

        if (variant & 2)
            put(&text, 0xfeff, 2);
        for (const char *letter = PLAIN "    tableName: \xe9"; *letter; letter++)
            put(&text, (guint8)*letter, 2);
        assert_settings(xt_buffer_view(&text), PLAIN_SETTINGS "tablename=\xc3\xa9 ", NULL);
    }
}

static void test_flags_win_over_the_file(void **state)
{
    g_autoptr(GPtrArray) warnings = g_ptr_array_new_with_free_func(g_free);
    g_auto(XtSettings) flags = { 0 };
    g_autoptr(GError) error = NULL;
    g_autofree char *got = NULL;

    assert_ok(xt_settings_set(&flags, XT_OPTION_DRY_RUN, "true", &error), error);
    got = parse(xt_view_of(PLAIN "    dryRun: false\n"), &flags, warnings, &error);
    assert_ok(got, error);
    assert_string_equal(got, PLAIN_SETTINGS "dry-run=true ");
}

static void test_depth_is_bounded(void **state)
{
    g_autofree char *brackets = g_strnfill(100000, '[');

    assert_mistake(xt_view_of(brackets), "nested more than");
}

static void test_aliases_are_not_expanded(void **state)
{
    g_auto(XtBuffer) text = { 0 };

    xt_buffer_put_text(&text, PLAIN "level0: &l0 {x: y}\n");
    for (int i = 1; i < 200; i++)
        xt_buffer_printf(&text, "level%d: &l%d {<<: [*l%d, *l%d], z: [*l%d, *l%d]}\n", i, i, i - 1, i - 1, i - 1,
                         i - 1);
    assert_settings(xt_buffer_view(&text), PLAIN_SETTINGS, NULL);
}

static void test_merges_are_bounded(void **state)
{
    g_auto(XtBuffer) text = { 0 };

    xt_buffer_put_text(&text, "wide: &w\n");
    for (int i = 0; i < 1100; i++)
        xt_buffer_printf(&text, "  key%d: 1\n", i);
    xt_buffer_put_text(&text, "copies:\n");
    for (int i = 0; i < 1100; i++)
        xt_buffer_put_text(&text, "  - <<: *w\n");
    assert_mistake(xt_buffer_view(&text), "more than 1000000 values");
}

static void test_repeated_text_is_bounded(void **state)
{
    g_autofree char *name = g_strnfill(1 << 20, 'n');
    g_auto(XtBuffer) text = { 0 };

    xt_buffer_printf(&text, "tableName: %s\n" HEAD, name);
    for (int i = 0; i < 100; i++)
        xt_buffer_put_text(&text, "  - tableBasePath: /a\n");
    assert_mistake(xt_buffer_view(&text), "add up to more than 64 MB");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_utf16),
        cmocka_unit_test(test_flags_win_over_the_file),
        cmocka_unit_test(test_depth_is_bounded),
        cmocka_unit_test(test_aliases_are_not_expanded),
        cmocka_unit_test(test_merges_are_bounded),
        cmocka_unit_test(test_repeated_text_is_bounded),
    };

    return xt_test_run_cases(file_cases, test_file) + xt_test_run_cases(mistake_cases, test_mistake) +
           cmocka_run_group_tests(tests, NULL, NULL);
}
