#include "xt-delta-lines.h"
#include "xt-delta-test.h"

#define START PROTOCOL METADATA(COLUMN("id", "long"), "", "")
#define START_BY(type) PROTOCOL METADATA(COLUMN("id", "long") "," COLUMN("p", type), "'p'", "")
#define ADD_WITH(path, members) "{'add':{'path':'" path "','size':1" members "}}\n"
#define REMOVE_WITH(path, members) "{'remove':{'path':'" path "'" members "}}\n"
#define ADD(path) ADD_WITH(path, "")
#define REMOVE(path) REMOVE_WITH(path, "")
#define ADD_IN(path, value) ADD_WITH(path, ",'partitionValues':{'p':" value "}")
#define VECTOR(storage, text, size, cardinality)                                                                       \
    ",'deletionVector':{'storageType':'" storage "','pathOrInlineDv':'" text "','sizeInBytes':" #size                  \
    ",'cardinality':" #cardinality "}"
/* The example in Delta's protocol: rows 3, 4, 7, 11, 18 and 29. */
#define SIX_ROWS_TEXT "wi5b=000010000siXQKl0rr91000f55c8Xg0@@D72lkbi5=-{L"
#define SIX_ROWS VECTOR("i", SIX_ROWS_TEXT, 40, 6)
#define NEEDS(features) "{'protocol':{'minReaderVersion':3,'minWriterVersion':7,'readerFeatures':[" features "]}}\n"
#define MAPPED(id, name) "`delta.columnMapping.id`:" #id ",`delta.columnMapping.physicalName`:`" name "`"
#define BY_NAME "'delta.columnMapping.mode':'name'"
#define V2_CHECKPOINT "00000000000000000001.checkpoint.80a083e8-7026-4e79-81be-64bd76c43a11.json"

typedef struct {
    const char *name;
    const char *commits[3]; /* NULL is missing */
    const char *want;       /* the files, or part of the error */
    XtError code;           /* XT_ERROR_USAGE for none */
    const char *other_name, *other;
} LogCase;

