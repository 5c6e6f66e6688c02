#include <glib/gstdio.h>
#include <utime.h>

#include "xt-bitmap.h"
#include "xt-delta-log.h"
#include "xt-delta-mapping.h"
#include "xt-delta-path.h"
#include "xt-delta-protocol.h"
#include "xt-delta-test.h"

#define STORED_MASK_ROWS 1000 /* too many for an inline vector */
#define MAX_COLUMNS 4
#define COMMIT_1 "_delta_log/00000000000000000001.json"
#define COMMIT_2 "_delta_log/00000000000000000002.json"
#define CHECKPOINT_10 "_delta_log/00000000000000000010.checkpoint.parquet"
#define ID_COLUMN COLUMN("id", "long")
#define SYNCED "'XTABLE_METADATA':'w'"
#define XTABLE_START "{'commitInfo':{'tags':{" SYNCED "}}}\n" PROTOCOL METADATA(ID_COLUMN, "", SYNCED)

/* A source's table and the survey of its files. Columns are written "name" or "name:id", separated by spaces. */
typedef struct {
    XtTable *table;
    XtSurvey survey;
    XtFieldSurvey fields[MAX_COLUMNS];
    XtLayout layouts[2];
    const XtLayout *layout_pointers[2];
    gboolean spec_in_use;
    XtArena arena;
} Source;

static void source_clear(Source *source)
{
    for (guint i = 0; i < MAX_COLUMNS; i++)
        g_ptr_array_unref(source->fields[i].names);
    xt_table_free(source->table);
    xt_arena_clear(&source->arena);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Source, source_clear)

static gint32 split_id(char *column)
{
    char *colon = strchr(column, ':');

    if (!colon)
        return XT_NO_ID;
    *colon = '\0';
    return (gint32)g_ascii_strtoll(colon + 1, NULL, 10);
}

/* A stored column is the field with its id. If that is negative, the file has no ids, and only the source knows. */
static void add_layout(Source *source, const char *columns)
{
    const XtSchema *schema = source->table->schema;
    XtLayout *layout = &source->layouts[source->survey.layout_count];
    g_auto(GStrv) names = g_strsplit(columns, " ", -1);

    layout->root.children = xt_arena_new0(&source->arena, XtStoredField, MAX_COLUMNS);
    layout->of_field = xt_arena_new0(&source->arena, const XtStoredField *, MAX_COLUMNS);
    for (guint i = 0; names[i]; i++) {
        XtStoredField *stored = &layout->root.children[layout->root.child_count++];
        gint32 id = split_id(names[i]);

        stored->name = xt_arena_copy(&source->arena, xt_view_of(names[i])).text;
        stored->id = id < 0 ? XT_NO_ID : id;
        stored->field = xt_schema_find_id(schema, ABS(id));
        layout->has_ids = id >= 0;
        if (!stored->field)
            continue;
        layout->of_field[stored->field->index] = stored;
        xt_names_add(source->fields[stored->field->index].names, stored->name);
    }
    source->layout_pointers[source->survey.layout_count++] = layout;
}

static void source_init(Source *source, const char *columns)
{
    g_autoptr(XtSchema) schema = xt_schema_new();
    g_auto(GStrv) names = g_strsplit(columns, " ", -1);
    g_autoptr(GError) error = NULL;

    for (guint i = 0; names[i]; i++) {
        gint32 id = split_id(names[i]);

        xt_field_add(schema->root, names[i], (XtType){ XT_TYPE_LONG })->id = id;
    }
    assert_ok(xt_schema_seal(schema, &error), error);
    source->table = xt_table_new(schema);
    xt_table_add_spec(source->table);
    for (guint i = 0; i < MAX_COLUMNS; i++)
        source->fields[i].names = g_ptr_array_new_with_free_func(g_free);
    source->survey =
        (XtSurvey){ .layouts = source->layout_pointers, .fields = source->fields, .spec_in_use = &source->spec_in_use };
}

typedef struct {
    const char *name, *columns, *layouts[2];
    const char *want; /* the mode, and each physical name and id; NULL if refused */
    const char *warning;
} MappingCase;

