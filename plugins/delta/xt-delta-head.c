#include "xt-delta-head.h"

#include "xt-delta-lines.h"
#include "xt-delta-path.h"
#include "xt-delta-rows.h"

#define COMMITS_AT_ONCE 64

static XtDeltaWanted still_wanted(const XtDeltaHead *head, XtDeltaWanted wanted)
{
    return wanted & ~((head->protocol ? XT_DELTA_PROTOCOL : 0) | (head->metadata ? XT_DELTA_METADATA : 0) |
                      (head->has_files ? XT_DELTA_ANY_FILE : 0));
}

static JsonObject *read_object(XtJsonReader *json)
{
    g_autoptr(JsonNode) node = NULL;

    if (xt_json_peek(json) != XT_JSON_OBJECT) {
        xt_json_enter_object(json); /* reports what is there instead */
        return NULL;
    }
    node = xt_json_read_node(json);
    return node ? json_node_dup_object(node) : NULL;
}

static gboolean describe_one_table(JsonObject *a, JsonObject *b)
{
    static const char *const members[] = { "schemaString", "partitionColumns", "configuration" };

    for (gsize i = 0; i < G_N_ELEMENTS(members); i++) {
        JsonNode *of_a = json_object_get_member(a, members[i]), *of_b = json_object_get_member(b, members[i]);

        if (of_a && of_b ? !json_node_equal(of_a, of_b) : of_a != of_b)
            return FALSE;
    }
    return TRUE;
}

/* @gives_metadata: the head's metaData, if it has any, is from the same file. */
static gboolean parse_line(XtDeltaHead *head, XtView line, gboolean gives_metadata, GError **error)
{
    g_auto(XtJsonReader) json = { 0 };
    XtView key;

    xt_json_reader_start(&json, line, XT_JSON_STRICT);
    xt_json_enter_object(&json);
    while (xt_json_next_nonnull_key(&json, &key)) {
        JsonObject *sidecar;

        if (xt_view_is(key, "add") || xt_view_is(key, "remove")) {
            head->has_files = TRUE;
        } else if (xt_view_is(key, "protocol") && !head->protocol) {
            head->protocol = read_object(&json);
        } else if (xt_view_is(key, "metaData") && !head->metadata) {
            head->metadata = read_object(&json);
        } else if (xt_view_is(key, "metaData") && gives_metadata) {
            g_autoptr(JsonObject) second = read_object(&json);

            head->is_ambiguous |= second && !describe_one_table(head->metadata, second);
        } else if (xt_view_is(key, "commitInfo") && !head->info && xt_json_peek(&json) == XT_JSON_OBJECT) {
            head->info = read_object(&json);
        } else if (xt_view_is(key, "sidecar") && (sidecar = read_object(&json))) {
            if (!head->sidecars)
                head->sidecars = g_ptr_array_new_with_free_func((GDestroyNotify)json_object_unref);
            g_ptr_array_add(head->sidecars, sidecar);
        }
    }
    return xt_json_reader_finish(&json, error);
}

static gboolean read_json(XtDeltaHead *head, XtJob *job, const XtDeltaFile *file, XtDeltaWanted wanted, GError **error)
{
    const gboolean gives_metadata = !head->metadata;
    gsize count = xt_delta_lines_chunk_count(file);

    /* Writers put these actions at the start or the end, so go from the first chunk to the last, and then backward. */
    for (gsize i = 0; i < count && (i == 0 || still_wanted(head, wanted)); i++) {
        g_auto(XtDeltaLines) lines = { 0 };
        XtView line;

        if (!xt_delta_lines_read(&lines, job, file, (count - i) % count, error))
            return FALSE;
        while (xt_delta_lines_next(&lines, &line)) {
            if (xt_view_has_prefix(line, "{\"add\":{") || xt_view_has_prefix(line, "{\"remove\":{"))
                head->has_files = TRUE;
            else if (!parse_line(head, line, gives_metadata, error))
                return xt_delta_lines_blame(&lines, error);
        }
    }
    return TRUE;
}

static gboolean read_column(XtDeltaHead *head, const XtDeltaParquet *parquet, const char *name, XtDeltaWanted wanted,
                            GError **error)
{
    const XtParquetField *action = xt_parquet_field_child(parquet->footer->schema.root, name);

    for (guint group = 0; group < parquet->footer->n_row_groups && still_wanted(head, wanted); group++) {
        g_autoptr(XtDeltaRows) rows = xt_delta_rows_new(parquet, group, action);

        while (still_wanted(head, wanted) && xt_delta_rows_next(rows)) {
            g_auto(XtBuffer) line = { 0 };
            XtJsonWriter json = xt_json_writer(&line);

            xt_json_begin_object(&json);
            xt_json_write_key(&json, name);
            xt_delta_rows_write_json(rows, action, &json);
            xt_json_end_object(&json);
            if (!xt_delta_rows_check(rows, error))
                return FALSE;
            if (!parse_line(head, xt_buffer_view(&line), FALSE, error)) {
                g_prefix_error(error, "%s: ", parquet->location);
                return FALSE;
            }
        }
        if (!xt_delta_rows_check(rows, error))
            return FALSE;
    }
    return TRUE;
}

