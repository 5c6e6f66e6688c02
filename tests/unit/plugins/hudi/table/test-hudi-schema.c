#include "xt-hudi-schema.h"
#include "xt-test.h"

typedef struct {
    const char *name;
    const char *type; /* of the column c, with ' for " */
    const char *want; /* PATH TYPE, with ! if required and #ID; or part of the refusal */
    gboolean refused;
    const char *property;
} Case;

static const Case cases[] = {
    { "null last", "['long','null']", "c long;" },
    { "enum", "{'type':'enum','name':'e','symbols':['A']}", "c string!;" },
    { "decimal", "{'type':'fixed','name':'f','size':5,'logicalType':'decimal','precision':10,'scale':5}",
      "c decimal(10,5)!;" },
    { "time is a number", "{'type':'int','logicalType':'time-millis'}", "c int!;" },
    { "marked UUID", "{'type':'fixed','name':'f','size':16,'xtableLogicalType':'uuid'}", "c uuid!;" },
    { "map of lists", "{'type':'map','values':{'type':'array','items':['null','float']}}",
      "c map!;c.key string!;c.value list!;c.value.element float;" },
    { "tracked ids", "{'type':'array','items':'int'}", "c list!#4;c.element int!#9;", FALSE,
      "'hudi_id_tracking':'{\\'idMappings\\':[{\\'name\\':\\'c\\',\\'id\\':4,\\'fields\\':[{\\'name\\':\\'element\\',"
      "\\'id\\':9}]}]}'," },
    { "union", "['null','int','string']", "column \"c\": no other format has a union", TRUE },
    { "wide decimal", "{'type':'bytes','logicalType':'decimal','precision':39}", "decimal(39,0)", TRUE },
    { "recursion", "['null','r']", "contains itself", TRUE },
};

static void test_convert(void **state)
{
    const Case *c = *state;
    g_autofree char *text = g_strdup_printf("{'type':'record','name':'r',%s'fields':[{'name':'c','type':%s}]}",
                                            c->property ? c->property : "", c->type);
    g_autoptr(GError) error = NULL;
    g_autoptr(XtAvroSchema) avro = xt_avro_schema_parse(xt_view_of(g_strdelimit(text, "'", '"')), &error);
    g_autoptr(XtSchema) schema = NULL;
    g_auto(XtBuffer) got = { 0 };

    assert_ok(avro, error);
    schema = xt_hudi_schema_with_meta_columns(xt_avro_schema_root(avro), &error);
    if (c->refused) {
        assert_error(error, XT_ERROR_REFUSED, c->want);
        return;
    }
    assert_ok(schema && xt_schema_seal(schema, &error), error);
    assert_string_equal(schema->fields[2]->name, XT_HUDI_RECORD_KEY_COLUMN);
    for (guint i = XT_HUDI_META_COLUMN_COUNT; i < schema->field_count; i++) {
        const XtField *field = schema->fields[i];
        g_autofree char *type = xt_type_describe(&field->type);

        xt_buffer_printf(&got, "%s %s%s", field->path, type, field->required ? "!" : "");
        if (field->id != XT_NO_ID)
            xt_buffer_printf(&got, "#%d", field->id);
        xt_buffer_put_byte(&got, ';');
    }
    assert_string_equal(xt_buffer_text(&got), c->want);
}

int main(void)
{
    return xt_test_run_cases(cases, test_convert);
}
