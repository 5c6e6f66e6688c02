#include "xt-hudi-check.h"

/* Java's Avro takes any letter of the basic plane. */
static gboolean is_avro_name(const char *name)
{
    if (!*name || !g_utf8_validate(name, -1, NULL))
        return FALSE;
    for (const char *at = name; *at; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);

        if (character > G_MAXUINT16 ||
            !(character == '_' || g_unichar_isalpha(character) || (at > name && g_unichar_isdigit(character))))
            return FALSE;
    }
    return TRUE;
}

static gboolean check_field(const XtField *field, GError **error)
{
    if (!is_avro_name(field->name))
        return xt_fail(
            error, XT_ERROR_REFUSED,
            "Hudi's schema is Avro, which forbids the name of column \"%s\": it allows letters, underscores, "
            "and digits after the start; rewrite the source with another name",
            field->path);
    if (field->type.kind == XT_TYPE_MAP && field->children[0]->type.kind != XT_TYPE_STRING)
        return xt_fail(error, XT_ERROR_REFUSED,
                       "Hudi's schema is Avro, whose maps have only string keys, and \"%s\" has others; rewrite the "
                       "source with string keys",
                       field->path);
    if (field->depth == 1 && xt_hudi_is_folder_column(field->name))
        return xt_fail(error, XT_ERROR_REFUSED,
                       "a Hudi target keeps the name of column \"%s\" for its folders; rewrite the source with another "
                       "name",
                       field->path);
    return TRUE;
}

/* As Spark does, which ignores case. */
static const XtField *find_by_name(const XtField *parent, const char *name)
{
    const XtField *found = xt_field_child(parent, xt_view_of(name));

    for (guint i = 0; !found && i < parent->child_count; i++) {
        if (g_ascii_strcasecmp(parent->children[i]->name, name) == 0)
            found = parent->children[i];
    }
    return found;
}

/* Hudi must take each stored column for the same field as the source does. */
static gboolean check_names(const XtLayout *layout, const XtStoredField *group, const XtField *parent, GError **error)
{
    for (guint i = 0; i < group->child_count; i++) {
        const XtStoredField *stored = &group->children[i];
        const XtField *taken_for =
            parent->type.kind == XT_TYPE_STRUCT ? find_by_name(parent, stored->name) : stored->field;

        if (stored->field && taken_for != stored->field)
            return xt_fail(error, XT_ERROR_REFUSED,
                           "Hudi finds columns by name, and %s stores \"%s\" as \"%s\"; have the source's engine "
                           "rewrite such files under the current names, without column mapping",
                           layout->example, stored->field->path, stored->name);
        if (taken_for != stored->field)
            return xt_fail(error, XT_ERROR_REFUSED,
                           "Hudi finds columns by name, and would show the values of a dropped column in %s as \"%s\"; "
                           "have the source's engine rewrite such files",
                           layout->example, taken_for->path);
        if (stored->field && !check_names(layout, stored, stored->field, error))
            return FALSE;
    }
    return TRUE;
}

/* Avro has no type for these, so the target declares an int. */
static gboolean is_stored_small(const XtSurvey *survey, const XtField *field)
{
    for (guint i = 0; i < survey->layout_count; i++) {
        const XtStoredField *stored = survey->layouts[i]->of_field[field->index];

        if (stored && (stored->kind == XT_TYPE_BYTE || stored->kind == XT_TYPE_SHORT))
            return TRUE;
    }
    return FALSE;
}

