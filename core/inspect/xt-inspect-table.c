/* The subjects "overview", "schema" and "history". */
#include "xt-ledger.h"
#include "xt-mirror.h"
#include "xt-request.h"
#include "xt-result.h"
#include "xt-selection.h"
#include "xt-verification.h"

static void write_field(XtJsonWriter *json, const XtTable *table, const XtField *field)
{
    g_autofree char *type = xt_type_describe(&field->type);

    xt_json_begin_object(json);
    xt_json_member_string(json, "path", field->path);
    xt_json_member_string(json, "name", field->name);
    xt_json_member_int64(json, "depth", field->depth);
    xt_json_member_string(json, "type", type);
    xt_json_member_bool(json, "required", field->required);
    xt_json_member_count(json, "id", field->id);
    xt_result_write_texts(json, "storedNames", field->stored_names);
    xt_result_write_texts(json, "formerNames", field->former_names);
    xt_json_member_bool(json, "key", g_ptr_array_find(table->keys, field, NULL));
    xt_json_member_string(json, "comment", field->comment);
    xt_json_end_object(json);
}

gboolean xt_inspect_schema(XtEnquiry *enquiry, GError **error)
{
    g_autoptr(XtSnapshot) snapshot = xt_enquiry_open(enquiry, error) ? xt_enquiry_load(enquiry, "at", error) : NULL;
    g_auto(XtBuffer) records = { 0 };
    XtJsonWriter json = xt_json_writer(&records);

    for (guint i = 0; snapshot && i < snapshot->table->schema->field_count; i++) {
        write_field(&json, snapshot->table, snapshot->table->schema->fields[i]);
        xt_json_end_line(&json);
    }
    return snapshot && xt_enquiry_send(enquiry, &records, error);
}

typedef struct {
    XtTotals totals;
    GMutex lock;
} Sum;

static gboolean add_files(const XtFileList *files, gpointer data, GError **error)
{
    Sum *sum = data;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&sum->lock);

    for (guint i = 0; i < files->count; i++)
        xt_totals_add_file(&sum->totals, files->files[i]);
    return TRUE;
}

/* A table whose rows only its own engine can merge still has a version and a schema to show. */
static gboolean add_up(XtEnquiry *enquiry, XtSnapshot *snapshot, XtTotals *totals, GError **error)
{
    g_autoptr(GError) failure = NULL;
    Sum sum = { 0 };
    gboolean done;

    g_mutex_init(&sum.lock);
    done = xt_selection_scan(enquiry, snapshot, add_files, &sum, &failure);
    g_mutex_clear(&sum.lock);
    *totals = done ? sum.totals : (XtTotals){ .files = -1, .rows = -1, .deleted_rows = -1, .bytes = -1 };
    if (xt_error_is(failure, XT_ERROR_REFUSED))
        xt_job_warn(enquiry->job, "rows and files cannot be counted: %s", failure->message);
    else if (!done)
        g_propagate_error(error, g_steal_pointer(&failure));
    return done || failure;
}

/* Writes nothing if it fails. */
static gboolean write_contents(XtEnquiry *enquiry, XtJsonWriter *json, XtSource *source, GError **error)
{
    g_autoptr(XtSnapshot) snapshot = xt_snapshot_load(source, source->token, error);
    XtTotals totals;

    if (!snapshot || !add_up(enquiry, snapshot, &totals, error))
        return FALSE;
    xt_json_member_string(json, "version", snapshot->version);
    xt_enquiry_write_time(json, "time", snapshot->time_ms);
    xt_json_member_string(json, "name", snapshot->table->name);
    xt_json_member_string(json, "comment", snapshot->table->comment);
    xt_totals_write(json, &totals);
    xt_enquiry_write_partitioning(json, snapshot->table->spec);
    xt_json_member_array(json, "schema");
    for (guint i = 0; i < snapshot->table->schema->field_count; i++)
        write_field(json, snapshot->table, snapshot->table->schema->fields[i]);
    xt_json_end_array(json);
    return TRUE;
}

static void begin_format(XtJsonWriter *json, const char *format, const char *role, const char *root)
{
    xt_json_begin_object(json);
    xt_json_member_string(json, "format", format);
    xt_json_member_string(json, "role", role);
    xt_json_member_string(json, "path", root);
}

static gboolean end_format(XtEnquiry *enquiry, XtJsonWriter *json, const char *trouble, GError **error)
{
    xt_json_member_string(json, "error", trouble);
    xt_json_end_object(json);
    xt_json_end_line(json);
    return xt_enquiry_send(enquiry, json->out, error);
}

