/* Whole files and ranges. An input keeps the end of its file, where footers and indexes are. From its second
 * request on it also reads ahead, since small columns lie side by side. */
#include "xt-number.h"
#include "xt-remote-private.h"

#define TAIL_BYTES ((gsize)64 << 10)
#define AHEAD_BYTES ((gsize)256 << 10)
#define MAX_KEPT_BYTES ((gsize)1 << 20)

static void range_clear(XtRemoteRange *range)
{
    xt_buffer_clear(&range->bytes);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(XtRemoteRange, range_clear)

/* "bytes FIRST-LAST/SIZE" */
static gboolean parse_content_range(const char *text, gint64 *first, gint64 *size)
{
    g_auto(GStrv) words = g_strsplit_set(text ? text : "", " -/", 5);

    return g_strv_length(words) == 4 && xt_number_parse_between(xt_view_of(words[1]), 0, G_MAXINT64, first) &&
           xt_number_parse_between(xt_view_of(words[3]), 0, G_MAXINT64, size);
}

gboolean xt_remote_get_range(const XtRemoteCall *call, XtHttpRequest *request, XtRemoteRange *range, GError **error)
{
    g_autofree char *wanted = range->offset == XT_REMOTE_WHOLE ? NULL
                              : range->offset == XT_REMOTE_TAIL
                                  ? g_strdup_printf("bytes=-%zu", range->len)
                                  : g_strdup_printf("bytes=%" G_GINT64_FORMAT "-%" G_GINT64_FORMAT, range->offset,
                                                    range->offset + (gint64)range->len - 1);
    g_auto(XtHttpReply) reply = { 0 };
    g_autoptr(GError) failure = NULL;
    gint64 first = 0;

    xt_http_set_header(request, "range", wanted);
    request->max_reply = range->len;
    if (!xt_remote_send(call, request, &reply, &failure)) {
        if (reply.status == 416 && range->offset == XT_REMOTE_TAIL) {
            range->size = 0;
            return TRUE;
        }
        if (reply.status == 416)
            return xt_fail(error, XT_ERROR_CORRUPT, "it is shorter than the table's metadata says");
        if (wanted && xt_error_is(failure, XT_ERROR_CORRUPT))
            return xt_remote_fail_reply(call, "has more than the range that was asked for", error);
        g_propagate_error(error, g_steal_pointer(&failure));
        return FALSE;
    }
    if (reply.status != 206 || (reply.body.len == 0 && range->offset == XT_REMOTE_TAIL))
        range->size = (gint64)reply.body.len;
    else if (!parse_content_range(xt_http_reply_header(&reply, "content-range"), &first, &range->size))
        return xt_remote_fail_reply(call, "has no valid Content-Range", error);
    if (first != (range->offset >= 0 ? range->offset : range->size - (gint64)reply.body.len))
        return xt_remote_fail_reply(call, "has another range than was asked for", error);
    range->revision = xt_remote_revision(xt_http_reply_header(&reply, "etag"));
    range->bytes = reply.body;
    reply.body = (XtBuffer){ 0 };
    return TRUE;
}

GBytes *xt_remote_read(gpointer store, XtJob *job, const char *location, gsize limit, GError **error)
{
    const XtRemoteCall call = xt_remote_call(store, job, location, "read it");
    g_auto(XtRemoteRange) range = { XT_REMOTE_WHOLE, limit, .size = -1 };

    return call.remote->ops->get(&call, &range, error) ? xt_buffer_steal_bytes(&range.bytes) : NULL;
}

typedef struct {
    XtRemoteCall call;
    char *location;
    gint64 size;

    GMutex lock; /* of the rest */
    guint64 revision;
    gboolean has_read;
    XtBuffer tail, ahead;
    guint64 ahead_offset;
} Input;

void xt_remote_close_input(gpointer data)
{
    Input *input = data;

    xt_buffer_clear(&input->tail);
    xt_buffer_clear(&input->ahead);
    g_mutex_clear(&input->lock);
    g_free(input->location);
    g_free(input);
}

/* Where it can, the request for the size brings the tail too. */
static gboolean find_size(Input *input, GError **error)
{
    const XtRemoteOps *ops = input->call.remote->ops;
    XtRemoteRange range = { XT_REMOTE_TAIL, TAIL_BYTES, .size = -1 };
    XtEntry entry = { 0 };
    gboolean found;

    if (!ops->has_tails) {
        found = ops->stat(&input->call, &entry, error);
        input->size = entry.size;
        return found && (!entry.is_folder || xt_fail(error, XT_ERROR_IO, "it is not a regular file"));
    }
    found = ops->get(&input->call, &range, error);
    input->size = range.size;
    input->revision = range.revision;
    input->tail = range.bytes;
    input->has_read = TRUE;
    return found;
}

gpointer xt_remote_open_input(gpointer store, XtJob *job, const char *location, gint64 *size, GError **error)
{
    Input *input = g_new0(Input, 1);

    input->location = g_strdup(location);
    input->call = xt_remote_call(store, job, input->location, "read it");
    input->size = *size;
    g_mutex_init(&input->lock);
    if (*size <= 0 && !find_size(input, error)) {
        xt_remote_close_input(input);
        return NULL;
    }
    *size = input->size;
    return input;
}

/* Copies what is kept of the range. @len: (inout): how much of its start is still wanted. Returns: how much to fetch.
 */
static gsize copy_kept(Input *input, guint64 offset, guint8 *into, gsize *len)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&input->lock);
    const guint64 tail_start = (guint64)input->size - input->tail.len;
    const gsize before = offset < tail_start ? MIN(*len, tail_start - offset) : 0;

    if (before < *len)
        memcpy(into + before, input->tail.data + (offset + before - tail_start), *len - before);
    if ((*len = before) == 0)
        return 0;
    if (offset >= input->ahead_offset && offset + before <= input->ahead_offset + input->ahead.len) {
        memcpy(into, input->ahead.data + (offset - input->ahead_offset), before);
        return 0;
    }
    return input->has_read ? MAX(before, MIN(AHEAD_BYTES, tail_start - offset)) : before;
}

