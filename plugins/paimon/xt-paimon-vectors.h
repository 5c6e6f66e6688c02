/* xt-paimon-vectors.h: the deletion vectors that a snapshot's index manifest lists. Immutable. */
#pragma once
#include "xt-bitmap.h"
#include "xt-paimon-manifest.h"

typedef struct {
    XtView place; /* of its data file, as xt_paimon_put_place() gives it */
    XtView partition, data_name;
    gint64 bucket;
    XtView index_name, external_path;
    gint64 offset, length;
} XtPaimonVector;

typedef struct {
    GHashTable *by_place; /* of XtPaimonVector */
    XtArena arena;
} XtPaimonVectors;

/* @index_manifest: a name in ROOT/manifest, or NULL for no vectors. */
XtPaimonVectors *xt_paimon_vectors_read(XtJob *job, const char *root, const char *index_manifest, GError **error);
/* Returns: (transfer none): the vector of that file, or NULL. */
const XtPaimonVector *xt_paimon_vectors_find(const XtPaimonVectors *vectors, const XtPaimonEntry *entry,
                                             XtBuffer *scratch);
void xt_paimon_vectors_free(XtPaimonVectors *vectors);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(XtPaimonVectors, xt_paimon_vectors_free)

/* Whether both are the same bytes of the same file. Either may be NULL. */
gboolean xt_paimon_vector_equal(const XtPaimonVector *a, const XtPaimonVector *b);
/* Reads @vector, for a data file of @rows rows, from the index file at @location. Returns: (transfer full) */
XtBitmap *xt_paimon_vector_load(XtJob *job, const char *location, const XtPaimonVector *vector, gint64 rows,
                                GError **error);
