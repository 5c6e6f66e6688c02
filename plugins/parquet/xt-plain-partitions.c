#include "xt-plain-partitions.h"

#include "xt-calendar.h"
#include "xt-decimal.h"
#include "xt-escape.h"
#include "xt-location.h"
#include "xt-number.h"
#include "xt-plain-union.h"

#define KIND(kind) (1U << (kind))
#define DATE_LENGTH (sizeof "yyyy-MM-dd" - 1)
#define SECONDS_LENGTH (sizeof "yyyy-MM-dd HH:mm:ss" - 1)
/* The digits that Spark allows for an int and a long when it widens one to a decimal. */
#define INT_DIGITS 10
#define LONG_DIGITS 20

struct XtPlainPartitions {
    GPtrArray *names;
    GArray *guesses; /* of XtPlainGuess, one for each name */
    char *example;   /* the first file observed */
    XtBuffer folder; /* the last one observed */

    /* With --partitionspec: */
    XtFolderScheme *scheme;
    XtTable *as_text; /* in which the columns that the files lack are strings */
};

/* Returns: how many digits @text has if it is a whole number with no digits after a point, or else 0. */
static gint32 decimal_digits(XtView text)
{
    const char *point = memchr(text.text, '.', text.len);
    XtInt128 value;
    gint32 digits = 1;

    if (point && point != text.text + text.len - 1)
        return 0;
    if (xt_decimal_parse(text, XT_MAX_DECIMAL_DIGITS, 0, XT_ROUND_FLOOR, &value) != XT_DECIMAL_EXACT)
        return 0;
    while (!xt_decimal_fits(value, (guint)digits))
        digits++;
    return digits;
}

static gboolean is_double(XtView text)
{
    double value;

    if (!xt_number_parse_double(text, &value))
        return FALSE;
    /* Java knows no other spelling of these, such as "nan" or "inf". */
    return !g_ascii_isalpha(text.text[text.len - 1]) || xt_view_has_suffix(text, "NaN") ||
           xt_view_has_suffix(text, "Infinity");
}

/* Spark's pattern has a space, no zone and at most one digit of a fraction. */
static gboolean is_timestamp(XtView text)
{
    XtTimestamp parsed;

    return text.len >= SECONDS_LENGTH && text.text[DATE_LENGTH] == ' ' && xt_calendar_parse_timestamp(text, &parsed) &&
           !parsed.has_zone && parsed.fraction_digits <= 1;
}

void xt_plain_guess_add(XtPlainGuess *guess, XtView text)
{
    XtTypeKind kind = XT_TYPE_STRING;
    gint32 digits = 0, days;
    gint64 integer;

    if (text.len == 0) {
        kind = XT_TYPE_STRING;
    } else if (xt_number_parse_int64(text, &integer)) {
        kind = integer == (gint32)integer ? XT_TYPE_INT : XT_TYPE_LONG;
        digits = kind == XT_TYPE_INT ? INT_DIGITS : LONG_DIGITS;
    } else if ((digits = decimal_digits(text))) {
        kind = XT_TYPE_DECIMAL;
    } else if (is_double(text)) {
        kind = XT_TYPE_DOUBLE;
    } else if (text.len == DATE_LENGTH && xt_calendar_parse_date(text, &days)) {
        kind = XT_TYPE_DATE;
    } else if (is_timestamp(text)) {
        kind = XT_TYPE_TIMESTAMP;
    }
    guess->kinds |= KIND(kind);
    guess->precision = MAX(guess->precision, digits);
}

XtType xt_plain_guess_type(const XtPlainGuess *guess)
{
    /* Narrowest first. A double takes in neither a long nor a decimal, whose digits it could lose. */
    static const struct {
        XtTypeKind kind;
        guint takes_in;
    } widenings[] = {
        { XT_TYPE_INT, 0 },
        { XT_TYPE_LONG, KIND(XT_TYPE_INT) },
        { XT_TYPE_DECIMAL, KIND(XT_TYPE_INT) | KIND(XT_TYPE_LONG) },
        { XT_TYPE_DOUBLE, KIND(XT_TYPE_INT) },
        { XT_TYPE_DATE, 0 },
        { XT_TYPE_TIMESTAMP, KIND(XT_TYPE_DATE) },
    };

    for (gsize i = 0; guess->kinds && i < G_N_ELEMENTS(widenings); i++) {
        XtTypeKind kind = widenings[i].kind;

        if ((guess->kinds & ~(KIND(kind) | widenings[i].takes_in)) == 0)
            return (XtType){ .kind = kind,
                             .precision = kind == XT_TYPE_DECIMAL ? guess->precision : 0,
                             .zoned = kind == XT_TYPE_TIMESTAMP };
    }
    return (XtType){ .kind = XT_TYPE_STRING };
}

