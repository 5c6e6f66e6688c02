/* xt-service.h: a catalog that takes and gives JSON over HTTP. */
#pragma once
#include "xt-aws.h"
#include "xt-catalog.h"
#include "xt-json-tree.h"

/* Start from zeros, and do not move it. */
typedef struct {
    XtHttp *http;
    XtHttpCaller caller;
    XtHttpService policy; /* the plugin may change it after xt_service_init() */
    /* What a reply other than 2xx means, unless its outcome is in doubt. */
    XtError (*classify)(const XtHttpReply *reply);
    XtAws *aws; /* NULL unless requests are signed */
    const char *signing_name, *region;
} XtService;

/* With @aws, which is nullable, requests get a signature for @signing_name. What it lacks comes from the catalog's
 * other properties, then from those of the S3 store, and then from the environment. */
XT_CHECKED gboolean xt_service_init(XtService *service, const XtCatalog *catalog, XtAwsOptions *aws,
                                    const char *signing_name, GError **error);
void xt_service_clear(XtService *service);

/* @body is nullable. @status: (out) (optional): 0 if no reply came.
 * Returns: (transfer full): the reply, which is an empty object if it had no body. */
JsonObject *xt_service_call(XtService *service, XtHttpRequest *request, JsonObject *body, guint *status,
                            GError **error);

/* The tokens of one paged listing. Start from `g_auto(XtPages) pages = { 0 };`. */
typedef struct {
    const char *token; /* for the next request; NULL before the first page, and after the last */
    GHashTable *seen;
} XtPages;

/* Takes the token of the next page from the member @name of @reply. One that comes twice is XT_ERROR_CORRUPT. */
XT_CHECKED gboolean xt_pages_turn(XtPages *pages, JsonObject *reply, const char *name, GError **error);
void xt_pages_clear(XtPages *pages);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(XtPages, xt_pages_clear)

/* Copies the members of @object (nullable) that are strings. */
void xt_service_read_texts(GHashTable *out, JsonObject *object);
