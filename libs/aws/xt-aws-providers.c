/* The sources that hand out short-lived credentials: STS, a program, a container's agent, and an instance. */
#include <errno.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "xt-aws-private.h"
#include "xt-calendar.h"
#include "xt-json-tree.h"
#include "xt-xml.h"

#define MAX_ANSWER_BYTES ((gsize)1 << 20)
#define PROCESS_TIMEOUT_US (5 * G_TIME_SPAN_MINUTE)
#define CONTAINER_AGENT "http://169.254.170.2"
#define INSTANCE_SERVICE "http://169.254.169.254"

static XtCredential *assemble(const char *source, const char *id, const char *secret, const char *token,
                              const char *expiration, GError **error)
{
    XtTimestamp end = { 0 };
    XtCredential *credential;

    if (!id || !*id || !secret || (expiration && !xt_calendar_parse_timestamp(xt_view_of(expiration), &end))) {
        xt_fail(error, XT_ERROR_IO, "the answer lacks an access key, its secret or a valid expiration");
        return NULL;
    }
    credential = xt_credential_new(source, id, secret, token && *token ? token : NULL);
    credential->expires_us = end.micros;
    return credential;
}

/* Takes @text, which is NULL after a failure. */
static XtCredential *from_json(const char *source, char *text, GError **error)
{
    g_autofree char *owned = text;
    g_autoptr(JsonObject) object = text ? xt_json_parse_object(xt_view_of(text), NULL) : NULL;

    return text ? assemble(source, xt_json_get_string(object, "AccessKeyId", NULL),
                           xt_json_get_string(object, "SecretAccessKey", NULL),
                           xt_json_get_string(object, "SessionToken", xt_json_get_string(object, "Token", NULL)),
                           xt_json_get_string(object, "Expiration", NULL), error)
                : NULL;
}

static XtCredential *blame(XtCredential *credential, const char *source, GError **error)
{
    if (!credential)
        g_prefix_error(error, "%s gives no credentials: ", source);
    return credential;
}

typedef struct {
    const XtCredential *credential; /* nullable */
    const char *region;
} Signer;

static void sign_for_sts(XtHttpRequest *request, const XtCredential *unused, gpointer data)
{
    const Signer *signer = data;

    xt_aws_sign(request, signer->credential, "sts", signer->region);
}

/* Signs with @with, or else shows @web_token. */
static XtCredential *ask_sts(XtAws *aws, const XtHttpCaller *caller, const XtAwsRole *role, const XtCredential *with,
                             const char *web_token, const char *source, GError **error)
{
    const char *action = with ? "AssumeRole" : "AssumeRoleWithWebIdentity";
    const char *custom = aws->options.sts_endpoint ? aws->options.sts_endpoint : xt_aws_custom_endpoint(aws, "sts");
    Signer signer = { with, aws->options.region ? aws->options.region : "us-east-1" };
    const XtHttpService service = { NULL, sign_for_sts, xt_aws_judge, &signer };
    g_autofree char *url = custom ? xt_http_endpoint(custom, "https", "the endpoint of STS", error)
                                  : xt_aws_public_endpoint("sts", signer.region);
    g_autofree char *path = g_strconcat(action, "Result/Credentials", NULL), *answer = NULL;
    g_auto(XtHttpRequest) request = xt_http_request("POST", url ? url : "");
    g_auto(XtBuffer) form = { 0 };
    g_auto(XtArena) arena = { 0 };
    const XtXml *keys;

    xt_http_add_field(&form, "Action", action);
    xt_http_add_field(&form, "Version", "2011-06-15");
    xt_http_add_field(&form, "RoleArn", role->arn);
    xt_http_add_field(&form, "RoleSessionName", role->session_name ? role->session_name : "xtkit");
    xt_http_add_field(&form, "DurationSeconds", role->duration_seconds);
    xt_http_add_field(&form, "ExternalId", with ? role->external_id : NULL);
    xt_http_add_field(&form, "WebIdentityToken", web_token);
    xt_http_set_header(&request, "content-type", "application/x-www-form-urlencoded");
    request.body = xt_buffer_view(&form);
    request.service = &service;
    request.secret = with ? with->token : web_token;
    request.max_reply = MAX_ANSWER_BYTES;
    if (!url || !(answer = xt_http_fetch(aws->http, caller, &request, error)))
        return NULL;
    keys = xt_xml_find(xt_xml_parse(&arena, xt_view_of(answer), NULL), path);
    return assemble(source, xt_xml_text(keys, "AccessKeyId"), xt_xml_text(keys, "SecretAccessKey"),
                    xt_xml_text(keys, "SessionToken"), xt_xml_text(keys, "Expiration"), error);
}