static void add_name(XtPlainPartitions *partitions, const char *name)
{
    g_ptr_array_add(partitions->names, g_strdup(name));
    g_array_set_size(partitions->guesses, partitions->names->len);
}

static gboolean use_scheme(XtPlainPartitions *partitions, const char *text, const XtSchema *files, GError **error)
{
    g_autoptr(XtSchema) schema = xt_schema_new();

    partitions->scheme = xt_folder_scheme_parse(text, error);
    if (!partitions->scheme)
        return FALSE;
    partitions->scheme->escaped = TRUE;
    for (guint i = 0; i < partitions->scheme->count; i++)
        add_name(partitions, partitions->scheme->levels[i].path);
    for (guint i = 0; i < files->root->child_count; i++)
        xt_field_add_copy(schema->root, files->root->children[i]);
    xt_plain_partitions_add_columns(partitions, schema);
    if (!xt_schema_seal(schema, error))
        return FALSE;
    partitions->as_text = xt_table_new(schema);
    return xt_plain_partitions_add_spec(partitions, partitions->as_text, error);
}

XtPlainPartitions *xt_plain_partitions_new(const char *partition_spec, const XtSchema *files, GError **error)
{
    g_autoptr(XtPlainPartitions) partitions = g_new0(XtPlainPartitions, 1);

    partitions->names = g_ptr_array_new_with_free_func(g_free);
    partitions->guesses = g_array_new(FALSE, TRUE, sizeof(XtPlainGuess));
    if (partition_spec && !use_scheme(partitions, partition_spec, files, error))
        return NULL;
    return g_steal_pointer(&partitions);
}

void xt_plain_partitions_free(XtPlainPartitions *partitions)
{
    g_ptr_array_unref(partitions->names);
    g_array_unref(partitions->guesses);
    g_free(partitions->example);
    xt_buffer_clear(&partitions->folder);
    g_clear_pointer(&partitions->scheme, xt_folder_scheme_free);
    g_clear_pointer(&partitions->as_text, xt_table_free);
    g_free(partitions);
}

static XtView unescape(XtView text, XtArena *arena)
{
    g_auto(XtBuffer) plain = { 0 };

    if (!memchr(text.text, '%', text.len))
        return xt_arena_copy(arena, text);
    xt_escape_decode_lenient(&plain, text);
    return xt_arena_copy(arena, xt_buffer_view(&plain));
}

/* Takes the next `name=value` segment from @rest, past any others. */
static gboolean next_pair(XtView *rest, XtArena *arena, const char **name, XtNullable *text)
{
    while (rest->len) {
        const char *slash = memchr(rest->text, '/', rest->len);
        XtView segment = xt_view_slice(*rest, 0, slash ? (gsize)(slash - rest->text) : rest->len);
        const char *equals = memchr(segment.text, '=', segment.len);
        gsize taken = segment.len + (slash != NULL);
        gsize name_len = equals ? (gsize)(equals - segment.text) : 0;
        XtView value;

        *rest = xt_view_slice(*rest, taken, rest->len - taken);
        if (name_len == 0)
            continue;
        value = xt_view_slice(segment, name_len + 1, segment.len - name_len - 1);
        *name = unescape(xt_view_slice(segment, 0, name_len), arena).text;
        text->is_null = xt_view_is(value, XT_HIVE_DEFAULT_PARTITION);
        text->value.bytes = unescape(value, arena);
        return TRUE;
    }
    return FALSE;
}

/* Returns: whether the pairs of @folder have just the known names. */
static gboolean split_pairs(const XtPlainPartitions *partitions, XtView folder, XtArena *arena, XtNullable *texts)
{
    const char *name;
    XtNullable text;
    guint count = 0;

    for (; next_pair(&folder, arena, &name, &text); count++) {
        if (count == partitions->names->len || !xt_plain_same_name(name, partitions->names->pdata[count]))
            return FALSE;
        texts[count] = text;
    }
    return count == partitions->names->len;
}

static gboolean learn_names(XtPlainPartitions *partitions, XtView folder, XtArena *arena, GError **error)
{
    const char *name;
    XtNullable text;

    for (XtView rest = folder; next_pair(&rest, arena, &name, &text);) {
        for (guint i = 0; i < partitions->names->len; i++) {
            if (xt_plain_same_name(name, partitions->names->pdata[i]))
                return xt_fail(error, XT_ERROR_REFUSED,
                               "the folder %.*s gives the partition column %s twice; rename one of its levels",
                               XT_VIEW_ARGS(folder), name);
        }
        add_name(partitions, name);
    }
    return TRUE;
}

