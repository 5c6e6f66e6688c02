#include "xt-json-tree.h"
#include "xt-test.h"

typedef struct {
    const char *name, *json;
    const char *printed; /* NULL: the same */
} PrintCase;

static const PrintCase prints[] = {
    { "order and kinds", "{\"z\":[1,0.1,true,null,\"é\"],\"a\":{},\"m\":[]}" },
    { "ends of 64 bits", "[9223372036854775807,-9223372036854775808]" },
    { "past 64 bits", "[9223372036854775808,100000000000000000000,-99999999999999999999999999999999999999]" },
    { "long decimal", "[1234567890123456789012345678.0123456789,0.10000000000000001]" },
    { "beyond a double", "[1e999,1e-999]" },
    { "minus zero", "-0.0" },
    { "NUL", "{\"a\\u0000b\":\"c\\u0000d\",\"a\\u0000c\":\"\\u0000\"}" },
    { "short decimals keep their value", "[1.50,1e22]", "[1.5,1.0E22]" },
    { "byte order mark", "\xef\xbb\xbf { }", "{}" },
    { "last member wins", "{\"a\":1,\"b\":2,\"a\":3}", "{\"a\":3,\"b\":2}" },
};

static void test_print(void **state)
{
    const PrintCase *c = *state;
    g_autoptr(GError) error = NULL;
    g_autoptr(JsonNode) root = xt_json_parse(xt_view_of(c->json), &error);
    g_autofree char *printed = xt_json_print(root);

    assert_ok(root, error);
    assert_string_equal(printed, c->printed ? c->printed : c->json);
}

typedef struct {
    const char *name, *json;
    XtError code;
    const char *problem;
} RefusalCase;

static const RefusalCase refusals[] = {
    { "empty", "", XT_ERROR_CORRUPT, "cut short" },
    { "cut inside", "{\"a\":[{\"b\":-", XT_ERROR_CORRUPT, "cut short" },
    { "second document", "{}{}", XT_ERROR_CORRUPT, "text follows" },
    { "not an object", "[]", XT_ERROR_CORRUPT, "is an array, not an object" },
    { "half a pair in a value", "{\"a\":\"\\ud83dx\"}", XT_ERROR_REFUSED, "surrogate" },
    { "half a pair in a key", "{\"\\ud83d\":1}", XT_ERROR_REFUSED, "surrogate" },
};

static void test_refusal(void **state)
{
    const RefusalCase *c = *state;
    g_autoptr(GError) error = NULL;

    assert_null(xt_json_parse_object(xt_view_of(c->json), &error));
    assert_error(error, c->code, c->problem);
}

typedef struct {
    const char *name, *json; /* NULL: absent */
    XtJsonKind kind;
    gint64 integer; /* 0: none */
} ValueCase;

static const ValueCase values[] = {
    { "absent", NULL, XT_JSON_NONE },
    { "null", "null", XT_JSON_NULL },
    { "boolean", "true", XT_JSON_BOOL },
    { "integer", "7", XT_JSON_NUMBER, 7 },
    { "past 32 bits", "2147483648", XT_JSON_NUMBER, 2147483648 },
    { "whole decimal", "7.0", XT_JSON_NUMBER, 7 },
    { "whole decimal past a double", "9007199254740993.0", XT_JSON_NUMBER, 9007199254740993 },
    { "fraction", "7.5", XT_JSON_NUMBER },
    { "past 64 bits", "9223372036854775808", XT_JSON_NUMBER },
    { "string", "\"7\"", XT_JSON_STRING },
    { "array", "[]", XT_JSON_ARRAY },
    { "object", "{}", XT_JSON_OBJECT },
};

/* Takes the error, which is there exactly when the value is not. */
static void assert_required(gboolean got, gboolean want, GError **error, const char *part)
{
    assert_int_equal(got, want);
    if (want)
        assert_null(*error);
    else
        assert_error(*error, XT_ERROR_CORRUPT, part);
    g_clear_error(error);
}

static void test_member(void **state)
{
    const ValueCase *c = *state;
    g_autofree char *text = c->json ? g_strdup_printf("{\"m\":%s}", c->json) : NULL;
    g_autoptr(JsonObject) object = text ? xt_json_parse_object(xt_view_of(text), NULL) : NULL;
    const char *problem = c->kind <= XT_JSON_NULL ? "\"m\" is missing" : "\"m\" is not";
    GError *error = NULL;
    gint64 wide = 0;
    gint32 narrow;

    assert_string_equal(xt_json_get_string(object, "m", "none"), c->kind == XT_JSON_STRING ? "7" : "none");
    assert_int_equal(xt_json_get_int64(object, "m", -1), c->integer ? c->integer : -1);
    assert_int_equal(xt_json_get_bool(object, "m", FALSE), c->kind == XT_JSON_BOOL);
    assert_required(!!xt_json_require_string(object, "m", &error), c->kind == XT_JSON_STRING, &error, problem);
    assert_required(!!xt_json_require_object(object, "m", &error), c->kind == XT_JSON_OBJECT, &error, problem);
    assert_required(!!xt_json_require_array(object, "m", &error), c->kind == XT_JSON_ARRAY, &error, problem);
    assert_required(xt_json_require_int32(object, "m", &narrow, &error), c->integer == 7, &error, problem);
    assert_required(xt_json_require_int64(object, "m", &wide, &error), c->integer != 0, &error, problem);
    assert_int_equal(wide, c->integer);
}

static void test_element(void **state)
{
    const ValueCase *c = *state;
    g_autofree char *text = g_strdup_printf("[%s]", c->json ? c->json : "");
    g_autoptr(JsonNode) root = xt_json_parse(xt_view_of(text), NULL);
    JsonArray *array = xt_json_node_array(root);
    GError *error = NULL;

    assert_int_equal(xt_json_node_kind(xt_json_element(array, 0)), c->kind);
    assert_required(!!xt_json_string_at(array, 0, &error), c->kind == XT_JSON_STRING, &error, "element 0");
    assert_required(!!xt_json_object_at(array, 0, &error), c->kind == XT_JSON_OBJECT, &error, "element 0");
}

static void test_text_of_nodes(void **state)
{
    static const char want[] = "a\0b0.12345678901234567890123";
    g_autoptr(JsonNode) root = xt_json_parse(xt_view_of("[\"a\\u0000b\",0.12345678901234567890123]"), NULL);
    g_auto(XtBuffer) out = { 0 };

    for (guint i = 0; i < xt_json_length(xt_json_node_array(root)); i++)
        xt_json_node_put_text(&out, xt_json_element(xt_json_node_array(root), i));
    assert_true(xt_view_equal(xt_buffer_view(&out), xt_view(want, sizeof want - 1)));
}

int main(void)
{
    const struct CMUnitTest tests[] = { cmocka_unit_test(test_text_of_nodes) };

    g_log_set_always_fatal(G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING);
    return xt_test_run_cases(prints, test_print) + xt_test_run_cases(refusals, test_refusal) +
           xt_test_run_cases(values, test_member) + xt_test_run_cases(values, test_element) +
           cmocka_run_group_tests(tests, NULL, NULL);
}