static const LogCase live_cases[] = {
    { "no files", { START }, "" },
    { "later commits win", { START ADD("a") ADD("b"), REMOVE("a") ADD("c"), ADD("a") REMOVE("b") }, "a c" },
    { "later lines win", { START ADD("a") REMOVE("a") REMOVE("b") ADD("b") ADD("b") }, "b" },
    { "a vector is part of the key", { START ADD("a"), ADD_WITH("a", SIX_ROWS) REMOVE("a") }, "a{6 rows}" },
    { "two spellings of a path", { START ADD("file:/x/a%20b"), REMOVE("file:///x/a%20b") }, "" },
    { "escapes", { START ADD("k=a%2520b+c/f") ADD("x%3Ay/f") ADD("100%/f") }, "100%/f k=a%20b+c/f x:y/f" },
    { "absolute paths", { START ADD("file:/other/a") ADD("s3://b/k%20") }, "/other/a s3://b/k " },
    { "blank lines, CRLF and null actions",
      { START "\r\n{'remove':null,'add':{'path':'a','size':1,'tags':null}}\r\n\n{'cdc':{'path':'b'}}" },
      "a" },
    { "null partitions", { START_BY("string") ADD_IN("a", "null") ADD_IN("b", "''") ADD("c") }, "a[] b[] c[]" },
    { "the text null", { START_BY("string") ADD_IN("a", "'null'") }, "a[null]" },
    { "decimal partitions", { START_BY("decimal(9,2)") ADD_IN("a", "'1E+2'") }, "a[100.00]" },
    { "timestamp partitions",
      { START_BY("timestamp") ADD_IN("a", "'2024-05-01 10:00:00'") ADD_IN("b", "'2024-05-01T11:00:00.5+01:00'") },
      "a[2024-05-01 10:00:00] b[2024-05-01 10:00:00.500000]" },
    { "partition values go by physical name",
      { PROTOCOL METADATA(COLUMN_WITH("q", "`integer`", MAPPED(1, "p")), "'q'", BY_NAME) ADD_IN("a", "'7'") },
      "a[7]" },
    { "a void column is hidden", { PROTOCOL METADATA(COLUMN("id", "long") "," COLUMN("v", "void"), "", "") }, "" },
    { "a broken hint", { START ADD("a") }, "a", .other_name = "_last_checkpoint", .other = "{'vers" },
    { "a hint from the future", { START ADD("a") }, "a", .other_name = "_last_checkpoint", .other = "{'version':9}" },
    { "an incomplete checkpoint",
      { START ADD("a"), ADD("b") },
      "a b",
      .other_name = "00000000000000000001.checkpoint.0000000001.0000000002.parquet",
      .other = "x" },
    { "a v2 checkpoint with its own files",
      { NULL, NULL, REMOVE("a") },
      "b",
      .other_name = V2_CHECKPOINT,
      .other = START ADD("a") ADD("b") REMOVE("c") },

    { "no log", { NULL }, "is not a Delta table", XT_ERROR_NOT_FOUND },
    { "a gap", { START, NULL, ADD("a") }, "00000000000000000001.json is missing", XT_ERROR_CORRUPT },
    { "no start", { NULL, START }, "00000000000000000000.json is missing", XT_ERROR_CORRUPT },
    { "an empty commit", { START, "" }, "00000000000000000001.json is empty", XT_ERROR_CORRUPT },
    { "a cut commit", { START, "{'add':{'path':'a','si" }, "1.json, in the line at byte 0", XT_ERROR_CORRUPT },
    { "no metadata", { PROTOCOL }, "no metaData action", XT_ERROR_CORRUPT },
    { "no protocol", { METADATA(COLUMN("id", "long"), "", "") }, "no protocol action", XT_ERROR_CORRUPT },
    { "no size", { START "{'add':{'path':'a'}}" }, "no valid size", XT_ERROR_CORRUPT },
    { "a checkpoint that is not Parquet",
      { START },
      "checkpoint.parquet",
      XT_ERROR_CORRUPT,
      "00000000000000000000.checkpoint.parquet",
      "some text, and no footer" },
    { "a missing sidecar",
      { NULL },
      "_sidecars/s.parquet",
      XT_ERROR_NOT_FOUND,
      V2_CHECKPOINT,
      START "{'sidecar':{'path':'s.parquet'}}" },
    { "a bad partition value", { START_BY("integer") ADD_IN("a", "'x'") }, "partition column p", XT_ERROR_CORRUPT },
    { "an unknown partition column",
      { PROTOCOL METADATA(COLUMN("id", "long"), "'p'", "") },
      "partition column p",
      XT_ERROR_CORRUPT },
    { "a mapped column with no id",
      { PROTOCOL METADATA(COLUMN("id", "long"), "", BY_NAME) },
      "column id",
      XT_ERROR_CORRUPT },
    { "a vector of another size",
      { START ADD_WITH("a", VECTOR("i", SIX_ROWS_TEXT, 40, 5)) },
      "deletes 6 rows, but the log says 5",
      XT_ERROR_CORRUPT },
    { "a vector past the file's end",
      { START ADD_WITH("a", SIX_ROWS ",'stats':'{`numRecords`:29}'") },
      "names row 29",
      XT_ERROR_CORRUPT },
    { "a vector past its text", { START ADD_WITH("a", VECTOR("i", "00000", 40, 6)) }, "Z85", XT_ERROR_CORRUPT },
    { "a vector of no known kind", { START ADD_WITH("a", VECTOR("x", "", 1, 1)) }, "no valid type", XT_ERROR_CORRUPT },
    { "a missing relative vector",
      { START ADD_WITH("a", VECTOR("u", "ab^-aqEH.-t@S}K{vb[*k^", 40, 6)) },
      "/ab/deletion_vector_d2c639aa-8816-431a-aaf6-d3fe2512ff61.bin",
      XT_ERROR_NOT_FOUND },
    { "a missing absolute vector",
      { START ADD_WITH("a", VECTOR("p", "file:/no%20such/v.bin", 40, 6)) },
      "/no such/v.bin",
      XT_ERROR_NOT_FOUND },
    { "an unknown feature", { START, NEEDS("'timestampNtz','catalogManaged'") }, "catalogManaged", XT_ERROR_REFUSED },
    { "a later reader", { START, "{'protocol':{'minReaderVersion':4}}" }, "reader version 4", XT_ERROR_REFUSED },
    { "a variant", { PROTOCOL METADATA(COLUMN("v", "variant"), "", "") }, "v has the type variant", XT_ERROR_REFUSED },
    { "the widest decimal", { START_BY("decimal(38,38)") }, "" },
    { "too many digits", { START_BY("decimal(39,0)") }, "p has the type decimal(39,0)", XT_ERROR_REFUSED },
    { "a scale past the digits", { START_BY("decimal(2,3)") }, "p has the type decimal(2,3)", XT_ERROR_REFUSED },
};

