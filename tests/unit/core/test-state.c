#include "xt-state.h"
#include "xt-test.h"

#define WATERMARK                                                                                                      \
    "{\"lastInstantSynced\":\"2024-05-01T10:15:30.120Z\",\"instantsToConsiderForNextSync\":[\"2024-05-01T10:15:00Z\"]" \
    ","                                                                                                                \
    "\"version\":0,\"sourceTableFormat\":\"HUDI\",\"sourceIdentifier\":\"42\"}"

/* As version 1 stores it. Every later release must read this. */
#define STATE_WITH(version, commit)                                                                                    \
    "{\"version\":" version ",\"sourceFormat\":\"HUDI\",\"sourceRoot\":\"/t\",\"sourceIdentity\":\"i\","               \
    "\"sourceVersion\":\"42\",\"token\":\"k\",\"options\":\"o\",\"table\":\"t\",\"commit\":\"" commit                  \
    "\",\"since\":3,"                                                                                                  \
    "\"watermark\":\"38bc5cadd62a110a\",\"layouts\":[\"ff00000000000001\"]}"
#define COMMIT "0a1b2c3d-0000-4000-8000-000000000000"

static void test_watermark_is_xtables(void **state)
{
    const gint64 pending = G_GINT64_CONSTANT(1714558500000);
    g_autoptr(GArray) pending_ms = g_array_new(FALSE, FALSE, sizeof(gint64));
    XtSnapshot snapshot = { .version = "42", .time_ms = pending + 30120, .pending_ms = pending_ms };
    g_autofree char *text = NULL;

    g_array_append_val(pending_ms, pending);
    text = xt_watermark_print(&snapshot, "HUDI");
    assert_string_equal(text, WATERMARK);
}

typedef struct {
    const char *name, *text, *watermark;
    gboolean trusted;
} Case;

static const Case cases[] = {
    { "ours", STATE_WITH("1", COMMIT), WATERMARK, TRUE },
    { "XTable has synced since", STATE_WITH("1", COMMIT), "{}" },
    { "the watermark is gone", STATE_WITH("1", COMMIT), NULL },
    { "an id that is a path", STATE_WITH("1", "../../data"), WATERMARK },
    { "not JSON", "{", WATERMARK },
    { "none", NULL, WATERMARK },
};

static void test_parse(void **state)
{
    const Case *c = *state;
    g_autoptr(XtState) parsed = NULL;
    g_autoptr(GError) error = NULL;
    g_autofree char *printed = NULL;

    assert_ok(xt_state_parse(c->text, c->watermark, &parsed, &error), error);
    assert_int_equal(parsed != NULL, c->trusted);
    if (!parsed)
        return;
    printed = xt_state_print(parsed, c->watermark);
    assert_string_equal(printed, c->text);
}

static void test_a_later_version_is_refused(void **state)
{
    g_autoptr(XtState) parsed = NULL;
    g_autoptr(GError) error = NULL;

    assert_false(xt_state_parse(STATE_WITH("2", COMMIT), WATERMARK, &parsed, &error));
    assert_error(error, XT_ERROR_REFUSED, "later release");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_watermark_is_xtables),
        cmocka_unit_test(test_a_later_version_is_refused),
    };

    return xt_test_run_cases(cases, test_parse) + cmocka_run_group_tests(tests, NULL, NULL);
}
