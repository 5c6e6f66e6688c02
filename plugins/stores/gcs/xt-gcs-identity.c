/* From a credentials file or the metadata server to an access token. */
#include "xt-gcs-identity.h"

#include "xt-calendar.h"
#include "xt-oauth.h"
#include "xt-remote-settings.h"

#define TOKEN_SERVER "https://oauth2.googleapis.com/token"
#define METADATA_SERVER "metadata.google.internal"
#define STORAGE_SCOPE "https://www.googleapis.com/auth/devstorage.read_write"
/* What it takes to act as a service account. */
#define CLOUD_SCOPE "https://www.googleapis.com/auth/cloud-platform"
#define JWT_SECONDS 3600

typedef struct {
    const XtGcsIdentity *identity;
    const XtHttpCaller *caller;
    const char *source, *scope;
} Asking;

static const char *require(JsonObject *document, const char *name, GError **error)
{
    const char *value = xt_json_get_string(document, name, NULL);

    if (!value)
        xt_fail(error, XT_ERROR_USAGE, "it has no %s", name);
    return value;
}

static const char *token_server(const Asking *asking, JsonObject *document)
{
    return either(asking->identity->token_url, xt_json_get_string(document, "token_uri", TOKEN_SERVER));
}

static XtCredential *post(const Asking *asking, const char *url, const char *const *fields, GError **error)
{
    return xt_oauth_post(asking->identity->http, asking->caller, url, fields, asking->source, error);
}

static XtCredential *as_service_account(const Asking *asking, JsonObject *document, GError **error)
{
    const char *email = require(document, "client_email", error);
    const char *key = email ? require(document, "private_key", error) : NULL;
    const gint64 now = g_get_real_time() / G_USEC_PER_SEC;
    g_auto(XtBuffer) claims = { 0 };
    XtJsonWriter json = xt_json_writer(&claims);
    g_autofree char *jwt = NULL;

    if (!key)
        return NULL;
    xt_json_begin_object(&json);
    xt_json_member_string(&json, "iss", email);
    xt_json_member_string(&json, "scope", asking->scope);
    xt_json_member_string(&json, "aud", TOKEN_SERVER); /* also behind a private endpoint */
    xt_json_member_int64(&json, "iat", now);
    xt_json_member_int64(&json, "exp", now + JWT_SECONDS);
    xt_json_end_object(&json);
    if (!(jwt = xt_gcs_sign_jwt(xt_buffer_view(&claims), key, xt_json_get_string(document, "private_key_id", NULL),
                                error)))
        return NULL;
    return post(asking, token_server(asking, document),
                (const char *[]){ "grant_type", "urn:ietf:params:oauth:grant-type:jwt-bearer", "assertion", jwt, NULL },
                error);
}

static XtCredential *as_user(const Asking *asking, JsonObject *document, GError **error)
{
    const char *const fields[] = {
        "grant_type",
        "refresh_token",
        "refresh_token",
        require(document, "refresh_token", error),
        "client_id",
        xt_json_get_string(document, "client_id", NULL),
        "client_secret",
        xt_json_get_string(document, "client_secret", NULL),
        NULL,
    };

    return fields[3] ? post(asking, token_server(asking, document), fields, error) : NULL;
}

static char *fetch_subject(const Asking *asking, const char *url, JsonObject *headers, GError **error)
{
    g_auto(XtHttpRequest) request =
        g_str_has_prefix(url, "http:") ? xt_http_nearby_request("GET", url) : xt_http_request("GET", url);
    g_autoptr(GList) names = headers ? json_object_get_members(headers) : NULL;

    for (const GList *name = names; name; name = name->next)
        xt_http_set_header(&request, name->data, xt_json_get_string(headers, name->data, NULL));
    return xt_http_fetch(asking->identity->http, asking->caller, &request, error);
}

/* Returns: (transfer full): the token of another provider, which Google takes in exchange. */
static char *read_subject(const Asking *asking, JsonObject *place, GError **error)
{
    const char *file = xt_json_get_string(place, "file", NULL), *url = xt_json_get_string(place, "url", NULL);
    const char *field = xt_json_get_string(xt_json_get_object(place, "format"), "subject_token_field_name", NULL);
    g_autoptr(JsonObject) document = NULL;
    g_autofree char *text = NULL;
    const char *token;

    if ((!file && !url) || xt_json_get(place, "environment_id")) {
        xt_fail(error, XT_ERROR_USAGE, "its credential_source must be a file or a URL, not AWS or a program");
        return NULL;
    }
    text = file ? xt_credential_read_file(file, error)
                : fetch_subject(asking, url, xt_json_get_object(place, "headers"), error);
    if (!text || !field)
        return text ? g_strstrip(g_steal_pointer(&text)) : NULL;
    document = xt_json_parse_object(xt_view_of(text), NULL);
    if (!(token = xt_json_get_string(document, field, NULL)))
        xt_fail(error, XT_ERROR_IO, "its credential_source gives no %s", field);
    return g_strdup(token);
}

