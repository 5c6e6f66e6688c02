/* What Iceberg's readers make of the files that a survey found. */
#include "xt-iceberg-plan.h"
#include "xt-iceberg-schema.h"

/* Readers whose limits we know only from their documentation are named only to those who depend on them. */
static gboolean documented_limit(XtJob *job, XtReaders readers, GError **error, const char *text, const char *column)
{
    readers &= xt_job_readers(job);
    return !readers || xt_job_reader_limit(job, readers, error, "%s, such as %s", text, column);
}

static gboolean is_integer(XtTypeKind kind)
{
    return kind >= XT_TYPE_BYTE && kind <= XT_TYPE_LONG;
}

static gboolean kind_is_readable(const XtStoredField *stored, XtTypeKind kind)
{
    if (stored->kind == kind || (stored->traits & (XT_STORED_UNANNOTATED | XT_STORED_UNSIGNED)))
        return TRUE;
    if (is_integer(kind))
        return is_integer(stored->kind) && (stored->kind != XT_TYPE_LONG);
    if (kind == XT_TYPE_DOUBLE)
        return stored->kind == XT_TYPE_FLOAT;
    return kind >= XT_TYPE_STRING && kind <= XT_TYPE_UUID && stored->kind >= XT_TYPE_STRING &&
           stored->kind <= XT_TYPE_UUID;
}

static gboolean check_values(XtJob *job, const XtField *field, const XtStoredField *stored, const char *file,
                             GError **error)
{
    XtTypeKind kind = field->type.kind;

    if (!kind_is_readable(stored, kind))
        return xt_fail(error, XT_ERROR_REFUSED,
                       "%s stores column %s in a type that Iceberg does not promote to the table's; rewrite the "
                       "table's files in the source",
                       file, field->path);
    if (stored->traits & XT_STORED_MILLIS)
        return xt_job_risk(job, "millisecond-timestamps", error,
                           "column %s is stored in milliseconds, where Iceberg requires microseconds, so Spark returns "
                           "wrong rows; rewrite the files with microseconds",
                           field->path);
    if (stored->traits & XT_STORED_NANOS)
        return xt_job_risk(job, "nanosecond-timestamps", error,
                           "column %s is stored in nanoseconds, where Iceberg requires microseconds, so Spark returns "
                           "wrong rows; rewrite the files with microseconds",
                           field->path);
    /* Narrower ones fit the signed 32 bits that they are read as. */
    if ((stored->traits & XT_STORED_UNSIGNED) && (kind == XT_TYPE_LONG || kind == XT_TYPE_DECIMAL))
        return xt_job_risk(job, "unsigned-integers", error,
                           "column %s is stored as an unsigned integer, which Iceberg lacks, so Spark returns large "
                           "values as negative or fails; rewrite the files with a signed type",
                           field->path);
    return TRUE;
}

static gboolean is_list_of_structs(const XtField *field)
{
    return field->type.kind == XT_TYPE_LIST && field->children[0]->type.kind == XT_TYPE_STRUCT;
}

/* No reader applies the name mapping to a file in which any column has an id. */
static gboolean check_id(XtJob *job, const XtField *field, const XtStoredField *stored, const XtLayout *layout,
                         GError **error)
{
    if (!layout->has_ids)
        return documented_limit(job, XT_READER_SNOWFLAKE, error, "it needs field ids on the files' columns",
                                field->path);
    if (stored->id != XT_NO_ID)
        return TRUE;
    return xt_job_risk(job, "missing-field-ids", error,
                       "the files have field ids, but none for %s, so Spark and DuckDB fail or read it as null; "
                       "rewrite the files with ids on all fields (in Delta, delta.enableIcebergCompatV2)",
                       field->path);
}

static gboolean check_list(XtJob *job, const XtField *field, const XtStoredField *stored, GError **error)
{
    if (stored->traits & XT_STORED_BARE_LIST)
        return xt_job_risk(job, "bare-lists", error,
                           "column %s is a repeated field with no list around it, which Spark cannot read from "
                           "Iceberg; rewrite the files with standard lists",
                           field->path);
    /* It reads on past the end of a row, so only files of one row come out right. */
    if (stored->traits & XT_STORED_TWO_LEVELS)
        return xt_job_reader_limit(job, XT_READER_SPARK, error,
                                   "its Iceberg reader fails on the two-level list %s, and under a LIMIT may join the "
                                   "lists of several rows; rewrite the files with "
                                   "parquet.avro.write-old-list-structure=false",
                                   field->path);
    return TRUE;
}

