#include "xt-hudi-partitioning.h"

#include "xt-folders.h"
#include "xt-footer.h"

#define TIME_KEY_PREFIX "hoodie.keygen.timebased."
/* The folder of null and empty values before table version 5. */
#define OLD_DEFAULT_FOLDER "default"

struct XtHudiPartitioning {
    XtJob *job;
    XtFolderScheme *scheme;
    const XtSpec *whole, *none;
    const XtSpec **without; /* by position in @whole: all other fields. NULL for one that is never in doubt */

    gboolean folders_decide; /* readers take the values from the folders, not from the files */
    gboolean must_fit;       /* a folder that the scheme cannot read is refused */
    gboolean unproven;       /* the key generator may not have written a column's plain value */
    /* Some fields give no partition, and the last of them may have any depth. @head says, of each segment before that
     * one, whether the scheme reads it; so it does the @tail segments at the end. NULL if it reads the whole folder. */
    GByteArray *head;
    guint tail;
};

typedef enum {
    KIND_PLAIN,
    KIND_TIME,
    KIND_UNKNOWN,
} FieldKind;

GStrv xt_hudi_partition_fields(const XtHudiConfig *config)
{
    GStrv fields = xt_hudi_config_list(config, XT_HUDI_PARTITION_FIELDS_KEY);

    for (gsize i = 0; fields[i]; i++)
        fields[i][strcspn(fields[i], ":")] = '\0';
    return fields;
}

/* @declared is "name" or "name:TYPE". */
static FieldKind kind_of_field(const XtHudiConfig *config, const char *declared)
{
    static const char *const plain[] = { "simple", "complex", "nonpartition", "non_partition", "sqlkeygenerator" };
    const char *class = xt_hudi_config_get(config, "hoodie.table.keygenerator.class", "simple");
    const char *generator = xt_hudi_config_get(config, "hoodie.table.keygenerator.type", class);
    const char *own_type = strchr(declared, ':'), *dot = strrchr(generator, '.');
    g_autofree char *name = g_ascii_strdown(own_type ? own_type + 1 : dot ? dot + 1 : generator, -1);

    if (!own_type && dot && !g_str_has_prefix(generator, "org.apache."))
        return KIND_UNKNOWN;
    if (g_str_has_prefix(name, "timestamp"))
        return KIND_TIME;
    if (xt_hudi_config_flag(config, "hoodie.datasource.write.slash.separated.date.partitioning", FALSE))
        return KIND_UNKNOWN;
    for (gsize i = 0; i < G_N_ELEMENTS(plain); i++) {
        if (g_str_has_prefix(name, plain[i]))
            return KIND_PLAIN;
    }
    return KIND_UNKNOWN;
}

static gboolean writes_utc(const XtHudiConfig *config)
{
    static const char *const names[] = { "UTC", "GMT", "Etc/UTC", "GMT+0", "GMT+0:00", "GMT+00:00", NULL };
    const char *zone = xt_hudi_config_get(config, TIME_KEY_PREFIX "output.timezone", "");

    return g_strv_contains(names, xt_hudi_config_get(config, TIME_KEY_PREFIX "timezone", zone));
}

/* Finds the finest transform that the table's pattern gives. */
static gboolean plan_time_level(const XtHudiConfig *config, const XtField *field, XtFolderLevel *level)
{
    const char *pattern = xt_hudi_config_get(config, TIME_KEY_PREFIX "output.dateformat", NULL);
    gboolean is_date = field->type.kind == XT_TYPE_DATE;

    if (!pattern || !(is_date || (field->type.kind == XT_TYPE_TIMESTAMP && writes_utc(config))))
        return FALSE;
    for (int transform = is_date ? XT_TRANSFORM_DAY : XT_TRANSFORM_HOUR; transform >= XT_TRANSFORM_YEAR; transform--) {
        g_autoptr(XtFolderScheme) trial = xt_folder_scheme_new();

        if (xt_folder_scheme_add(trial, field->path, (XtTransform)transform, pattern, NULL)) {
            level->transform = (XtTransform)transform;
            level->pattern = (char *)pattern;
            return TRUE;
        }
    }
    return FALSE;
}

