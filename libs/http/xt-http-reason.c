/* Why a service said no. Some quote the request that they got, so what we sent in secret is taken out. */
#include "xt-escape.h"
#include "xt-http-private.h"
#include "xt-json-tree.h"
#include "xt-xml.h"

#define MAX_REASON_BYTES 400
/* A shorter one would be given away by the gaps that it leaves in ordinary words. */
#define MIN_SECRET_BYTES 4

static void read_xml(XtView body, char **code, char **message)
{
    g_auto(XtArena) arena = { 0 };
    const XtXml *root = xt_xml_parse(&arena, body, NULL), *inner = xt_xml_find(root, "Error");

    *code = g_strdup(xt_xml_text(inner ? inner : root, "Code"));
    *message = g_strdup(xt_xml_text(inner ? inner : root, "Message"));
}

static char *first_string(JsonObject *object, const char *const *names)
{
    const char *text = NULL;

    for (; *names && !text; names++)
        text = xt_json_get_string(object, *names, NULL);
    return g_strdup(text);
}

static void read_json(XtView body, char **code, char **message)
{
    static const char *const codes[] = { "__type", "type",  "exception", "error_code", "code",
                                         "Code",   "error", "status",    NULL };
    static const char *const messages[] = { "message", "Message", "error_description", NULL };
    g_autoptr(JsonObject) root = xt_json_parse_object(body, NULL);
    JsonObject *inner = xt_json_get_object(root, xt_json_get(root, "RemoteException") ? "RemoteException" : "error");
    JsonObject *detail = xt_json_node_object(xt_json_element(xt_json_get_array(inner, "errors"), 0));

    if (!(*code = g_strdup(xt_json_get_string(detail, "reason", NULL))))
        *code = first_string(inner ? inner : root, codes);
    *message = first_string(inner ? inner : root, messages);
}

static void hide(GString *text, const char *secret)
{
    g_auto(XtBuffer) escaped = { 0 };

    if (!secret || strlen(secret) < MIN_SECRET_BYTES)
        return;
    xt_escape_uri_component(&escaped, xt_view_of(secret), "");
    g_string_replace(text, secret, "***", 0);
    g_string_replace(text, xt_buffer_text(&escaped), "***", 0);
}

void xt_http_explain(const XtHttpRequest *request, XtHttpReply *reply)
{
    const char *authorization = xt_http_header(request, "authorization");
    const char *coded = xt_http_reply_header(reply, "x-ms-error-code");
    g_autofree char *code = NULL, *message = NULL;
    g_autoptr(GString) text = g_string_new(NULL);
    XtView body = xt_buffer_view(&reply->body);

    read_xml(body, &code, &message);
    if (!code && !message)
        read_json(body, &code, &message);
    /* Google refuses a download in plain words. */
    if (!code && !message && xt_http_reply_header(reply, "x-guploader-uploadid") && body.len > 0 && *body.text != '<')
        message = xt_view_dup(body);
    if (!code)
        code = g_strdup(coded ? coded : "");
    reply->code = g_strdup(strchr(code, '#') ? strchr(code, '#') + 1 : code);
    g_string_printf(text, "%u%s%s%s%s", reply->status, *reply->code ? " " : "", reply->code,
                    message && *message ? ": " : "", message ? message : "");
    hide(text, request->secret);
    hide(text, request->second_secret);
    hide(text, authorization && strchr(authorization, ' ') ? strchr(authorization, ' ') + 1 : authorization);
    if (reply->credential) {
        hide(text, reply->credential->token);
        hide(text, reply->credential->secret);
    }
    g_string_truncate(text, MIN(strcspn(text->str, "\r\n"), MAX_REASON_BYTES));
    if (g_str_has_suffix(text->str, "."))
        g_string_truncate(text, text->len - 1);
    reply->reason = g_utf8_make_valid(text->str, -1);
}
