#include "xt-properties.h"
#include "xt-test.h"

#define CONFIGURATION(properties) "<configuration>" properties "</configuration>"
#define PROPERTY(name, value) "<property><name>" name "</name><value>" value "</value></property>"

typedef struct {
    const char *name, *xml;
    const char *want; /* the value of "k", or the words of the refusal */
    gboolean is_refused;
} Case;

static Case cases[] = {
    { "a real file",
      "\xef\xbb\xbf<?xml version=\"1.0\"?>\n<?xml-stylesheet href=\"c.xsl\"?>\n<!-- licence -->\n" CONFIGURATION(
          "<property>\n<name> k </name><description>d</description><value>\n v\n</value></property>"),
      "v" },
    { "attributes", CONFIGURATION("<property name='k' value='v'/>"), "v" },
    { "escapes", CONFIGURATION(PROPERTY("k", "a&amp;<![CDATA[<b>]]>")), "a&<b>" },
    { "the last wins", CONFIGURATION(PROPERTY("k", "1") PROPERTY("K", "2")), "2" },
    { "no value", CONFIGURATION(PROPERTY("a", "1") "<property><name>k</name></property>"), NULL },
    { "a later key", CONFIGURATION(PROPERTY("k", "${a}/${a}") PROPERTY("a", "${b}") PROPERTY("b", "x")), "x/x" },
    { "a variable", CONFIGURATION(PROPERTY("k", "${env.XT_TEST_SET}${env.XT_TEST_UNSET:-b}")), "ab" },
    { "an unknown name stays", CONFIGURATION(PROPERTY("k", "${a}${env.XT_TEST_SET}${")), "${a}a${" },
    { "a circle ends", CONFIGURATION(PROPERTY("k", "${k}")), "${k}" },
    { "empty", "", "not well-formed", TRUE },
    { "another document", "<project/>", "not <configuration>", TRUE },
    { "an include", CONFIGURATION("<xi:include href='a.xml'/>"), "includes are not read", TRUE },
    { "a bare ampersand", CONFIGURATION("\n" PROPERTY("k", "&hidden;")), "line 2: it is not well-formed", TRUE },
};

static void test_hadoop_file(void **state)
{
    const Case *c = *state;
    g_autoptr(GHashTable) properties = xt_properties_new();
    g_autoptr(GError) error = NULL;

    if (c->is_refused) {
        assert_false(xt_properties_read_hadoop(properties, xt_view_of(c->xml), &error));
        assert_error(error, XT_ERROR_USAGE, c->want);
        assert_null(strstr(error->message, "hidden"));
    } else {
        assert_ok(xt_properties_read_hadoop(properties, xt_view_of(c->xml), &error), error);
        assert_true(g_strcmp0(xt_properties_find(properties, "k", NULL), c->want) == 0);
    }
}

static void test_the_first_value_that_is_not_empty_is_found(void **state)
{
    g_autoptr(GHashTable) properties = xt_properties_new();

    xt_properties_set(properties, "a", "");
    xt_properties_set(properties, "B", "2");
    xt_properties_set(properties, "c", "3");
    assert_string_equal(xt_properties_find(properties, "absent", "a", "b", "c", NULL), "2");
    assert_null(xt_properties_find(properties, "a", "absent", NULL));
}

static void test_only_the_content_decides_the_digest(void **state)
{
    g_autoptr(GHashTable) one = xt_properties_new(), other = xt_properties_new(), shifted = xt_properties_new();

    xt_properties_set(one, "a", "bc");
    xt_properties_set(shifted, "ab", "c");
    assert_false(xt_digest_equal(xt_properties_digest(one), xt_properties_digest(shifted)));
    xt_properties_set(other, "z", "1");
    xt_properties_set_all(other, one);
    xt_properties_set(one, "z", "1");
    assert_true(xt_digest_equal(xt_properties_digest(one), xt_properties_digest(other)));
    xt_properties_set(one, "z", "2");
    assert_false(xt_digest_equal(xt_properties_digest(one), xt_properties_digest(other)));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_the_first_value_that_is_not_empty_is_found),
        cmocka_unit_test(test_only_the_content_decides_the_digest),
    };

    g_setenv("XT_TEST_SET", "a", TRUE);
    return xt_test_run_cases(cases, test_hadoop_file) + cmocka_run_group_tests(tests, NULL, NULL);
}