static gboolean take_range(Input *input, XtRemoteRange *range, guint8 *into, gsize len, GError **error)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&input->lock);
    const gboolean is_tail = input->tail.len == 0 && range->offset + (gint64)range->len == input->size;

    if (range->revision && input->revision && range->revision != input->revision)
        return xt_fail(error, XT_ERROR_IO, "it changed while being read");
    if (range->size >= 0 && range->size != input->size)
        return xt_fail(error, XT_ERROR_CORRUPT,
                       "it has %" G_GINT64_FORMAT " bytes, but the table's metadata says %" G_GINT64_FORMAT,
                       range->size, input->size);
    if (range->bytes.len != range->len)
        return xt_fail(error, XT_ERROR_CORRUPT, "it is shorter than the table's metadata says");
    input->revision = range->revision;
    input->has_read = TRUE;
    memcpy(into, range->bytes.data, len);
    if (range->len <= MAX_KEPT_BYTES && (is_tail || range->len > len)) {
        XtBuffer *kept = is_tail ? &input->tail : &input->ahead, old = *kept;

        *kept = range->bytes;
        range->bytes = old;
        if (!is_tail)
            input->ahead_offset = (guint64)range->offset;
    }
    return TRUE;
}

gboolean xt_remote_read_input(gpointer data, guint64 offset, guint8 *into, gsize len, GError **error)
{
    Input *input = data;
    g_auto(XtRemoteRange) range = { (gint64)offset, copy_kept(input, offset, into, &len), .size = -1 };

    return range.len == 0 ||
           (input->call.remote->ops->get(&input->call, &range, error) && take_range(input, &range, into, len, error));
}