static XtCredential *as_external_account(const Asking *asking, JsonObject *document, GError **error)
{
    const char *url = require(document, "token_url", error);
    const char *payer = xt_json_get_string(document, "workforce_pool_user_project", NULL);
    g_autofree char *subject =
        url ? read_subject(asking, xt_json_get_object(document, "credential_source"), error) : NULL;
    g_auto(XtBuffer) options = { 0 };
    XtJsonWriter json = xt_json_writer(&options);

    if (!subject)
        return NULL;
    xt_json_begin_object(&json);
    xt_json_member_string(&json, "userProject", either(payer, ""));
    xt_json_end_object(&json);
    return post(asking, url,
                (const char *[]){ "grant_type", "urn:ietf:params:oauth:grant-type:token-exchange",
                                  "requested_token_type", "urn:ietf:params:oauth:token-type:access_token", "scope",
                                  asking->scope, "audience", xt_json_get_string(document, "audience", NULL),
                                  "subject_token_type", xt_json_get_string(document, "subject_token_type", NULL),
                                  "subject_token", subject, "options", payer ? xt_buffer_text(&options) : NULL, NULL },
                error);
}

/* Takes @own, which is NULL after a failure. @delegates is nullable. */
static XtCredential *impersonate(const Asking *asking, XtCredential *own, const char *url, JsonNode *delegates,
                                 GError **error)
{
    g_autoptr(XtCredential) owned = own;
    g_autofree char *bearer = own ? g_strconcat("Bearer ", own->token, NULL) : NULL, *text = NULL;
    g_auto(XtHttpRequest) request = xt_http_request("POST", url);
    g_autoptr(JsonObject) reply = NULL;
    g_auto(XtBuffer) body = { 0 };
    XtJsonWriter json = xt_json_writer(&body);
    XtCredential *credential;
    XtTimestamp end;

    xt_json_begin_object(&json);
    xt_json_member_array(&json, "scope");
    xt_json_write_string(&json, asking->scope);
    xt_json_end_array(&json);
    if (delegates) {
        xt_json_write_key(&json, "delegates");
        xt_json_write_node(&json, delegates);
    }
    xt_json_end_object(&json);
    request.body = xt_buffer_view(&body);
    xt_http_set_header(&request, "content-type", "application/json");
    xt_http_set_header(&request, "authorization", bearer);
    if (!own || !(text = xt_http_fetch(asking->identity->http, asking->caller, &request, error)))
        return NULL;
    reply = xt_json_parse_object(xt_view_of(text), NULL);
    if (!xt_json_get_string(reply, "accessToken", NULL) ||
        !xt_calendar_parse_timestamp(xt_view_of(xt_json_get_string(reply, "expireTime", "")), &end)) {
        xt_fail(error, XT_ERROR_IO, "the reply to the impersonation lacks a token or its end");
        return NULL;
    }
    credential = xt_credential_new(asking->source, NULL, NULL, xt_json_get_string(reply, "accessToken", NULL));
    credential->expires_us = end.micros;
    return credential;
}

static XtCredential *as_oneself(const Asking *asking, JsonObject *document, GError **error)
{
    const char *type = xt_json_get_string(document, "type", NULL);

    if (is(type, "service_account"))
        return as_service_account(asking, document, error);
    if (is(type, "authorized_user"))
        return as_user(asking, document, error);
    if (is(type, "external_account"))
        return as_external_account(asking, document, error);
    xt_fail(error, XT_ERROR_USAGE,
            "it is not JSON whose type is service_account, authorized_user, external_account or "
            "impersonated_service_account");
    return NULL;
}

static XtCredential *from_document(const Asking *asking, JsonObject *document, GError **error)
{
    const char *url = xt_json_get_string(document, "service_account_impersonation_url", NULL);
    JsonObject *inner = xt_json_get_object(document, "source_credentials");
    const Asking widely = { asking->identity, asking->caller, asking->source, CLOUD_SCOPE };
    XtCredential *credential = url ? impersonate(asking, as_oneself(&widely, inner ? inner : document, error), url,
                                                 xt_json_get(document, "delegates"), error)
                                   : as_oneself(asking, document, error);

    if (credential)
        credential->id = g_strdup(either(from_environment("GOOGLE_CLOUD_QUOTA_PROJECT"),
                                         xt_json_get_string(document, "quota_project_id", NULL)));
    return credential;
}

