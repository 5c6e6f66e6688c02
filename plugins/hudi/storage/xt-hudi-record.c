#include "xt-hudi-record.h"
#include "xt-avro-writer.h"
#include "xt-hash.h"

#define HASH_SEED G_GUINT64_CONSTANT(0xffffffffdabadaba)
#define META_COLUMNS 5

enum {
    TYPE_PARTITION_LIST = 1,
    TYPE_FILE_LIST = 2,
    TYPE_COLUMN_STATS = 3,
};

/* clang-format off */
#define STRING "{\"type\":\"string\",\"avro.java.string\":\"String\"}"
#define BOOLEAN "\"boolean\""
#define INT "\"int\""
#define LONG "\"long\""
#define BYTES "\"bytes\""
#define RECORD(name, fields) "{\"type\":\"record\",\"name\":\"" name "\",\"fields\":[" fields "]}"
#define FIELD(name, type) "{\"name\":\"" name "\",\"type\":" type "}"
#define OPTIONAL(name, type) "{\"name\":\"" name "\",\"type\":[\"null\"," type "],\"default\":null}"
#define WRAPPER(name, type) RECORD(name "Wrapper", FIELD("value", type))

const char xt_hudi_record_schema[] =
    "{\"type\":\"record\",\"name\":\"HoodieMetadataRecord\",\"namespace\":\"org.apache.hudi.avro.model\",\"fields\":["
    OPTIONAL("_hoodie_commit_time", "\"string\"") ","
    OPTIONAL("_hoodie_commit_seqno", "\"string\"") ","
    OPTIONAL("_hoodie_record_key", "\"string\"") ","
    OPTIONAL("_hoodie_partition_path", "\"string\"") ","
    OPTIONAL("_hoodie_file_name", "\"string\"") ","
    FIELD("key", STRING) ","
    FIELD("type", INT) ","
    FIELD("filesystemMetadata", "[\"null\",{\"type\":\"map\",\"avro.java.string\":\"String\",\"values\":"
        RECORD("HoodieMetadataFileInfo", FIELD("size", LONG) "," FIELD("isDeleted", BOOLEAN)) "}]") ","
    OPTIONAL("BloomFilterMetadata", RECORD("HoodieMetadataBloomFilter",
        FIELD("type", STRING) ","
        FIELD("timestamp", STRING) ","
        FIELD("bloomFilter", BYTES) ","
        FIELD("isDeleted", BOOLEAN))) ","
    OPTIONAL("ColumnStatsMetadata", RECORD("HoodieMetadataColumnStats",
        OPTIONAL("fileName", STRING) ","
        OPTIONAL("columnName", STRING) ","
        OPTIONAL("minValue",
            WRAPPER("Boolean", BOOLEAN) ","
            WRAPPER("Int", INT) ","
            WRAPPER("Long", LONG) ","
            WRAPPER("Float", "\"float\"") ","
            WRAPPER("Double", "\"double\"") ","
            WRAPPER("Bytes", BYTES) ","
            WRAPPER("String", STRING) ","
            WRAPPER("Date", INT) ","
            WRAPPER("Decimal", "{\"type\":\"bytes\",\"logicalType\":\"decimal\",\"precision\":30,\"scale\":15}") ","
            WRAPPER("TimeMicros", "{\"type\":\"long\",\"logicalType\":\"time-micros\"}") ","
            WRAPPER("TimestampMicros", LONG)) ","
        OPTIONAL("maxValue",
            "\"BooleanWrapper\",\"IntWrapper\",\"LongWrapper\",\"FloatWrapper\",\"DoubleWrapper\",\"BytesWrapper\","
            "\"StringWrapper\",\"DateWrapper\",\"DecimalWrapper\",\"TimeMicrosWrapper\",\"TimestampMicrosWrapper\"") ","
        OPTIONAL("valueCount", LONG) ","
        OPTIONAL("nullCount", LONG) ","
        OPTIONAL("totalSize", LONG) ","
        OPTIONAL("totalUncompressedSize", LONG) ","
        FIELD("isDeleted", BOOLEAN))) ","
    OPTIONAL("recordIndexMetadata", RECORD("HoodieRecordIndexInfo",
        OPTIONAL("partitionName", STRING) ","
        OPTIONAL("fileIdHighBits", LONG) ","
        OPTIONAL("fileIdLowBits", LONG) ","
        OPTIONAL("fileIndex", INT) ","
        OPTIONAL("fileId", STRING) ","
        OPTIONAL("instantTime", LONG) ","
        "{\"name\":\"fileIdEncoding\",\"type\":\"int\",\"default\":0}"))
    "]}";
