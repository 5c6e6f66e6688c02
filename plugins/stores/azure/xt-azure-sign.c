/* Puts a credential on a request. */
#include "xt-azure.h"
#include "xt-escape.h"
#include "xt-remote-settings.h"

/* The first in which a listing can spell every name. */
#define API_VERSION "2021-02-12"

static int by_name(gconstpointer a, gconstpointer b)
{
    const char *first = *(const char *const *)a, *second = *(const char *const *)b;

    return xt_view_compare(xt_view(first, strcspn(first, "=")), xt_view(second, strcspn(second, "=")));
}

/* Our queries have their names in lower case, and each only once. */
static void put_query(XtBuffer *out, const char *query)
{
    g_auto(GStrv) fields = g_strsplit(query, "&", -1);

    qsort(fields, g_strv_length(fields), sizeof *fields, by_name);
    for (char **field = fields; *field; field++) {
        xt_buffer_put_byte(out, '\n');
        xt_escape_decode_lenient(out, xt_view_of(g_strdelimit(*field, "=", ':')));
    }
}

static void put_string_to_sign(XtBuffer *out, XtHttpRequest *request, const char *account)
{
    static const char *const standard[] = {
        "content-md5",   "content-type",        "date",  "if-modified-since", "if-match",
        "if-none-match", "if-unmodified-since", "range",
    };

    xt_buffer_printf(out, "%s\n\n\n", request->method); /* no Content-Encoding or Content-Language */
    if (request->body.len > 0)
        xt_buffer_printf(out, "%zu", request->body.len);
    for (gsize i = 0; i < G_N_ELEMENTS(standard); i++)
        xt_buffer_printf(out, "\n%s", either(xt_http_header(request, standard[i]), ""));
    for (guint i = 0; i < request->headers->len; i++) {
        const XtHttpHeader *header = &g_array_index(request->headers, XtHttpHeader, i);

        if (g_str_has_prefix(header->name, "x-ms-"))
            xt_buffer_printf(out, "\n%s:%s", header->name, header->value);
    }
    xt_buffer_printf(out, "\n/%s%s", account, xt_buffer_text(&request->path));
    put_query(out, xt_buffer_text(&request->query));
}

static char *shared_key_authorization(XtHttpRequest *request, const char *account, const char *key)
{
    guint8 sum[32];
    gsize key_len, sum_len = sizeof sum;
    g_autofree guint8 *key_bytes = g_base64_decode(key, &key_len);
    g_autoptr(GHmac) hmac = g_hmac_new(G_CHECKSUM_SHA256, key_bytes, key_len);
    g_auto(XtBuffer) text = { 0 };
    g_autofree char *signature = NULL;

    put_string_to_sign(&text, request, account);
    g_hmac_update(hmac, text.data, (gssize)text.len);
    g_hmac_get_digest(hmac, sum, &sum_len);
    signature = g_base64_encode(sum, sum_len);
    return g_strdup_printf("SharedKey %s:%s", account, signature);
}

void xt_azure_sign(XtHttpRequest *request, const XtCredential *credential, gpointer container)
{
    const XtAzureContainer *self = container;
    g_autofree char *authorization = NULL;
    g_auto(XtBuffer) date = { 0 };

    xt_http_put_date(&date, g_get_real_time() / G_USEC_PER_SEC);
    xt_http_set_header(request, "x-ms-date", xt_buffer_text(&date));
    xt_http_set_header(request, "x-ms-version", API_VERSION);
    if (self->settings.method == XT_AZURE_SAS)
        xt_buffer_printf(&request->query, "%s%s", request->query.len ? "&" : "", credential->token);
    else if (self->settings.method == XT_AZURE_SHARED_KEY)
        authorization = shared_key_authorization(request, self->address.account, credential->secret);
    else if (credential->token)
        authorization = g_strconcat("Bearer ", credential->token, NULL);
    xt_http_set_header(request, "authorization", authorization);
}
