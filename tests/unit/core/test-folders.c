#include "xt-folders.h"
#include "xt-test.h"

typedef struct {
    const char *name, *spec, *folder;
    const char *want; /* the values joined by "|", or a part of the error */
    XtError error;
    gboolean fails, escaped;
} Case;

#define MISFIT .error = XT_ERROR_REFUSED, .fails = TRUE
#define MISUSE .error = XT_ERROR_USAGE, .fails = TRUE

static const Case cases[] = {
    { "Hive style", "city:VALUE,n:value", "city=NYC/n=07", "NYC|7" },
    { "bare", "city:VALUE,n:VALUE", "NYC/-1", "NYC|-1" },
    { "null", "n:VALUE,city:VALUE", "n=__HIVE_DEFAULT_PARTITION__/null", "<null>|null" },
    { "an only string takes the slashes", "city:VALUE", "2023/05/30", "2023/05/30" },
    { "another name is part of the value", "city:VALUE", "a=b", "a=b" },
    { "escapes stay", "city:VALUE", "city=A%2FB", "A%2FB" },
    { "escapes are decoded, but not a plus", "city:VALUE", "city=A%2FB+50%", "A/B+50%", .escaped = TRUE },
    { "date as text", "day:VALUE", "day=1969-12-31", "1969-12-31" },
    { "date as a number", "day:VALUE", "19844", "2024-05-01" },
    { "a day over three folders", "ts:DAY:yyyy/MM/dd,city:VALUE", "2024/05/01/NYC", "19844|NYC" },
    { "escaped slashes in a day", "ts:DAY:yyyy/MM/dd", "ts=2024%2F05%2F01", "19844", .escaped = TRUE },
    { "numbers that touch", "ts:HOUR:yyyyMMddHH", "1970010203", "27" },
    { "short numbers", "ts:DAY:yyyy/M/d", "2024/5/1", "19844" },
    { "named segments", "ts:MONTH:year=yyyy/month=MM", "year=2024/month=05", "652" },
    { "quoted names", "ts:MONTH:'y'yyyy/'m='MM", "y2024/m=05", "652" },
    { "default pattern", "ts:MONTH", "2024-05", "652" },
    { "null time", "ts:DAY:yyyy/MM/dd,n:VALUE", "__HIVE_DEFAULT_PARTITION__/1", "<null>|1" },
    { "no such day", "ts:DAY:yyyy/MM/dd", "2023/02/29", "does not match the pattern", MISFIT },
    { "not a number", "n:VALUE", "n=x", "\"x\" is not a value of type int", MISFIT },
    { "a date past 32 bits", "day:VALUE", "2147483648", "is not a value of type date", MISFIT },
    { "a level too few", "city:VALUE,n:VALUE", "NYC", "no level for n", MISFIT },
    { "a level too many", "n:VALUE", "1/2", "\"2\" is left over", MISFIT },
    { "no type", "city", "", "is not COLUMN:TYPE", MISUSE },
    { "bucket", "n:BUCKET", "", "is not COLUMN:TYPE", MISUSE },
    { "no such column", "town:VALUE", "", "no column town", MISUSE },
    { "named twice", "n:VALUE,n:VALUE", "", "named twice", MISUSE },
    { "day of a number", "n:DAY:yyyy-MM-dd", "", "has no day", MISUSE },
    { "pattern too coarse", "ts:DAY:yyyy-MM", "", "does not determine the day", MISUSE },
    { "month by name", "ts:MONTH:yyyy-MMM", "", "is not supported", MISUSE },
};

static XtTable *make_table(void)
{
    g_autoptr(XtSchema) schema = xt_schema_new();

    xt_field_add(schema->root, "city", (XtType){ XT_TYPE_STRING });
    xt_field_add(schema->root, "n", (XtType){ XT_TYPE_INT });
    xt_field_add(schema->root, "day", (XtType){ XT_TYPE_DATE });
    xt_field_add(schema->root, "ts", (XtType){ XT_TYPE_TIMESTAMP, .zoned = TRUE });
    assert_true(xt_schema_seal(schema, NULL));
    return xt_table_new(schema);
}

static char *read_folder(const Case *c, GError **error)
{
    g_autoptr(XtTable) table = make_table();
    g_autoptr(XtFolderScheme) scheme = xt_folder_scheme_parse(c->spec, error);
    const XtSpec *spec = scheme ? xt_folder_scheme_add_spec(scheme, table, error) : NULL;
    g_auto(XtArena) arena = { 0 };
    g_auto(XtBuffer) out = { 0 };
    XtNullable values[2] = { 0 };

    if (!spec)
        return NULL;
    scheme->escaped = c->escaped;
    if (!xt_folder_scheme_read(scheme, spec, xt_view_of(c->folder), &arena, values, error))
        return NULL;
    for (guint i = 0; i < MIN(spec->count, G_N_ELEMENTS(values)); i++) {
        xt_buffer_put_text(&out, i ? "|" : "");
        if (values[i].is_null)
            xt_buffer_put_text(&out, "<null>");
        else
            xt_value_format(&spec->fields[i].type, &values[i].value, &out);
    }
    return xt_buffer_steal_text(&out);
}

static void test_folder(void **state)
{
    const Case *c = *state;
    g_autoptr(GError) error = NULL;
    g_autofree char *got = read_folder(c, &error);

    if (c->fails) {
        assert_error(error, c->error, c->want);
        return;
    }
    assert_ok(got, error);
    assert_string_equal(got, c->want);
}

int main(void)
{
    return xt_test_run_cases(cases, test_folder);
}
