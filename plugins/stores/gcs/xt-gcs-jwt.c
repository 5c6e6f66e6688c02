/* All that knows libcrypto. */
#include <openssl/err.h>
#include <openssl/evp.h>
#include <openssl/pem.h>

#include "xt-gcs-identity.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(BIO, BIO_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(EVP_PKEY, EVP_PKEY_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(EVP_MD_CTX, EVP_MD_CTX_free)

static gboolean sign(XtView message, const char *pem, XtBuffer *signature)
{
    static char no_password[] = ""; /* without one, libcrypto would ask on the terminal */
    g_autoptr(BIO) input = BIO_new_mem_buf(pem, -1);
    g_autoptr(EVP_PKEY) key = input ? PEM_read_bio_PrivateKey(input, NULL, NULL, no_password) : NULL;
    g_autoptr(EVP_MD_CTX) context = EVP_MD_CTX_new();

    if (!key || !context || EVP_PKEY_base_id(key) != EVP_PKEY_RSA)
        return FALSE;
    xt_buffer_reserve(signature, (gsize)EVP_PKEY_size(key));
    signature->len = (gsize)EVP_PKEY_size(key);
    return EVP_DigestSignInit(context, NULL, EVP_sha256(), NULL, key) == 1 &&
           EVP_DigestSign(context, signature->data, &signature->len, message.data, message.len) == 1;
}

char *xt_gcs_sign_jwt(XtView claims, const char *pem, const char *key_id, GError **error)
{
    g_auto(XtBuffer) header = { 0 }, jwt = { 0 }, signature = { 0 };
    XtJsonWriter json = xt_json_writer(&header);

    xt_json_begin_object(&json);
    xt_json_member_string(&json, "alg", "RS256");
    xt_json_member_string(&json, "typ", "JWT");
    if (key_id)
        xt_json_member_string(&json, "kid", key_id);
    xt_json_end_object(&json);
    xt_http_put_base64url(&jwt, xt_buffer_view(&header));
    xt_buffer_put_byte(&jwt, '.');
    xt_http_put_base64url(&jwt, claims);
    if (!sign(xt_buffer_view(&jwt), pem, &signature)) {
        ERR_clear_error(); /* libcurl looks at the same queue */
        xt_fail(error, XT_ERROR_USAGE, "its private_key is not an RSA key in PEM form; download the key again");
        return NULL;
    }
    xt_buffer_put_byte(&jwt, '.');
    xt_http_put_base64url(&jwt, xt_buffer_view(&signature));
    return xt_buffer_steal_text(&jwt);
}
