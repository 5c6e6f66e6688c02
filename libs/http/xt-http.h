/* xt-http.h: an HTTP client for any number of threads, which reuses connections and tries again where that is safe.
 * Its messages name the server, but never a path, a query, a header or a credential. */
#pragma once
#include "xt-buffer.h"
#include "xt-credential.h"

/* Zero or NULL means the default. */
typedef struct {
    const char *ca_file; /* SSL_CERT_FILE or CURL_CA_BUNDLE, else the system's */
    const char *proxy;   /* a URL; https_proxy, http_proxy and no_proxy apply without it */
    const char *proxy_user, *proxy_password;
    guint connect_timeout_ms; /* 10 s */
    guint stall_timeout_ms;   /* 60 s in which no byte moves */
    guint attempts;           /* 10 */
    guint parallel_requests;  /* 64 */
} XtHttpSettings;

/* Overrides @settings, with borrowed text, by the keys that all clients share: ca_file, proxy_url, connect_timeout,
 * timeout, max_retries and parallel_requests. Fails with XT_ERROR_USAGE. */
gboolean xt_http_settings_read(XtHttpSettings *settings, GHashTable *properties, GError **error) XT_CHECKED;

typedef struct XtHttp XtHttp;

XtHttp *xt_http_new(const XtHttpSettings *settings);
guint xt_http_attempts(const XtHttp *http);
void xt_http_free(XtHttp *http);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(XtHttp, xt_http_free)

/* Start from `g_auto(XtHttpReply) reply = { 0 };`. */
typedef struct {
    guint status;
    GHashTable *headers;
    XtBuffer body;
    /* Unless the status is 2xx: the service's own code or "", and "403 AccessDenied: its message", short and free of
     * secrets. The error documents of AWS, Azure, Google, Hadoop, OAuth and Iceberg are understood. */
    char *code, *reason;
    char *redirected_to;      /* the URL that answered, if one redirect led there. It may hold a secret */
    XtCredential *credential; /* the one that was used, if any */
    gboolean in_doubt;        /* some attempt that did not succeed may have taken effect all the same */
} XtHttpReply;

/* Case does not count in @name. Returns: NULL if there is none. */
const char *xt_http_reply_header(const XtHttpReply *reply, const char *name);
void xt_http_reply_clear(XtHttpReply *reply);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(XtHttpReply, xt_http_reply_clear)

static inline gboolean xt_http_succeeded(const XtHttpReply *reply)
{
    return reply->status >= 200 && reply->status < 300;
}

/* What a reply other than 2xx calls for. The last three also say that the request had no effect. */
typedef enum {
    XT_HTTP_USUAL,       /* 408 and 429: later. 401: renew. 500, 502, 503, 504: later, but in doubt. Others: final */
    XT_HTTP_FINAL,       /* the caller gets it */
    XT_HTTP_AGAIN_LATER, /* throttled */
    XT_HTTP_AGAIN_NOW,   /* the service has learnt something, such as the right region */
    XT_HTTP_RENEW,       /* once more, with new credentials */
} XtHttpVerdict;

typedef struct XtHttpRequest XtHttpRequest;

/* What the requests to one service share. Every member may be NULL. */
typedef struct {
    XtCredentials *credentials;
    /* Changes a copy of the request, before each attempt. Without it, the credential's token goes as a bearer token. */
    void (*sign)(XtHttpRequest *request, const XtCredential *credential, gpointer data);
    XtHttpVerdict (*judge)(const XtHttpReply *reply, gpointer data);
    gpointer data;
    /* Learns of an attempt that had no success, so that sign can turn to another server. Without a reply, its status
     * is 0, and it may not even have @connected. */
    void (*failed)(const XtHttpRequest *sent, const XtHttpReply *reply, gboolean connected, gpointer data);
} XtHttpService;

typedef struct {
    char *name; /* in lower case */
    char *value;
} XtHttpHeader;