static const MappingCase mapping_cases[] = {
    { "plain", "a:1 b:2", { "a:1", "a:1 b:2" }, "none a:1 b:2" },
    { "renamed, with no newer file", "c:1 b:2", { "a:1 b:2" }, "name a:1 b:2" },
    { "swapped, with no newer file", "b:1 a:2", { "a:-1 b:-2" }, "name a:1 b:2" },
    { "added again, with no newer file", "a:1 b:3", { "a:1 b:2" }, "name a:1 col-xt-3:3" },
    { "the same in another case", "a:1 B:3", { "a:1 b:2" }, "name a:1 col-xt-3:3" },
    { "two names", "c:1 b:2", { "a:1 b:2", "c:1 b:2" }, "id col-xt-1:1 b:2", "ignores the field ids" },
    { "swapped", "b:1 a:2", { "a:1 b:2", "b:1 a:2" }, "id col-xt-1:1 col-xt-2:2", "loses rows when it filters" },
    { "added again", "a:0 b:3", { "a:0 b:2", "a:0 b:3" }, "id a:0 col-xt-3:3", "ignores the field ids" },
    { "a file uses the fresh name", "c:1", { "a:1", "c:1 col-xt-1:7" }, "id col-xt-1_:1", "ignores the field ids" },
    { "two cases, and no ids", "a:1", { "a:-1", "A:-1" }, "none a:1", "in another case" },
    { "two names, and no ids", "c:1", { "a:-1", "c:1" }, NULL },
};

static void test_mapping(void **state)
{
    const MappingCase *c = *state;
    g_autoptr(XtDeltaTest) test = xt_delta_test_new();
    g_auto(XtDeltaPartitioning) partitioning = { g_array_new(FALSE, FALSE, sizeof(XtDeltaPartition)) };
    g_auto(XtDeltaMapping) mapping = { 0 };
    g_auto(Source) source = { 0 };
    g_auto(XtBuffer) got = { 0 };
    g_autoptr(GError) error = NULL;
    g_autofree char *warnings = NULL;
    XtCommit commit = { .target = &(XtTarget){ .job = test->job }, .survey = &source.survey };

    source_init(&source, c->columns);
    commit.table = source.table;
    for (guint i = 0; i < G_N_ELEMENTS(c->layouts) && c->layouts[i]; i++)
        add_layout(&source, c->layouts[i]);
    if (!xt_delta_mapping_choose(&mapping, &commit, NULL, 0, &partitioning, &error)) {
        assert_null(c->want);
        assert_error(error, XT_ERROR_REFUSED, "lack the field ids");
        return;
    }
    xt_buffer_put_text(&got, xt_delta_mode_name(mapping.mode));
    for (guint i = 0; i < source.table->schema->field_count; i++)
        xt_buffer_printf(&got, " %s:%d", mapping.fields[i].physical_name, mapping.fields[i].id);
    assert_non_null(c->want);
    assert_view(xt_buffer_view(&got), c->want);
    warnings = xt_delta_test_warnings(test);
    assert_true(c->warning ? strstr(warnings, c->warning) != NULL : !*warnings);
}

static XtTarget *open_target(const XtDeltaTest *test)
{
    g_autoptr(GError) error = NULL;
    XtTarget *target = xt_target_open(&test->format, &(XtTarget){ .job = test->job, .root = test->root }, &error);

    assert_ok(target, error);
    return target;
}

/* Files are written like columns, with the number of dead rows for an id. */
static XtBatch *batch_of(const XtDeltaTest *test, const XtTable *table, const char *files, guint32 flags)
{
    g_auto(GStrv) names = g_strsplit(files, " ", -1);
    XtBatch *batch = xt_batch_new(table);

    for (guint i = 0; names[i]; i++) {
        gint32 dead = split_id(names[i]);
        g_autofree char *location = xt_location_join(test->root, "%s", names[i]);
        XtFile *file = xt_batch_add(batch, xt_view_of(location));

        file->flags = flags;
        file->size = file->rows = 10 * STORED_MASK_ROWS;
        file->mask = dead > 0 ? xt_bitmap_new() : NULL;
        for (gint32 row = 0; row < dead; row++)
            xt_bitmap_add(file->mask, 2 * (guint64)row);
    }
    return batch;
}

static XtFileList list_of(const XtBatch *batch)
{
    return (XtFileList){ batch->table, (const XtFile *const *)batch->files, batch->count };
}

