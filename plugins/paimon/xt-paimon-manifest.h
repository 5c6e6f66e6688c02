/* xt-paimon-manifest.h: manifest lists, and the entries of manifests. Errors name the file. */
#pragma once
#include "xt-avro-value.h"
#include "xt-paimon-log.h"

#define XT_PAIMON_ADD 0
#define XT_PAIMON_DELETE 1
#define XT_PAIMON_ENTRY_VIEWS 10

typedef struct {
    gint64 kind, bucket, level, size, rows, schema_id;
    gint64 retractions; /* rows that delete their key; -1 if unknown */
    gint64 created_ms;
    union {
        /* `.data` is NULL where the manifest has none. */
        struct {
            XtView partition, name, external_path;
            XtView min_key, max_key, min_values, max_values; /* binary rows, like the partition */
            XtView null_counts;                              /* of gint64, perhaps unaligned; -1 if unknown */
            XtView stats_columns, written_columns;           /* names, each followed by a NUL */
        };
        XtView views[XT_PAIMON_ENTRY_VIEWS];
    };
} XtPaimonEntry;

/* Appends bytes that name a bucket, or with a @name that is not empty, a file in it. */
void xt_paimon_put_place(XtBuffer *out, XtView partition, gint64 bucket, XtView name);
/* An entry as bytes for this process alone, and back. The result borrows from @bytes. */
void xt_paimon_entry_pack(const XtPaimonEntry *entry, XtBuffer *out);
XtPaimonEntry xt_paimon_entry_unpack(XtView bytes);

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