gboolean xt_delta_head_read(XtDeltaHead *head, XtJob *job, const XtDeltaFile *file, XtDeltaWanted wanted,
                            GError **error)
{
    g_autoptr(XtDeltaParquet) parquet = NULL;

    if (!head->metadata)
        head->origin = file->location;
    if (g_str_has_suffix(file->location, ".json"))
        return read_json(head, job, file, wanted, error);
    parquet = xt_delta_parquet_open(job, file->location, file->size, error);
    return parquet && read_column(head, parquet, "protocol", wanted & XT_DELTA_PROTOCOL, error) &&
           read_column(head, parquet, "metaData", wanted & XT_DELTA_METADATA, error) &&
           read_column(head, parquet, "sidecar", wanted & XT_DELTA_SIDECARS, error);
}

/* Some commits, newest first. One that cannot be read matters only if the search gets that far. */
typedef struct {
    XtJob *job;
    const XtDeltaFile *newest;
    XtDeltaWanted wanted;
    XtDeltaHead heads[COMMITS_AT_ONCE];
    gboolean is_read[COMMITS_AT_ONCE];
} Wave;

static gboolean read_in_wave(gsize index, gpointer data, GError **error)
{
    Wave *wave = data;

    wave->is_read[index] = xt_delta_head_read(&wave->heads[index], wave->job, wave->newest - index, wave->wanted, NULL);
    return TRUE;
}

/* Looks at the @count commits up to @newest at once, since on a remote store each is a request to wait for. */
static gboolean load_wave(XtDeltaHead *head, XtJob *job, const XtDeltaFile *newest, gsize count, XtDeltaWanted wanted,
                          GError **error)
{
    Wave wave = { job, newest, still_wanted(head, wanted) };
    gboolean loaded = xt_tasks_for_each(job, XT_WORK_IO, count, read_in_wave, &wave, error);

    for (gsize i = 0; i < count; i++) {
        if (loaded && still_wanted(head, wanted)) {
            xt_delta_head_inherit(head, &wave.heads[i]);
            head->has_files |= wave.heads[i].has_files;
            loaded = wave.is_read[i] || xt_delta_head_read(head, job, newest - i, wanted, error);
        }
        xt_delta_head_clear(&wave.heads[i]);
    }
    return loaded;
}

gboolean xt_delta_head_load(XtDeltaHead *head, const XtDeltaSegment *segment, XtDeltaWanted wanted, GError **error)
{
    const gboolean is_local = xt_location_is_local(xt_view_of(segment->log->root));
    XtJob *job = segment->log->job;

    for (gsize left = segment->count, count; left > 0 && still_wanted(head, wanted); left -= count) {
        const XtDeltaFile *file = &segment->commits[left - 1];

        count = is_local || left == segment->count ? 1 : MIN(left, COMMITS_AT_ONCE);
        if (count == 1 ? !xt_delta_head_read(head, job, file, wanted, error)
                       : !load_wave(head, job, file, count, wanted, error))
            return FALSE;
    }
    for (guint i = 0; i < segment->checkpoint.count && still_wanted(head, wanted); i++) {
        if (!xt_delta_head_read(head, job, &segment->checkpoint.parts[i], wanted, error))
            return FALSE;
    }
    return !still_wanted(head, wanted) ||
           xt_fail(error, XT_ERROR_CORRUPT, "%s has no %s action up to version %" G_GINT64_FORMAT "; restore the log",
                   segment->log->folder, head->metadata ? "protocol" : "metaData", segment->version);
}

gboolean xt_delta_head_sidecars(const XtDeltaLog *log, const XtDeltaFile *checkpoint, XtArena *arena, GArray *files,
                                GError **error)
{
    g_autofree char *folder = xt_location_join(log->folder, XT_DELTA_SIDECAR_FOLDER);
    g_auto(XtDeltaHead) head = { 0 };

    if (!xt_delta_head_read(&head, log->job, checkpoint, XT_DELTA_SIDECARS, error))
        return FALSE;
    for (guint i = 0; head.sidecars && i < head.sidecars->len; i++) {
        const char *path = xt_json_require_string(head.sidecars->pdata[i], "path", error);
        g_auto(XtBuffer) location = { 0 };
        XtDeltaFile sidecar = { checkpoint->version,
                                .size = xt_json_get_int64(head.sidecars->pdata[i], "sizeInBytes", -1) };

        if (!path || !xt_delta_path_resolve(&location, folder, xt_view_of(path), error)) {
            g_prefix_error(error, "%s: a sidecar: ", checkpoint->location);
            return FALSE;
        }
        sidecar.location = xt_arena_copy(arena, xt_buffer_view(&location)).text;
        g_array_append_val(files, sidecar);
    }
    return TRUE;
}

void xt_delta_head_inherit(XtDeltaHead *head, const XtDeltaHead *older)
{
    if (!head->protocol && older->protocol)
        head->protocol = json_object_ref(older->protocol);
    if (!head->metadata && older->metadata) {
        head->metadata = json_object_ref(older->metadata);
        head->origin = older->origin;
        head->is_ambiguous = older->is_ambiguous;
    }
}

const char *xt_delta_head_property(const XtDeltaHead *head, const char *name)
{
    return xt_json_get_string(xt_json_get_object(head->metadata, "configuration"), name, NULL);
}

void xt_delta_head_clear(XtDeltaHead *head)
{
    g_clear_pointer(&head->info, json_object_unref);
    g_clear_pointer(&head->protocol, json_object_unref);
    g_clear_pointer(&head->metadata, json_object_unref);
    g_clear_pointer(&head->sidecars, g_ptr_array_unref);
    head->has_files = head->is_ambiguous = FALSE;
}