/* Hudi spells the other types by the writer's settings and time zone. */
static gboolean has_one_spelling(const XtType *type)
{
    return type->kind <= XT_TYPE_LONG || type->kind == XT_TYPE_DECIMAL || type->kind == XT_TYPE_DATE ||
           type->kind == XT_TYPE_STRING;
}

/* @level borrows its strings. Returns: FALSE if the field's folders tell nothing that we can use. */
static gboolean plan_level(XtHudiPartitioning *partitioning, const XtHudiConfig *config, const XtSchema *schema,
                           const char *declared, XtFolderLevel *level)
{
    g_autofree char *name = g_strndup(declared, strcspn(declared, ":"));
    const XtField *field = xt_schema_find_path(schema, name);
    FieldKind kind = config->drops_partition_columns ? KIND_PLAIN : kind_of_field(config, declared);

    if (!field || field->column < 0)
        return FALSE;
    *level = (XtFolderLevel){ .path = field->path, .transform = XT_TRANSFORM_IDENTITY };
    if (partitioning->folders_decide)
        return kind == KIND_PLAIN || (kind == KIND_UNKNOWN && field->type.kind != XT_TYPE_TIMESTAMP);
    partitioning->unproven |= kind != KIND_PLAIN;
    return kind == KIND_TIME ? plan_time_level(config, field, level) : has_one_spelling(&field->type);
}

static guint count_segments(const XtFolderLevel *level)
{
    guint count = 1;

    for (const char *at = level->pattern; at && *at; at++)
        count += *at == '/';
    return count;
}

static void skip_field(XtHudiPartitioning *partitioning)
{
    static const guint8 read = TRUE, skipped = FALSE;

    if (!partitioning->head)
        partitioning->head = g_byte_array_new();
    for (; partitioning->tail > 0; partitioning->tail--)
        g_byte_array_append(partitioning->head, &read, 1);
    g_byte_array_append(partitioning->head, &skipped, 1);
    partitioning->unproven = TRUE;
}

static gboolean infer_scheme(XtHudiPartitioning *partitioning, const XtHudiConfig *config, const XtSchema *schema,
                             GError **error)
{
    g_auto(GStrv) declared = xt_hudi_config_list(config, XT_HUDI_PARTITION_FIELDS_KEY);

    partitioning->scheme = xt_folder_scheme_new();
    for (gsize i = 0; declared[i]; i++) {
        XtFolderLevel level;

        if (!plan_level(partitioning, config, schema, declared[i], &level)) {
            xt_job_detail(partitioning->job, "the folders of \"%s\" prove no column's value, so they are no partitions",
                          declared[i]);
            skip_field(partitioning);
            continue;
        }
        partitioning->tail += count_segments(&level);
        if (!xt_folder_scheme_add(partitioning->scheme, level.path, level.transform, level.pattern, error))
            return FALSE;
    }
    return TRUE;
}

static gboolean may_be_in_doubt(const XtHudiPartitioning *partitioning, const XtPartitionField *field)
{
    return !partitioning->folders_decide && (partitioning->unproven || field->type.kind == XT_TYPE_STRING);
}

static void add_lesser_specs(XtHudiPartitioning *partitioning, XtTable *table)
{
    const XtSpec *whole = partitioning->whole;

    partitioning->none = whole->count > 0 ? xt_table_add_spec(table) : whole;
    partitioning->without = g_new0(const XtSpec *, whole->count + 1);
    for (guint left_out = 0; left_out < whole->count; left_out++) {
        XtSpec *spec;

        if (!may_be_in_doubt(partitioning, &whole->fields[left_out]))
            continue;
        if (whole->count == 1) {
            partitioning->without[left_out] = partitioning->none;
            continue;
        }
        partitioning->without[left_out] = spec = xt_table_add_spec(table);
        for (guint i = 0; i < whole->count; i++) {
            if (i != left_out)
                xt_spec_add(spec, whole->fields[i].source, whole->fields[i].transform, 0);
        }
    }
}

