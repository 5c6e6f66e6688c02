#include "xt-hudi-layout.h"
#include "xt-escape.h"
#include "xt-hfile-writer.h"
#include "xt-hudi-record.h"
#include "xt-location.h"
#include "xt-utf8.h"

gboolean xt_hudi_split_path(const char *root, const XtFile *file, XtView *folder, XtView *name, GError **error)
{
    XtView path;

    if (!xt_location_below(file->path, xt_view_of(root), &path))
        return xt_fail(error, XT_ERROR_REFUSED,
                       "%s lies outside %s, and Hudi names files from its root; pass --targetpath with a folder that "
                       "holds all data files",
                       file->path.text, root);
    *folder = xt_location_folder(path);
    *name = xt_location_name(path);
    return TRUE;
}

static const char *find_fault(const XtFile *file, XtView folder, XtView name)
{
    if (file->format != XT_FORMAT_PARQUET)
        return "is not Parquet, and a Hudi target lists no other format; rewrite it in the source";
    if (!memmem(name.text, name.len, ".parquet", strlen(".parquet")) || name.text[0] == '.')
        return "is no data file to Hudi, which needs \".parquet\" in the name and no dot at its start; rename it";
    if (!xt_utf8_is_valid(file->path) || folder.len > XT_HFILE_MAX_KEY || xt_view_is(folder, XT_HUDI_PARTITIONS_KEY))
        return "has a path that Hudi's metadata table cannot hold; move it";
    return file->size > 0 ? NULL : "is empty, and Hudi lists no such file; remove it from the source";
}

/* Spark reads no other type from a folder's name. */
static gboolean can_be_level(const XtField *field)
{
    return field->depth == 1 && field->type.kind != XT_TYPE_TIME && field->type.kind <= XT_TYPE_BINARY;
}

/* Given an equality on these types, Hudi spells the folder itself instead of listing all. */
static gboolean is_spelled_by_hudi(const XtType *type)
{
    return type->kind == XT_TYPE_STRING || type->kind == XT_TYPE_DATE ||
           (type->kind >= XT_TYPE_BYTE && type->kind <= XT_TYPE_LONG);
}

/* Whether Spark reads @text as @value. It resolves escapes only in strings and timestamps, each as one character. */
static gboolean reads_as(const XtType *type, XtView text, const XtValue *value)
{
    g_auto(XtBuffer) plain = { 0 };
    g_auto(XtArena) arena = { 0 };
    XtValue parsed;

    if ((type->kind == XT_TYPE_STRING || type->kind == XT_TYPE_TIMESTAMP) && memchr(text.text, '%', text.len)) {
        for (gsize i = 0; i + 2 < text.len; i++) {
            if (text.text[i] == '%' && g_ascii_xdigit_value(text.text[i + 1]) >= 8 &&
                g_ascii_isxdigit(text.text[i + 2]))
                return FALSE;
        }
        xt_escape_decode_lenient(&plain, text);
        text = xt_buffer_view(&plain);
    }
    if (xt_type_holds(type) == XT_HOLDS_BYTES)
        return xt_view_equal(text, value->bytes);
    return xt_value_parse(type, text, &arena, &parsed, NULL) && xt_value_compare(type, &parsed, value) == 0;
}

static void note_spelling(XtHudiShape *shape, guint32 bit, const XtType *type, XtView text, const XtValue *value)
{
    g_auto(XtBuffer) spelled = { 0 };

    if (type->kind == XT_TYPE_STRING)
        xt_escape_hive(&spelled, value->bytes);
    else
        xt_value_format(type, value, &spelled);
    if (!xt_view_equal(xt_buffer_view(&spelled), text))
        *(type->kind <= XT_TYPE_LONG ? &shape->padded : &shape->misspelled) |= bit;
    if (type->kind == XT_TYPE_STRING && spelled.len != value->bytes.len)
        shape->escaped |= bit;
}

