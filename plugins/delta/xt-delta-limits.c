#include "xt-delta-limits.h"

#define ANY_KIND XT_TYPE_STRUCT

static const struct {
    XtStoredTraits traits;
    XtTypeKind kind;
    XtReaders readers;
    const char *outcome, *cause;
} reader_limits[] = {
    { XT_STORED_TWO_LEVELS | XT_STORED_BARE_LIST, ANY_KIND, XT_READER_DUCKDB, "returns null elements for",
      "holds it as a two-level list" },
    { XT_STORED_NARROWER, ANY_KIND, XT_READER_SPARK, "fails on", "holds it in a narrower type" },
    { XT_STORED_NANOS, ANY_KIND, XT_READER_SPARK, "may fail on", "holds it in nanoseconds" },
    { XT_STORED_UNANNOTATED, XT_TYPE_TIMESTAMP, XT_READER_SPARK, "may fail on", "holds it as a plain integer" },
};

static gboolean check_names(const XtField *parent, GError **error)
{
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

    for (guint i = 0; i < parent->child_count; i++) {
        const XtField *field = parent->children[i];

        if (!g_utf8_validate(field->name, -1, NULL))
            return xt_fail(error, XT_ERROR_REFUSED, "the name of column %s is not UTF-8; rename it", field->path);
        if (!g_hash_table_add(seen, g_utf8_strdown(field->name, -1)))
            return xt_fail(error, XT_ERROR_REFUSED,
                           "column %s differs from another only in case, which Delta does not allow; rename it",
                           field->path);
    }
    return TRUE;
}

static gboolean check_type(const XtField *field, GError **error)
{
    g_autofree char *name = NULL;

    if (xt_type_holds(&field->type) == XT_HOLDS_CHILDREN)
        return check_names(field, error);
    name = xt_delta_type_name(&field->type);
    if (name)
        return TRUE;
    name = xt_type_describe(&field->type);
    return xt_fail(error, XT_ERROR_REFUSED,
                   "column %s has the type %s, which Delta lacks; change its type, or leave out this target",
                   field->path, name);
}

gboolean xt_delta_limits_check_table(const XtCommit *commit, GError **error)
{
    const XtSchema *schema = commit->table->schema;

    if (commit->survey->formats & ~(1U << XT_FORMAT_PARQUET))
        return xt_fail(error, XT_ERROR_REFUSED,
                       "the table has ORC or Avro data files, and Delta reads only Parquet; rewrite them as Parquet");
    if (schema->field_count == 0)
        return xt_fail(error, XT_ERROR_REFUSED, "the table has no columns, which Delta does not allow");
    for (guint i = 0; i < schema->field_count; i++) {
        if (!check_type(schema->fields[i], error))
            return FALSE;
    }
    return check_names(schema->root, error);
}

gboolean xt_delta_limits_needs_zone(const XtSurvey *survey, const XtDeltaPartitioning *partitioning,
                                    const XtField *field)
{
    return field->type.kind == XT_TYPE_TIMESTAMP && !field->type.zoned &&
           survey->fields[field->index].traits & XT_STORED_INT96 && !xt_delta_partitioning_has(partitioning, field);
}

static gboolean check_field(XtJob *job, const XtSurvey *survey, const XtDeltaPartitioning *partitioning,
                            const XtField *field, GError **error)
{
    if (strchr(field->name, '.') &&
        !xt_job_reader_limit(job, XT_READER_DUCKDB, error,
                             "fails when it filters the Delta table on %s, because the name has a dot", field->path))
        return FALSE;
    for (gsize i = 0; i < G_N_ELEMENTS(reader_limits); i++) {
        if (reader_limits[i].kind != ANY_KIND && reader_limits[i].kind != field->type.kind)
            continue;
        if (xt_survey_find(survey, field, reader_limits[i].traits) &&
            !xt_job_reader_limit(job, reader_limits[i].readers, error, "%s column %s of the Delta table: a file %s",
                                 reader_limits[i].outcome, field->path, reader_limits[i].cause))
            return FALSE;
    }
    if (xt_delta_limits_needs_zone(survey, partitioning, field))
        xt_job_warn(
            job,
            "column %s has no zone, but files hold it as INT96, which Spark reads only with one; the Delta table "
            "declares it a timestamp, so read it with the session's time zone set to UTC",
            field->path);
    else if (field->type.kind == XT_TYPE_TIMESTAMP && !field->type.zoned &&
             xt_survey_find(survey, field, XT_STORED_OTHER_ZONE))
        return xt_job_reader_limit(job, XT_READER_SPARK, error,
                                   "may fail on the zoneless column %s of the Delta table: a file holds it with a zone",
                                   field->path);
    return TRUE;
}

static gboolean is_required_in_optional_struct(const XtSurvey *survey, const XtField *field)
{
    if (field->column < 0 || !field->required || (survey->fields[field->index].traits & XT_STORED_OPTIONAL))
        return FALSE;
    while (field->depth > 1 && field->required)
        field = field->parent;
    return !field->required;
}

gboolean xt_delta_limits_check_files(const XtCommit *commit, const XtDeltaPartitioning *partitioning, GError **error)
{
    const XtSchema *schema = commit->table->schema;

    for (guint i = 0; i < schema->field_count; i++) {
        if (!xt_delta_partitioning_has(partitioning, schema->fields[i]) &&
            !check_field(commit->target->job, commit->survey, partitioning, schema->fields[i], error))
            return FALSE;
    }
    for (guint i = 0; i < schema->field_count; i++) {
        if (is_required_in_optional_struct(commit->survey, schema->fields[i]))
            return xt_job_reader_limit(commit->target->job, XT_READER_DELTA_RS, error,
                                       "may match rows whose struct is null when it filters on a required member, "
                                       "such as %s",
                                       schema->fields[i]->path);
    }
    return TRUE;
}