static const char *writer_of(const char *watermark, const XtState *state)
{
    if (state)
        return "xtkit";
    return watermark ? "XTable" : NULL;
}

static gboolean send_mirror(XtEnquiry *enquiry, XtMirror *mirror, GError **error)
{
    g_auto(XtBuffer) record = { 0 };
    XtJsonWriter json = xt_json_writer(&record);

    begin_format(&json, mirror->name, "target", mirror->root);
    if (!mirror->error && xt_mirror_relate(mirror, enquiry->source, &mirror->error) &&
        write_contents(enquiry, &json, mirror->table, &mirror->error)) {
        xt_json_member_string(&json, "syncedBy", writer_of(mirror->target->watermark, mirror->state));
        xt_json_member_string(&json, "mirrors", mirror->version);
        xt_json_member_count(&json, "behind", mirror->behind);
        xt_json_member_string(&json, "foreignCommit", mirror->target->foreigner);
    }
    return end_format(enquiry, &json, mirror->error ? mirror->error->message : mirror->target->damage, error);
}

gboolean xt_inspect_overview(XtEnquiry *enquiry, GError **error)
{
    XtSite *site = &enquiry->site;
    g_autoptr(GPtrArray) mirrors = xt_site_find(site, error) ? xt_mirrors_open(site) : NULL;
    g_auto(XtBuffer) record = { 0 };
    XtJsonWriter json = xt_json_writer(&record);

    if (!mirrors || !(enquiry->source = xt_site_open_source(site, error)))
        return FALSE;
    begin_format(&json, site->format->format, "source", site->root);
    if (!write_contents(enquiry, &json, enquiry->source, error) || !end_format(enquiry, &json, NULL, error))
        return FALSE;
    for (guint i = 0; i < mirrors->len; i++)
        if (!send_mirror(enquiry, mirrors->pdata[i], error))
            return FALSE;
    return TRUE;
}

typedef struct {
    XtEnquiry *enquiry;
    XtMoment start;
    gboolean has_started;
} History;

static gboolean send_version(const XtVersion *version, gpointer data, GError **error)
{
    History *history = data;
    g_auto(XtWatermark) watermark = xt_watermark_parse(version->watermark);
    g_autoptr(XtState) state = NULL;
    g_auto(XtBuffer) record = { 0 };
    XtJsonWriter json = xt_json_writer(&record);

    if (!(history->has_started = history->has_started || xt_moment_matches(&history->start, version)))
        return TRUE;
    if (!xt_state_parse(version->state, version->watermark, &state, NULL))
        state = NULL; /* of a later release; the watermark still tells */
    xt_json_begin_object(&json);
    xt_json_member_string(&json, "version", version->version);
    xt_enquiry_write_time(&json, "time", version->time_ms);
    xt_json_member_string(&json, "operation", version->operation);
    xt_json_member_string(&json, "pending", version->pending);
    xt_json_member_count(&json, "filesAdded", version->files_added);
    xt_json_member_count(&json, "filesRemoved", version->files_removed);
    xt_json_member_count(&json, "rowsAdded", version->rows_added);
    xt_json_member_count(&json, "rowsRemoved", version->rows_removed);
    xt_json_member_string(&json, "syncedBy", writer_of(version->watermark, state));
    xt_json_member_string(&json, "sourceFormat", watermark.source_format);
    xt_json_member_string(&json, "mirrors", state ? state->source_version : watermark.source_id);
    xt_json_end_object(&json);
    xt_json_end_line(&json);
    return xt_enquiry_send(history->enquiry, &record, error);
}

gboolean xt_inspect_history(XtEnquiry *enquiry, GError **error)
{
    const char *at = xt_request_get(enquiry->request, "at");
    History history = { enquiry, at ? xt_moment_parse(at) : (XtMoment){ 0 }, !at };
    g_autoptr(XtSnapshot) snapshot = NULL;
    XtVersion only = XT_VERSION_INIT;
    const XtInsightOps *ops;

    if (!xt_enquiry_open(enquiry, error))
        return FALSE;
    ops = &xt_source_format(enquiry->source)->insight;
    if (ops->versions)
        return ops->versions(enquiry->source, XT_HISTORY_TIMES | XT_HISTORY_DETAILS, send_version, &history, error) &&
               (history.has_started || xt_moment_fail(&history.start, enquiry->source, error));
    if (!(snapshot = xt_enquiry_load(enquiry, "at", error)))
        return FALSE;
    only.version = snapshot->version;
    only.time_ms = snapshot->time_ms;
    return send_version(&only, &history, error);
}