/* clang-format on */

/* Copies the @size characters that @bytes take in base64. */
static void put_base64(char *out, gsize size, XtView bytes)
{
    char room[2 * sizeof(XtHudiNameHash)];
    gint state = 0, saved = 0;
    gsize len = g_base64_encode_step(bytes.data, bytes.len, FALSE, room, &state, &saved);

    g_base64_encode_close(FALSE, room + len, &state, &saved);
    memcpy(out, room, size);
}

XtHudiHash xt_hudi_hash(XtView text)
{
    guint64 value = GUINT64_TO_BE(xt_hash64(text, HASH_SEED));
    XtHudiHash hash;

    put_base64(hash.text, sizeof hash, xt_view(&value, sizeof value));
    return hash;
}

static XtHudiNameHash hash_name(GChecksum *md5, XtView name)
{
    guint8 digest[16];
    gsize len = sizeof digest;
    XtHudiNameHash hash;

    g_checksum_reset(md5);
    g_checksum_update(md5, name.data, (gssize)name.len);
    g_checksum_get_digest(md5, digest, &len);
    put_base64(hash.text, sizeof hash, xt_view(digest, len));
    return hash;
}

XtHudiFileKey xt_hudi_file_key(GChecksum *md5, XtView partition_path, XtView name)
{
    return (XtHudiFileKey){ xt_hudi_hash(xt_hudi_partition_key(partition_path)), hash_name(md5, name) };
}

static void put_nulls(XtBuffer *out, gsize count)
{
    memset(xt_buffer_reserve(out, count), 0, count);
    out->len += count;
}

static void put_start(XtBuffer *out, gint64 type)
{
    put_nulls(out, META_COLUMNS);
    xt_avro_put_text(out, ""); /* readers take the key from the HFile */
    xt_avro_put_long(out, type);
}

void xt_hudi_record_begin_list(XtBuffer *out, gboolean of_partitions)
{
    put_start(out, of_partitions ? TYPE_PARTITION_LIST : TYPE_FILE_LIST);
    xt_avro_put_present(out, TRUE);
}

/* Each entry is a block of the map, so that nobody needs to know their number. */
void xt_hudi_record_put_entry(XtBuffer *out, XtView name, gint64 size)
{
    xt_avro_begin_items(out, 1);
    xt_avro_put_bytes(out, name);
    xt_avro_put_long(out, size);
    xt_avro_put_boolean(out, FALSE);
}

void xt_hudi_record_end_list(XtBuffer *out)
{
    xt_avro_end_items(out);
    put_nulls(out, 3); /* bloom filter, column statistics, record index */
}

void xt_hudi_record_put_stat_head(XtBuffer *out, XtView file_name, XtView column)
{
    put_start(out, TYPE_COLUMN_STATS);
    put_nulls(out, 2); /* file list, bloom filter */
    xt_avro_put_present(out, TRUE);
    xt_avro_put_present(out, TRUE);
    xt_avro_put_bytes(out, file_name);
    xt_avro_put_present(out, TRUE);
    xt_avro_put_bytes(out, column);
}

void xt_hudi_record_put_stat_counts(XtBuffer *out, gint64 values, gint64 nulls, gint64 bytes, guint known)
{
    const gint64 counts[] = { values, nulls, bytes, XT_HUDI_MARK(known) };

    for (gsize i = 0; i < G_N_ELEMENTS(counts); i++) {
        xt_avro_put_present(out, TRUE);
        xt_avro_put_long(out, counts[i]);
    }
}

