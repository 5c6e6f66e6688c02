#include "xt-buffer.h"
#include "xt-overview.h"
#include "xt-store.h"
#include "xt-test.h"

typedef struct {
    const char *name, *location;
    XtKnown known;
    const char *names; /* in it; NULL: not known */
} Case;

static Case cases[] = {
    { "the folder itself", "s3://b/t", XT_KNOWN_NOT, "a-1 a/ shallow/ " },
    { "a file", "s3://b/t/a/x", XT_KNOWN_PRESENT, "" },
    { "a subfolder", "s3://b/t/a", XT_KNOWN_PRESENT, "x y/ " },
    { "a part of a name", "s3://b/t/a-", XT_KNOWN_MISSING, "" },
    { "in a missing folder", "s3://b/t/c/d", XT_KNOWN_MISSING, "" },
    { "a folder that was not looked into", "s3://b/t/shallow", XT_KNOWN_PRESENT, NULL },
    { "a file in it", "s3://b/t/shallow/x", XT_KNOWN_NOT, NULL },
    { "beside the folder", "s3://b/t2/a", XT_KNOWN_NOT, NULL },
    { "in one that could not be listed", "s3://b/large/a", XT_KNOWN_NOT, NULL },
};

static void test_what_is_known(void **state)
{
    static const XtEntry entries[] = { { "a-1" }, { "a/x" }, { "a/y/1" }, { "a/y/2" }, { "shallow", TRUE } };
    const Case *c = *state;
    g_autoptr(XtOverview) overview = xt_overview_new();
    g_autoptr(XtListing) listing = g_new0(XtListing, 1);
    XtListing *deep = g_new0(XtListing, 1);
    g_auto(XtBuffer) names = { 0 };
    XtEntry entry;

    for (gsize i = 0; i < G_N_ELEMENTS(entries); i++)
        xt_listing_add(deep, &entries[i]);
    xt_overview_add(overview, "s3://b/t", deep);
    xt_overview_add(overview, "s3://b/large", NULL);
    assert_int_equal(xt_overview_stat(overview, c->location, &entry), c->known);
    assert_int_equal(xt_overview_list(overview, c->location, NULL, listing), c->names != NULL);
    for (gsize i = 0; i < listing->count; i++)
        xt_buffer_printf(&names, "%s%s ", listing->entries[i].name, listing->entries[i].is_folder ? "/" : "");
    assert_string_equal(xt_buffer_text(&names), c->names ? c->names : "");
}

int main(void)
{
    return xt_test_run_cases(cases, test_what_is_known);
}
