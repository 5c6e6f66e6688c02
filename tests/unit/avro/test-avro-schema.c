#include "xt-avro-test.h"
#include "xt-buffer.h"
#include "xt-limits.h"

/* A named type is spelled out once, and after that is its name alone. */
static void describe(XtBuffer *out, const XtAvroType *type, GHashTable *seen)
{
    xt_buffer_put_text(out, type->full_name ? type->full_name : xt_avro_kind_name(type->kind));
    if (!g_hash_table_add(seen, (gpointer)type) || (type->count == 0 && !type->items))
        return;
    xt_buffer_put_byte(out, '(');
    if (type->items)
        describe(out, type->items, seen);
    for (guint i = 0; i < type->count; i++) {
        xt_buffer_put_text(out, i ? " " : "");
        if (type->kind == XT_AVRO_ENUM) {
            xt_buffer_put_text(out, type->symbols[i]);
        } else if (type->kind == XT_AVRO_UNION) {
            describe(out, type->branches[i], seen);
        } else {
            xt_buffer_printf(out, "%s:", type->fields[i].name);
            describe(out, type->fields[i].type, seen);
        }
    }
    xt_buffer_put_byte(out, ')');
}

typedef struct {
    const char *name, *schema, *want;
    gssize width;
} SchemaCase;

static const SchemaCase good_cases[] = {
    { "primitive", " 'long' ", "long", -1 },
    { "primitive in an object", "{'type':'double'}", "double", 8 },
    { "collections", ARRAY(MAP("['int','null']")), "array(map(union(int null)))", -1 },
    { "no fields", RECORD("r", ""), "r", 0 },
    { "constant width", RECORD("r", FIELD("a", "'float'") "," FIELD("b", FIXED("f", "3"))), "r(a:float b:f)", 7 },
    { "empty fixed", FIXED("f", "0"), "f", 0 },
    { "error", "{'type':'error','name':'e','fields':[]}", "e", 0 },
    { "enum", "{'type':'enum','name':'e','symbols':['a','b-c']}", "e(a b-c)", -1 },
    { "recursion", RECORD("r", FIELD("next", "['null','r']")), "r(next:union(null r))", -1 },
    { "reference in an object", RECORD("r", FIELD("a", "{'type':'r'}")), "r(a:r)", -1 },
    { "names that only Java takes", RECORD("r-1", FIELD("a-b", "'int'") "," FIELD("1.é", "'int'")),
      "r-1(a-b:int 1.é:int)", -1 },
    { "names that look alike", "[" FIXED("a-b", "1") "," FIXED("a_b", "2") "," FIXED("a_cnb", "3") "]",
      "union(a-b a_b a_cnb)", -1 },
    { "a type named map", RECORD("map", FIELD("a", "['null','map']")), "map(a:union(null map))", -1 },
    { "namespace after the fields",
      "{'fields':[" FIELD("a", FIXED("f", "1")) "," FIELD("b", "'f'") "],'type':'record','name':'r','namespace':'n'}",
      "n.r(a:n.f b:n.f)", 2 },
    { "one name in two namespaces", RECORD("n.r", FIELD("a", RECORD("m.r", FIELD("x", "'r'") "," FIELD("y", "'n.r'")))),
      "n.r(a:m.r(x:m.r y:n.r))", -1 },
    { "no namespace within one",
      RECORD("n.r", FIELD("a", "{'type':'fixed','name':'f','namespace':'','size':1}") "," FIELD("b", "'f'")),
      "n.r(a:f b:f)", 2 },
    { "defaults that Avro C cannot read",
      RECORD("r", "{'name':'a','type':'int','default':['\\u0000',99999999999999999999,NaN]}"), "r(a:int)", -1 },
};

static void test_good(void **state)
{
    const SchemaCase *c = *state;
    g_autoptr(XtAvroSchema) schema = parse_schema(c->schema);
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_auto(XtBuffer) out = { 0 };

    describe(&out, xt_avro_schema_root(schema), seen);
    assert_view(xt_buffer_view(&out), c->want);
    assert_int_equal(xt_avro_schema_root(schema)->width, c->width);
}

static const SchemaCase bad_cases[] = {
    { "no text", "", "not valid" },
    { "cut short", "{'type':", "not valid" },
    { "a number", "1", "what kind" },
    { "no kind", "{}", "what kind" },
    { "unknown type", RECORD("r", FIELD("a", "'date'")), "in the field \"a\", the type \"date\" is not defined" },
    { "use before definition", "['f'," FIXED("f", "1") "]", "not defined" },
    { "defined twice", "[" FIXED("f", "1") "," FIXED("f", "1") "]", "defined twice" },
    { "field twice", RECORD("r", FIELD("a", "'int'") "," FIELD("a", "'int'")), "two fields" },
    { "field with no name", RECORD("r", "{'type':'int'}"), "no name" },
    { "NUL in a name", RECORD("r", FIELD("a\\u0000b", "'int'")), "no name" },
    { "record with no name", RECORD("", ""), "no name" },
    { "record with no fields", "{'type':'record','name':'r'}", "no list of fields" },
    { "array of nothing", "{'type':'array'}", "missing" },
    { "union in a union", "[['int']]", "another union" },
    { "negative size", FIXED("f", "-1"), "no size" },
    { "huge size", FIXED("f", "2000000000"), "no size" },
    { "symbol that is a number", "{'type':'enum','name':'e','symbols':[1]}", "not a name" },
    { "no branches", "[]", "does not accept" },
    { "no symbols", "{'type':'enum','name':'e','symbols':[]}", "does not accept" },
};