/* Returns: the identity partition of @file whose value the folder name @segment gives, or NULL. */
static const XtField *read_level(XtHudiShape *shape, guint level, const XtFile *file, XtView segment)
{
    const char *equals = memchr(segment.text, '=', segment.len);
    XtView key = xt_view(segment.text, equals ? (gsize)(equals - segment.text) : 0), text;
    guint32 bit = 1U << level;

    if (!equals)
        return NULL;
    text = xt_view(equals + 1, segment.len - key.len - 1);
    if (key.len == 0 || text.len == 0) {
        shape->unparsable |= bit;
        return NULL;
    }
    for (guint i = 0; file->spec && i < file->spec->count; i++) {
        const XtField *column = file->spec->fields[i].source;
        const XtNullable *value = &file->partition[i];

        if (file->spec->fields[i].transform != XT_TRANSFORM_IDENTITY || !can_be_level(column) ||
            strlen(column->name) != key.len || g_ascii_strncasecmp(column->name, key.text, key.len) != 0)
            continue;
        if (value->is_null != xt_view_is(text, XT_HIVE_DEFAULT_PARTITION) ||
            (!value->is_null && !reads_as(&column->type, text, &value->value)))
            return NULL;
        if (!xt_view_is(key, column->name))
            shape->misspelled |= bit;
        if (value->is_null)
            shape->nulls |= bit;
        else if (is_spelled_by_hudi(&column->type))
            note_spelling(shape, bit, &column->type, text, &value->value);
        return column;
    }
    return NULL;
}

static void add_folder(XtHudiShape *shape, const XtFile *file, XtView folder)
{
    XtHudiShape own = { .files = 1 };
    guint depth = 0;

    for (gsize start = 0; start < folder.len; depth++) {
        const char *slash = memchr(folder.text + start, '/', folder.len - start);
        gsize end = slash ? (gsize)(slash - folder.text) : folder.len;

        if (depth < XT_HUDI_MAX_LEVELS)
            own.columns[depth] = read_level(&own, depth, file, xt_view_slice(folder, start, end - start));
        start = end + 1;
    }
    own.min_depth = own.max_depth = depth;
    own.lone_unparsable = depth == 1 && own.unparsable;
    xt_hudi_shape_merge(shape, &own);
}

gboolean xt_hudi_shape_read(XtHudiShape *shape, const char *root, const XtFileList *files, GError **error)
{
    *shape = (XtHudiShape){ 0 };
    for (guint i = 0; i < files->count; i++) {
        XtView folder = { 0 }, name = { 0 };
        const char *fault;

        if (!xt_hudi_split_path(root, files->files[i], &folder, &name, error))
            return FALSE;
        if ((fault = find_fault(files->files[i], folder, name)))
            return xt_fail(error, XT_ERROR_REFUSED, "%s %s", files->files[i]->path.text, fault);
        add_folder(shape, files->files[i], folder);
    }
    return TRUE;
}

void xt_hudi_shape_merge(XtHudiShape *shape, const XtHudiShape *other)
{
    if (shape->files == 0 || other->files == 0) {
        *shape = shape->files ? *shape : *other;
        return;
    }
    shape->files += other->files;
    shape->min_depth = MIN(shape->min_depth, other->min_depth);
    shape->max_depth = MAX(shape->max_depth, other->max_depth);
    for (guint level = 0; level < MIN(shape->max_depth, XT_HUDI_MAX_LEVELS); level++) {
        if (shape->columns[level] != other->columns[level])
            shape->columns[level] = NULL;
    }
    shape->escaped |= other->escaped;
    shape->misspelled |= other->misspelled;
    shape->padded |= other->padded;
    shape->nulls |= other->nulls;
    shape->unparsable |= other->unparsable;
    shape->lone_unparsable |= other->lone_unparsable;
}

static XtHudiLayout *layout_new(void)
{
    XtHudiLayout *layout = g_new0(XtHudiLayout, 1);

    layout->fields = g_ptr_array_new_with_free_func(g_free);
    return layout;
}

void xt_hudi_layout_free(XtHudiLayout *layout)
{
    if (layout)
        g_ptr_array_unref(layout->fields);
    g_free(layout);
}

XtHudiLayout *xt_hudi_layout_read(const XtHudiConfig *config)
{
    g_auto(GStrv) fields = xt_hudi_config_list(config, XT_HUDI_PARTITION_FIELDS_KEY);
    XtHudiLayout *layout = layout_new();

    for (char **field = fields; *field; field++)
        g_ptr_array_add(layout->fields, g_strdup(*field));
    layout->hive_style = config->hive_style;
    layout->url_encoded = config->url_encoded;
    layout->as_decimal = (guint32)g_ascii_strtoull(xt_hudi_config_get(config, XT_HUDI_AS_DECIMAL_KEY, "0"), NULL, 10);
    return layout;
}

