/* xt-survey-private.h: summing layouts up into a survey. */
#pragma once
#include "xt-job.h"
#include "xt-survey.h"

typedef struct {
    XtSurvey survey;
    const XtSchema *schema;
    GPtrArray *layouts;
    XtFieldSurvey *fields;
} XtOwnedSurvey;

/* Borrows @schema, and each layout that is added. */
XtOwnedSurvey *xt_survey_new(const XtSchema *schema);
void xt_survey_add(XtOwnedSurvey *owned, const XtLayout *layout);
/* Refuses files that only the source's own reader would read right. */
gboolean xt_survey_check(XtJob *job, const XtOwnedSurvey *owned, GError **error) XT_CHECKED;
void xt_survey_free(XtOwnedSurvey *owned);
