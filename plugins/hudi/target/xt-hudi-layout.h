/* xt-hudi-layout.h: how a target's partition fields explain its real folders.
 *
 * Hudi takes every folder for a partition, and partition values from folder names. So a level of folders is either
 * `column=value` for an identity partition, or gets a made-up string column. One made-up column alone stands for a
 * whole path of any depth. */
#pragma once
#include "xt-hudi-config.h"
#include "xt-hudi-schema.h"
#include "xt-target.h"

#define XT_HUDI_MAX_LEVELS 32

/* What the paths of some files have in common. Start from zeros. */
typedef struct {
    guint64 files;
    guint min_depth, max_depth;
    const XtField *columns[XT_HUDI_MAX_LEVELS]; /* whose value each level gives to Hudi's readers, in every file */
    /* A bit for each level: */
    guint32 escaped;    /* some string has an escape */
    guint32 misspelled; /* some value is not as Hudi spells it when it looks for that value's folder */
    guint32 padded;     /* the same for an integer, such as 07 */
    guint32 nulls;
    guint32 unparsable;       /* some name starts or ends at its first `=` */
    gboolean lone_unparsable; /* and is a whole path */
} XtHudiShape;

/* Sets @shape to that of @files. One that Hudi cannot list in a table at @root is XT_ERROR_REFUSED. */
XT_CHECKED gboolean xt_hudi_shape_read(XtHudiShape *shape, const char *root, const XtFileList *files, GError **error);
void xt_hudi_shape_merge(XtHudiShape *shape, const XtHudiShape *other);

/* Gives the @folder of a file from the @root, and its @name. One outside it is XT_ERROR_REFUSED. */
XT_CHECKED gboolean xt_hudi_split_path(const char *root, const XtFile *file, XtView *folder, XtView *name,
                                       GError **error);

typedef struct {
    GPtrArray *fields; /* of strings */
    gboolean hive_style;
    gboolean url_encoded;
    /* A bit for each level of integers that is declared a decimal: Hudi would look for 7 where the folder says 07, but
     * it compares decimals by value. */
    guint32 as_decimal;
} XtHudiLayout;

/* The key of XtHudiLayout.as_decimal in hoodie.properties. */
#define XT_HUDI_AS_DECIMAL_KEY "xtkit.decimal.levels"

XtHudiLayout *xt_hudi_layout_read(const XtHudiConfig *config);
/* The best layout for @shape. @needed holds the XtField of each column that only folder names can give.
 * If there is none, it fails with XT_ERROR_REFUSED. */
XtHudiLayout *xt_hudi_layout_choose(const XtHudiShape *shape, const XtTable *table, const GPtrArray *needed,
                                    GError **error);
void xt_hudi_layout_free(XtHudiLayout *layout);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(XtHudiLayout, xt_hudi_layout_free)

/* Whether Hudi reads such files right, once xt_hudi_layout_adapt() has seen them.
 * @needed may be NULL. */
gboolean xt_hudi_layout_fits(const XtHudiLayout *layout, const XtHudiShape *shape, const GPtrArray *needed);
/* Turns on what the spelling of such folders calls for. Returns: whether that changed it. */
gboolean xt_hudi_layout_adapt(XtHudiLayout *layout, const XtHudiShape *shape);
/* The type that the target gives @field. */
XtType xt_hudi_layout_type(const XtHudiLayout *layout, const XtField *field);
/* Returns: (transfer full): its fields, separated by commas. */
char *xt_hudi_layout_print(const XtHudiLayout *layout);

/* Whether the partition field @name is a made-up one. */
static inline gboolean xt_hudi_is_folder_column(const char *name)
{
    return g_str_has_prefix(name, XT_HUDI_FOLDER_COLUMN);
}

gboolean xt_hudi_layout_has_column(const XtHudiLayout *layout, const XtField *field);
/* Returns: (transfer full): of XtField, the partition columns that some live file lacks. */
GPtrArray *xt_hudi_layout_find_needed(const XtTable *table, const XtSurvey *survey);