char *xt_hudi_layout_print(const XtHudiLayout *layout)
{
    XtBuffer out = { 0 };

    for (guint i = 0; i < layout->fields->len; i++)
        xt_buffer_printf(&out, "%s%s", i ? "," : "", (const char *)layout->fields->pdata[i]);
    return xt_buffer_steal_text(&out);
}

gboolean xt_hudi_layout_has_column(const XtHudiLayout *layout, const XtField *field)
{
    return field->depth == 1 && xt_names_contain(layout->fields, field->name);
}

/* Returns: a bit for each level whose folder Hudi may spell: those before the first made-up column. */
static guint32 spelled_levels(const XtHudiLayout *layout)
{
    guint32 levels = 0;

    for (guint i = 0; i < MIN(layout->fields->len, XT_HUDI_MAX_LEVELS); i++) {
        if (xt_hudi_is_folder_column(layout->fields->pdata[i]))
            break;
        levels |= 1U << i;
    }
    return levels;
}

gboolean xt_hudi_layout_adapt(XtHudiLayout *layout, const XtHudiShape *shape)
{
    XtHudiLayout before = *layout;

    layout->url_encoded = layout->url_encoded || (shape->escaped & spelled_levels(layout));
    layout->as_decimal |= shape->padded & spelled_levels(layout);
    return layout->url_encoded != before.url_encoded || layout->as_decimal != before.as_decimal;
}

XtType xt_hudi_layout_type(const XtHudiLayout *layout, const XtField *field)
{
    guint level;

    if (field->depth == 1 && field->type.kind >= XT_TYPE_BYTE && field->type.kind <= XT_TYPE_LONG &&
        g_ptr_array_find_with_equal_func(layout->fields, field->name, g_str_equal, &level) &&
        level < XT_HUDI_MAX_LEVELS && (layout->as_decimal >> level & 1))
        return (XtType){ .kind = XT_TYPE_DECIMAL, .precision = field->type.kind == XT_TYPE_LONG ? 19 : 10 };
    return field->type;
}

static gboolean levels_fit(const XtHudiLayout *layout, const XtHudiShape *shape)
{
    guint count = layout->fields->len;

    if (count == 1 && xt_hudi_is_folder_column(layout->fields->pdata[0]))
        return shape->min_depth > 0 && !shape->lone_unparsable;
    if (shape->min_depth != count || shape->max_depth != count || count > XT_HUDI_MAX_LEVELS || shape->unparsable ||
        (shape->misspelled & spelled_levels(layout)) || (count > 0 && !layout->hive_style))
        return FALSE;
    for (guint i = 0; i < count; i++) {
        const char *field = layout->fields->pdata[i];

        if (!xt_hudi_is_folder_column(field) && !(shape->columns[i] && g_str_equal(shape->columns[i]->name, field)))
            return FALSE;
    }
    return TRUE;
}

gboolean xt_hudi_layout_fits(const XtHudiLayout *layout, const XtHudiShape *shape, const GPtrArray *needed)
{
    for (guint i = 0; needed && i < needed->len; i++) {
        if (!xt_hudi_layout_has_column(layout, needed->pdata[i]))
            return FALSE;
    }
    return shape->files == 0 || levels_fit(layout, shape);
}

/* With no folders to go by, the ones that Spark would make. */
static XtHudiLayout *predict(const XtSpec *spec)
{
    XtHudiLayout *layout = layout_new();

    for (guint i = 0; i < spec->count; i++) {
        if (spec->fields[i].transform == XT_TRANSFORM_IDENTITY && can_be_level(spec->fields[i].source))
            xt_names_add(layout->fields, spec->fields[i].source->name);
    }
    layout->hive_style = layout->fields->len > 0;
    return layout;
}

