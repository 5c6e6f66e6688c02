/* xt-enquiry.h: one call of xt_inspect(): the table and version that it is about, and the way out for its records. */
#pragma once
#include "xt-json-writer.h"
#include "xt-site.h"

typedef struct {
    XtContext *context;
    XtJob *job;
    const XtRequest *request;
    XtSite site;
    XtSource *source; /* the format that is looked at, once it is open */

    XtRecordFunc on_record;
    gpointer data;
    GMutex lock;
    gboolean has_enough; /* the caller has said so; the error that then unwinds the work is none */
} XtEnquiry;

/* Opens the format that the option "format" names, or else the source. */
gboolean xt_enquiry_open(XtEnquiry *enquiry, GError **error) XT_CHECKED;
/* The version that @option ("at" or "from") names, or else the newest. */
XtSnapshot *xt_enquiry_load(XtEnquiry *enquiry, const char *option, GError **error);

/* Sends each line of @records, and empties it. Thread-safe. */
gboolean xt_enquiry_send(XtEnquiry *enquiry, XtBuffer *records, GError **error) XT_CHECKED;
/* An XtJsonFunc, whose data is the enquiry. */
gboolean xt_enquiry_pass_on(XtView json, gpointer data, GError **error);

/* A version as the user names it: by the format's own name for it, or by a time at which it was the newest. */
typedef struct {
    const char *text;
    gboolean is_time;
    gint64 time_ms;
} XtMoment;

XtMoment xt_moment_parse(const char *text);
/* For versions that come newest first: whether this is the one, unless an earlier call has found it. */
gboolean xt_moment_matches(const XtMoment *moment, const XtVersion *version);
/* Fails with XT_ERROR_NOT_FOUND. */
gboolean xt_moment_fail(const XtMoment *moment, const XtSource *source, GError **error);

/* ISO 8601 in UTC, or null for 0. */
void xt_enquiry_write_time(XtJsonWriter *json, const char *key, gint64 time_ms);
/* The member "partitioning". */
void xt_enquiry_write_partitioning(XtJsonWriter *json, const XtSpec *spec);

/* The subjects of xt_inspect(). */
gboolean xt_inspect_overview(XtEnquiry *enquiry, GError **error);
gboolean xt_inspect_history(XtEnquiry *enquiry, GError **error);
gboolean xt_inspect_schema(XtEnquiry *enquiry, GError **error);
gboolean xt_inspect_partitions(XtEnquiry *enquiry, GError **error);
gboolean xt_inspect_files(XtEnquiry *enquiry, GError **error);
gboolean xt_inspect_diff(XtEnquiry *enquiry, GError **error);
gboolean xt_inspect_check(XtEnquiry *enquiry, GError **error);