struct XtHttpRequest {
    const char *method;
    XtBuffer origin;      /* "https://host:port" */
    XtBuffer path, query; /* escaped, and sent as they are; the query has no "?" */
    GArray *headers;      /* of XtHttpHeader, sorted by name */
    XtView body;          /* borrowed */

    /* Optional: */
    const XtHttpService *service;
    const char *secret, *second_secret; /* those in the body or query, to keep out of the reason */
    gsize max_reply;                    /* of a 2xx body; 64 MiB. More is XT_ERROR_CORRUPT */
    guint attempts;                     /* in place of the client's */
    guint timeout_ms;                   /* for the whole of one attempt */
    gboolean once;      /* it must not take effect twice, so it is repeated only while nothing is in doubt */
    gboolean direct;    /* through no proxy, as to a metadata service */
    gboolean negotiate; /* SPNEGO, with the user's Kerberos ticket */
    /* Another origin gets the body, Range and Content-Type, but no other header and nothing of @service or
     * @negotiate. Never leads from https to http. */
    gboolean follow_redirects;
};

/* @url is escaped already, and may have a path and a query: `g_auto(XtHttpRequest) r = xt_http_request("GET", url);` */
XtHttpRequest xt_http_request(const char *method, const char *url);
/* The same for a metadata service or an agent on this machine: through no proxy, and with little patience. */
XtHttpRequest xt_http_nearby_request(const char *method, const char *url);
/* Appends a slash unless the path ends in one, and @text, of which all is escaped but the characters of @keep. */
void xt_http_add_path(XtHttpRequest *request, const char *text, const char *keep);
/* Escapes both. A NULL @value adds nothing. */
void xt_http_add_query(XtHttpRequest *request, const char *name, const char *value);
/* The same for the body of a form. */
void xt_http_add_field(XtBuffer *form, const char *name, const char *value);
/* Replaces any of that name; a NULL @value only removes it. Sending fails if one holds a control character. */
void xt_http_set_header(XtHttpRequest *request, const char *name, const char *value);
const char *xt_http_header(const XtHttpRequest *request, const char *name);
/* "host:port", as the Host header has it. */
XtView xt_http_host(const XtHttpRequest *request);
void xt_http_request_clear(XtHttpRequest *request);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(XtHttpRequest, xt_http_request_clear)

/* Checks a URL from the settings: http or https, a host, and no user or password. @what names the setting in the
 * XT_ERROR_USAGE. Returns: (transfer full): it without a final slash, and with @scheme (nullable) if it had none. */
char *xt_http_endpoint(const char *text, const char *scheme, const char *what, GError **error);
/* "Tue, 15 Nov 1994 08:12:31 GMT", to and from seconds since the epoch. Parsing gives -1 for anything else. */
gint64 xt_http_parse_date(const char *text);
void xt_http_put_date(XtBuffer *out, gint64 seconds);
/* Base64 with "-" and "_", and without padding, as tokens have it. */
void xt_http_put_base64url(XtBuffer *out, XtView bytes);

/* Returns: TRUE with the last reply, whatever its status. Without a reply it fails: with XT_ERROR_OUTCOME_UNKNOWN if
 * the request is @once and in doubt, and else with XT_ERROR_IO or the error of @caller or the credentials. */
gboolean xt_http_send(XtHttp *http, const XtHttpCaller *caller, const XtHttpRequest *request, XtHttpReply *reply,
                      GError **error) XT_CHECKED;
/* The same, but a status other than 2xx is XT_ERROR_IO with the reason. Returns: (transfer full): the body. */
char *xt_http_fetch(XtHttp *http, const XtHttpCaller *caller, const XtHttpRequest *request, GError **error);
/* Waits as xt_http_send() does after @failures failed attempts: a random time, about twice as long with each. */
gboolean xt_http_back_off(const XtHttpCaller *caller, guint failures, GError **error) XT_CHECKED;
