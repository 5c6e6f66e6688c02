/* The schema of a folder: the union of its files' columns, and those that its folder names give. */
#include "xt-location.h"
#include "xt-plain-partitions.h"
#include "xt-plain-union.h"
#include "xt-test.h"

static XtType type_of(char letter)
{
    switch (letter) {
    case 'i':
        return (XtType){ .kind = XT_TYPE_INT };
    case 'l':
        return (XtType){ .kind = XT_TYPE_LONG };
    case 'd':
    case 'D':
    case 'E':
        return (XtType){ .kind = XT_TYPE_DECIMAL, .precision = letter == 'd' ? 5 : 20, .scale = letter == 'E' ? 3 : 2 };
    case 'm':
    case 't':
    case 'w':
        return (XtType){ .kind = XT_TYPE_TIMESTAMP,
                         .unit = letter == 'm' ? XT_UNIT_MILLIS : XT_UNIT_MICROS,
                         .zoned = letter != 'w' };
    case '(':
        return (XtType){ .kind = XT_TYPE_STRUCT };
    default:
        return (XtType){ .kind = XT_TYPE_STRING };
    }
}

/* A field is a letter for its name, "!" if it is required, and a letter for its type or its members in brackets. */
static XtSchema *schema_of(const char *text)
{
    XtSchema *schema = xt_schema_new();
    XtField *parent = schema->root;
    g_autoptr(GError) error = NULL;

    for (; *text; text++) {
        char name[] = { *text, '\0' };
        gboolean required = text[1] == '!';
        XtField *field;

        if (*text == ' ' || *text == ')') {
            parent = *text == ')' ? parent->parent : parent;
            continue;
        }
        text += 1 + required;
        field = xt_field_add(parent, name, type_of(*text));
        field->required = required;
        parent = *text == '(' ? field : parent;
    }
    assert_ok(xt_schema_seal(schema, &error), error);
    return schema;
}

typedef struct {
    const char *name, *first, *second, *previous;
    const char *want; /* NULL: refused */
} UnionCase;

static const UnionCase union_cases[] = {
    { "new columns come last", "ai", "bs ai", NULL, "ai bs" },
    { "required in every file", "a!i b!i c!i", "a!i bi d!i", NULL, "a!i bi ci di" },
    { "members of a struct", "r(a!i b!i)", "r(c!s a!i)", NULL, "r(a!i bi cs)" },
    { "a struct of one file keeps its members required", "ai", "r!(a!i)", NULL, "ai r(a!i)" },
    { "names in another case", "ai", "Ai", NULL, "ai" },
    { "both cases in one file", "ai", "As ai", NULL, "ai As" },
    { "the wider decimal", "ad bD", "aD bd", NULL, "aD bD" },
    { "the finer timestamp", "am bt cm", "at bm cm", NULL, "at bt cm" },
    { "earlier places stay", "cs r(bi ai)", "ai", "ai xs r(ai bi)", "ai r(ai bi) cs" },
    { "never required again", "a!i b!i c!i", "a!i b!i c!i", "ai b!i", "ai b!i ci" },
    { "int and long", "ai", "al" },
    { "two scales", "aD", "aE" },
    { "with and without a zone", "at", "aw" },
    { "a struct and a string", "a(bi)", "as" },
    { "deep in a struct", "r(q(ai))", "r(q(as))" },
};

static void test_union(void **state)
{
    const UnionCase *c = *state;
    g_autoptr(XtSchema) first = schema_of(c->first);
    g_autoptr(XtSchema) second = schema_of(c->second);
    g_autoptr(XtSchema) previous = c->previous ? schema_of(c->previous) : NULL;
    g_autoptr(XtSchema) want = c->want ? schema_of(c->want) : NULL;
    g_autoptr(XtPlainUnion) merged = xt_plain_union_new();
    g_autoptr(GError) error = NULL;

    assert_ok(xt_plain_union_add(merged, first, "/t/one", &error), error);
    assert_int_equal(xt_plain_union_add(merged, second, "/t/two", &error), want != NULL);
    if (!want) {
        assert_error(error, XT_ERROR_REFUSED, "in /t/one but");
        assert_error(error, XT_ERROR_REFUSED, "in /t/two;");
        return;
    }
    if (previous)
        xt_plain_union_follow(merged, previous);
    assert_ok(xt_schema_seal(merged->schema, &error), error);
    assert_true(xt_digest_equal(merged->schema->digest, want->digest));
}

typedef struct {
    const char *name, *values; /* separated by "|" */
    XtTypeKind kind;
    gint32 precision;
} GuessCase;

static const GuessCase guess_cases[] = {
    { "only nulls", "", XT_TYPE_STRING },
    { "ints", "7|-2147483648|+3|007", XT_TYPE_INT },
    { "a long", "7|2147483648", XT_TYPE_LONG },
    { "past a long", "9223372036854775808", XT_TYPE_DECIMAL, 19 },
    { "a decimal beside a long", "9223372036854775808|3000000000", XT_TYPE_DECIMAL, 20 },
    { "an exponent", "1e3", XT_TYPE_DECIMAL, 4 },
    { "past 38 digits", "123456789012345678901234567890123456789", XT_TYPE_DOUBLE },
    { "doubles and ints", "1.0|2|NaN|-Infinity", XT_TYPE_DOUBLE },
    { "a double and a long", "1.5|3000000000", XT_TYPE_STRING },
    { "words that C reads as numbers", "nan|inf", XT_TYPE_STRING },
    { "dates", "2024-02-29|0001-01-01", XT_TYPE_DATE },
    { "no such date", "2023-02-29", XT_TYPE_STRING },
    { "a month", "2024-02", XT_TYPE_STRING },
    { "timestamps and dates", "2024-02-29 10:00:00|2024-02-29 10:00:00.5|2024-03-01", XT_TYPE_TIMESTAMP },
    { "an ISO timestamp", "2024-02-29T10:00:00", XT_TYPE_STRING },
    { "a date and an int", "2024-02-29|1", XT_TYPE_STRING },
    { "booleans", "true|false", XT_TYPE_STRING },
    { "an empty value", "1|", XT_TYPE_STRING },
};