static gboolean check_field(const XtCommit *commit, const XtField *field, GError **error)
{
    XtJob *job = commit->target->job;

    for (guint i = 0; i < commit->survey->layout_count; i++) {
        const XtLayout *layout = commit->survey->layouts[i];
        const XtStoredField *stored = layout->of_field[field->index];

        if (stored && !(check_values(job, field, stored, layout->example, error) &&
                        check_id(job, field, stored, layout, error) && check_list(job, field, stored, error)))
            return FALSE;
    }
    return TRUE;
}

static gboolean check_partition_columns(const XtCommit *commit, GError **error)
{
    const XtSpec *spec = commit->table->spec;
    XtJob *job = commit->target->job;

    for (guint i = 0; i < spec->count; i++) {
        const XtField *column = spec->fields[i].source;

        if (spec->fields[i].transform != XT_TRANSFORM_IDENTITY ||
            !(commit->survey->fields[column->index].traits & XT_STORED_ABSENT))
            continue;
        return xt_job_reader_limit(job, XT_READER_PYICEBERG, error,
                                   "a filter on %s finds no rows unless the scan also selects that column, since the "
                                   "data files do not hold it",
                                   column->path) &&
               documented_limit(job, XT_READER_ATHENA | XT_READER_REDSHIFT, error,
                                "it needs partition columns in the data files", column->path);
    }
    return TRUE;
}

/* pyiceberg binds a filter to each file's own schema, where the member is required whatever the table says. */
static gboolean check_required_members(const XtCommit *commit, GError **error)
{
    const XtSchema *schema = commit->table->schema;

    for (guint i = 0; i < schema->column_count; i++) {
        const XtField *column = schema->columns[i];

        if (column->required && !xt_iceberg_field_is_always_there(column) &&
            !(commit->survey->fields[column->index].traits & XT_STORED_OPTIONAL))
            return xt_job_reader_limit(commit->target->job, XT_READER_PYICEBERG, error,
                                       "IS NULL on a required member, such as %s, misses the rows whose struct is null",
                                       column->path);
    }
    return TRUE;
}

/* The Java library indexes fields by their dotted paths. */
static gboolean check_paths(const XtSchema *schema, GError **error)
{
    g_autoptr(GHashTable) paths = g_hash_table_new(g_str_hash, g_str_equal);

    for (guint i = 0; i < schema->field_count; i++)
        if (!g_hash_table_add(paths, schema->fields[i]->path))
            return xt_fail(error, XT_ERROR_REFUSED,
                           "two columns have the path %s, which Iceberg does not allow; "
                           "rename the one with a dot in its name",
                           schema->fields[i]->path);
    return TRUE;
}

static gboolean check_schema(const XtSchema *schema, XtJob *job, GError **error)
{
    const XtField *zero = xt_schema_find_id(schema, 0), *list = NULL, *time = NULL;

    for (guint i = schema->field_count; i-- > 0;) {
        const XtField *field = schema->fields[i];

        list = is_list_of_structs(field) && !field->required ? field : list;
        time = field->type.kind == XT_TYPE_TIME ? field : time;
    }
    return check_paths(schema, error) &&
           (!zero ||
            documented_limit(job, XT_READER_SNOWFLAKE, error, "it rejects columns with the id 0", zero->path)) &&
           (!list || xt_job_reader_limit(job, XT_READER_PYICEBERG, error,
                                         "it reads a null list of structs as an empty one, as in %s", list->path)) &&
           (!time ||
            xt_job_reader_limit(job, XT_READER_SPARK, error, "it has no type for the time of day in %s", time->path));
}

gboolean xt_iceberg_limits_check(const XtIcebergPlan *plan, const XtCommit *commit, GError **error)
{
    const XtSchema *schema = commit->table->schema;
    XtJob *job = commit->target->job;

    for (guint i = 0; i < schema->field_count; i++)
        if (!check_field(commit, schema->fields[i], error))
            return FALSE;
    if ((commit->survey->formats & (1U << XT_FORMAT_ORC)) &&
        !xt_job_reader_limit(job, XT_READER_DUCKDB, error, "it cannot read ORC files in Iceberg tables"))
        return FALSE;
    if ((commit->survey->formats & (1U << XT_FORMAT_AVRO)) &&
        !xt_job_reader_limit(job, XT_READER_DUCKDB | XT_READER_PYICEBERG, error,
                             "they cannot read Avro data files in Iceberg tables"))
        return FALSE;
    return check_schema(plan->schema, job, error) && check_partition_columns(commit, error) &&
           check_required_members(commit, error);
}
