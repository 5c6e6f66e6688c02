#include "xt-paimon-type.h"

#define MILLI_DIGITS 3
#define NANO_DIGITS 9

typedef struct {
    const char *name;
    XtTypeKind kind;
    gint32 size; /* if none is given; -1 if the type takes none */
    gboolean padded, zoned;
} Keyword;

static const Keyword keywords[] = {
    { "BOOLEAN", XT_TYPE_BOOLEAN, -1 },
    { "TINYINT", XT_TYPE_BYTE, -1 },
    { "SMALLINT", XT_TYPE_SHORT, -1 },
    { "INT", XT_TYPE_INT, -1 },
    { "INTEGER", XT_TYPE_INT, -1 },
    { "BIGINT", XT_TYPE_LONG, -1 },
    { "FLOAT", XT_TYPE_FLOAT, -1 },
    { "DOUBLE", XT_TYPE_DOUBLE, -1 },
    { "DECIMAL", XT_TYPE_DECIMAL, 10 },
    { "DEC", XT_TYPE_DECIMAL, 10 },
    { "NUMERIC", XT_TYPE_DECIMAL, 10 },
    { "DATE", XT_TYPE_DATE, -1 },
    { "TIME", XT_TYPE_TIME, 0 },
    { "TIMESTAMP", XT_TYPE_TIMESTAMP, 6 },
    { "TIMESTAMP_LTZ", XT_TYPE_TIMESTAMP, 6, .zoned = TRUE },
    { "CHAR", XT_TYPE_STRING, 1, .padded = TRUE },
    { "VARCHAR", XT_TYPE_STRING, 1 },
    { "STRING", XT_TYPE_STRING, G_MAXINT32 },
    { "BINARY", XT_TYPE_BINARY, 1, .padded = TRUE },
    { "VARBINARY", XT_TYPE_BINARY, 1 },
    { "BYTES", XT_TYPE_BINARY, G_MAXINT32 },
};

/* Moves past @token and the spaces before it, if it comes next. */
static gboolean take(const char **rest, const char *token)
{
    const char *start = *rest + strspn(*rest, " ");
    gsize len = strlen(token);

    if (g_ascii_strncasecmp(start, token, len) != 0)
        return FALSE;
    if (g_ascii_isalpha(token[0]) && (g_ascii_isalnum(start[len]) || start[len] == '_'))
        return FALSE;
    *rest = start + len;
    return TRUE;
}

static gboolean take_number(const char **rest, gint32 *out)
{
    char *end;
    gint64 number = g_ascii_strtoll(*rest, &end, 10);

    if (end == *rest || number < 0 || number > G_MAXINT32)
        return FALSE;
    *rest = end;
    *out = (gint32)number;
    return TRUE;
}

static gboolean take_sizes(const char **rest, XtPaimonType *out)
{
    if (!take(rest, "("))
        return TRUE;
    if (!take_number(rest, &out->size))
        return FALSE;
    if (out->type.kind == XT_TYPE_DECIMAL && take(rest, ",") && !take_number(rest, &out->type.scale))
        return FALSE;
    return take(rest, ")");
}

static gboolean finish(const char **rest, XtPaimonType *out)
{
    XtType *type = &out->type;

    if (type->kind == XT_TYPE_DOUBLE)
        take(rest, "PRECISION");
    if (type->kind == XT_TYPE_DECIMAL) {
        type->precision = out->size;
        return type->precision >= 1 && type->precision <= XT_MAX_DECIMAL_DIGITS && type->scale <= type->precision;
    }
    if (type->kind != XT_TYPE_TIME && type->kind != XT_TYPE_TIMESTAMP)
        return TRUE;
    if (!take(rest, "WITHOUT TIME ZONE") && type->kind == XT_TYPE_TIMESTAMP && take(rest, "WITH LOCAL TIME ZONE"))
        type->zoned = TRUE;
    /* More than six digits are stored as INT96, which engines read as microseconds. */
    type->unit = type->kind == XT_TYPE_TIME || out->size <= MILLI_DIGITS ? XT_UNIT_MILLIS : XT_UNIT_MICROS;
    return out->size <= NANO_DIGITS;
}

gboolean xt_paimon_type_parse(const char *text, XtPaimonType *out)
{
    for (gsize i = 0; i < G_N_ELEMENTS(keywords); i++) {
        const Keyword *keyword = &keywords[i];

        if (!take(&text, keyword->name))
            continue;
        *out = (XtPaimonType){ .type = { .kind = keyword->kind, .zoned = keyword->zoned },
                               .size = MAX(keyword->size, 0),
                               .padded = keyword->padded };
        if ((keyword->size >= 0 && !take_sizes(&text, out)) || !finish(&text, out))
            return FALSE;
        out->required = take(&text, "NOT NULL");
        if (!out->required)
            take(&text, "NULL");
        return text[strspn(text, " ")] == '\0';
    }
    return FALSE;
}

gboolean xt_paimon_type_keeps(const XtPaimonType *from, const XtPaimonType *to)
{
    if (xt_type_widens(&from->type, &to->type))
        return TRUE;
    if (from->type.kind != to->type.kind || from->type.zoned != to->type.zoned || from->type.scale != to->type.scale)
        return FALSE;
    return to->padded ? from->padded && from->size == to->size : from->size <= to->size;
}
