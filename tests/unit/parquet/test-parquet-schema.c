#include "forge.h"
#include "xt-parquet-writer.h"

#define KIND(name) XT_PARQUET_LOGICAL_##name

/* Returns: (transfer full): the footer of an empty file with this schema. */
static XtParquetFooter *round_trip(XtParquetSchema *schema)
{
    g_autoptr(GError) error = NULL;
    g_auto(XtBuffer) out = { 0 };
    g_autoptr(XtParquetWriter) writer = NULL;
    g_autoptr(GBytes) file = NULL;

    assert_ok(xt_parquet_schema_finish(schema, &error), error);
    writer = xt_parquet_writer_new_for_buffer(schema, &out);
    assert_ok(xt_parquet_writer_finish(writer, &error), error);
    file = xt_buffer_steal_bytes(&out);
    return footer_of(file);
}

typedef struct {
    const char *name; /* of a column in types.parquet, unless there is a forgery */
    XtParquetLogical want;
    Forgery file;
} LogicalCase;

static const LogicalCase logical_cases[] = {
    { "u8", { KIND(INTEGER), .bit_width = 8 } },
    { "i16", { KIND(INTEGER), .bit_width = 16, .is_signed = TRUE } },
    { "u64", { KIND(INTEGER), .bit_width = 64 } },
    { "date", { KIND(DATE) } },
    { "time_ms", { KIND(TIME), XT_PARQUET_MILLIS, TRUE } },
    { "time_ns", { KIND(TIME), XT_PARQUET_NANOS, TRUE } },
    { "local_us", { KIND(TIMESTAMP), XT_PARQUET_MICROS, FALSE } },
    { "utc_ns", { KIND(TIMESTAMP), XT_PARQUET_NANOS, TRUE } },
    { "decimal", { KIND(DECIMAL), .precision = 20, .scale = 3 } },
    { "half", { KIND(FLOAT16) } },
    { "json", { KIND(JSON) } },
    { "nothing", { KIND(NULL) } },
    { "converted timestamp", { KIND(TIMESTAMP), XT_PARQUET_MILLIS, TRUE }, { XT_PARQUET_INT64, .converted = SET(9) } },
    { "converted decimal",
      { KIND(DECIMAL), .precision = 9 },
      { XT_PARQUET_INT32, .converted = SET(5), .precision = 9 } },
    { "converted enum", { KIND(ENUM) }, { XT_PARQUET_BYTE_ARRAY, .converted = SET(4) } },
    { "uuid", { KIND(UUID) }, { XT_PARQUET_FIXED, 16, .logical = 14 } },
    { "decimal too wide", { KIND(OTHER) }, { XT_PARQUET_INT32, .converted = SET(5), .precision = 10 } },
    { "text in an integer", { KIND(OTHER) }, { XT_PARQUET_INT32, .logical = 1 } },
    { "timestamp with no unit", { KIND(OTHER) }, { XT_PARQUET_INT64, .logical = 8 } },
    { "interval from parquet-mr", { KIND(OTHER) }, { XT_PARQUET_FIXED, 12, .converted = SET(21), .logical = 11 } },
    { "geometry", { KIND(OTHER) }, { XT_PARQUET_BYTE_ARRAY, .logical = 17 } },
};

static void test_logical(void **state)
{
    const LogicalCase *c = *state;
    g_autoptr(GBytes) file = c->file.type ? forge_file(&c->file) : read_fixture("types");
    g_autoptr(XtParquetFooter) footer = footer_of(file);
    const XtParquetField *field = xt_parquet_field_child(footer->schema.root, c->file.type ? "c" : c->name);
    g_autoptr(XtParquetSchema) schema = xt_parquet_schema_new();
    g_autoptr(XtParquetFooter) written = NULL;

    assert_non_null(field);
    assert_memory_equal(&field->logical, &c->want, sizeof c->want);
    xt_parquet_schema_add(schema, NULL, field);
    if (c->want.kind == KIND(OTHER)) {
        assert_false(xt_parquet_schema_finish(schema, NULL));
        return;
    }
    written = round_trip(schema);
    assert_memory_equal(&written->schema.leaves[0]->logical, &c->want, sizeof c->want);
}

/* Words are fields: `*` before a name repeats it, and `{` after it opens a group, as `[` does a LIST, `<` a MAP and
 * `(` a MAP_KEY_VALUE. `}` closes any of them. */
