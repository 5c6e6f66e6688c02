#include "xt-arguments.h"
#include "xt-continuous.h"
#include "xt-test.h"

#define TABLE "--basepath /t --targets DELTA "

typedef struct {
    const char *name, *line;
    XtOptionId option;
    const char *want;
} ValueCase;

static const ValueCase value_cases[] = {
    { "value as the next word", TABLE "--tablename people", XT_OPTION_TABLENAME, "people" },
    { "value after an equals sign", TABLE "--tablename=a=b", XT_OPTION_TABLENAME, "a=b" },
    { "value that starts with a dash", TABLE "--tablename -x-", XT_OPTION_TABLENAME, "-x-" },
    { "RunSync's spelling", "--datasetConfig f.yaml", XT_OPTION_DATASETCONFIG, "f.yaml" },
    { "with dashes", "--dataset-config f.yaml", XT_OPTION_DATASETCONFIG, "f.yaml" },
    { "long flag with one dash", "-basepath /t -targets DELTA", XT_OPTION_TARGETS, "DELTA" },
    { "letter", "-d f.yaml", XT_OPTION_DATASETCONFIG, "f.yaml" },
    { "letter joined to its number", "-d f.yaml -m -t30", XT_OPTION_INTERVAL, "30" },
    { "switch", TABLE "--dry-run", XT_OPTION_DRY_RUN, "true" },
    { "switch turned off", TABLE "--force=No", XT_OPTION_FORCE, "false" },
    { "a repeated list grows", TABLE "--targets HUDI", XT_OPTION_TARGETS, "DELTA,HUDI" },
    { "the same value twice", TABLE "--basepath /t", XT_OPTION_BASEPATH, "/t" },
    { "ignored beside a file", "-d f.yaml --tablename x", XT_OPTION_TABLENAME, NULL },
    { "kept beside a file", "-d f.yaml --mode full", XT_OPTION_MODE, "full" },
};

static gboolean parse(XtArguments *arguments, const char *line, GError **error)
{
    g_auto(GStrv) words = g_strsplit(line, " ", -1);

    return xt_arguments_parse(arguments, (const char *const *)words, error);
}

static void test_value(void **state)
{
    const ValueCase *c = *state;
    g_auto(XtArguments) arguments = { 0 };
    g_autoptr(GError) error = NULL;

    assert_ok(parse(&arguments, c->line, &error), error);
    assert_int_equal(g_strcmp0(arguments.settings.values[c->option], c->want), 0);
    assert_int_equal(arguments.warnings->len, c->want == NULL);
}

typedef struct {
    const char *name, *line, *message;
} MistakeCase;

static const MistakeCase mistake_cases[] = {
    { "nothing", "", "name a table with --basepath" },
    { "no targets", "--basepath /t", "--targets is missing" },
    { "misspelt flag", TABLE "--partitonspec=x", "unknown flag --partitonspec; did you mean --partitionspec?" },
    { "a YAML key as a flag", "--tableBasePath /t", "did you mean --basepath?" },
    { "unknown flag", TABLE "--zebra", "unknown flag --zebra; --help" },
    { "only dashes", TABLE "--", "unknown flag --" },
    { "bare word", TABLE "ICEBERG", "unexpected argument 'ICEBERG'" },
    { "value missing at the end", "--basepath /t --targets", "--targets needs a value" },
    { "a flag where the value belongs", "--basepath --targets DELTA", "--basepath needs a value" },
    { "a letter where the value belongs", "-d -m", "--datasetconfig needs a value" },
    { "two values", TABLE "--basepath /u", "--basepath is given twice" },
    { "unknown format", "--basepath /t --targets ORC", "--targets: \"ORC\" is not one of" },
    { "repeated target", TABLE "--targets delta", "DELTA is named twice" },
    { "switch with a word", TABLE "--force=maybe", "--force: 'maybe' is neither true nor false" },
    { "no threads", TABLE "--threads 0", "--threads: '0' is not a number from 1" },
    { "interval of zero", TABLE "-m -t 0", "'0' is not a number of seconds" },
    { "interval that is no number", TABLE "-m -t NaN", "'NaN' is not a number of seconds" },
    { "table beside a file", "-d f.yaml --basepath /t", "--basepath cannot be combined with --datasetconfig" },
    { "one target path for all tables", "-d f.yaml --targetpath /t", "set targetPath in the file" },
    { "quiet and verbose", TABLE "-q -v", "--quiet cannot be combined with --verbose" },
    { "two catalogs for Iceberg", "-d f.yaml -i c.yaml --catalog glue://",
      "--catalog cannot be combined with --icebergCatalogConfig" },
    { "two files of tables", "-d f.yaml -catalogConfig c.yaml",
      "--datasetconfig cannot be combined with --catalogSyncConfig" },
};