static void test_guess(void **state)
{
    const GuessCase *c = *state;
    g_auto(GStrv) values = g_strsplit(c->values, "|", -1);
    XtPlainGuess guess = { 0 };

    for (char **value = values; *value; value++)
        xt_plain_guess_add(&guess, xt_view_of(*value));
    assert_int_equal(xt_plain_guess_type(&guess).kind, c->kind);
    assert_int_equal(xt_plain_guess_type(&guess).precision, c->precision);
}

typedef struct {
    const char *name, *spec, *first, *second;
    const char *want; /* the partition of the second file, or a part of the refusal */
    gboolean refused;
} FolderCase;

static const FolderCase folder_cases[] = {
    { "no folders", NULL, "f", "g", "" },
    { "bare folders", NULL, "x/f", "y/z/g", "" },
    { "typed values", NULL, "k=1/d=2024-05-01/f", "k=02/d=1969-12-31/g", "k=2;d=1969-12-31;" },
    { "escapes in both sides", NULL, "a%3Db=x/f", "a%3Db=50%25 a+b%2F%/g", "a=b=50% a+b/%;" },
    { "null", NULL, "k=1/f", "k=__HIVE_DEFAULT_PARTITION__/g", "k=(null);" },
    { "names in another case", NULL, "k=1/f", "K=2/g", "k=2;" },
    { "among bare folders", NULL, "data/k=1/f", "data/k=2/more/g", "k=2;" },
    { "a date among timestamps", NULL, "k=2024-05-01 10%3A00%3A00/f", "k=2024-05-02/g", "k=2024-05-02 00:00:00;" },
    { "the files' own type", NULL, "s=1/f", "s=007/g", "s=007;" },
    { "a spec over bare folders", "k:VALUE,t:DAY:yyyy/MM/dd", "1/1970/01/01/f", "07/1970/01/03/g", "k=7;t=2;" },
    { "other columns", NULL, "k=1/f", "j=1/g", "k=1/f and j=1/g", TRUE },
    { "a file above the partitions", NULL, "f", "k=1/g", "f and k=1/g", TRUE },
    { "a level missing", NULL, "k=1/j=1/f", "k=1/g", "different partition columns", TRUE },
    { "a column twice", NULL, "k=1/k=2/f", "k=1/k=3/g", "twice", TRUE },
    { "not of the files' type", NULL, "n=1/f", "n=x/g", "does not suit the column n", TRUE },
    { "a struct", NULL, "r=1/f", "r=2/g", "struct", TRUE },
    { "against the spec", "t:DAY:yyyy/MM/dd", "1970/01/01/f", "1970/g", "does not fit", TRUE },
};

static gboolean describe_partition(const FolderCase *c, XtBuffer *out, GError **error)
{
    g_autoptr(XtSchema) files = schema_of("ni ss tt r(ai)");
    g_autoptr(XtPlainUnion) merged = xt_plain_union_new();
    g_autoptr(XtPlainPartitions) partitions = xt_plain_partitions_new(c->spec, files, error);
    g_autoptr(XtTable) table = NULL;
    g_auto(XtArena) arena = { 0 };
    XtNullable values[2];

    if (!partitions || !xt_plain_union_add(merged, files, "", error) ||
        !xt_plain_partitions_observe(partitions, xt_view_of(c->first), error) ||
        !xt_plain_partitions_observe(partitions, xt_view_of(c->second), error))
        return FALSE;
    xt_plain_partitions_add_columns(partitions, merged->schema);
    assert_true(xt_schema_seal(merged->schema, NULL));
    table = xt_table_new(merged->schema);
    if (!xt_plain_partitions_add_spec(partitions, table, error) ||
        !xt_plain_partitions_read(partitions, table->spec, xt_location_folder(xt_view_of(c->second)), &arena, values,
                                  error))
        return FALSE;
    for (guint i = 0; i < table->spec->count; i++) {
        xt_buffer_printf(out, "%s=%s", table->spec->fields[i].source->name, values[i].is_null ? "(null)" : "");
        if (!values[i].is_null)
            xt_value_format(&table->spec->fields[i].type, &values[i].value, out);
        xt_buffer_put_byte(out, ';');
    }
    return TRUE;
}

static void test_folders(void **state)
{
    const FolderCase *c = *state;
    g_autoptr(GError) error = NULL;
    g_auto(XtBuffer) got = { 0 };

    assert_int_equal(describe_partition(c, &got, &error), !c->refused);
    if (c->refused)
        assert_error(error, XT_ERROR_REFUSED, c->want);
    else
        assert_view(xt_buffer_view(&got), c->want);
}

int main(void)
{
    return xt_test_run_cases(union_cases, test_union) + xt_test_run_cases(guess_cases, test_guess) +
           xt_test_run_cases(folder_cases, test_folders);
}
