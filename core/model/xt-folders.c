#include "xt-folders.h"

#include "xt-date-pattern.h"
#include "xt-escape.h"
#include "xt-number.h"

XtFolderScheme *xt_folder_scheme_new(void)
{
    return g_new0(XtFolderScheme, 1);
}

void xt_folder_scheme_free(XtFolderScheme *scheme)
{
    if (!scheme)
        return;
    for (guint i = 0; i < scheme->count; i++) {
        g_free(scheme->levels[i].path);
        g_free(scheme->levels[i].pattern);
    }
    g_free(scheme->levels);
    g_free(scheme);
}

gboolean xt_folder_scheme_add(XtFolderScheme *scheme, const char *path, XtTransform transform, const char *pattern,
                              GError **error)
{
    static const char *const default_patterns[] = { NULL, "yyyy", "yyyy-MM", "yyyy-MM-dd", "yyyy-MM-dd-HH" };

    g_assert(transform <= XT_TRANSFORM_HOUR);
    if (!pattern || transform == XT_TRANSFORM_IDENTITY)
        pattern = default_patterns[transform];
    if (pattern && !xt_date_pattern_check(pattern, transform, error))
        return FALSE;
    scheme->levels = g_renew(XtFolderLevel, scheme->levels, scheme->count + 1);
    scheme->levels[scheme->count++] = (XtFolderLevel){ g_strdup(path), transform, g_strdup(pattern) };
    return TRUE;
}

static gboolean parse_item(XtFolderScheme *scheme, const char *item, GError **error)
{
    static const char *const types[] = { "VALUE", "YEAR", "MONTH", "DAY", "HOUR" };
    g_auto(GStrv) parts = g_strsplit(item, ":", 3);

    for (gsize i = 0; i < G_N_ELEMENTS(types) && g_strv_length(parts) >= 2; i++)
        if (*g_strstrip(parts[0]) && g_ascii_strcasecmp(g_strstrip(parts[1]), types[i]) == 0)
            return xt_folder_scheme_add(scheme, parts[0], (XtTransform)i, parts[2], error);
    return xt_fail(error, XT_ERROR_USAGE,
                   "\"%s\" is not COLUMN:TYPE[:PATTERN] with a TYPE of VALUE, YEAR, MONTH, DAY or HOUR, as in "
                   "city:VALUE or ts:DAY:yyyy/MM/dd",
                   item);
}

XtFolderScheme *xt_folder_scheme_parse(const char *text, GError **error)
{
    g_autoptr(XtFolderScheme) scheme = xt_folder_scheme_new();
    g_auto(GStrv) items = g_strsplit(text, ",", -1);

    for (char **item = items; *item; item++)
        if (**item && !parse_item(scheme, *item, error))
            return NULL;
    return g_steal_pointer(&scheme);
}

static gboolean check_level(const XtFolderLevel *level, const XtField *field, const XtSpec *spec, GError **error)
{
    if (!field)
        return xt_fail(error, XT_ERROR_USAGE, "the table has no column %s to partition by; check --partitionspec",
                       level->path);
    if (field->column < 0)
        return xt_fail(error, XT_ERROR_USAGE,
                       "column %s is or lies in a list, map or struct, and cannot be a partition", field->path);
    for (guint i = 0; i < spec->count; i++)
        if (spec->fields[i].source == field && spec->fields[i].transform == level->transform)
            return xt_fail(error, XT_ERROR_USAGE, "column %s is named twice; check --partitionspec", field->path);
    if (level->transform != XT_TRANSFORM_IDENTITY && field->type.kind != XT_TYPE_TIMESTAMP &&
        (field->type.kind != XT_TYPE_DATE || level->transform == XT_TRANSFORM_HOUR)) {
        g_autofree char *type = xt_type_describe(&field->type);

        return xt_fail(error, XT_ERROR_USAGE, "column %s is a %s, which has no %s; check --partitionspec", field->path,
                       type, xt_transform_name(level->transform));
    }
    return TRUE;
}

const XtSpec *xt_folder_scheme_add_spec(const XtFolderScheme *scheme, XtTable *table, GError **error)
{
    XtSpec *spec = xt_table_add_spec(table);

    for (guint i = 0; i < scheme->count; i++) {
        const XtFolderLevel *level = &scheme->levels[i];
        const XtField *field = xt_schema_find_path(table->schema, level->path);

        if (!check_level(level, field, spec, error))
            return NULL;
        xt_spec_add(spec, field, level->transform, 0);
    }
    table->partitioned_by_folders = TRUE;
    return spec;
}

static XtView drop(XtView text, gsize len)
{
    return xt_view_slice(text, len, text.len - len);
}

static XtView first_segment(XtView text)
{
    const char *slash = text.len ? memchr(text.text, '/', text.len) : NULL;

    return slash ? xt_view_slice(text, 0, (gsize)(slash - text.text)) : text;
}

static XtView unescape(const XtFolderScheme *scheme, XtView text, XtBuffer *scratch)
{
    if (!scheme->escaped)
        return text;
    scratch->len = 0;
    xt_escape_decode_lenient(scratch, text);
    return xt_buffer_view(scratch);
}

