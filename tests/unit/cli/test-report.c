#include <sys/mman.h>
#include <unistd.h>

#include "xt-report.h"
#include "xt-test.h"

#define SUCCESS "Sync is successful for the following formats "

typedef struct {
    XtStatus status;
    const char *error;
} Outcome;

typedef struct {
    const char *name;
    Outcome table, iceberg, delta;
    const char *warning;
    XtExit want;
    const char *out, *err;
} ReportCase;

static const ReportCase cases[] = {
    { "one target had nothing to do",
      { XT_STATUS_SYNCED },
      { XT_STATUS_SYNCED },
      { XT_STATUS_UP_TO_DATE },
      .out = SUCCESS "ICEBERG,DELTA\n",
      .err = "" },
    { "one target is refused",
      { XT_STATUS_REFUSED },
      { XT_STATUS_REFUSED, "why" },
      { XT_STATUS_SYNCED },
      .want = XT_EXIT_REFUSED,
      .out = SUCCESS "DELTA\n",
      .err = "p: error: ICEBERG refused: why\n" },
    { "a failure outweighs a refusal",
      { XT_STATUS_FAILED },
      { XT_STATUS_REFUSED, "a" },
      { XT_STATUS_FAILED, "b" },
      .want = XT_EXIT_FAILED,
      .out = "",
      .err = "p: error: ICEBERG refused: a\np: error: DELTA failed: b\n" },
    { "one cause is told once, on one line",
      { XT_STATUS_INVALID, "a\nb\033[2J" },
      { XT_STATUS_INVALID, "a\nb\033[2J" },
      { XT_STATUS_INVALID, "a\nb\033[2J" },
      .want = XT_EXIT_USAGE,
      .out = "",
      .err = "p: error: a\\nb\\x1b[2J\n" },
    { "a missing plugin warns",
      { XT_STATUS_SYNCED },
      { XT_STATUS_SYNCED },
      { XT_STATUS_SKIPPED, "no plugin" },
      "DELTA is skipped: no plugin",
      .out = SUCCESS "ICEBERG\n",
      .err = "p: warning: DELTA is skipped: no plugin\n" },
    { "a missing plugin that fails the table is an error instead",
      { XT_STATUS_FAILED },
      { XT_STATUS_SYNCED },
      { XT_STATUS_SKIPPED, "no plugin" },
      "DELTA is skipped: no plugin",
      .want = XT_EXIT_FAILED,
      .out = SUCCESS "ICEBERG\n",
      .err = "p: error: DELTA skipped: no plugin\n" },
};

static void assert_written(int fd, const char *want)
{
    char text[1024] = { 0 };

    assert_true(pread(fd, text, sizeof text - 1, 0) >= 0);
    close(fd);
    assert_string_equal(text, want);
}

static void test_report(void **state)
{
    const ReportCase *c = *state;
    int out = memfd_create("out", 0), err = memfd_create("err", 0);
    g_autoptr(XtConsole) console = xt_console_new("p", out, err, XT_LEVEL_NOTE);
    g_autoptr(XtReport) report = xt_report_new(console, FALSE);
    g_autoptr(GPtrArray) targets = g_ptr_array_new();
    g_autoptr(GPtrArray) warnings = g_ptr_array_new();
    g_autoptr(GPtrArray) registrations = g_ptr_array_new();
    XtTargetResult iceberg = { "ICEBERG", c->iceberg.status, (char *)c->iceberg.error };
    XtTargetResult delta = { "DELTA", c->delta.status, (char *)c->delta.error };
    XtResult result = { .status = c->table.status, .error = (char *)c->table.error };

    g_ptr_array_add(targets, &iceberg);
    g_ptr_array_add(targets, &delta);
    if (c->warning)
        g_ptr_array_add(warnings, (gpointer)c->warning);
    result.targets = targets;
    result.warnings = warnings;
    result.registrations = registrations;
    xt_report_add_table(report, 0, NULL, &result);
    assert_int_equal(xt_report_finish(report), c->want);
    assert_written(out, c->out);
    assert_written(err, c->err);
}

static void test_failed_output_is_told_once(void **state)
{
    int err = memfd_create("err", 0);
    g_autoptr(XtConsole) console = xt_console_new("p", -1, err, XT_LEVEL_NOTE);
    g_autoptr(XtReport) report = xt_report_new(console, TRUE);

    assert_int_equal(xt_report_finish(report), XT_EXIT_FAILED);
    assert_int_equal(xt_report_finish(report), XT_EXIT_FAILED);
    assert_written(err, "p: error: cannot write to standard output: Bad file descriptor\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = { cmocka_unit_test(test_failed_output_is_told_once) };

    return xt_test_run_cases(cases, test_report) + cmocka_run_group_tests(tests, NULL, NULL);
}