static void test_mistake(void **state)
{
    const MistakeCase *c = *state;
    g_auto(XtArguments) arguments = { 0 };
    g_autoptr(GError) error = NULL;

    assert_false(parse(&arguments, c->line, &error));
    assert_error(error, XT_ERROR_USAGE, c->message);
}

static void test_flags_after_a_mistake_are_read(void **state)
{
    g_auto(XtArguments) arguments = { 0 };
    g_autoptr(GError) error = NULL;

    assert_false(parse(&arguments, "--zebra --yak --json", &error));
    assert_error(error, XT_ERROR_USAGE, "--zebra");
    assert_true(xt_settings_is_on(&arguments.settings, XT_OPTION_JSON));
}

static void test_interval_needs_continuous_mode(void **state)
{
    g_auto(XtArguments) usual = { 0 };
    g_auto(XtArguments) fast = { 0 };
    g_auto(XtArguments) once = { 0 };
    g_autoptr(GError) error = NULL;

    assert_ok(parse(&usual, "-d f -m", &error) && parse(&fast, "-d f -m -t 0.25", &error) &&
                  parse(&once, "-d f -t 9", &error),
              error);
    assert_int_equal(usual.interval, 5 * G_TIME_SPAN_SECOND);
    assert_int_equal(fast.interval, 250 * G_TIME_SPAN_MILLISECOND);
    assert_int_equal(once.interval, 0);
    assert_int_equal(once.warnings->len, 1);
}

static void test_backoff_doubles_up_to_five_minutes(void **state)
{
    assert_int_equal(xt_continuous_backoff(1, 5 * G_TIME_SPAN_SECOND), 2);
    assert_int_equal(xt_continuous_backoff(5, 5 * G_TIME_SPAN_SECOND), 32);
    assert_int_equal(xt_continuous_backoff(G_MAXUINT, 5 * G_TIME_SPAN_SECOND), 60);
    assert_int_equal(xt_continuous_backoff(3, G_TIME_SPAN_HOUR), 1);
}

static void test_help_has_every_option_within_80_columns(void **state)
{
    g_auto(XtBuffer) help = { 0 };
    g_auto(GStrv) lines = NULL;

    xt_option_put_help(XT_PROGRAM_SYNC, &help);
    for (const XtOption *option = xt_options; option < xt_options + XT_OPTION_COUNT; option++) {
        if (xt_option_is_for(option, XT_PROGRAM_SYNC))
            assert_non_null(strstr(xt_buffer_text(&help), option->flag));
        assert_true(!option->key || strstr(xt_buffer_text(&help), option->key));
    }
    lines = g_strsplit(xt_buffer_text(&help), "\n", -1);
    for (char **line = lines; *line; line++)
        assert_in_range(strlen(*line), 0, 80);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_flags_after_a_mistake_are_read),
        cmocka_unit_test(test_interval_needs_continuous_mode),
        cmocka_unit_test(test_backoff_doubles_up_to_five_minutes),
        cmocka_unit_test(test_help_has_every_option_within_80_columns),
    };

    return xt_test_run_cases(value_cases, test_value) + xt_test_run_cases(mistake_cases, test_mistake) +
           cmocka_run_group_tests(tests, NULL, NULL);
}
