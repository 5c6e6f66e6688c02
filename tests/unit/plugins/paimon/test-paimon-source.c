/* The files, masks and history of forged tables. */
#include "xt-bitmap.h"
#include "xt-job-private.h"
#include "xt-open.h"
#include "xt-paimon-forge.h"
#include "xt-test.h"

#define KEY "'k'"
#define VECTORS "'deletion-vectors.enabled':'true'"

/* One thread, so that receive() needs no lock. */
typedef struct {
    XtContext *context;
    XtJob *job;
    XtFormat format;
    XtSource *source;
} Reader;

static void reader_clear(Reader *reader)
{
    xt_source_close(reader->source);
    xt_job_free(reader->job);
    xt_context_free(reader->context);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Reader, reader_clear)

static gboolean reader_open(Reader *reader, const XtPaimonForge *forge, gboolean read_optimized, GError **error)
{
    XtSource settings = { .location = xt_paimon_forge_root(forge), .read_optimized = read_optimized };

    reader->context = xt_context_new(1);
    settings.job = reader->job = xt_job_new(reader->context, NULL, NULL, NULL);
    reader->format.source = *xt_plugin.source;
    reader->source = xt_source_open(&reader->format, &settings, error);
    return reader->source != NULL;
}

static char *token_of(const XtPaimonForge *forge)
{
    g_auto(Reader) reader = { 0 };

    assert_true(reader_open(&reader, forge, FALSE, NULL));
    return g_strdup(reader.source->token);
}

/* A file is its letter and its dead rows, after a minus if it is removed. */
static gboolean receive(XtBatch *taken, gpointer words, GError **error)
{
    g_autoptr(XtBatch) batch = taken;

    for (guint i = 0; i < batch->count; i++) {
        const XtFile *file = batch->files[i];
        GString *word = g_string_new(file->flags & XT_FILE_REMOVED ? "-" : "");
        XtBitmapIter iter = xt_bitmap_iter(file->mask);

        g_string_append_c(word, xt_location_name(file->path).text[0]);
        for (guint64 position; file->mask && xt_bitmap_next(&iter, &position);)
            g_string_append_printf(word, "%u", (guint)position);
        g_ptr_array_add(words, g_string_free(word, FALSE));
    }
    return TRUE;
}

