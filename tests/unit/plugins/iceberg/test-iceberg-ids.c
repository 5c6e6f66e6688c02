#include "xt-iceberg-ids.h"
#include "xt-iceberg-test.h"

#define MAX_LAYOUTS 2
#define MAPPED(id, name) "{\\'field-id\\':" #id ",\\'names\\':[\\'" name "\\']}"
#define PAST(fields, mapping, rest)                                                                                    \
    TABLE(SCHEMA(9, fields), NO_PARTITIONS ",'properties':{'schema.name-mapping.default':'[" mapping "]'" rest "}")
#define A_AND_B(rest) PAST(FIELD(1, "a", "int") "," FIELD(2, "b", "int"), MAPPED(1, "a") "," MAPPED(2, "b"), rest)

/* A source's field is NAME[:ID[:STORED NAME]]; `l` is a list, and `s` a string. A file's column is NAME:ID:FIELD, where
 * the last two may be empty. */
typedef struct {
    const char *name;
    const char *past, *fields;
    const char *layouts[MAX_LAYOUTS];
    const char *want; /* the mapping and what it does to the past, or a part of the refusal */
} IdsCase;

static const IdsCase cases[] = {
    { "numbered as XTable does", NULL, "l a", { 0 }, "1=l 3=element,array 2=a" },
    { "the source's own", NULL, "a:0 l:5", { 0 }, "0=a 5=l 1000001=element,array" },
    { "those of the files win", NULL, "a:1 b:2", { "a:2:a" }, "2=a 1000001=b" },
    { "physical names", NULL, "a:1:col-x", { "col-x::a" }, "1=col-x,a" },
    { "an old name", NULL, "b:1", { "a::b", "b::b" }, "1=a,b" },
    { "a column that nobody reads", NULL, "a", { "a::a junk::" }, "1=a 2=junk" },
    { "kept by name", A_AND_B(""), "b c a", { 0 }, "2=b 3=c 1=a" },
    { "a dropped id is not used again", A_AND_B(""), "a c", { "a::a b::" }, "1=a 3=c 2=b" },
    { "renamed", A_AND_B(",'xtkit.source-ids':'true'"), "x:1 b:2", { 0 }, "1=x,a 2=b" },
    { "swapped, as column mapping begins", A_AND_B(""), "b:1:a a:2:b", { "a::b b::a" }, "1=a 2=b" },
    { "the source brings other ids", A_AND_B(""), "b:1 a:2", { 0 }, "1=b 2=a reused" },
    { "another type under the name", PAST(FIELD(1, "s", "int"), MAPPED(1, "s"), ""), "s", { 0 }, "2=s displaced" },
    { "one column, two ids", NULL, "a", { "a:1:a", "a:2:a" }, "a has the id 2" },
    { "one id, two columns", NULL, "a b", { "a:1:a", "b:1:b" }, "the id 1 of b" },
    { "the id of a dropped column", NULL, "a", { "a:1:a", "x:1:" }, "the id 1 of x" },
    { "one name, two columns", NULL, "a:1 b:2", { "a::a", "a::b" }, "the name a stands for" },
    { "the name of a dropped column", NULL, "a:2", { "a::", "a::a" }, "the name a stands for" },
};

static gint32 id_of(const char *text)
{
    return text && text[0] ? (gint32)g_ascii_strtoll(text, NULL, 10) : XT_NO_ID;
}

static XtTable *table_of(const char *text)
{
    g_autoptr(XtSchema) schema = xt_schema_new();
    g_auto(GStrv) fields = g_strsplit(text, " ", -1);

    for (guint i = 0; fields[i]; i++) {
        g_auto(GStrv) parts = g_strsplit(fields[i], ":", -1);
        XtTypeKind kind = parts[0][0] == 'l' ? XT_TYPE_LIST : parts[0][0] == 's' ? XT_TYPE_STRING : XT_TYPE_INT;
        XtField *field = xt_field_add(schema->root, parts[0], (XtType){ .kind = kind });

        field->id = id_of(parts[1]);
        if (parts[1] && parts[2])
            xt_names_add(field->stored_names, parts[2]);
        if (kind == XT_TYPE_LIST)
            xt_field_add(field, "element", (XtType){ .kind = XT_TYPE_INT });
    }
    assert_true(xt_schema_seal(schema, NULL));
    return xt_table_new(schema);
}

static const XtLayout *layout_of(const char *text, const XtSchema *schema, XtArena *arena)
{
    XtLayout *layout = xt_arena_new0(arena, XtLayout, 1);
    g_auto(GStrv) columns = g_strsplit(text, " ", -1);

    layout->example = "/t/a.parquet";
    layout->root.child_count = g_strv_length(columns);
    layout->root.children = xt_arena_new0(arena, XtStoredField, layout->root.child_count);
    for (guint i = 0; columns[i]; i++) {
        g_auto(GStrv) parts = g_strsplit(columns[i], ":", -1);

        layout->root.children[i] = (XtStoredField){ .name = xt_arena_copy(arena, xt_view_of(parts[0])).text,
                                                    .id = id_of(parts[1]),
                                                    .kind = XT_TYPE_INT,
                                                    .field = xt_field_child(schema->root, xt_view_of(parts[2])) };
        layout->has_ids |= parts[1][0] != '\0';
    }
    return layout;
}

static void describe(XtBuffer *out, const XtIcebergMapping *parent)
{
    for (guint i = 0; i < parent->children->len; i++) {
        const XtIcebergMapping *mapped = parent->children->pdata[i];

        for (guint n = 0; n < mapped->names->len; n++) {
            if (n == 0)
                xt_buffer_printf(out, "%s%d", out->len ? " " : "", mapped->id);
            xt_buffer_printf(out, "%c%s", n ? ',' : '=', (const char *)mapped->names->pdata[n]);
        }
        describe(out, mapped);
    }
}

static void test_ids(void **state)
{
    const IdsCase *c = *state;
    g_autoptr(XtIcebergMetadata) past = c->past ? metadata_of(c->past, NULL) : NULL;
    g_autoptr(XtTable) table = table_of(c->fields);
    g_auto(XtArena) arena = { 0 };
    const XtLayout *layouts[MAX_LAYOUTS];
    XtSurvey survey = { .layouts = layouts,
                        .fields = xt_arena_new0(&arena, XtFieldSurvey, table->schema->field_count) };
    const XtCommit commit = { .table = table, .survey = &survey };
    g_auto(XtIcebergIds) ids = { 0 };
    g_autoptr(XtIcebergMapping) mapping = NULL;
    g_autoptr(GError) error = NULL;
    g_auto(XtBuffer) got = { 0 };

    for (; survey.layout_count < MAX_LAYOUTS && c->layouts[survey.layout_count]; survey.layout_count++)
        layouts[survey.layout_count] = layout_of(c->layouts[survey.layout_count], table->schema, &arena);
    if (!xt_iceberg_ids_assign(&ids, &commit, past, &error) ||
        !(mapping = xt_iceberg_ids_map_names(&ids, !ids.reused, &error))) {
        assert_error(error, XT_ERROR_REFUSED, c->want);
        return;
    }
    describe(&got, mapping);
    xt_buffer_put_text(&got, ids.reused ? " reused" : ids.displaced ? " displaced" : "");
    assert_view(xt_buffer_view(&got), c->want);
}

int main(void)
{
    return xt_test_run_cases(cases, test_ids);
}
