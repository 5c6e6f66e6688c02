#include "xt-survey-private.h"

XtOwnedSurvey *xt_survey_new(const XtSchema *schema)
{
    XtOwnedSurvey *owned = g_new0(XtOwnedSurvey, 1);

    owned->schema = schema;
    owned->layouts = g_ptr_array_new();
    owned->survey.fields = owned->fields = g_new0(XtFieldSurvey, schema->field_count);
    for (guint i = 0; i < schema->field_count; i++)
        owned->fields[i].names = g_ptr_array_new();
    return owned;
}

void xt_survey_free(XtOwnedSurvey *owned)
{
    if (!owned)
        return;
    for (guint i = 0; i < owned->schema->field_count; i++)
        g_ptr_array_unref(owned->fields[i].names);
    g_ptr_array_unref(owned->layouts);
    g_free(owned->fields);
    g_free(owned);
}

static guint32 traits_in(const XtLayout *layout, const XtField *field)
{
    if (layout->of_field[field->index])
        return layout->of_field[field->index]->traits;
    return field->depth == 1 || layout->of_field[field->parent->index] ? XT_STORED_ABSENT : 0;
}

void xt_survey_add(XtOwnedSurvey *owned, const XtLayout *layout)
{
    g_ptr_array_add(owned->layouts, (gpointer)layout);
    owned->survey.layouts = (const XtLayout *const *)owned->layouts->pdata;
    owned->survey.layout_count = owned->layouts->len;
    for (guint i = 0; i < owned->schema->field_count; i++) {
        const XtStoredField *stored = layout->of_field[i];
        XtFieldSurvey *sum = &owned->fields[i];

        sum->traits |= traits_in(layout, owned->schema->fields[i]);
        if (stored && !xt_names_contain(sum->names, stored->name))
            g_ptr_array_add(sum->names, (gpointer)stored->name);
    }
}

const XtLayout *xt_survey_find(const XtSurvey *survey, const XtField *field, XtStoredTraits traits)
{
    for (guint i = 0; i < survey->layout_count; i++)
        if (traits_in(survey->layouts[i], field) & traits)
            return survey->layouts[i];
    return NULL;
}

gboolean xt_survey_check(XtJob *job, const XtOwnedSurvey *owned, GError **error)
{
    for (guint i = 0; i < owned->schema->field_count; i++) {
        const XtField *field = owned->schema->fields[i];
        const XtLayout *lacking = field->has_default ? xt_survey_find(&owned->survey, field, XT_STORED_ABSENT) : NULL;

        if (lacking &&
            !xt_job_risk(job, "column-defaults", error,
                         "%s lacks column %s, which the source fills with a default and a target would read as "
                         "null; rewrite such files",
                         lacking->example, field->path))
            return FALSE;
    }
    return TRUE;
}
