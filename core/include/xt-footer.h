/* xt-footer.h: what the footer of a Parquet data file says, in the model's terms. The core completes every file from
 * it where needed; a source calls this only to learn something earlier, such as a schema. */
#pragma once
#include "xt-file.h"
#include "xt-job.h"

typedef struct XtFooter XtFooter;

/* Decodes only the schema. @size: as for xt_input_open(). Errors name the file. */
XT_API XtFooter *xt_footer_read(XtJob *job, const char *location, gint64 size, GError **error);
XT_API void xt_footer_free(XtFooter *footer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(XtFooter, xt_footer_free)

/* Equal for files with the same Parquet schema. */
XT_API XtDigest xt_footer_digest(const XtFooter *footer);
/* Returns: (transfer full): the file's own schema, sealed, with the types that Spark gives it and with no ids. INT96 is
 * a zoned timestamp, and an unsigned integer is the next wider type. Another type is XT_ERROR_REFUSED. */
XT_API XtSchema *xt_footer_schema(const XtFooter *footer, GError **error);

/* Sets the row count of @file, which is in @batch, and fills in its statistics from its footer. */
XT_API gboolean xt_file_read_footer(XtJob *job, XtBatch *batch, XtFile *file, GError **error) XT_CHECKED;