static gboolean check_dropped_columns(const XtHudiConfig *config, const XtTable *table, GError **error)
{
    g_auto(GStrv) names = xt_hudi_partition_fields(config);

    for (gsize i = 0; config->drops_partition_columns && names[i]; i++) {
        if (xt_spec_find_identity(table->spec, xt_schema_find_path(table->schema, names[i])) < 0)
            return xt_fail(error, XT_ERROR_REFUSED,
                           "only the folder names hold column \"%s\"; put %s:VALUE in --partitionspec", names[i],
                           names[i]);
    }
    return TRUE;
}

static gboolean set_up(XtHudiPartitioning *partitioning, const char *given, const XtHudiConfig *config, XtTable *table,
                       GError **error)
{
    if (given && !(partitioning->scheme = xt_folder_scheme_parse(given, error)))
        return FALSE;
    if (!given && !infer_scheme(partitioning, config, table->schema, error))
        return FALSE;
    partitioning->must_fit = given || partitioning->folders_decide;
    partitioning->scheme->escaped = config->url_encoded || partitioning->folders_decide;
    if (!(partitioning->whole = xt_folder_scheme_add_spec(partitioning->scheme, table, error)))
        return FALSE;
    add_lesser_specs(partitioning, table);
    return check_dropped_columns(config, table, error);
}

XtHudiPartitioning *xt_hudi_partitioning_new(const XtSource *source, const XtHudiConfig *config, gboolean external,
                                             XtTable *table, GError **error)
{
    XtHudiPartitioning *partitioning = g_new0(XtHudiPartitioning, 1);

    partitioning->job = source->job;
    partitioning->folders_decide = external || config->drops_partition_columns;
    if (set_up(partitioning, source->partition_spec, config, table, error))
        return partitioning;
    xt_hudi_partitioning_free(partitioning);
    return NULL;
}

void xt_hudi_partitioning_free(XtHudiPartitioning *partitioning)
{
    if (!partitioning)
        return;
    g_clear_pointer(&partitioning->scheme, xt_folder_scheme_free);
    g_clear_pointer(&partitioning->head, g_byte_array_unref);
    g_free(partitioning->without);
    g_free(partitioning);
}

/* Returns: the segments of @folder that the scheme reads. */
static XtView select_segments(const XtHudiPartitioning *partitioning, XtView folder, XtArena *arena)
{
    const GByteArray *head = partitioning->head;
    char *kept = xt_arena_alloc(arena, folder.len);
    guint count = 1, segment = 0;
    gsize len = 0;

    for (gsize i = 0; i < folder.len; i++)
        count += folder.text[i] == '/';
    for (gsize i = 0; i < folder.len; i++) {
        segment += folder.text[i] == '/';
        if ((segment < head->len ? head->data[segment] : segment + partitioning->tail >= count) &&
            (len > 0 || folder.text[i] != '/'))
            kept[len++] = folder.text[i];
    }
    return xt_view(kept, len);
}

/* The default folder of a string column holds empty strings as well as nulls. */
static gboolean is_in_doubt(const XtHudiPartitioning *partitioning, guint index, const XtNullable *value)
{
    return partitioning->without[index] &&
           (partitioning->unproven || value->is_null || xt_view_is(value->value.bytes, OLD_DEFAULT_FOLDER));
}

