/* Put Blob and block uploads. No request discards blocks, so none is sent before the file is whole. Those of a failed
 * upload go with the next write of that name, or after a week. */
#include "xt-azure.h"
#include "xt-random.h"

#define BLOCK_BYTES ((gsize)8 << 20)

static void set_content(XtHttpRequest *request, XtView bytes)
{
    g_autofree char *md5 = xt_remote_checksum(G_CHECKSUM_MD5, bytes);

    request->body = bytes;
    xt_http_set_header(request, "content-md5", md5);
}

static gboolean publish(const XtRemoteCall *call, XtHttpRequest *request, XtWriteMode mode, XtHttpReply *reply,
                        GError **error)
{
    request->once = TRUE;
    xt_http_set_header(request, "if-none-match", mode == XT_WRITE_CREATE ? "*" : NULL);
    return xt_azure_check_key(call, error) && xt_remote_send(call, request, reply, error);
}

gboolean xt_azure_put(const XtRemoteCall *call, XtView bytes, XtWriteMode mode, GError **error)
{
    g_auto(XtHttpRequest) request = xt_azure_request(call, "PUT", call->key);
    g_auto(XtHttpReply) reply = { 0 };

    xt_http_set_header(&request, "x-ms-blob-type", "BlockBlob");
    set_content(&request, bytes);
    return publish(call, &request, mode, &reply, error);
}

/* Blocks belong to a blob's name and not to an upload, so those of each upload get ids of their own. */
static gboolean put_blocks(const XtRemoteCall *call, XtView bytes, XtBuffer *list, GError **error)
{
    g_autofree char *upload = xt_random_uuid();

    for (gsize done = 0; done < bytes.len; done += BLOCK_BYTES) {
        g_auto(XtHttpRequest) request = xt_azure_request(call, "PUT", call->key);
        g_autofree char *name = g_strdup_printf("%s%012zu", upload, done / BLOCK_BYTES); /* all equally long */
        g_autofree char *id = g_base64_encode((const guint8 *)name, strlen(name));
        g_auto(XtHttpReply) reply = { 0 };

        xt_http_add_query(&request, "comp", "block");
        xt_http_add_query(&request, "blockid", id);
        set_content(&request, xt_view_slice(bytes, done, MIN(BLOCK_BYTES, bytes.len - done)));
        if (!xt_remote_send(call, &request, &reply, error))
            return FALSE;
        xt_buffer_printf(list, "<Latest>%s</Latest>", id);
    }
    return TRUE;
}

gboolean xt_azure_complete_upload(const XtRemoteCall *call, gpointer spool, XtWriteMode mode, GError **error)
{
    g_auto(XtHttpRequest) request = xt_azure_request(call, "PUT", call->key);
    g_auto(XtHttpReply) reply = { 0 };
    g_auto(XtBuffer) list = { 0 };
    g_autoptr(GError) failure = NULL;

    xt_buffer_put_text(&list, "<?xml version=\"1.0\" encoding=\"utf-8\"?><BlockList>");
    if (!put_blocks(call, xt_remote_spooled(spool), &list, error))
        return FALSE;
    xt_buffer_put_text(&list, "</BlockList>");
    xt_http_add_query(&request, "comp", "blocklist");
    xt_http_set_header(&request, "content-type", "application/xml");
    set_content(&request, xt_buffer_view(&list));
    if (publish(call, &request, mode, &reply, &failure))
        return TRUE;
    /* Whoever wrote the blob first has discarded our blocks. */
    if (mode == XT_WRITE_REPLACE || reply.in_doubt || g_strcmp0(reply.code, "InvalidBlockList") != 0 ||
        xt_remote_check_absent(call, error))
        g_propagate_error(error, g_steal_pointer(&failure));
    return FALSE;
}