void xt_hudi_record_put_stat_tail(XtBuffer *out)
{
    xt_avro_put_boolean(out, FALSE);
    put_nulls(out, 1); /* record index */
}

void xt_hudi_record_put_name(XtBuffer *out, XtView file_name, gint64 rows, XtHudiRecords records)
{
    xt_hudi_record_put_stat_head(out, file_name, xt_view_of(XT_HUDI_NAME_COLUMN));
    for (guint bound = 0; bound < 2; bound++) {
        xt_avro_put_long(out, XT_HUDI_BOUND_INT);
        xt_avro_put_long(out, records);
    }
    xt_hudi_record_put_stat_counts(out, rows, 0, 0, 0);
    xt_hudi_record_put_stat_tail(out);
}

/* Moves to the value of the field @name. Sets @type to its type, or to NULL if it is null or missing. */
static gboolean enter_field(XtCursor *cursor, const XtAvroType *record, const char *name, const XtAvroType **type,
                            GError **error)
{
    *type = NULL;
    if (record->kind != XT_AVRO_RECORD)
        return xt_fail(error, XT_ERROR_CORRUPT, "the schema is not that of a metadata table");
    for (guint i = 0; i < record->count; i++) {
        const XtAvroType *found = record->fields[i].type;

        if (record->fields[i].name[0] == name[0] && g_str_equal(record->fields[i].name, name)) {
            if (!xt_avro_read_branch(cursor, &found, error))
                return FALSE;
            *type = found->kind == XT_AVRO_NULL ? NULL : found;
            return TRUE;
        }
        if (!xt_avro_skip(cursor, found, error))
            return FALSE;
    }
    return TRUE;
}

static gboolean has_field(const XtAvroType *record, guint position, const char *name)
{
    return record->kind == XT_AVRO_RECORD && position < record->count &&
           g_str_equal(record->fields[position].name, name);
}

static gboolean read_list(XtCursor *cursor, const XtAvroType *record, XtHudiEntryFunc func, gpointer data,
                          GError **error)
{
    const XtAvroType *map;

    if (!enter_field(cursor, record, "filesystemMetadata", &map, error))
        return FALSE;
    if (!map)
        return TRUE;
    if (map->kind != XT_AVRO_MAP || !has_field(map->items, 1, "isDeleted") || map->items->count != 2)
        return xt_fail(error, XT_ERROR_CORRUPT, "the list of files has an unknown schema");
    for (gsize left = 0;;) {
        gboolean deleted;
        XtView name;
        gint64 size;

        if (!xt_avro_next_item(cursor, map, &left, error))
            return FALSE;
        if (left == 0)
            return TRUE;
        if (!xt_avro_read_bytes(cursor, &name, error) || !xt_avro_read_long(cursor, &size, error) ||
            !xt_avro_read_boolean(cursor, &deleted, error))
            return FALSE;
        func(name, size, deleted, data);
    }
}

gboolean xt_hudi_record_read_list(const XtHudiVersion *record, XtHudiEntryFunc func, gpointer data, GError **error)
{
    XtCursor cursor = xt_cursor(record->value);

    if (read_list(&cursor, record->type, func, data, error))
        return TRUE;
    g_prefix_error(error, "%s: ", record->location);
    return FALSE;
}

static XtHudiBoundKind bound_kind(const XtAvroType *wrapper)
{
    static const char *const names[] = {
        [XT_HUDI_BOUND_BOOLEAN] = "BooleanWrapper", [XT_HUDI_BOUND_INT] = "IntWrapper",
        [XT_HUDI_BOUND_LONG] = "LongWrapper",       [XT_HUDI_BOUND_FLOAT] = "FloatWrapper",
        [XT_HUDI_BOUND_DOUBLE] = "DoubleWrapper",   [XT_HUDI_BOUND_BYTES] = "BytesWrapper",
        [XT_HUDI_BOUND_STRING] = "StringWrapper",   [XT_HUDI_BOUND_DATE] = "LocalDateWrapper",
        [XT_HUDI_BOUND_DECIMAL] = "DecimalWrapper",
    };

    if (wrapper->kind != XT_AVRO_RECORD || wrapper->count != 1)
        return wrapper->kind == XT_AVRO_NULL ? XT_HUDI_BOUND_NULL : XT_HUDI_BOUND_OTHER;
    for (guint kind = XT_HUDI_BOUND_BOOLEAN; kind < G_N_ELEMENTS(names); kind++) {
        if (wrapper->name[0] == names[kind][0] && g_str_equal(wrapper->name, names[kind]))
            return (XtHudiBoundKind)kind;
    }
    /* Among them DateWrapper, whose days went through Java's hybrid calendar and the writer's time zone. */
    return XT_HUDI_BOUND_OTHER;
}

