/* The subject "check": what a sync would say for each target, and how large the files are. */
#include "xt-enquiry.h"
#include "xt-request.h"
#include "xt-result.h"

/* Each class of sizes ends at four times the last. The final one has no end. */
#define SMALLEST_CLASS_BYTES ((gint64)4 << 10)
#define SIZE_CLASSES 12

/* One target at a time, so that each warning is known to be its own. In full, so that one with nothing new is judged.
 */
static XtResult *rehearse(const XtEnquiry *enquiry, const char *format, GError **error)
{
    g_autoptr(XtRequest) request = xt_request_copy(enquiry->request);

    if (!xt_request_set(request, "sourceformat", enquiry->site.format->format, error) ||
        !xt_request_set(request, "targets", format, error) || !xt_request_set(request, "dry-run", "true", error) ||
        !xt_request_set(request, "mode", "full", error))
        return NULL;
    return xt_sync(enquiry->context, request, NULL, NULL);
}

static gboolean check_target(XtEnquiry *enquiry, const char *format, GError **error)
{
    g_autoptr(XtResult) result = rehearse(enquiry, format, error);
    const XtTargetResult *target = result && result->targets->len > 0 ? result->targets->pdata[0] : NULL;
    g_auto(XtBuffer) record = { 0 };
    XtJsonWriter json = xt_json_writer(&record);
    XtStatus status;

    if (!result)
        return FALSE;
    status = target ? target->status : result->status;
    xt_json_begin_object(&json);
    xt_json_member_string(&json, "kind", "target");
    xt_json_member_string(&json, "format", format);
    xt_json_member_string(&json, "status", status <= XT_STATUS_UP_TO_DATE ? "possible" : xt_status_name(status));
    xt_json_member_string(&json, "error", target ? target->error : result->error);
    xt_result_write_texts(&json, "warnings", result->warnings);
    xt_json_end_object(&json);
    xt_json_end_line(&json);
    return xt_enquiry_send(enquiry, &record, error);
}

static gboolean is_to_check(const XtSite *site, const char *name)
{
    const XtFormat *format;

    if (strcmp(name, site->format->format) == 0)
        return FALSE;
    if (*site->targets)
        return g_strv_contains((const char *const *)site->targets, name);
    format = xt_loader_load(name, NULL);
    return format && format->has_target;
}

typedef struct {
    gsize files[SIZE_CLASSES], bytes[SIZE_CLASSES]; /* atomic */
} Sizes;

static gint64 class_start(guint index)
{
    return index == 0 ? 0 : SMALLEST_CLASS_BYTES << (2 * (index - 1));
}

static gboolean count_sizes(XtBatch *taken, gpointer data, GError **error)
{
    g_autoptr(XtBatch) batch = taken;
    Sizes *sizes = data;

    for (guint i = 0; i < batch->count; i++) {
        guint index = SIZE_CLASSES - 1;

        while (batch->files[i]->size < class_start(index))
            index--;
        g_atomic_pointer_add(&sizes->files[index], 1);
        g_atomic_pointer_add(&sizes->bytes[index], batch->files[i]->size);
    }
    return TRUE;
}

static gboolean send_sizes(XtEnquiry *enquiry, const Sizes *sizes, GError **error)
{
    g_auto(XtBuffer) records = { 0 };
    XtJsonWriter json = xt_json_writer(&records);
    guint first = 0, end = SIZE_CLASSES;

    while (first < end && sizes->files[first] == 0)
        first++;
    while (end > first && sizes->files[end - 1] == 0)
        end--;
    for (guint i = first; i < end; i++) {
        xt_json_begin_object(&json);
        xt_json_member_string(&json, "kind", "sizes");
        xt_json_member_int64(&json, "from", class_start(i));
        xt_json_member_count(&json, "below", i + 1 < SIZE_CLASSES ? class_start(i + 1) : -1);
        xt_json_member_count(&json, "files", (gint64)sizes->files[i]);
        xt_json_member_count(&json, "bytes", (gint64)sizes->bytes[i]);
        xt_json_end_object(&json);
        xt_json_end_line(&json);
    }
    return xt_enquiry_send(enquiry, &records, error);
}

gboolean xt_inspect_check(XtEnquiry *enquiry, GError **error)
{
    g_auto(GStrv) names = xt_loader_names(XT_PLUGIN_FORMAT);
    g_autoptr(XtSnapshot) snapshot = NULL;
    XtSite *site = &enquiry->site;
    Sizes sizes = { 0 };

    if (!xt_site_find(site, error))
        return FALSE;
    for (char **name = names; *name; name++)
        if (is_to_check(site, *name) && !check_target(enquiry, *name, error))
            return FALSE;
    return (enquiry->source = xt_site_open_source(site, error)) &&
           (snapshot = xt_snapshot_load(enquiry->source, enquiry->source->token, error)) &&
           xt_snapshot_scan(snapshot, FALSE, 0, count_sizes, &sizes, error) && send_sizes(enquiry, &sizes, error);
}