static gboolean try_commit(const XtDeltaTest *test, XtTarget *target, const char *columns, const char *removed,
                           const char *added, GError **error)
{
    const XtTargetOps *ops = &test->format.target;
    g_auto(Source) source = { 0 };
    g_autoptr(XtBatch) removals = NULL, additions = NULL;
    XtCommit commit = { target,
                        &(XtSnapshot){ .time_ms = 1 },
                        .table_name = "t",
                        .id = "id",
                        .surveying = TRUE,
                        .rebuild = target->damage != NULL,
                        .survey = &source.survey,
                        .watermark = "w",
                        .state = "s" };
    XtFileList to_remove, to_add;
    gboolean done;

    source_init(&source, columns);
    commit.table = source.table;
    removals = batch_of(test, source.table, removed, XT_FILE_REPLACED);
    additions = batch_of(test, source.table, added, 0);
    to_remove = list_of(removals);
    to_add = list_of(additions);
    done = ops->begin(&commit, error) && ops->plan(&commit, error) && ops->remove(&commit, &to_remove, error) &&
           ops->add(&commit, &to_add, error) && ops->publish(&commit, error);
    ops->end(&commit);
    return done;
}

static void commit(const XtDeltaTest *test, const char *removed, const char *added)
{
    g_autoptr(XtTarget) target = open_target(test), after = NULL;
    g_autoptr(GError) error = NULL;

    assert_ok(try_commit(test, target, "id", removed, added, &error), error);
    after = open_target(test);
    assert_null(after->damage);
    assert_ok(test->format.target.upkeep(after, &error), error);
}

static void commit_up_to(const XtDeltaTest *test, gint64 version)
{
    g_autoptr(XtTarget) target = open_target(test);

    for (gint64 next = target->version + 1; next <= version; next++)
        commit(test, "", "");
}

static char *read_file(const XtDeltaTest *test, const char *name)
{
    g_autofree char *location = xt_location_join(test->root, "%s", name);
    char *text = NULL;

    assert_true(g_file_get_contents(location, &text, NULL, NULL));
    return text;
}

/* Calls @func on each file of a folder. Returns: how many there were. */
static guint each_file(const XtDeltaTest *test, const char *name, int (*func)(const char *))
{
    g_autofree char *folder = xt_location_join(test->root, "%s", name);
    g_autoptr(XtListing) listing = xt_io_list(test->job, folder, NULL, XT_LIST_NAMES, NULL);

    for (gsize i = 0; func && i < listing->count; i++) {
        g_autofree char *location = xt_location_join(folder, "%s", listing->entries[i].name);

        assert_int_equal(func(location), 0);
    }
    return (guint)listing->count;
}

static int make_old(const char *location)
{
    return g_utime(location, &(struct utimbuf){ 1, 1 });
}

static void test_vectors(void **state)
{
    g_autoptr(XtDeltaTest) test = xt_delta_test_new();
    g_autofree char *warnings = NULL, *second = NULL;

    commit(test, "", "a b c");
    commit(test, "a b", "a:2 b:1000");
    xt_delta_test_assert_files(test, "a{0,2} b{1000 rows} c");
    second = read_file(test, COMMIT_1);
    warnings = xt_delta_test_warnings(test);
    assert_non_null(strstr(second, "\"readerFeatures\":[\"deletionVectors\"]"));
    assert_non_null(strstr(warnings, "reader version 3"));
    commit_up_to(test, 10);
    commit(test, "a:2 b:1000", "a:1001 b:3");
    xt_delta_test_assert_files(test, "a{1001 rows} b{0,2,4} c");
}

static void test_a_key_is_named_once(void **state)
{
    g_autoptr(XtDeltaTest) test = xt_delta_test_new();
    g_autofree char *second = NULL;

    commit(test, "", "a b:2");
    commit(test, "a b:2", "a b:2");
    second = read_file(test, COMMIT_1);
    assert_null(strstr(second, "remove"));
    xt_delta_test_assert_files(test, "a b{0,2}");
}

static void test_clean_up(void **state)
{
    g_autoptr(XtDeltaTest) test = xt_delta_test_new();

    commit(test, "", "dead:1000 live:1000 later:1000");
    commit(test, "dead:1000", "");
    commit_up_to(test, 10);
    commit(test, "later:1000", "");
    each_file(test, "_delta_log", make_old);
    each_file(test, "_xtkit/delta", make_old);
    commit_up_to(test, 20);
    assert_int_equal(each_file(test, "_delta_log", NULL), 11 + 2 + 1);
    assert_int_equal(each_file(test, "_xtkit/delta", NULL), 2);
    xt_delta_test_assert_files(test, "live{1000 rows}");
}

