/* xt-paimon-entry.h: one entry of a manifest, and its decoding from the Avro of any writer. */
#pragma once
#include "xt-avro-reader.h"
#include "xt-plugin.h"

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

/* Where each member of a manifest's records goes. Immutable. */
typedef struct XtPaimonEntryPlan XtPaimonEntryPlan;

/* Returns: a plan for records of @type, which lives in @arena. */
const XtPaimonEntryPlan *xt_paimon_entry_plan(const XtAvroType *type, XtArena *arena);
/* Appends the entries of @block, which point into @arena. The caller adds the file's name to errors. */
XT_CHECKED gboolean xt_paimon_entries_decode(const XtPaimonEntryPlan *plan, const XtAvroBlock *block, XtArena *arena,
                                             GArray *entries, GError **error);