static int compare_words(gconstpointer a, gconstpointer b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static char *describe(const Reader *reader, gboolean changes, GError **error)
{
    g_autoptr(XtSnapshot) snapshot = xt_snapshot_load(reader->source, reader->source->token, error);
    g_autoptr(GPtrArray) words = g_ptr_array_new_with_free_func(g_free);

    if (!snapshot || !xt_snapshot_scan(snapshot, changes, XT_SCAN_MASKS | XT_SCAN_STATS, receive, words, error))
        return NULL;
    g_ptr_array_sort(words, compare_words);
    if (changes && snapshot->operation == XT_OPERATION_COMPACT)
        g_ptr_array_add(words, g_strdup("compact"));
    g_ptr_array_add(words, NULL);
    return g_strjoinv(" ", (GStrv)words->pdata);
}

/* Returns: (transfer full): the tokens from @since to the newest version, or NULL. */
static GPtrArray *history_of(const Reader *reader, const char *since, GError **error)
{
    g_autoptr(GPtrArray) tokens = g_ptr_array_new_with_free_func(g_free);

    if (!reader->format.source.history(reader->source, since, 100, tokens, error))
        return NULL;
    assert_true(tokens->len > 0);
    assert_string_equal(tokens->pdata[tokens->len - 1], reader->source->token);
    return g_steal_pointer(&tokens);
}

typedef struct {
    const char *name, *key, *options;
    const char *script;         /* commits, separated by "|" */
    const char *live, *changes; /* after the last commit, and by it */
    gboolean read_optimized;
} TableCase;

static const TableCase table_cases[] = {
    { "appends", "", "", "+a0:1|+b0:1 +C0:1", "C a b", "C b" },
    { "an overwrite", "", "", "+a0:1 +b0:2|-a0 +c0:3", "b c", "-a c" },
    { "a file added again", "", "", "+a0:1|-a0|+a0|-a0|+a0", "a", "a" },
    { "a file that no snapshot shows", "", "", "+a0:1|+b0:2 -b0", "a", "" },
    { "a compaction", "", "", "+a0:1|+b0:2|-a0 -b0 +c0:1,2 compact", "c", "-a -b c compact" },
    { "a delete that is called a compaction", "", "", "+a0:1,2|-a0 +b0:1 compact", "b", "-a b" },
    { "a first vector", "", VECTORS, "+a0:1,2,3 +b0:4,5|!a:1", "a1 b", "-a a1" },
    { "a vector grows to 64 bits", "", VECTORS, "+a0:1,2,3 !a:1|#a:1,2", "a12", "-a1 a12" },
    { "a vector moves", "", VECTORS, "+a0:1,2,3 !a:1|!a:1", "a1", "" },
    { "a masked file is removed", "", VECTORS, "+a0:1,2 !a:1|-a0", "", "-a1" },
    { "vectors that are switched off", "", "", "+a0:1,2|!a:1", "a", "" },

    { "an update", KEY, "", "+a0:1,2,3|+b0:2,4", "a1 b", "-a a1 b" },
    { "ranges that only touch", KEY, "", "+a0:1,2|+b0:2,3", "a1 b", "-a a1 b" },
    { "buckets stand alone", KEY, "", "+a0:1,2|+B0:1,2", "B a", "B" },
    { "a chain of overlaps", KEY, "", "+a0:1,9|+b0:2,3|+c0:5,9", "a1 b c", "-a a1 c" },
    { "a retraction", KEY, "", "+a5:1,2,3|+b0:-2,4", "a1 b0", "-a a1 b0" },
    { "a retraction of nothing", KEY, "", "+a0:-1,2", "a0", "a0" },
    { "a key comes back", KEY, "", "+a5:1,2|+b0:-1|+c0:1", "a0 c", "c" },
    { "a file with no row left", KEY, "", "+a0:1,2|+b0:1,2", "b", "-a b" },
    { "several files at the top", KEY, "", "+a5:1,2 +b5:3,4|+c4:2,3|+d0:3,4", "a1 c1 d", "-b0 -c c1 d" },
    { "a move to the top level", KEY, "", "+a0:1,2|-a0 +a5 compact", "a", "compact" },
    { "a compaction of masked files", KEY, "", "+a0:1,2|+b0:2|-a0 -b0 +c5:1,2 compact", "c", "-a1 -b c compact" },
    { "ignored retractions", KEY, "'ignore-delete':'true'", "+a0:1,2|+b0:-2,3", "a b0", "b0" },
    { "a sequence field", KEY, "'sequence.field':'s'", "+a0:1/5,2/5,3/5,4|+b0:1/4,2/5,3,4/0", "a13 b02", "-a a13 b02" },
    { "a descending one", KEY, "'sequence.field':'s','sequence.field.sort-order':'descending'",
      "+a0:1/5,2/5,3/5|+b0:1/4,2/6,3", "a0 b12", "-a a0 b12" },
    { "first-row hides level 0", KEY, "'merge-engine':'first-row'", "+a5:1,2|+b0:2,3", "a", "" },
    { "first-row keeps the first", KEY, "'merge-engine':'first-row','ignore-delete':'true'", "+a5:1,2|+b4:2,3,-4",
      "a b02", "b02" },
    { "vectors hide level 0", KEY, VECTORS, "+a5:1,2|+b0:2", "a", "" },
    { "a compaction shows it", KEY, VECTORS, "+a5:1,2|+b0:2|-b0 +b4 !a:1 compact", "a1 b", "-a a1 b" },
    { "vectors and a merge", KEY, VECTORS ",'deletion-vectors.merge-on-read':'true'", "+a5:1,2,3 +b4:2 !a:1|+c0:3",
      "a12 b c", "-a1 a12 c" },
    { "another engine with nothing to merge", KEY, "'merge-engine':'aggregation'", "+a0:1,2|+b0:3,4", "a b", "b" },
    { "only the top level", KEY, "'merge-engine':'aggregation','num-levels':'3'", "+a2:1,2|+b1:2 +c0:1", "a", "",
      TRUE },
};

/* Returns: (transfer full): the token before the last commit. */
static char *run_script(XtPaimonForge *forge, const char *script)
{
    g_auto(GStrv) lines = g_strsplit(script, "|", -1);
    char *before = NULL;

    for (char **line = lines; *line; line++) {
        if (!line[1])
            before = token_of(forge);
        xt_paimon_forge_commit(forge, *line);
    }
    return before;
}

static void test_table(void **state)
{
    const TableCase *c = *state;
    g_autoptr(XtPaimonForge) forge = xt_paimon_forge_new(c->key, c->options);
    g_autofree char *before = run_script(forge, c->script);
    g_autofree char *live = NULL, *changes = NULL;
    g_autoptr(GPtrArray) tokens = NULL;
    g_autoptr(GError) error = NULL;
    g_auto(Reader) reader = { 0 };

    assert_ok(reader_open(&reader, forge, c->read_optimized, &error), error);
    assert_ok(live = describe(&reader, FALSE, &error), error);
    assert_string_equal(live, c->live);
    assert_ok(tokens = history_of(&reader, before, &error), error);
    assert_int_equal(tokens->len, 1);
    assert_ok(changes = describe(&reader, TRUE, &error), error);
    assert_string_equal(changes, c->changes);
}

typedef struct {
    const char *name, *key, *options, *script;
    const char *file, *content; /* a file to replace, or with no content to delete */
    XtError code;
    const char *part;
} FaultCase;

static const FaultCase fault_cases[] = {
    { "rows to combine", KEY, "'merge-engine':'partial-update'", "+a0:1|+b0:1", .code = XT_ERROR_REFUSED,
      "sys.compact" },
    { "an order by snapshot", KEY, "'sequence.snapshot-ordering':'true'", "+a0:1|+b0:1", .code = XT_ERROR_REFUSED,
      "read-optimized" },
    { "a default value", "", "'fields.s.default-value':'1'", "+a0:1", .code = XT_ERROR_REFUSED, "default-values" },
    { "a file added twice", KEY, "", "+a0:1|+a0", .code = XT_ERROR_CORRUPT, "twice" },
    { "a file at two levels", KEY, VECTORS, "+a4:1|+a5", .code = XT_ERROR_CORRUPT, "two levels" },
    { "a vector past the rows", "", VECTORS, "+a0:1,2 !a:2", .code = XT_ERROR_CORRUPT, "does not have" },
    { "a vector cut short", "", VECTORS, "+a0:1 !a:0", "index/index-2", "\1", XT_ERROR_CORRUPT, "index-2" },
    { "no schema", "", "", "+a0:1", "schema/schema-0", NULL, XT_ERROR_NOT_FOUND, "no Paimon table" },
    { "a schema cut short", "", "", "+a0:1", "schema/schema-0", "{\"id\":", XT_ERROR_CORRUPT, "schema-0" },
    { "an empty snapshot", "", "", "+a0:1", "snapshot/snapshot-1", "", XT_ERROR_CORRUPT, "snapshot-1" },
    { "a newer snapshot", "", "", "+a0:1", "snapshot/snapshot-1", "{\"version\":4}", XT_ERROR_REFUSED, "newer" },
    { "a list outside its folder", "", "", "+a0:1", "snapshot/snapshot-1",
      "{\"id\":1,\"schemaId\":0,\"baseManifestList\":\"../x\",\"deltaManifestList\":\"y\"}", XT_ERROR_CORRUPT, "../x" },
    { "a missing manifest", "", "", "+a0:1", "manifest/manifest-2", NULL, XT_ERROR_NOT_FOUND, "manifest-2" },
    { "a manifest cut short", "", "", "+a0:1", "manifest/manifest-2", "Obj\1\2", XT_ERROR_CORRUPT, "manifest-2" },
    { "a manifest in ORC", "", "", "+a0:1", "manifest/manifest-2", "ORC", XT_ERROR_REFUSED, "manifest.format" },
    { "a missing file to merge", KEY, "", "+a0:1|+b0:1", "bucket-0/a.parquet", NULL, XT_ERROR_NOT_FOUND, "a.parquet" },
};

static void test_fault(void **state)
{
    const FaultCase *c = *state;
    g_autoptr(XtPaimonForge) forge = xt_paimon_forge_new(c->key, c->options);
    g_autoptr(GError) error = NULL;
    g_auto(Reader) reader = { 0 };

    g_free(run_script(forge, c->script));
    if (c->content)
        xt_test_write(xt_paimon_forge_root(forge), c->file, xt_view_of(c->content));
    else if (c->file)
        xt_paimon_forge_delete(forge, c->file);
    assert_null(reader_open(&reader, forge, FALSE, &error) ? describe(&reader, FALSE, &error) : NULL);
    assert_error(error, c->code, c->part);
}

static void test_files_that_do_not_overlap_are_not_read(void **state)
{
    g_autoptr(XtPaimonForge) forge = xt_paimon_forge_new(KEY, "");
    g_auto(Reader) reader = { 0 };
    g_autofree char *live = NULL;

    g_free(run_script(forge, "+a5:1,2 +b5:3,4|+c0:4"));
    xt_paimon_forge_delete(forge, "bucket-0/a.parquet");
    assert_true(reader_open(&reader, forge, FALSE, NULL));
    assert_non_null(live = describe(&reader, FALSE, NULL));
    assert_string_equal(live, "a b1 c");
}

typedef struct {
    const char *name;
    const char *events; /* after two snapshots: c commits, s adds a schema, r rolls back, 1 and 2 expire those */
    guint commits;
    const char *reason;
} HistoryCase;

static const HistoryCase history_cases[] = {
    { "one commit for each snapshot", "ccc", 3 },
    { "a schema with no snapshot", "s", 1 },
    { "a schema that a snapshot uses", "sc", 1 },
    { "schemas after the last snapshot", "css", 2 },
    { "an expiry before the last sync", "c1", 1 },
    { "an expiry past it", "cc12", 0, "snapshot 2 has expired" },
    { "a rollback", "r", 0, "snapshot 2 was rolled back" },
    { "an id used again", "rcc", 0, "snapshot 2 was rolled back" },
};

static void test_history(void **state)
{
    const HistoryCase *c = *state;
    g_autoptr(XtPaimonForge) forge = xt_paimon_forge_new("", "");
    g_autofree char *since = NULL;
    g_autoptr(GPtrArray) tokens = NULL;
    g_autoptr(GError) error = NULL;
    g_auto(Reader) reader = { 0 };

    g_free(run_script(forge, "+a0:1|+b0:2"));
    since = token_of(forge);
    xt_test_write(xt_paimon_forge_root(forge), "snapshot/LATEST", xt_view_of("2"));
    for (const char *event = c->events; *event; event++) {
        if (*event == 'c')
            xt_paimon_forge_commit(forge, "");
        else if (*event == 's')
            xt_paimon_forge_add_schema(forge, "");
        else if (*event == 'r')
            xt_paimon_forge_roll_back(forge);
        else
            xt_paimon_forge_delete(forge, *event == '1' ? "snapshot/snapshot-1" : "snapshot/snapshot-2");
    }
    assert_ok(reader_open(&reader, forge, FALSE, &error), error);
    tokens = history_of(&reader, since, &error);
    assert_int_equal(tokens ? tokens->len : 0, c->commits);
    if (c->reason)
        assert_error(error, XT_ERROR_REPLAN, c->reason);
}

static void test_options_that_change_the_rows_need_a_difference(void **state)
{
    g_autoptr(XtPaimonForge) forge = xt_paimon_forge_new(KEY, "");
    g_autofree char *since = NULL;
    g_autoptr(GPtrArray) tokens = NULL;
    g_autoptr(GError) error = NULL;
    g_auto(Reader) reader = { 0 };

    xt_paimon_forge_commit(forge, "+a0:1");
    since = token_of(forge);
    xt_paimon_forge_add_schema(forge, VECTORS);
    assert_true(reader_open(&reader, forge, FALSE, NULL));
    assert_non_null(tokens = history_of(&reader, since, NULL));
    assert_null(describe(&reader, TRUE, &error));
    assert_error(error, XT_ERROR_REPLAN, "schema 1");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_files_that_do_not_overlap_are_not_read),
        cmocka_unit_test(test_options_that_change_the_rows_need_a_difference),
    };

    return xt_test_run_cases(table_cases, test_table) + xt_test_run_cases(fault_cases, test_fault) +
           xt_test_run_cases(history_cases, test_history) + cmocka_run_group_tests(tests, NULL, NULL);
}