static void test_lost_race(void **state)
{
    g_autoptr(XtDeltaTest) test = xt_delta_test_new();
    g_autoptr(XtTarget) stale = open_target(test);
    g_autoptr(GError) error = NULL;

    commit(test, "", "a");
    assert_false(try_commit(test, stale, "id", "", "b", &error));
    assert_true(xt_error_is(error, XT_ERROR_CONFLICT));
    xt_delta_test_assert_files(test, "a");
}

static void test_refusals(void **state)
{
    g_autoptr(XtDeltaTest) test = xt_delta_test_new();
    g_autoptr(XtTarget) empty = open_target(test), raised = NULL;
    g_autoptr(GError) case_error = NULL, feature_error = NULL;

    assert_false(try_commit(test, empty, "id ID", "", "", &case_error));
    assert_error(case_error, XT_ERROR_REFUSED, "only in case");
    commit(test, "", "a");
    xt_delta_test_commit(test, 1,
                         "{'protocol':{'minReaderVersion':1,'minWriterVersion':7,'writerFeatures':['rowTracking']}}");
    raised = open_target(test);
    assert_false(try_commit(test, raised, "id", "", "b", &feature_error));
    assert_error(feature_error, XT_ERROR_REFUSED, "writer feature rowTracking");
}

typedef struct {
    const char *name, *first, *second;
    XtOwner owner;
    const char *foreigner;
} OwnerCase;

#define BY(operation) "{'commitInfo':{'operation':'" operation "'}}\n"

static const OwnerCase owner_cases[] = {
    { "native", PROTOCOL METADATA(ID_COLUMN, "", ""), NULL, XT_OWNER_NATIVE },
    { "XTable", XTABLE_START, NULL, XT_OWNER_SYNC },
    { "XTable through Kernel",
      "{'commitInfo':{'engineInfo':'Kernel-4.0.0/XTable Delta Sync'}}\n" PROTOCOL METADATA(ID_COLUMN, "", SYNCED), NULL,
      XT_OWNER_SYNC },
    { "a property", XTABLE_START, BY("SET") METADATA(" " ID_COLUMN, "", SYNCED ",'k':'v'"), XT_OWNER_SYNC },
    { "a vacuum", XTABLE_START, BY("VACUUM END"), XT_OWNER_SYNC },
    { "rows", XTABLE_START, BY("DELETE") "{'remove':{'path':'a'}}", XT_OWNER_FOREIGN, "version 1 (DELETE)" },
    { "a column", XTABLE_START, BY("ADD") METADATA(ID_COLUMN "," COLUMN("b", "long"), "", SYNCED), XT_OWNER_FOREIGN,
      "version 1 (ADD)" },
    { "a clone of a target", BY("CLONE") PROTOCOL METADATA(ID_COLUMN, "", SYNCED), NULL, XT_OWNER_FOREIGN,
      "a version that its log no longer holds" },
};

static void test_owner(void **state)
{
    const OwnerCase *c = *state;
    g_autoptr(XtDeltaTest) test = xt_delta_test_new();
    g_autoptr(XtTarget) target = NULL;

    xt_delta_test_commit(test, 0, c->first);
    if (c->second)
        xt_delta_test_commit(test, 1, c->second);
    target = open_target(test);
    assert_int_equal(target->owner, c->owner);
    assert_int_equal(g_strcmp0(target->foreigner, c->foreigner), 0);
    assert_null(target->damage);
}

typedef struct {
    const char *name;
    gint64 version;
    const char *file;   /* NULL for the side folder */
    const char *cut_at; /* NULL deletes it */
    const char *damage;
} DamageCase;

static const DamageCase damage_cases[] = {
    { "a missing commit", 2, COMMIT_1, NULL, "is missing" },
    { "the newest commit cut in a line", 2, COMMIT_2, "minWriter", "cut short" },
    { "the newest commit cut between lines", 2, COMMIT_2, "{\"protocol\"", "cut short" },
    { "an older commit cut between lines", 2, COMMIT_1, "{\"add\"", "changed its size" },
    { "an empty checkpoint", 11, CHECKPOINT_10, "PAR1", "is empty" },
    { "a cut checkpoint", 11, CHECKPOINT_10, "AR1", "checkpoint.parquet" },
    { "a missing vector", 2, NULL, NULL, "deletion_vector_" },
};