static XtView drop_column_name(const XtFolderScheme *scheme, const char *path, XtView text, XtBuffer *scratch)
{
    XtView segment = first_segment(text);
    const char *equals = segment.len ? memchr(segment.text, '=', segment.len) : NULL;
    gsize len = equals ? (gsize)(equals - segment.text) : 0;
    XtView name = unescape(scheme, xt_view_slice(segment, 0, len), scratch);

    if (equals && name.len == strlen(path) && g_ascii_strncasecmp(name.text, path, name.len) == 0)
        return drop(text, len + 1);
    return text;
}

static gboolean read_value(const XtType *type, XtView text, XtArena *arena, XtValue *value, GError **error)
{
    gint64 number;

    if (type->kind == XT_TYPE_DATE && xt_number_parse_between(text, G_MININT32, G_MAXINT32, &value->integer))
        return TRUE;
    if (type->kind == XT_TYPE_TIMESTAMP && type->unit != XT_UNIT_NANOS && xt_number_parse_int64(text, &number) &&
        !__builtin_mul_overflow(number, type->unit == XT_UNIT_MILLIS ? 1000 : 1, &value->integer))
        return TRUE;
    return xt_value_parse(type, text, arena, value, error);
}

/* The pattern's slashes are real ones, or escaped ones within one segment. */
static gboolean read_time(const XtFolderScheme *scheme, const XtFolderLevel *level, XtView *rest, gint64 *out,
                          GError **error)
{
    static const XtType timestamp = { .kind = XT_TYPE_TIMESTAMP };
    g_auto(XtBuffer) scratch = { 0 };
    gsize len = 0;

    while (len < rest->len) {
        XtView text;
        gint64 micros;

        len += first_segment(drop(*rest, len)).len;
        text = unescape(scheme, xt_view_slice(*rest, 0, len), &scratch);
        if (xt_date_pattern_read(level->pattern, &text, &micros) && text.len == 0) {
            *out = xt_transform_time(level->transform, &timestamp, micros);
            *rest = drop(*rest, len);
            return TRUE;
        }
        len++;
    }
    return xt_fail(error, XT_ERROR_CORRUPT, "\"%.*s\" does not match the pattern %s", XT_VIEW_ARGS(*rest),
                   level->pattern);
}

/* A null time has one null segment for each of its pattern's, or just one. */
static gboolean read_null_time(const XtFolderLevel *level, XtView *rest)
{
    const char *slash = level->pattern;
    gsize len = 0;

    if (!xt_view_has_suffix(first_segment(*rest), XT_HIVE_DEFAULT_PARTITION))
        return FALSE;
    len = first_segment(*rest).len;
    while (strchr(level->pattern, '=') && (slash = strchr(slash + 1, '/')) && len < rest->len)
        len += 1 + first_segment(drop(*rest, len + 1)).len;
    *rest = drop(*rest, len);
    return TRUE;
}

static gboolean read_level(const XtFolderScheme *scheme, const XtFolderLevel *level, const XtType *type, XtView *rest,
                           XtArena *arena, XtNullable *value, GError **error)
{
    g_auto(XtBuffer) scratch = { 0 };
    XtView text;

    if (rest->len == 0)
        return xt_fail(error, XT_ERROR_CORRUPT, "it has no level for %s", level->path);
    if (!level->pattern || !strchr(level->pattern, '='))
        *rest = drop_column_name(scheme, level->path, *rest, &scratch);
    if (level->pattern) {
        value->is_null = read_null_time(level, rest);
        return value->is_null || read_time(scheme, level, rest, &value->value.integer, error);
    }
    text = scheme->count == 1 && type->kind == XT_TYPE_STRING ? *rest : first_segment(*rest);
    *rest = drop(*rest, text.len);
    value->is_null = xt_view_is(text, XT_HIVE_DEFAULT_PARTITION);
    return value->is_null || read_value(type, unescape(scheme, text, &scratch), arena, &value->value, error);
}

gboolean xt_folder_scheme_read(const XtFolderScheme *scheme, const XtSpec *spec, XtView folder, XtArena *arena,
                               XtNullable *values, GError **error)
{
    g_autoptr(GError) misfit = NULL;
    XtView rest = folder;

    for (guint i = 0; i < scheme->count && !misfit; i++)
        if (read_level(scheme, &scheme->levels[i], &spec->fields[i].type, &rest, arena, &values[i], &misfit))
            rest = drop(rest, MIN(rest.len, 1));
    if (!misfit && scheme->count > 0 && rest.len > 0)
        xt_fail(&misfit, XT_ERROR_CORRUPT, "\"%.*s\" is left over", XT_VIEW_ARGS(rest));
    if (!misfit)
        return TRUE;
    return xt_fail(error, XT_ERROR_REFUSED,
                   "the folder \"%.*s\" does not fit the partitioning: %s; describe the folders with --partitionspec",
                   XT_VIEW_ARGS(folder), misfit->message);
}