static gboolean check_values(const XtCommit *commit, const XtField *field, GError **error)
{
    XtJob *job = commit->target->job;
    const XtLayout *layout;

    if (field->type.kind == XT_TYPE_DOUBLE && (layout = xt_survey_find(commit->survey, field, XT_STORED_NARROWER)) &&
        !xt_job_risk(job, "widened-floats", error,
                     "%s stores \"%s\" as floats, which Hudi turns into doubles through their text, so that they "
                     "differ from the source's in the last digits",
                     layout->example, field->path))
        return FALSE;
    if (field->type.kind == XT_TYPE_UUID &&
        !xt_job_reader_limit(job, XT_READER_SPARK, error,
                             "cannot read Hudi tables whose files have Parquet's UUID type, as \"%s\" does",
                             field->path))
        return FALSE;
    if ((layout = xt_survey_find(commit->survey, field, XT_STORED_NANOS)) &&
        !xt_job_reader_limit(job, XT_READER_SPARK, error, "cannot read \"%s\", which %s stores in nanoseconds",
                             field->path, layout->example))
        return FALSE;
    if (field->type.kind == XT_TYPE_TIME)
        return xt_job_reader_limit(job, XT_READER_SPARK, error, "cannot read \"%s\" from Hudi, as it is a time of day",
                                   field->path);
    if (field->type.kind == XT_TYPE_TIMESTAMP && !field->type.zoned)
        return xt_job_reader_limit(job, XT_READER_SPARK_3_4, error,
                                   "Hudi 0.14 cannot read \"%s\", as it is a timestamp without a zone", field->path);
    if (is_stored_small(commit->survey, field))
        return xt_job_reader_limit(job, XT_READER_SPARK_3_4, error,
                                   "Hudi 0.14 fails on \"%s\", which files store as bytes or shorts", field->path);
    if (field->depth > 1 && xt_survey_find(commit->survey, field, XT_STORED_NARROWER))
        return xt_job_reader_limit(job, XT_READER_SPARK_3_4, error,
                                   "Hudi 0.14 may fail on \"%s\", which older files store in a narrower type",
                                   field->path);
    return TRUE;
}

gboolean xt_hudi_check_columns(const XtCommit *commit, GError **error)
{
    const XtSchema *schema = commit->table->schema;

    for (guint i = 0; i < schema->field_count; i++) {
        if (!check_field(schema->fields[i], error))
            return FALSE;
    }
    for (guint i = 0; i < commit->survey->layout_count; i++) {
        if (!check_names(commit->survey->layouts[i], &commit->survey->layouts[i]->root, schema->root, error))
            return FALSE;
    }
    for (guint i = 0; i < schema->field_count; i++) {
        if (!check_values(commit, schema->fields[i], error))
            return FALSE;
    }
    return xt_job_reader_limit(commit->target->job, XT_READER_HUDI_RS | XT_READER_ATHENA, error,
                               "cannot read a Hudi table that lists another format's files");
}

gboolean xt_hudi_check_layout(const XtCommit *commit, const XtHudiLayout *layout, const XtHudiShape *shape,
                              GError **error)
{
    XtJob *job = commit->target->job;
    gboolean fragile = FALSE;

    for (guint i = 0; i < layout->fields->len; i++) {
        const XtField *column = xt_field_child(commit->table->schema->root, xt_view_of(layout->fields->pdata[i]));
        gboolean is_decimal;

        if (!column)
            continue;
        if (column->type.kind == XT_TYPE_TIMESTAMP && commit->surveying)
            xt_job_warn(job,
                        "Hudi reads \"%s\" from folder names, in the reader's time zone: set "
                        "spark.sql.session.timeZone=UTC",
                        column->path);
        is_decimal = xt_hudi_layout_type(layout, column).kind == XT_TYPE_DECIMAL;
        if (is_decimal && column->type.kind != XT_TYPE_DECIMAL && commit->surveying)
            xt_job_warn(job,
                        "the Hudi target declares \"%s\" a decimal, because Hudi finds no integer in a folder name "
                        "such as %s=07",
                        column->path, column->name);
        fragile = fragile || is_decimal || (i < XT_HUDI_MAX_LEVELS && shape->nulls >> i & 1);
    }
    return !layout->url_encoded || !fragile ||
           xt_job_reader_limit(job, XT_READER_SPARK, error,
                               "some filters on the partition columns fail in Hudi, because the folder names have "
                               "escapes as well as nulls or decimals");
}