/* @plain: (out): whether every level is a column that all readers take as it is. */
static XtHudiLayout *by_levels(const XtHudiShape *shape, gboolean *plain)
{
    XtHudiLayout *layout = layout_new();
    guint made_up = 0;

    *plain = TRUE;
    for (guint i = 0; i < MIN(shape->max_depth, XT_HUDI_MAX_LEVELS); i++) {
        const XtField *column = shape->columns[i];

        if (column && !xt_hudi_layout_has_column(layout, column))
            g_ptr_array_add(layout->fields, g_strdup(column->name));
        else if (made_up++ == 0)
            g_ptr_array_add(layout->fields, g_strdup(XT_HUDI_FOLDER_COLUMN));
        else
            g_ptr_array_add(layout->fields, g_strdup_printf(XT_HUDI_FOLDER_COLUMN "_%u", made_up));
        *plain = *plain && !made_up && column && column->type.kind != XT_TYPE_TIMESTAMP;
    }
    layout->hive_style = layout->fields->len > 0;
    *plain = !xt_hudi_layout_adapt(layout, shape) && *plain;
    return layout;
}

static void explain_refusal(const XtHudiShape *shape, const XtHudiLayout *levels, const GPtrArray *needed,
                            GError **error)
{
    const XtField *column = needed->len ? needed->pdata[0] : NULL;

    for (guint i = needed->len; i-- > 0;) {
        if (!xt_hudi_layout_has_column(levels, needed->pdata[i]))
            column = needed->pdata[i];
    }
    if (column)
        xt_fail(error, XT_ERROR_REFUSED,
                "the data files lack the partition column \"%s\", so Hudi would take its values from folder names, but "
                "those are not all of one depth with %s=VALUE at one level; rewrite the source with Spark into such "
                "folders",
                column->path, column->name);
    else if (shape->min_depth == 0)
        xt_fail(error, XT_ERROR_REFUSED,
                "data files lie both in the target's root and in folders below it, and Hudi reads only one kind; "
                "pass --targetpath with the folder above, or rewrite the files in the root");
    else
        xt_fail(error, XT_ERROR_REFUSED,
                "a data folder's name starts or ends with \"=\", which Hudi cannot read; pass --targetpath with the "
                "folder above the root");
}

XtHudiLayout *xt_hudi_layout_choose(const XtHudiShape *shape, const XtTable *table, const GPtrArray *needed,
                                    GError **error)
{
    gboolean plain;
    g_autoptr(XtHudiLayout) levels = by_levels(shape, &plain);
    g_autoptr(XtHudiLayout) whole_path = layout_new();
    gboolean levels_do = xt_hudi_layout_fits(levels, shape, needed);

    if (shape->files == 0)
        return predict(table->spec);
    g_ptr_array_add(whole_path->fields, g_strdup(XT_HUDI_FOLDER_COLUMN));
    if (!(levels_do && plain) && xt_hudi_layout_fits(whole_path, shape, needed))
        return g_steal_pointer(&whole_path);
    if (levels_do)
        return g_steal_pointer(&levels);
    explain_refusal(shape, levels, needed, error);
    return NULL;
}

/* A file with field ids may lack the column for another reason, if the table has not always been partitioned by it:
 * it was written before the column was added. Iceberg's writers never leave a partition column out. */
static gboolean is_needed(const XtTable *table, const XtSurvey *survey, const XtField *column)
{
    gboolean sometimes = FALSE, always = TRUE;

    for (guint i = 0; i < table->specs->len; i++) {
        gboolean has = xt_spec_find_identity(table->specs->pdata[i], column) >= 0;

        sometimes = sometimes || (survey->spec_in_use[i] && has);
        always = always && (!survey->spec_in_use[i] || has);
    }
    for (guint i = 0; sometimes && i < survey->layout_count; i++) {
        if (!survey->layouts[i]->of_field[column->index] && (always || !survey->layouts[i]->has_ids))
            return TRUE;
    }
    return sometimes && survey->layout_count == 0; /* no footer could be read */
}

GPtrArray *xt_hudi_layout_find_needed(const XtTable *table, const XtSurvey *survey)
{
    GPtrArray *needed = g_ptr_array_new();

    for (guint i = 0; i < table->schema->column_count; i++) {
        if (is_needed(table, survey, table->schema->columns[i]))
            g_ptr_array_add(needed, table->schema->columns[i]);
    }
    return needed;
}
