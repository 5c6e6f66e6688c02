/* xt-hudi-evolution.h: schema on read. Such a table gives its columns ids, and keeps every schema that it has had. Its
 * files hold no ids, so the schema of a file's commit says which column each name stood for. */
#pragma once
#include "xt-hudi-table.h"

/* The key of that schema in a commit's extraMetadata. */
#define XT_HUDI_INTERNAL_SCHEMA_KEY "latest_schema"

/* Immutable. */
typedef struct XtHudiEvolution XtHudiEvolution;

/* Reads the schemas up to @latest, which is that of @version. Gives the fields of @schema, which is not sealed yet,
 * their ids, former names and dropped members. Returns: (transfer full) */
XtHudiEvolution *xt_hudi_evolution_read(XtHudiTable *table, const XtHudiRevision *version, const char *latest,
                                        XtSchema *schema, GError **error);
/* Returns: (transfer none): the schema of what was written at @time; NULL if @evolution is. */
const XtSchema *xt_hudi_evolution_at(const XtHudiEvolution *evolution, XtView time);
void xt_hudi_evolution_free(XtHudiEvolution *evolution);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(XtHudiEvolution, xt_hudi_evolution_free)