XtCredential *xt_aws_assume_role(XtAws *aws, const XtHttpCaller *caller, const XtAwsRole *role,
                                 const XtCredential *with, GError **error)
{
    g_autofree char *source = g_strdup_printf("the role %s through %s", role->arn, with->source);

    return blame(ask_sts(aws, caller, role, with, NULL, source, error), source, error);
}

XtCredential *xt_aws_web_identity(XtAws *aws, const XtHttpCaller *caller, const XtAwsRole *role, const char *token_file,
                                  GError **error)
{
    g_autofree char *source = g_strdup_printf("the role %s through a web identity", role->arn);
    g_autofree char *token = xt_credential_read_file(token_file, error);

    return blame(token ? ask_sts(aws, caller, role, NULL, token, source, error) : NULL, source, error);
}

static gboolean read_to_end(const XtHttpCaller *caller, int fd, XtBuffer *out, GError **error)
{
    const gint64 deadline = g_get_monotonic_time() + PROCESS_TIMEOUT_US;
    GPollFD ready = { fd, G_IO_IN };

    while (xt_http_caller_check(caller, error)) {
        gssize got = g_poll(&ready, 1, 100) > 0 ? read(fd, xt_buffer_reserve(out, 4096), 4096) : -1;

        if (got == 0)
            return TRUE;
        out->len += (gsize)MAX(got, 0);
        if (out->len > MAX_ANSWER_BYTES || g_get_monotonic_time() > deadline)
            return xt_fail(error, XT_ERROR_IO, "it writes too much, or does not end");
    }
    return FALSE;
}

/* Neither the command nor its output is quoted, since either may hold a secret. Its standard error is ours. */
static char *output_of(const XtHttpCaller *caller, const char *command, GError **error)
{
    g_auto(XtBuffer) out = { 0 };
    g_auto(GStrv) words = NULL;
    int fd, status = 0;
    gboolean ended;
    GPid child;

    if (!g_shell_parse_argv(command, NULL, &words, NULL))
        return xt_fail(error, XT_ERROR_USAGE, "a quotation mark in it is not closed"), NULL;
    if (!g_spawn_async_with_pipes(NULL, words, NULL, G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD, NULL, NULL,
                                  &child, NULL, &fd, NULL, error))
        return NULL;
    if (!(ended = read_to_end(caller, fd, &out, error)))
        kill(child, SIGKILL);
    close(fd);
    while (waitpid(child, &status, 0) < 0 && errno == EINTR)
        continue;
    if (ended && status != 0)
        xt_fail(error, XT_ERROR_IO, "it ended with %s %d", WIFEXITED(status) ? "status" : "signal",
                WIFEXITED(status) ? WEXITSTATUS(status) : WTERMSIG(status));
    return ended && status == 0 ? xt_buffer_steal_text(&out) : NULL;
}

XtCredential *xt_aws_run_process(const XtHttpCaller *caller, const char *profile, const char *command, GError **error)
{
    g_autofree char *source = g_strdup_printf("the credential_process of the profile \"%s\"", profile);

    return blame(from_json(source, output_of(caller, command, error), error), source, error);
}

gboolean xt_aws_has_container_role(void)
{
    return xt_aws_env("AWS_CONTAINER_CREDENTIALS_RELATIVE_URI") || xt_aws_env("AWS_CONTAINER_CREDENTIALS_FULL_URI");
}