static const LogCase change_cases[] = {
    { "adds and removes", { START ADD("a") ADD("b"), REMOVE("a") ADD("c") }, "-a c" },
    { "a new vector", { START ADD("a"), ADD_WITH("a", SIX_ROWS) REMOVE("a") }, "-a a{6 rows}" },
    { "the old vector", { START ADD_WITH("a", SIX_ROWS), REMOVE_WITH("a", SIX_ROWS) }, "-a{6 rows}" },
    { "a removal with no partition", { START_BY("date") ADD_IN("a", "'2024-05-01'"), REMOVE("a") }, "-a" },
    { "a file that returns", { START ADD("a"), REMOVE("a"), ADD("a") }, "a" },
    { "a live file again", { START ADD("a"), ADD("a") }, "lists a live file again", XT_ERROR_REPLAN },
    { "removed and added", { START ADD("a"), REMOVE("a") ADD("a") }, "names one file twice", XT_ERROR_REPLAN },
    { "a dead file removed", { START ADD("a"), REMOVE("b") }, "not live", XT_ERROR_REPLAN },
    { "a vacuumed vector",
      { START ADD("a"), REMOVE("a") ADD_WITH("a", VECTOR("p", "file:/gone.bin", 40, 6)) },
      "is gone",
      XT_ERROR_REPLAN },
};

static void check_case(const LogCase *c, gboolean changes)
{
    g_autoptr(XtDeltaTest) test = xt_delta_test_new();
    g_autoptr(GError) error = NULL;
    g_autofree char *got = NULL;

    for (int version = 0; version < (int)G_N_ELEMENTS(c->commits); version++) {
        if (c->commits[version])
            xt_delta_test_commit(test, version, c->commits[version]);
    }
    if (c->other)
        xt_delta_test_write(test, c->other_name, c->other);
    got = xt_delta_test_list(test, changes, &error);
    if (c->code != XT_ERROR_USAGE) {
        assert_error(error, c->code, c->want);
        return;
    }
    assert_ok(got, error);
    assert_string_equal(got, c->want);
}

static void test_live_files(void **state)
{
    check_case(*state, FALSE);
}

static void test_changes(void **state)
{
    check_case(*state, TRUE);
}

typedef struct {
    const char *name;
    gint64 first_line; /* its length, with the newline */
} ChunkCase;

static const ChunkCase chunk_cases[] = {
    { "a line starts just before a chunk", XT_DELTA_CHUNK_BYTES - 1 },
    { "a line starts with a chunk", XT_DELTA_CHUNK_BYTES },
    { "a line starts just inside a chunk", XT_DELTA_CHUNK_BYTES + 1 },
    { "a line ends with the first read", XT_DELTA_CHUNK_BYTES + 8192 },
    { "a line ends just after the first read", XT_DELTA_CHUNK_BYTES + 8193 },
    { "a line ends with the second read", 2 * XT_DELTA_CHUNK_BYTES + 8192 },
    { "a line covers a chunk", XT_DELTA_CHUNK_BYTES * 5 / 2 },
};