static gboolean footer_proves(const XtFile *file, const XtPartitionField *field, const XtNullable *value)
{
    const guint32 bounds = XT_STAT_MIN | XT_STAT_MAX;
    const XtStat *stat = file->stats ? &file->stats[field->source->column] : NULL;
    const XtType *type = &field->source->type;

    if (file->rows == 0)
        return TRUE;
    if (!stat || !(stat->known & XT_STAT_NULLS) || stat->nulls != (value->is_null ? file->rows : 0))
        return FALSE;
    if (value->is_null || (stat->known & bounds) != bounds)
        return value->is_null;
    if (field->transform == XT_TRANSFORM_IDENTITY)
        return xt_value_compare(type, &stat->min, &value->value) == 0 &&
               xt_value_compare(type, &stat->max, &value->value) == 0;
    return xt_transform_time(field->transform, type, stat->min.integer) == value->value.integer &&
           xt_transform_time(field->transform, type, stat->max.integer) == value->value.integer;
}

static gboolean holds_only_empty_strings(const XtFile *file, const XtPartitionField *field)
{
    const XtStat *stat = file->stats ? &file->stats[field->source->column] : NULL;

    return field->type.kind == XT_TYPE_STRING && stat && stat->known & XT_STAT_MAX && stat->max.bytes.len == 0;
}

/* Hudi takes the value from the folder, so the empty strings that the file stores read as null. */
static gboolean show_as_null(XtJob *job, XtFile *file, const XtField *column, GError **error)
{
    file->stats[column->column] = (XtStat){ .nulls = file->rows, .known = XT_STAT_NULLS };
    return xt_job_reader_limit(job, XT_READER_DUCKDB | XT_READER_PYICEBERG, error,
                               "through Iceberg, they may show the empty strings that some files store in partition "
                               "column %s, which Hudi reads as null",
                               column->path);
}

/* Gives @file the @values, but for those that are in doubt and that its footer does not bear out. */
static gboolean settle_doubts(const XtHudiPartitioning *partitioning, XtNullable *values, XtBatch *batch, XtFile *file,
                              GError **error)
{
    const XtSpec *whole = partitioning->whole;
    guint failures = 0, failed = 0;

    for (guint i = 0; i < whole->count; i++) {
        if (!is_in_doubt(partitioning, i, &values[i]))
            continue;
        if (file->flags & XT_FILE_REMOVED) {
            file->spec = NULL;
            return TRUE;
        }
        if (file->format == XT_FORMAT_PARQUET && !(file->flags & XT_FILE_FOOTER_READ) &&
            !xt_file_read_footer(partitioning->job, batch, file, error))
            return FALSE;
        if (footer_proves(file, &whole->fields[i], &values[i]))
            continue;
        if (values[i].is_null && holds_only_empty_strings(file, &whole->fields[i])) {
            if (!show_as_null(partitioning->job, file, whole->fields[i].source, error))
                return FALSE;
            continue;
        }
        failures++;
        failed = i;
    }
    file->spec = whole;
    file->partition = values;
    if (failures > 0) {
        memmove(&values[failed], &values[failed + 1], (whole->count - failed - 1) * sizeof *values);
        file->spec = failures == 1 ? partitioning->without[failed] : partitioning->none;
    }
    return TRUE;
}

gboolean xt_hudi_partitioning_apply(const XtHudiPartitioning *partitioning, XtView folder, gboolean lenient,
                                    XtBatch *batch, XtFile *file, GError **error)
{
    XtNullable *values = xt_arena_new0(&batch->arena, XtNullable, partitioning->whole->count);
    gboolean must_fit = partitioning->must_fit && !lenient;

    file->spec = partitioning->none;
    if (partitioning->whole->count == 0)
        return TRUE;
    if (partitioning->head)
        folder = select_segments(partitioning, folder, &batch->arena);
    if (!xt_folder_scheme_read(partitioning->scheme, partitioning->whole, folder, &batch->arena, values,
                               must_fit ? error : NULL))
        return !must_fit;
    return settle_doubts(partitioning, values, batch, file, error);
}