/* Without TLS, the agent's token goes only to this machine or to the agents of ECS and EKS. */
static gboolean is_safe_agent(const char *url)
{
    static const char *const agents[] = { "localhost", "::1", "169.254.170.2", "169.254.170.23", "fd00:ec2::23", NULL };
    g_autoptr(GUri) uri = g_uri_parse(url, G_URI_FLAGS_ENCODED, NULL);
    const char *host = uri ? g_uri_get_host(uri) : NULL;

    return host && (g_str_has_prefix(url, "https://") || g_strv_contains(agents, host) ||
                    (g_hostname_is_ip_address(host) && g_str_has_prefix(host, "127.")));
}

static char *ask_container_agent(XtAws *aws, const XtHttpCaller *caller, GError **error)
{
    const char *relative = xt_aws_env("AWS_CONTAINER_CREDENTIALS_RELATIVE_URI");
    const char *token_file = xt_aws_env("AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE");
    g_autofree char *url = g_strconcat(relative ? CONTAINER_AGENT : "",
                                       relative ? relative : xt_aws_env("AWS_CONTAINER_CREDENTIALS_FULL_URI"), NULL);
    g_autofree char *token = g_strdup(token_file ? NULL : xt_aws_env("AWS_CONTAINER_AUTHORIZATION_TOKEN"));
    g_auto(XtHttpRequest) request = xt_http_nearby_request("GET", url);

    if (!is_safe_agent(url)) {
        xt_fail(error, XT_ERROR_USAGE, "AWS_CONTAINER_CREDENTIALS_FULL_URI must use https, or a loopback address");
        return NULL;
    }
    if (token_file && !(token = xt_credential_read_file(token_file, error)))
        return NULL;
    xt_http_set_header(&request, "authorization", token);
    return xt_http_fetch(aws->http, caller, &request, error);
}

XtCredential *xt_aws_container_role(XtAws *aws, const XtHttpCaller *caller, GError **error)
{
    const char *source = "the container's role";

    return blame(from_json(source, ask_container_agent(aws, caller, error), error), source, error);
}

static char *read_instance(XtAws *aws, const XtHttpCaller *caller, const char *base, const char *token,
                           const char *role, GError **error)
{
    g_auto(XtHttpRequest) request = xt_http_nearby_request("GET", base);

    xt_http_add_path(&request, "latest/meta-data/iam/security-credentials/", "/");
    xt_http_add_path(&request, role, "+=,@");
    xt_http_set_header(&request, "x-aws-ec2-metadata-token", token);
    request.secret = token;
    return xt_http_fetch(aws->http, caller, &request, error);
}

static char *ask_instance(XtAws *aws, const XtHttpCaller *caller, GError **error)
{
    const char *disabled = xt_aws_env("AWS_EC2_METADATA_DISABLED");
    const char *custom = xt_aws_env("AWS_EC2_METADATA_SERVICE_ENDPOINT");
    const char *base = custom ? custom : xt_aws_profile_setting(aws, "ec2_metadata_service_endpoint");
    g_auto(XtHttpRequest) request = xt_http_nearby_request("PUT", base = base ? base : INSTANCE_SERVICE);
    g_auto(XtHttpReply) session = { 0 };
    g_autofree char *role = NULL;
    const char *token;

    if (disabled && g_ascii_strcasecmp(disabled, "true") == 0) {
        xt_fail(error, XT_ERROR_IO, "AWS_EC2_METADATA_DISABLED is set");
        return NULL;
    }
    xt_http_add_path(&request, "latest/api/token", "/");
    xt_http_set_header(&request, "x-aws-ec2-metadata-token-ttl-seconds", "300");
    /* Away from EC2, no one answers. */
    request.attempts = 2;
    request.timeout_ms = 1000;
    if (!xt_http_send(aws->http, caller, &request, &session, error))
        return NULL;
    token = xt_http_succeeded(&session) ? xt_buffer_text(&session.body) : NULL; /* version 1 has no sessions */
    if (!(role = read_instance(aws, caller, base, token, "", error)))
        return NULL;
    role[strcspn(role, "\r\n")] = '\0';
    return read_instance(aws, caller, base, token, role, error);
}

XtCredential *xt_aws_instance_role(XtAws *aws, const XtHttpCaller *caller, GError **error)
{
    const char *source = "the instance's role";

    return blame(from_json(source, ask_instance(aws, caller, error), error), source, error);
}
