/* xt-hudi-record.h: the keys and records of the metadata table. We write the schema of Hudi 0.14, and read any.
 *
 * Besides a record per file and column, our `column_stats` hold a "name record" per file, under a column that no table
 * has and that readers therefore never ask for. Its key has the name before the partition, so that one look-up finds
 * all files of one name. */
#pragma once
#include "xt-avro-decode.h"
#include "xt-buffer.h"
#include "xt-hudi-index.h"

#define XT_HUDI_PARTITIONS_KEY "__all_partitions__"
#define XT_HUDI_NAME_COLUMN "xtkit:name"

extern const char xt_hudi_record_schema[];

/* Returns: how keys spell the partition @path: the root is a dot. */
static inline XtView xt_hudi_partition_key(XtView path)
{
    return path.len ? path : xt_view_of(".");
}

static inline XtView xt_hudi_partition_path(XtView key)
{
    return xt_view_is(key, ".") ? xt_view_of("") : key;
}

/* The parts of a key in `column_stats` are hashes, in base64. */
typedef struct {
    char text[12];
} XtHudiHash;

typedef struct {
    char text[24];
} XtHudiNameHash;

typedef struct {
    XtHudiHash partition;
    XtHudiNameHash name;
} XtHudiFileKey;

typedef struct {
    XtHudiHash column;
    XtHudiFileKey file;
} XtHudiStatKey;

typedef struct {
    XtHudiHash column;
    XtHudiNameHash name;
    XtHudiHash partition;
} XtHudiNameKey;

/* The bytes of any of these. */
#define XT_HUDI_KEY(key) xt_view(&(key), sizeof(key))

XtHudiHash xt_hudi_hash(XtView text);
/* @md5 is scratch space, of that type. */
XtHudiFileKey xt_hudi_file_key(GChecksum *md5, XtView partition_path, XtView name);

/* A record of `files` is begun, given any number of entries, and ended. */
void xt_hudi_record_begin_list(XtBuffer *out, gboolean of_partitions);
void xt_hudi_record_put_entry(XtBuffer *out, XtView name, gint64 size);
void xt_hudi_record_end_list(XtBuffer *out);

typedef void (*XtHudiEntryFunc)(XtView name, gint64 size, gboolean deleted, gpointer data);

XT_CHECKED gboolean xt_hudi_record_read_list(const XtHudiVersion *record, XtHudiEntryFunc func, gpointer data,
                                             GError **error);

/* The branches of a bound, in our schema. Each is a record of one value. */
typedef enum {
    XT_HUDI_BOUND_NULL,
    XT_HUDI_BOUND_BOOLEAN,
    XT_HUDI_BOUND_INT,
    XT_HUDI_BOUND_LONG,
    XT_HUDI_BOUND_FLOAT,
    XT_HUDI_BOUND_DOUBLE,
    XT_HUDI_BOUND_BYTES,
    XT_HUDI_BOUND_STRING,
    XT_HUDI_BOUND_DATE,
    XT_HUDI_BOUND_DECIMAL,
    XT_HUDI_BOUND_OTHER,
} XtHudiBoundKind;

#define XT_HUDI_DECIMAL_DIGITS 30
#define XT_HUDI_DECIMAL_SCALE 15

/* Hudi cannot say "unknown", so we write safe stand-ins. Which members are true goes, as XtStatFlags, where Hudi has
 * the uncompressed size. It is below -1, which is XTable's value. */
#define XT_HUDI_MARK(known) (-2 - (gint64)(known))

/* A record of `column_stats` is its head, then two bounds and four optional counts, then its tail. */
void xt_hudi_record_put_stat_head(XtBuffer *out, XtView file_name, XtView column);
void xt_hudi_record_put_stat_counts(XtBuffer *out, gint64 values, gint64 nulls, gint64 bytes, guint known);
void xt_hudi_record_put_stat_tail(XtBuffer *out);

/* What a name record says of its file's other records. */
typedef enum {
    XT_HUDI_RECORDS_NONE,
    XT_HUDI_RECORDS_HIDDEN, /* they have the right key, but the file name XT_HUDI_HIDDEN_NAME, so Spark ignores them */
    XT_HUDI_RECORDS_SHOWN,
} XtHudiRecords;

#define XT_HUDI_HIDDEN_NAME "-"

/* A whole name record. Its bounds are @records. */
void xt_hudi_record_put_name(XtBuffer *out, XtView file_name, gint64 rows, XtHudiRecords records);

typedef struct {
    XtHudiBoundKind kind;
    gint64 integer;
    double real;
    XtView bytes;
} XtHudiBound;

/* Borrows from the record. A count that it lacks is -1. */
typedef struct {
    XtView file_name, column;
    XtHudiBound min, max;
    gint64 values, nulls, bytes;
    gint64 known; /* XtStatFlags if we wrote it, or else -1 */
    gboolean deleted;
} XtHudiStatRecord;

XT_CHECKED gboolean xt_hudi_record_read_stat(const XtHudiVersion *record, XtHudiStatRecord *stat, GError **error);

static inline XtHudiRecords xt_hudi_name_records(const XtHudiStatRecord *name_record)
{
    return (XtHudiRecords)CLAMP(name_record->max.integer, XT_HUDI_RECORDS_NONE, XT_HUDI_RECORDS_SHOWN);
}
