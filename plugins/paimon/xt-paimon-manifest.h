/* xt-paimon-manifest.h: manifest lists, and passes over the entries of their manifests. Errors name the file. */
#pragma once
#include "xt-avro-value.h"
#include "xt-paimon-entry.h"
#include "xt-paimon-log.h"

/* Calls @func for each record of the small Avro file ROOT/manifest/@name. */
XT_CHECKED gboolean xt_paimon_read_records(XtJob *job, const char *root, const char *name, XtAvroRecordFunc func,
                                           gpointer data, GError **error);

typedef struct {
    const char *name;
    gboolean has_deletes;
    XtView min_partition, max_partition; /* binary rows, with the bounds of each column */
    gint64 entries;
} XtPaimonManifest;

typedef struct {
    XtJob *job;       /* borrowed */
    const char *root; /* borrowed */
    GPtrArray *files; /* of XtPaimonManifest; the caller may remove some */
    gint64 balance;   /* entries that add, less those that delete */
    XtArena arena;
} XtPaimonManifests;

/* Reads up to two manifest lists; either may be NULL. */
XtPaimonManifests *xt_paimon_manifests_read(XtJob *job, const char *root, const XtPaimonList *first,
                                            const XtPaimonList *second, GError **error);
void xt_paimon_manifests_free(XtPaimonManifests *manifests);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(XtPaimonManifests, xt_paimon_manifests_free)

/* Called on many threads at once. The entries are valid during the call. */
typedef gboolean (*XtPaimonEntriesFunc)(const XtPaimonEntry *entries, gsize count, gpointer data, GError **error);

/* Gives every entry, or only those that add a file and that no other entry undoes. */
XT_CHECKED gboolean xt_paimon_manifests_each(const XtPaimonManifests *manifests, XtPaimonEntriesFunc func,
                                             gpointer data, GError **error);
XT_CHECKED gboolean xt_paimon_manifests_live(const XtPaimonManifests *manifests, XtPaimonEntriesFunc func,
                                             gpointer data, GError **error);