static void test_bad(void **state)
{
    const SchemaCase *c = *state;
    g_autoptr(GError) error = NULL;

    assert_null(try_schema(c->schema, &error));
    assert_error(error, XT_ERROR_CORRUPT, c->want);
}

static void test_attributes(void **state)
{
    g_autoptr(XtAvroSchema) schema =
        parse_schema("{'type':'record','name':'a.b.r','doc':'two\\nlines','aliases':['old'],'fields':["
                     "{'name':'price','field-id':7,'doc':'net','aliases':['cost'],'default' : 0.10000000000000000001 ,"
                     " 'type':[{'type':'bytes','logicalType':'decimal','precision':38,'scale':2},'null']},"
                     "{'name':'times','custom': { 'list' : [1, 'x'] } ,'type':{'type':'array','element-id':'9',"
                     " 'items':{'type':'long','adjust-to-utc':true,'precision':'many'}}}]}");
    const XtAvroType *root = xt_avro_schema_root(schema);
    const XtAvroField *price = xt_avro_find_field_by_id(root, 7), *times = xt_avro_find_field(root, "times");
    const XtAvroType *decimal = xt_avro_non_null(price->type);
    const XtAvroAttribute *custom = xt_avro_attribute(times->attributes, "custom");

    assert_string_equal(root->name, "r");
    assert_string_equal(root->doc, "two\nlines");
    assert_string_equal(root->aliases[0], "old");
    assert_string_equal(price->doc, "net");
    assert_string_equal(price->aliases[0], "cost");
    assert_view(price->default_value->json, "0.10000000000000000001");
    assert_string_equal(decimal->logical_type, "decimal");
    assert_true(decimal->precision == 38 && decimal->scale == 2);
    assert_true(xt_avro_is_nullable(price->type) && !xt_avro_is_nullable(times->type));
    assert_true(times->id == -1 && !times->default_value && !times->aliases[0]);
    assert_null(xt_avro_find_field_by_id(root, -1));
    assert_null(xt_avro_find_field(decimal, "price"));
    assert_view(custom->json, "{ \"list\" : [1, \"x\"] }");
    assert_view(xt_avro_attribute(custom->children, "list")->children->next->string, "x");
    assert_int_equal(xt_avro_attribute_long(times->type->attributes, "element-id", -1), 9);
    assert_true(xt_avro_attribute_boolean(times->type->items->attributes, "adjust-to-utc", FALSE));
    assert_int_equal(times->type->items->precision, -1);
}

static void test_depth(void **state)
{
    static const guint depths[] = { XT_MAX_NESTING, 100000 };

    for (gsize i = 0; i < G_N_ELEMENTS(depths); i++) {
        g_autoptr(XtAvroSchema) schema = NULL;
        g_auto(XtBuffer) text = { 0 };

        for (guint level = 0; level < depths[i]; level++)
            xt_buffer_put_text(&text, "{'type':'array','items':");
        xt_buffer_put_text(&text, "'int'");
        for (guint level = 0; level < depths[i]; level++)
            xt_buffer_put_byte(&text, '}');
        schema = try_schema(xt_buffer_text(&text), NULL);
        assert_int_equal(schema != NULL, depths[i] <= XT_MAX_NESTING);
    }
}

static gpointer parse_int(gpointer cache)
{
    return xt_avro_cache_parse(cache, xt_view_of("\"int\""), NULL);
}

static void test_cache(void **state)
{
    XtAvroCache *cache = xt_avro_cache_new();
    GThread *thread = g_thread_new("schema", parse_int, cache);
    g_autoptr(XtAvroSchema) first = parse_int(cache);
    g_autoptr(XtAvroSchema) second = g_thread_join(thread);
    g_autoptr(XtAvroSchema) other = xt_avro_cache_parse(cache, xt_view_of("\"long\""), NULL);

    assert_null(xt_avro_cache_parse(cache, xt_view_of("\"what\""), NULL));
    xt_avro_cache_free(cache);
    assert_ptr_equal(first, second);
    assert_view(xt_avro_schema_text(first), "\"int\"");
    assert_int_equal(xt_avro_schema_root(other)->kind, XT_AVRO_LONG);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_attributes),
        cmocka_unit_test(test_depth),
        cmocka_unit_test(test_cache),
    };

    return xt_test_run_cases(good_cases, test_good) + xt_test_run_cases(bad_cases, test_bad) +
           cmocka_run_group_tests(tests, NULL, NULL);
}