gboolean xt_plain_partitions_observe(XtPlainPartitions *partitions, XtView path, GError **error)
{
    const XtSpec *spec = partitions->as_text ? partitions->as_text->spec : NULL;
    XtView folder = xt_location_folder(path);
    g_auto(XtArena) arena = { 0 };
    XtNullable *texts;

    if (partitions->example && xt_view_equal(folder, xt_buffer_view(&partitions->folder)))
        return TRUE;
    partitions->folder.len = 0;
    xt_buffer_put_view(&partitions->folder, folder);
    if (!partitions->example) {
        partitions->example = xt_view_dup(path);
        if (!spec && !learn_names(partitions, folder, &arena, error))
            return FALSE;
    }
    texts = xt_arena_new0(&arena, XtNullable, partitions->names->len);
    if (spec && !xt_folder_scheme_read(partitions->scheme, spec, folder, &arena, texts, error))
        return FALSE;
    if (!spec && !split_pairs(partitions, folder, &arena, texts))
        return xt_fail(error, XT_ERROR_REFUSED,
                       "the folders of %s and %.*s name different partition columns; move one of the files, or "
                       "describe the folders with --partitionspec",
                       partitions->example, XT_VIEW_ARGS(path));
    for (guint i = 0; i < partitions->names->len; i++) {
        if (!texts[i].is_null && (!spec || spec->fields[i].type.kind == XT_TYPE_STRING))
            xt_plain_guess_add(&g_array_index(partitions->guesses, XtPlainGuess, i), texts[i].value.bytes);
    }
    return TRUE;
}

void xt_plain_partitions_assume(XtPlainPartitions *partitions, const GPtrArray *names)
{
    for (guint i = 0; !partitions->scheme && i < names->len; i++)
        add_name(partitions, names->pdata[i]);
}

GPtrArray *xt_plain_partitions_names(const XtPlainPartitions *partitions)
{
    return partitions->names;
}

void xt_plain_partitions_add_columns(const XtPlainPartitions *partitions, XtSchema *schema)
{
    for (guint i = 0; i < partitions->names->len; i++) {
        const XtFolderLevel *level = partitions->scheme ? &partitions->scheme->levels[i] : NULL;
        const char *name = partitions->names->pdata[i];

        if (level && (level->transform != XT_TRANSFORM_IDENTITY || xt_schema_find_path(schema, name)))
            continue;
        if (!xt_plain_find_child(schema->root, name))
            xt_field_add(schema->root, name, xt_plain_guess_type(&g_array_index(partitions->guesses, XtPlainGuess, i)));
    }
}

gboolean xt_plain_partitions_add_spec(const XtPlainPartitions *partitions, XtTable *table, GError **error)
{
    XtSpec *spec;

    if (partitions->scheme)
        return xt_folder_scheme_add_spec(partitions->scheme, table, error) != NULL;
    spec = xt_table_add_spec(table);
    table->partitioned_by_folders = partitions->names->len > 0;
    for (guint i = 0; i < partitions->names->len; i++) {
        const char *name = partitions->names->pdata[i];
        const XtField *column = xt_plain_find_child(table->schema->root, name);

        if (!column || column->column < 0)
            return xt_fail(error, XT_ERROR_REFUSED,
                           "folders give values to the column %s, which is a struct, list or map in the files; rename "
                           "the folders",
                           name);
        xt_spec_add(spec, column, XT_TRANSFORM_IDENTITY, 0);
    }
    return TRUE;
}

/* Turns the text in @value into a value of @type. */
static gboolean convert(const XtType *type, XtArena *arena, XtValue *value, GError **error)
{
    XtView text = value->bytes;
    gint32 days;

    if (type->kind == XT_TYPE_TIMESTAMP && text.len == DATE_LENGTH && xt_calendar_parse_date(text, &days)) {
        value->integer = days * XT_MICROS_PER_DAY;
        return TRUE;
    }
    return xt_value_parse(type, text, arena, value, error);
}

gboolean xt_plain_partitions_read(const XtPlainPartitions *partitions, const XtSpec *spec, XtView folder,
                                  XtArena *arena, XtNullable *values, GError **error)
{
    if (partitions->scheme)
        return xt_folder_scheme_read(partitions->scheme, spec, folder, arena, values, error);
    if (!split_pairs(partitions, folder, arena, values))
        return xt_fail(error, XT_ERROR_REFUSED, "the folder %.*s names other partition columns", XT_VIEW_ARGS(folder));
    for (guint i = 0; i < spec->count; i++) {
        g_autoptr(GError) cause = NULL;

        if (!values[i].is_null && !convert(&spec->fields[i].type, arena, &values[i].value, &cause))
            return xt_fail(error, XT_ERROR_REFUSED, "the folder %.*s does not suit the column %s: %s; rename it",
                           XT_VIEW_ARGS(folder), spec->fields[i].source->path, cause->message);
    }
    return TRUE;
}