static void inflict(const XtDeltaTest *test, const DamageCase *c)
{
    g_autofree char *location = c->file ? xt_location_join(test->root, "%s", c->file) : NULL;
    g_autofree char *text = c->cut_at ? read_file(test, c->file) : NULL;

    if (!c->file)
        each_file(test, "_xtkit/delta", g_remove);
    else
        assert_int_equal(g_remove(location), 0);
    if (text)
        xt_test_write(test->root, c->file, xt_view(text, (gsize)(strstr(text, c->cut_at) - text)));
}

static void test_damage(void **state)
{
    const DamageCase *c = *state;
    g_autoptr(XtDeltaTest) test = xt_delta_test_new();
    g_autoptr(XtSource) before = NULL, after = NULL;
    g_autoptr(XtTarget) target = NULL;

    commit(test, "", "a");
    commit(test, "", "b:1000");
    commit_up_to(test, c->version);
    before = xt_delta_test_open(test, NULL);
    inflict(test, c);
    target = open_target(test);
    assert_int_equal(target->owner, XT_OWNER_SYNC);
    assert_true(target->damage && strstr(target->damage, c->damage));
    commit(test, "", "c");
    xt_delta_test_assert_files(test, "c");
    after = xt_delta_test_open(test, NULL);
    assert_string_equal(after->identity, before->identity);
}

typedef struct {
    const char *name, *location, *want;
} PathCase;

static const PathCase path_cases[] = {
    { "escapes", "/t/k=a%2Fb c+d/f#1", "k=a%252Fb%20c+d/f%231" },
    { "a colon", "/t/a:b/f", "a%3Ab/f" },
    { "letters stay, and wide spaces do not", "/t/\xc3\xa8\xe3\x80\x80\xff", "\xc3\xa8%E3%80%80%FF" },
    { "a folder with the root's name at its start", "/t2/a b", "/t2/a%20b" },
    { "another store", "s3://bucket/a b", "s3://bucket/a%20b" },
};

static void test_path(void **state)
{
    const PathCase *c = *state;
    g_auto(XtBuffer) uri = { 0 }, back = { 0 };
    g_autoptr(GError) error = NULL;

    xt_delta_path_spell(&uri, "/t", xt_view_of(c->location));
    assert_view(xt_buffer_view(&uri), c->want);
    assert_ok(xt_delta_path_resolve(&back, "/t", xt_buffer_view(&uri), &error), error);
    assert_view(xt_buffer_view(&back), c->location);
}

typedef struct {
    const char *name, *features[2], *want;
} ProtocolCase;

static const ProtocolCase protocol_cases[] = {
    { "mapping", { "columnMapping", "columnMapping" }, "{'minReaderVersion':2,'minWriterVersion':5}" },
    { "features, then mapping",
      { "timestampNtz", "columnMapping" },
      "{'minReaderVersion':3,'minWriterVersion':7,'readerFeatures':['timestampNtz','columnMapping'],"
      "'writerFeatures':['appendOnly','invariants','timestampNtz','columnMapping']}" },
    { "mapping, then features",
      { "columnMapping", "deletionVectors" },
      "{'minReaderVersion':3,'minWriterVersion':7,'readerFeatures':['columnMapping','deletionVectors'],"
      "'writerFeatures':['appendOnly','invariants','checkConstraints','changeDataFeed','generatedColumns',"
      "'columnMapping','deletionVectors']}" },
};

static void test_protocol(void **state)
{
    const ProtocolCase *c = *state;
    g_autoptr(JsonObject) protocol = xt_delta_protocol_new();
    g_autofree char *want = xt_delta_test_json(c->want);
    g_auto(XtBuffer) got = { 0 };
    XtJsonWriter json = xt_json_writer(&got);

    xt_delta_protocol_require(&protocol, c->features[0]);
    xt_delta_protocol_require(&protocol, c->features[1]);
    xt_json_write_object(&json, protocol);
    assert_view(xt_buffer_view(&got), want);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_vectors),  cmocka_unit_test(test_a_key_is_named_once),
        cmocka_unit_test(test_clean_up), cmocka_unit_test(test_lost_race),
        cmocka_unit_test(test_refusals),
    };

    return xt_test_run_cases(mapping_cases, test_mapping) + xt_test_run_cases(owner_cases, test_owner) +
           xt_test_run_cases(damage_cases, test_damage) + xt_test_run_cases(path_cases, test_path) +
           xt_test_run_cases(protocol_cases, test_protocol) + cmocka_run_group_tests(tests, NULL, NULL);
}
