/* xt-survey.h: how the live Parquet files of a table store its fields, which only their footers tell. The core reads
 * every footer of a small table or of one with renamed columns, and a sample of the others. */
#pragma once
#include "xt-file.h"

typedef enum {
    XT_STORED_ABSENT = 1 << 0,   /* the file has the field's parent but not the field */
    XT_STORED_WITH_ID = 1 << 1,  /* its column has a field id */
    XT_STORED_OTHER_ID = 1 << 2, /* which is not the field's own id, if the field has one */
    XT_STORED_NO_ID = 1 << 3,
    XT_STORED_OPTIONAL = 1 << 4,     /* in the file, while the field is required */
    XT_STORED_NARROWER = 1 << 5,     /* int under long, float under double, or fewer decimal digits */
    XT_STORED_UNSIGNED = 1 << 6,     /* an unsigned integer under a wider signed type */
    XT_STORED_MILLIS = 1 << 7,       /* a time or timestamp */
    XT_STORED_NANOS = 1 << 8,        /* the same, as INT64 */
    XT_STORED_INT96 = 1 << 9,        /* a timestamp */
    XT_STORED_OTHER_ZONE = 1 << 10,  /* a timestamp that is zoned in only one of file and table */
    XT_STORED_UNANNOTATED = 1 << 11, /* a string, date, time, timestamp or uuid as its bare physical type */
    XT_STORED_TWO_LEVELS = 1 << 12,  /* a list whose repeated field is the element itself */
    XT_STORED_BARE_LIST = 1 << 13,   /* the same, with no LIST group around it */
    XT_STORED_ODD_NAMES = 1 << 14, /* a list or map whose inner names are not list.element, key_value.key and .value */
} XtStoredTraits;

/* A column or group of a file. Lists and maps have the children that they have in the model, with their stored names.
 */
typedef struct XtStoredField XtStoredField;
struct XtStoredField {
    const char *name;
    gint32 id;            /* in the file, or XT_NO_ID */
    XtTypeKind kind;      /* in the file; binary if the model has no such type */
    const XtField *field; /* what the source's reader takes it for; NULL if it ignores it, as after a drop */
    guint32 traits;       /* XtStoredTraits */
    XtStoredField *children;
    guint child_count;
    const char *repeated_name;           /* of a list or map: what its repeated field is called */
    const struct XtStoredColumn *column; /* private */
};

/* What some files have in common. */
typedef struct {
    const char *example; /* the location of one of them */
    XtStoredField root;
    gboolean has_ids;               /* any of its columns has one */
    const XtStoredField **of_field; /* by XtField.index; NULL where the files lack the field */
} XtLayout;

/* One field over all layouts. */
typedef struct {
    guint32 traits;   /* XtStoredTraits that any layout has */
    GPtrArray *names; /* of const char: each name that it is stored under */
} XtFieldSurvey;

typedef struct {
    const XtLayout *const *layouts; /* in an order that depends only on the layouts */
    guint layout_count;
    const XtFieldSurvey *fields; /* by XtField.index */
    const gboolean *spec_in_use; /* by XtSpec.index: whether any live file has it */
    guint formats;               /* bit (1 << XtFileFormat) for each format that a live file has */
    guint64 file_count;
} XtSurvey;

/* Returns: a layout that stores @field with any of @traits, or NULL. */
XT_API const XtLayout *xt_survey_find(const XtSurvey *survey, const XtField *field, XtStoredTraits traits);