static void test_chunks(void **state)
{
    static const char frame[] = "{'commitInfo':{'a':''}}\n";
    const ChunkCase *c = *state;
    g_autoptr(XtDeltaTest) test = xt_delta_test_new();
    g_autofree char *padding = g_strnfill((gsize)c->first_line - strlen(frame), 'x');
    g_autofree char *text = g_strdup_printf("{'commitInfo':{'a':'%s'}}\n" ADD("a") START ADD("b"), padding);
    g_autoptr(GError) error = NULL;
    g_autofree char *changes = NULL;

    xt_delta_test_commit(test, 0, START);
    xt_delta_test_commit(test, 1, text);
    changes = xt_delta_test_list(test, TRUE, &error);
    assert_ok(changes, error);
    assert_string_equal(changes, "a b");
}

typedef struct {
    const char *name;
    const char *second, *third; /* the log after a sync of version 1 */
    gboolean is_cleaned;
    const char *reason; /* NULL if version 2 can be replayed */
} HistoryCase;

static const HistoryCase history_cases[] = {
    { "one more commit", ADD("a"), ADD("b") },
    { "rewound and grown again", ADD("x"), ADD("b"), FALSE, "is not the one that was synced" },
    { "rewound", NULL, NULL, FALSE, "ends before" },
    { "cleaned", NULL, ADD("b"), TRUE, "no longer holds version 1" },
};

static void test_history(void **state)
{
    const HistoryCase *c = *state;
    g_autoptr(XtDeltaTest) old = xt_delta_test_new(), test = xt_delta_test_new();
    g_autoptr(GPtrArray) tokens = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(XtSource) synced = NULL, source = NULL;
    g_autoptr(GError) error = NULL;

    xt_delta_test_commit(old, 0, START);
    xt_delta_test_commit(old, 1, ADD("a"));
    if (c->is_cleaned)
        xt_delta_test_write(test, "00000000000000000002.checkpoint.80a083e8-7026-4e79-81be-64bd76c43a11.json", START);
    else
        xt_delta_test_commit(test, 0, START);
    if (c->second)
        xt_delta_test_commit(test, 1, c->second);
    if (c->third)
        xt_delta_test_commit(test, 2, c->third);
    assert_ok((synced = xt_delta_test_open(old, &error)) && (source = xt_delta_test_open(test, &error)), error);
    assert_int_equal(test->format.source.history(source, synced->token, 10, tokens, &error), c->reason == NULL);
    if (c->reason)
        assert_error(error, XT_ERROR_REPLAN, c->reason);
    else
        assert_true(tokens->len == 1 && g_str_equal(tokens->pdata[0], source->token));
}

/* A v2 checkpoint never counts as small, so only the files' times decide whether it is read. */
static const LogCase large_change_cases[] = {
    { "a new file needs no look",
      { NULL, "{}", ADD_WITH("b", ",'modificationTime':9000000000000") },
      "b",
      .other_name = V2_CHECKPOINT,
      .other = START "{'sidecar':{'path':'absent.parquet'}}" },
    { "nor does a new vector",
      { NULL, "{}", ADD_WITH("a", SIX_ROWS) REMOVE("a") },
      "-a a{6 rows}",
      .other_name = V2_CHECKPOINT,
      .other = START "{'sidecar':{'path':'absent.parquet'}}" },
    { "an old file does",
      { NULL, "{}", ADD("a") },
      "lists a live file",
      XT_ERROR_REPLAN,
      V2_CHECKPOINT,
      START ADD("a") },
};

static void test_zoneless_partition_warns(void **state)
{
    g_autoptr(XtDeltaTest) test = xt_delta_test_new();
    g_autofree char *warnings = NULL;

    xt_delta_test_commit(test, 0, START_BY("timestamp") ADD_IN("a", "'2024-05-01 10:00:00'"));
    xt_delta_test_assert_files(test, "a[2024-05-01 10:00:00]");
    warnings = xt_delta_test_warnings(test);
    assert_non_null(strstr(warnings, "read as UTC"));
}

int main(void)
{
    const struct CMUnitTest tests[] = { cmocka_unit_test(test_zoneless_partition_warns) };

    return xt_test_run_cases(live_cases, test_live_files) + xt_test_run_cases(change_cases, test_changes) +
           xt_test_run_cases(large_change_cases, test_changes) + xt_test_run_cases(chunk_cases, test_chunks) +
           xt_test_run_cases(history_cases, test_history) + cmocka_run_group_tests(tests, NULL, NULL);
}
