#include "xt-test.h"
#include "xt-xml.h"

typedef struct {
    const char *name, *xml, *path, *want; /* NULL: not there */
    gboolean is_refused;
} Case;

static Case cases[] = {
    { "a path", "<?xml version=\"1.0\"?>\n<r> <a><b>1</b></a> </r>", "a/b", "1" },
    { "a byte order mark", "\xef\xbb\xbf<r><a>1</a></r>", "a", "1" },
    { "entities and CDATA", "<r><a>&lt;&#233;<![CDATA[&]]></a></r>", "a", "<é&" },
    { "spaces stay", "<r><a> x </a></r>", "a", " x " },
    { "an empty element after text", "<r><a>1</a><b/></r>", "b", "" },
    { "a longer name", "<r><ab>1</ab></r>", "a", NULL },
    { "nothing", "", .is_refused = TRUE },
    { "cut short", "<r><a>1</a>", .is_refused = TRUE },
    { "plain text", "Bad Gateway", .is_refused = TRUE },
    { "an entity of its own", "<!DOCTYPE r [<!ENTITY e \"x\">]><r>&e;</r>", .is_refused = TRUE },
};

static void test_parse(void **state)
{
    const Case *c = *state;
    g_auto(XtArena) arena = { 0 };
    g_autoptr(GError) error = NULL;
    const XtXml *root = xt_xml_parse(&arena, xt_view_of(c->xml), &error);

    if (c->is_refused)
        assert_error(error, XT_ERROR_CORRUPT, "XML");
    else
        assert_true(root && g_strcmp0(xt_xml_text(root, c->path), c->want) == 0);
}

static void test_siblings_and_attributes(void **state)
{
    g_auto(XtArena) arena = { 0 };
    const XtXml *first = xt_xml_find(xt_xml_parse(&arena, xt_view_of("<r><a/><b/><a k='v'/></r>"), NULL), "a");

    assert_null(xt_xml_attribute(first, "k"));
    assert_string_equal(xt_xml_attribute(xt_xml_next(first), "k"), "v");
    assert_null(xt_xml_next(xt_xml_next(first)));
}

static void test_depth_is_bounded(void **state)
{
    g_autoptr(GString) xml = g_string_new(NULL);
    g_auto(XtArena) arena = { 0 };
    g_autoptr(GError) error = NULL;

    for (guint i = 0; i < 100000; i++)
        g_string_append(xml, "<a>");
    assert_null(xt_xml_parse(&arena, xt_view_of(xml->str), &error));
    assert_error(error, XT_ERROR_CORRUPT, "too deep");
}

int main(void)
{
    const struct CMUnitTest tests[] = { cmocka_unit_test(test_siblings_and_attributes),
                                        cmocka_unit_test(test_depth_is_bounded) };

    return xt_test_run_cases(cases, test_parse) + cmocka_run_group_tests(tests, NULL, NULL);
}