static gboolean read_bound(XtCursor *cursor, const XtAvroType *type, XtHudiBound *bound, GError **error)
{
    gboolean flag;
    float narrow;

    if (!xt_avro_read_branch(cursor, &type, error))
        return FALSE;
    bound->kind = bound_kind(type);
    switch (bound->kind) {
    case XT_HUDI_BOUND_BOOLEAN:
        if (!xt_avro_read_boolean(cursor, &flag, error))
            return FALSE;
        bound->integer = flag;
        return TRUE;
    case XT_HUDI_BOUND_INT:
    case XT_HUDI_BOUND_LONG:
    case XT_HUDI_BOUND_DATE:
        return xt_avro_read_long(cursor, &bound->integer, error);
    case XT_HUDI_BOUND_FLOAT:
        if (!xt_avro_read_float(cursor, &narrow, error))
            return FALSE;
        bound->real = narrow;
        return TRUE;
    case XT_HUDI_BOUND_DOUBLE:
        return xt_avro_read_double(cursor, &bound->real, error);
    case XT_HUDI_BOUND_BYTES:
    case XT_HUDI_BOUND_STRING:
    case XT_HUDI_BOUND_DECIMAL:
        return xt_avro_read_bytes(cursor, &bound->bytes, error);
    default:
        return xt_avro_skip(cursor, type, error);
    }
}

/* Later versions of Hudi add fields only at the end. */
static gboolean read_stat(XtCursor *cursor, const XtAvroType *record, XtHudiStatRecord *stat, GError **error)
{
    const XtAvroType *type;
    const XtAvroField *fields;
    gint64 mark = -1;

    *stat = (XtHudiStatRecord){ .values = -1, .nulls = -1, .bytes = -1, .known = -1, .deleted = TRUE };
    if (!enter_field(cursor, record, "ColumnStatsMetadata", &type, error))
        return FALSE;
    if (!type)
        return TRUE;
    if (!has_field(type, 8, "isDeleted"))
        return xt_fail(error, XT_ERROR_CORRUPT, "the column statistics have an unknown schema");
    fields = type->fields;
    if (!xt_avro_read_optional_bytes(cursor, fields[0].type, &stat->file_name, error) ||
        !xt_avro_read_optional_bytes(cursor, fields[1].type, &stat->column, error) ||
        !read_bound(cursor, fields[2].type, &stat->min, error) ||
        !read_bound(cursor, fields[3].type, &stat->max, error) ||
        !xt_avro_read_optional_long(cursor, fields[4].type, &stat->values, error) ||
        !xt_avro_read_optional_long(cursor, fields[5].type, &stat->nulls, error) ||
        !xt_avro_read_optional_long(cursor, fields[6].type, &stat->bytes, error) ||
        !xt_avro_read_optional_long(cursor, fields[7].type, &mark, error))
        return FALSE;
    if (mark < -1)
        stat->known = XT_HUDI_MARK(mark);
    return xt_avro_read_boolean(cursor, &stat->deleted, error);
}

gboolean xt_hudi_record_read_stat(const XtHudiVersion *record, XtHudiStatRecord *stat, GError **error)
{
    XtCursor cursor = xt_cursor(record->value);

    if (read_stat(&cursor, record->type, stat, error))
        return TRUE;
    g_prefix_error(error, "%s: ", record->location);
    return FALSE;
}