static XtParquetSchema *parse_schema(const char *text)
{
    static const char openers[] = "{[<(";
    static const XtParquetLogicalKind kinds[] = { KIND(NONE), KIND(LIST), KIND(MAP), KIND(MAP_KEY_VALUE) };
    g_auto(GStrv) words = g_strsplit(text, " ", -1);
    XtParquetSchema *schema = xt_parquet_schema_new();
    const XtParquetField *parent = schema->root;

    for (char **word = words; *word; word++) {
        const char *name = *word + (**word == '*');
        XtParquetField field = { xt_view(name, strcspn(name, openers)),
                                 name == *word ? XT_PARQUET_OPTIONAL : XT_PARQUET_REPEATED, XT_PARQUET_INT32 };

        if (*name == '}') {
            parent = parent->parent;
        } else if (name[field.name.len]) {
            field.type = XT_PARQUET_GROUP;
            field.logical.kind = kinds[strchr(openers, name[field.name.len]) - openers];
            parent = xt_parquet_schema_add(schema, parent, &field);
        } else {
            xt_parquet_schema_add(schema, parent, &field);
        }
    }
    return schema;
}

typedef struct {
    const char *name, *schema;
    XtParquetLayout layout;
    const char *first, *value; /* the element or the key; NULL: not a collection */
} CollectionCase;

static const CollectionCase collection_cases[] = {
    { "standard list", "a[ *list{ element", XT_PARQUET_LIST_STANDARD, "element" },
    { "Hive's bag", "a[ *bag{ array_element", XT_PARQUET_LIST_THREE_LEVEL, "array_element" },
    { "repeated primitive", "a[ *element", XT_PARQUET_LIST_TWO_LEVEL, "element" },
    { "repeated struct", "a[ *pair{ x y", XT_PARQUET_LIST_TWO_LEVEL, "pair" },
    { "Avro's array", "a[ *array{ x", XT_PARQUET_LIST_TWO_LEVEL, "array" },
    { "Thrift's tuple", "a[ *a_tuple{ x", XT_PARQUET_LIST_TWO_LEVEL, "a_tuple" },
    { "tuple of another name", "a[ *b_tuple{ x", XT_PARQUET_LIST_THREE_LEVEL, "x" },
    { "two-level list of lists", "a[ *inner[ *x", XT_PARQUET_LIST_TWO_LEVEL, "inner" },
    { "bare", "*a", XT_PARQUET_LIST_BARE, "a" },
    { "standard map", "a< *key_value{ key value", XT_PARQUET_MAP_STANDARD, "key", "value" },
    { "keys alone", "a< *key_value{ key", XT_PARQUET_MAP_STANDARD, "key" },
    { "annotated entries", "a< *map( key value", XT_PARQUET_MAP_LEGACY, "key", "value" },
    { "MAP_KEY_VALUE for MAP", "a( *map{ k v", XT_PARQUET_MAP_LEGACY, "k", "v" },
    { "struct", "a{ x" },
    { "list that does not repeat", "a[ list{ element" },
    { "list of two fields", "a[ *x *y" },
    { "map of a primitive", "a< *key" },
    { "map of triples", "a< *key_value{ x y z" },
};

static void test_collection(void **state)
{
    const CollectionCase *c = *state;
    g_autoptr(GError) error = NULL;
    g_autoptr(XtParquetSchema) schema = parse_schema(c->schema);
    g_autoptr(XtParquetFooter) footer = round_trip(schema);
    XtParquetCollection got;
    gboolean ok = xt_parquet_field_collection(footer->schema.root->first_child, &got, &error);

    if (!c->first) {
        assert_error(error, XT_ERROR_CORRUPT, "\"a\"");
        return;
    }
    assert_ok(ok, error);
    assert_int_equal(got.layout, c->layout);
    assert_int_equal(got.repeated->max_repetition, 1);
    assert_view((got.key ? got.key : got.element)->name, c->first);
    assert_view(got.value ? got.value->name : xt_view_of(""), c->value ? c->value : "");
}

static void test_leaves_are_numbered_depth_first(void **state)
{
    g_autoptr(XtParquetSchema) schema = parse_schema("s{ x } z");
    const XtParquetField *group = xt_parquet_field_child(schema->root, "s");
    const XtParquetField *late = xt_parquet_schema_add(schema, group, &(XtParquetField){ xt_view_of("y") });

    assert_true(xt_parquet_schema_finish(schema, NULL));
    assert_true(late->leaf == 1 && group->n_leaves == 2 && schema->root->last_child->leaf == 2);
    assert_null(xt_parquet_field_child(xt_parquet_field_child(group, "X"), "x"));
}

static void test_empty_group_is_refused(void **state)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(XtParquetSchema) schema = parse_schema("x s{ t{");

    assert_false(xt_parquet_schema_finish(schema, &error));
    assert_error(error, XT_ERROR_REFUSED, "\"s.t\"");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_leaves_are_numbered_depth_first),
        cmocka_unit_test(test_empty_group_is_refused),
    };

    return xt_test_run_cases(logical_cases, test_logical) + xt_test_run_cases(collection_cases, test_collection) +
           cmocka_run_group_tests(tests, NULL, NULL);
}
