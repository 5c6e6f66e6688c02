#include "xt-enquiry.h"

#include "xt-calendar.h"
#include "xt-request.h"
#include "xt-wording.h"

gboolean xt_enquiry_open(XtEnquiry *enquiry, GError **error)
{
    const char *named = xt_request_get(enquiry->request, "format");
    XtSite *site = &enquiry->site;
    const XtFormat *format = NULL;
    XtSource settings = { .job = enquiry->job };

    if (named && !(format = xt_loader_load(named, error)))
        return FALSE;
    /* The format that is asked for may be there alone, or beside several that no sync wrote. */
    if (!xt_request_get(enquiry->request, "sourceformat") && !xt_request_get(enquiry->request, "table") &&
        !xt_request_get(enquiry->request, "targetpath") && !xt_request_get(enquiry->request, "datapath"))
        site->format = format;
    if (!xt_site_find(site, error))
        return FALSE;
    if (!format || format == site->format)
        return (enquiry->source = xt_site_open_source(site, error)) != NULL;
    settings.location = xt_site_target_root(site, format);
    return (enquiry->source = xt_source_open(format, &settings, error)) != NULL;
}

XtMoment xt_moment_parse(const char *text)
{
    XtTimestamp time;
    gint32 days;

    if (xt_calendar_parse_timestamp(xt_view_of(text), &time))
        return (XtMoment){ text, TRUE, xt_floor_div(time.micros, XT_MICROS_PER_MILLI) };
    if (xt_calendar_parse_date(xt_view_of(text), &days))
        return (XtMoment){ text, TRUE, days * (XT_MICROS_PER_DAY / XT_MICROS_PER_MILLI) };
    return (XtMoment){ text };
}

gboolean xt_moment_matches(const XtMoment *moment, const XtVersion *version)
{
    if (!moment->is_time)
        return strcmp(version->version, moment->text) == 0;
    return !version->pending && version->time_ms != 0 && version->time_ms <= moment->time_ms;
}

gboolean xt_moment_fail(const XtMoment *moment, const XtSource *source, GError **error)
{
    return xt_fail(error, XT_ERROR_NOT_FOUND, "the %s table in %s has no version %s%s; its history lists those it has",
                   xt_source_format(source)->format, source->root, moment->is_time ? "as old as " : "", moment->text);
}

typedef struct {
    XtMoment moment;
    char *token;
    gboolean is_listed; /* but not as a version that can be read */
} Search;

static gboolean look_at_version(const XtVersion *version, gpointer data, GError **error)
{
    Search *search = data;

    if (!xt_moment_matches(&search->moment, version) || (!version->token && search->moment.is_time))
        return TRUE;
    /* A savepoint comes before the commit whose name it has. */
    search->is_listed = !version->token && !version->pending;
    search->token = g_strdup(version->token);
    return search->is_listed || xt_fail(error, XT_ERROR_NOT_FOUND, "version %s is not complete", version->version);
}

XtSnapshot *xt_enquiry_load(XtEnquiry *enquiry, const char *option, GError **error)
{
    const char *text = xt_request_get(enquiry->request, option);
    XtSource *source = enquiry->source;
    const XtInsightOps *ops = &xt_source_format(source)->insight;
    g_autoptr(GError) failure = NULL;
    g_autofree char *token = NULL;
    Search search;

    if (!text)
        return xt_snapshot_load(source, source->token, error);
    if (!ops->versions) {
        xt_fail(error, XT_ERROR_USAGE, "a %s table has no earlier versions", xt_source_format(source)->format);
        return NULL;
    }
    search = (Search){ xt_moment_parse(text) };
    ops->versions(source, search.moment.is_time ? XT_HISTORY_TIMES : XT_HISTORY_NAMES, look_at_version, &search,
                  &failure);
    if ((token = search.token))
        return xt_snapshot_load(source, token, error);
    if (failure)
        g_propagate_error(error, g_steal_pointer(&failure));
    else if (search.is_listed)
        xt_fail(error, XT_ERROR_NOT_FOUND, "version %s can no longer be read, or holds no state of the table", text);
    else
        xt_moment_fail(&search.moment, source, error);
    return NULL;
}

gboolean xt_enquiry_send(XtEnquiry *enquiry, XtBuffer *records, GError **error)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&enquiry->lock);

    for (gsize at = 0; at < records->len && !enquiry->has_enough;) {
        char *end = memchr(records->text + at, '\n', records->len - at);

        *end = '\0';
        enquiry->has_enough = !enquiry->on_record(records->text + at, enquiry->data);
        at = (gsize)(end + 1 - records->text);
    }
    records->len = 0;
    return enquiry->has_enough ? xt_fail(error, XT_ERROR_CANCELLED, "the caller has seen enough")
                               : xt_job_check(enquiry->job, error);
}

gboolean xt_enquiry_pass_on(XtView json, gpointer data, GError **error)
{
    g_auto(XtBuffer) record = { 0 };

    xt_buffer_put_view(&record, json);
    if (!xt_view_has_suffix(json, "\n"))
        xt_buffer_put_byte(&record, '\n');
    return xt_enquiry_send(data, &record, error);
}

void xt_enquiry_write_time(XtJsonWriter *json, const char *key, gint64 time_ms)
{
    gint64 micros;

    xt_json_write_key(json, key);
    if (time_ms == 0 || __builtin_mul_overflow(time_ms, XT_MICROS_PER_MILLI, &micros)) {
        xt_json_write_null(json);
        return;
    }
    xt_calendar_put_timestamp(xt_json_begin_plain_string(json), micros, 'T', 3, TRUE);
    xt_json_end_plain_string(json);
}

void xt_enquiry_write_partitioning(XtJsonWriter *json, const XtSpec *spec)
{
    g_auto(XtBuffer) name = { 0 };

    xt_json_member_array(json, "partitioning");
    for (guint i = 0; i < spec->count; i++) {
        name.len = 0;
        xt_wording_put_partition_name(&name, &spec->fields[i]);
        xt_json_write_view(json, xt_buffer_view(&name));
    }
    xt_json_end_array(json);
}
