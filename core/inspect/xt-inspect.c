/* xt_inspect(), and the subjects that only pass on what plugins say. */
#include "xt-enquiry.h"
#include "xt-job-private.h"
#include "xt-request.h"

#define START_BYTES ((gsize)64 << 10)

static gboolean inspect_manifests(XtEnquiry *enquiry, GError **error)
{
    g_autoptr(XtSnapshot) snapshot = xt_enquiry_open(enquiry, error) ? xt_enquiry_load(enquiry, "at", error) : NULL;
    const XtFormat *format = snapshot ? xt_source_format(snapshot->source) : NULL;

    if (format && !format->insight.manifests)
        return xt_fail(error, XT_ERROR_USAGE, "a %s table has no manifests", format->format);
    return format && format->insight.manifests(snapshot, xt_enquiry_pass_on, enquiry, error);
}

static gboolean inspect_native(XtEnquiry *enquiry, GError **error)
{
    g_autoptr(XtSnapshot) snapshot =
        xt_enquiry_open(enquiry, error) ? xt_snapshot_load(enquiry->source, enquiry->source->token, error) : NULL;
    const XtFormat *format = snapshot ? xt_source_format(snapshot->source) : NULL;
    g_autofree char *path = NULL, *schema = NULL;
    g_auto(XtBuffer) record = { 0 };
    XtJsonWriter json = xt_json_writer(&record);

    if (!format)
        return FALSE;
    if (format->insight.native)
        format->insight.native(snapshot, &path, &schema);
    xt_json_begin_object(&json);
    xt_json_member_string(&json, "path", path ? path : snapshot->source->root);
    xt_json_member_string(&json, "schema", schema);
    xt_json_end_object(&json);
    xt_json_end_line(&json);
    return xt_enquiry_send(enquiry, &record, error);
}

static GBytes *read_start(XtJob *job, const char *location, GError **error)
{
    g_autoptr(XtInput) input = NULL;
    XtEntry entry;

    if (!xt_io_stat(job, location, &entry, error))
        return NULL;
    if (entry.is_folder) {
        xt_fail(error, XT_ERROR_USAGE, "%s is a folder; name one of its metadata files", location);
        return NULL;
    }
    input = xt_input_open(job, location, entry.size, error);
    return input ? xt_input_read(input, 0, MIN(xt_input_size(input), START_BYTES), error) : NULL;
}

static gboolean inspect_dump(XtEnquiry *enquiry, GError **error)
{
    const char *location = xt_request_get(enquiry->request, "basepath");
    const char *named = xt_request_get(enquiry->request, "format");
    g_auto(GStrv) names = xt_loader_names(XT_PLUGIN_FORMAT);
    g_autoptr(GError) unloadable = NULL;
    g_autoptr(GBytes) start = NULL;

    if (!location)
        return xt_fail(error, XT_ERROR_USAGE, "the file to dump (basepath) is missing");
    if (!(start = read_start(enquiry->job, location, error)))
        return FALSE;
    for (char **name = names; *name; name++) {
        const XtFormat *format =
            !named || strcmp(named, *name) == 0 ? xt_loader_load(*name, unloadable ? NULL : &unloadable) : NULL;

        if (format && format->insight.knows_file && format->insight.knows_file(location, xt_view_of_bytes(start)))
            return format->insight.dump(enquiry->job, location, xt_enquiry_pass_on, enquiry, error);
    }
    return xt_fail(error, XT_ERROR_REFUSED, "%s: it is no metadata file of %s%s%s", location,
                   named ? named : "any known format", unloadable ? ", and " : "",
                   unloadable ? unloadable->message : "");
}

static void write_plugin(XtJsonWriter *json, XtPluginKind kind, const char *name)
{
    g_autoptr(GError) failure = NULL;
    const char *path = xt_loader_path(kind, name, &failure);
    const XtFormat *format = path && kind == XT_PLUGIN_FORMAT ? xt_loader_load(name, NULL) : NULL;

    xt_json_begin_object(json);
    xt_json_member_string(json, "kind", xt_plugin_kind_name(kind));
    xt_json_member_string(json, "name", name);
    xt_json_member_string(json, "path", path);
    xt_json_member_string(json, "error", failure ? failure->message : NULL);
    xt_json_member_bool(json, "writes", format ? format->has_target : path != NULL);
    xt_json_end_object(json);
    xt_json_end_line(json);
}

static gboolean inspect_plugins(XtEnquiry *enquiry, GError **error)
{
    g_auto(XtBuffer) records = { 0 };
    XtJsonWriter json = xt_json_writer(&records);

    for (XtPluginKind kind = 0; kind < XT_PLUGIN_KINDS; kind++) {
        g_auto(GStrv) names = xt_loader_names(kind);

        for (char **name = names; *name; name++)
            write_plugin(&json, kind, *name);
    }
    return xt_enquiry_send(enquiry, &records, error);
}

static gboolean answer(XtEnquiry *enquiry, const char *subject, GError **error)
{
    static const struct {
        const char *name;
        gboolean (*answer)(XtEnquiry *enquiry, GError **error);
    } subjects[] = {
        { "overview", xt_inspect_overview },     { "history", xt_inspect_history }, { "schema", xt_inspect_schema },
        { "partitions", xt_inspect_partitions }, { "files", xt_inspect_files },     { "diff", xt_inspect_diff },
        { "manifests", inspect_manifests },      { "dump", inspect_dump },          { "check", xt_inspect_check },
        { "plugins", inspect_plugins },          { "native", inspect_native },
    };

    for (gsize i = 0; i < G_N_ELEMENTS(subjects); i++)
        if (strcmp(subjects[i].name, subject) == 0)
            return subjects[i].answer(enquiry, error);
    return xt_fail(error, XT_ERROR_USAGE, "\"%s\" is nothing that can be inspected", subject);
}

gboolean xt_inspect(XtContext *context, const XtRequest *request, const char *subject, XtRecordFunc on_record,
                    XtEventFunc on_event, gpointer data, GError **error)
{
    g_autoptr(XtJob) job = xt_job_new(context, request, on_event, data);
    XtEnquiry enquiry = { context, job, request, { .job = job, .request = request }, NULL, on_record, data };
    g_autoptr(GError) failure = NULL;
    gboolean done;

    g_mutex_init(&enquiry.lock);
    done = answer(&enquiry, subject, &failure) || enquiry.has_enough;
    xt_source_close(enquiry.source);
    xt_site_clear(&enquiry.site);
    g_mutex_clear(&enquiry.lock);
    if (!done)
        g_propagate_error(error, g_steal_pointer(&failure));
    return done;
}