static XtCredential *from_file(const Asking *asking, const char *path, GError **error)
{
    g_autofree char *text = xt_credential_read_file(path, error);
    g_autoptr(JsonObject) document = text ? xt_json_parse_object(xt_view_of(text), NULL) : NULL;

    return text ? from_document(asking, document, error) : NULL;
}

static XtCredential *from_metadata_server(const Asking *asking, GError **error)
{
    g_autofree char *url = g_strconcat("http://", either(from_environment("GCE_METADATA_HOST"), METADATA_SERVER),
                                       "/computeMetadata/v1/instance/service-accounts/default/token", NULL);
    g_auto(XtHttpRequest) request = xt_http_nearby_request("GET", url);

    if (is(g_getenv("NO_GCE_CHECK"), "true")) {
        xt_fail(error, XT_ERROR_IO, "NO_GCE_CHECK is set");
        return NULL;
    }
    xt_http_set_header(&request, "metadata-flavor", "Google");
    return xt_oauth_fetch(asking->identity->http, asking->caller, &request, asking->source, error);
}

/* Returns: (transfer full): the credentials file to use, or NULL if there is none. */
static char *find_file(const XtGcsIdentity *identity)
{
    const char *named = from_environment("GOOGLE_APPLICATION_CREDENTIALS");
    const char *folder = from_environment("CLOUDSDK_CONFIG");
    g_autofree char *of_gcloud = g_build_filename(either(folder, g_get_home_dir()), folder ? "" : ".config/gcloud",
                                                  "application_default_credentials.json", NULL);

    if (identity->file || identity->document || identity->only_metadata)
        return g_strdup(identity->file);
    return g_strdup(named || !g_file_test(of_gcloud, G_FILE_TEST_EXISTS) ? named : of_gcloud);
}

static XtCredential *find_own(const XtGcsIdentity *identity, const XtHttpCaller *caller, const char *scope,
                              GError **error)
{
    g_autofree char *file = find_file(identity), *of_file = file ? g_strconcat("the file ", file, NULL) : NULL;
    const char *source = identity->document ? "the key in the settings" : either(of_file, "the metadata server");
    const Asking asking = { identity, caller, source, scope };
    XtCredential *credential;

    /* Keys have been pasted where their path belongs. */
    if (file && strchr(file, '{')) {
        xt_fail(error, XT_ERROR_USAGE,
                "the path of Google's credentials file holds JSON; give that in the option service_account_key");
        return NULL;
    }
    credential = identity->document ? from_document(&asking, identity->document, error)
                 : file             ? from_file(&asking, file, error)
                                    : from_metadata_server(&asking, error);
    if (!credential && (file || identity->document || identity->only_metadata))
        g_prefix_error(error, "%s gives no credentials: ", source);
    else if (!credential)
        g_prefix_error(error, "there are no Google credentials; set GOOGLE_APPLICATION_CREDENTIALS, or run \"gcloud "
                              "auth application-default login\". The metadata server has none: ");
    return credential;
}

XtCredential *xt_gcs_fetch_credential(gpointer data, const XtHttpCaller *caller, GError **error)
{
    const XtGcsIdentity *identity = data;
    g_autofree char *source = NULL, *account = NULL, *url = NULL;
    XtCredential *credential;

    if (identity->anonymous || identity->token)
        return xt_credential_new(identity->token ? "the token in the settings" : "none", NULL, NULL, identity->token);
    credential = find_own(identity, caller, identity->impersonated ? CLOUD_SCOPE : STORAGE_SCOPE, error);
    if (!credential || !identity->impersonated)
        return credential;
    source = g_strdup_printf("the service account %s through %s", identity->impersonated, credential->source);
    account = g_uri_escape_string(identity->impersonated, "@", FALSE);
    url = g_strdup_printf("https://iamcredentials.googleapis.com/v1/projects/-/serviceAccounts/%s:generateAccessToken",
                          account);
    if (!(credential = impersonate(&(Asking){ identity, caller, source, STORAGE_SCOPE }, credential, url, NULL, error)))
        g_prefix_error(error, "%s gives no credentials: ", source);
    return credential;
}

void xt_gcs_identity_clear(XtGcsIdentity *identity)
{
    g_clear_pointer(&identity->document, json_object_unref);
    xt_http_free(identity->http);
    g_free(identity->token);
    g_free(identity->file);
    g_free(identity->token_url);
    g_free(identity->impersonated);
}
