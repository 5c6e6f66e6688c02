#include "xt-service.h"

#include "xt-limits.h"
#include "xt-properties.h"
#include "xt-store.h"

static gboolean check_job(gpointer job, GError **error)
{
    return xt_job_check(job, error);
}

static void count_request(gpointer job, guint64 sent, guint64 received)
{
    xt_job_count_request(job, sent, received);
}

static void sign(XtHttpRequest *request, const XtCredential *credential, gpointer data)
{
    const XtService *service = data;

    xt_aws_sign(request, credential, service->signing_name, service->region);
}

static void read_store_options(XtAwsOptions *options, GHashTable *storage)
{
    if (!options->access_key && !options->secret_key) {
        options->access_key = xt_properties_find(storage, "s3.access-key-id", "fs.s3a.access.key", NULL);
        options->secret_key = xt_properties_find(storage, "s3.secret-access-key", "fs.s3a.secret.key", NULL);
        options->session_token = xt_properties_find(storage, "s3.session-token", "fs.s3a.session.token", NULL);
    }
    if (!options->region)
        options->region = xt_properties_find(storage, "s3.region", "fs.s3a.endpoint.region", NULL);
    xt_aws_options_read(options, storage);
}

static gboolean init_signing(XtService *service, const XtCatalog *catalog, XtAwsOptions *options,
                             XtHttpSettings *settings, GError **error)
{
    xt_aws_options_read(options, catalog->properties);
    read_store_options(options, catalog->storage);
    if (!(service->aws = xt_aws_new(options, settings, error)))
        return FALSE;
    service->region = xt_aws_region(service->aws);
    service->policy = (XtHttpService){ xt_aws_credentials(service->aws), sign, xt_aws_judge, service };
    return (service->region && xt_aws_is_region(service->region)) ||
           xt_fail(error, XT_ERROR_USAGE, "it needs an AWS region; set AWS_REGION, or the catalog option region");
}

gboolean xt_service_init(XtService *service, const XtCatalog *catalog, XtAwsOptions *aws, const char *signing_name,
                         GError **error)
{
    XtHttpSettings settings = { 0 };

    service->caller = (XtHttpCaller){ check_job, count_request, catalog->job };
    service->signing_name = signing_name;
    if (!xt_http_settings_read(&settings, catalog->properties, error) ||
        (aws && !init_signing(service, catalog, aws, &settings, error)))
        return FALSE;
    service->http = xt_http_new(&settings);
    return TRUE;
}

void xt_service_clear(XtService *service)
{
    g_clear_pointer(&service->http, xt_http_free);
    g_clear_pointer(&service->aws, xt_aws_free);
}

static JsonObject *read_reply(const XtService *service, const XtHttpRequest *request, const XtHttpReply *reply,
                              GError **error)
{
    gboolean names_source = reply->credential && reply->status >= 401 && reply->status <= 403;
    JsonObject *document;

    if (!xt_http_succeeded(reply)) {
        xt_fail(error, request->once && reply->in_doubt ? XT_ERROR_OUTCOME_UNKNOWN : service->classify(reply),
                "the catalog answered %s%s%s", reply->reason, names_source ? "; the credentials came from " : "",
                names_source ? reply->credential->source : "");
        return NULL;
    }
    /* The parser's message might quote a credential. */
    if (!(document = reply->body.len ? xt_json_parse_object(xt_buffer_view(&reply->body), NULL) : json_object_new()))
        xt_fail(error, XT_ERROR_CORRUPT, "the catalog's reply is no JSON object; check its URI");
    return document;
}

JsonObject *xt_service_call(XtService *service, XtHttpRequest *request, JsonObject *body, guint *status, GError **error)
{
    g_auto(XtBuffer) text = { 0 };
    g_auto(XtHttpReply) reply = { 0 };
    XtJsonWriter json = xt_json_writer(&text);
    gboolean answered;

    if (body)
        xt_json_write_object(&json, body);
    if (body && !xt_http_header(request, "content-type"))
        xt_http_set_header(request, "content-type", "application/json");
    request->body = xt_buffer_view(&text);
    request->service = &service->policy;
    request->max_reply = XT_MAX_DOCUMENT_BYTES;
    answered = xt_http_send(service->http, &service->caller, request, &reply, error);
    request->body = (XtView){ 0 };
    if (status)
        *status = answered ? reply.status : 0;
    return answered ? read_reply(service, request, &reply, error) : NULL;
}

gboolean xt_pages_turn(XtPages *pages, JsonObject *reply, const char *name, GError **error)
{
    const char *next = xt_json_get_string(reply, name, "");
    char *token = *next ? g_strdup(next) : NULL;

    if (!pages->seen)
        pages->seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    pages->token = token;
    return !token || g_hash_table_add(pages->seen, token) ||
           xt_fail(error, XT_ERROR_CORRUPT, "the catalog's pages go round in a circle");
}

void xt_pages_clear(XtPages *pages)
{
    g_clear_pointer(&pages->seen, g_hash_table_unref);
}

static void read_text(JsonObject *object, const char *name, JsonNode *value, gpointer out)
{
    if (xt_json_node_string(value))
        xt_properties_set(out, name, xt_json_node_string(value));
}

void xt_service_read_texts(GHashTable *out, JsonObject *object)
{
    if (object)
        json_object_foreach_member(object, read_text, out);
}
