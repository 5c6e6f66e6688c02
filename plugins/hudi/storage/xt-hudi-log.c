#include "xt-hudi-log.h"
#include "xt-cursor.h"
#include "xt-limits.h"

#define MAGIC "#HUDI#"
#define MAGIC_SIZE 6
#define PREFIX_SIZE (MAGIC_SIZE + 8) /* the magic, and the count of the bytes that follow it */
#define SMALLEST_BODY (4 + 4 + 4 + 8 + 4 + 8)
#define LOG_VERSION 1
#define WINDOW_SIZE ((gsize)64 << 10)

struct XtHudiLog {
    char *location;
    XtInput *input;
    guint64 size;
    guint64 next; /* where the next block starts */
    GBytes *window;
    guint64 window_offset;
    XtArena headers;
};

XtHudiLog *xt_hudi_log_open(XtJob *job, const char *location, gint64 size, GError **error)
{
    XtInput *input = xt_input_open(job, location, size, error);
    XtHudiLog *log;

    if (!input)
        return NULL;
    log = g_new0(XtHudiLog, 1);
    log->location = g_strdup(location);
    log->input = input;
    log->size = xt_input_size(input);
    return log;
}

void xt_hudi_log_free(XtHudiLog *log)
{
    if (!log)
        return;
    g_clear_pointer(&log->window, g_bytes_unref);
    xt_arena_clear(&log->headers);
    xt_input_free(log->input);
    g_free(log->location);
    g_free(log);
}

XtInput *xt_hudi_log_input(XtHudiLog *log)
{
    return log->input;
}

static gboolean in_window(const XtHudiLog *log, guint64 offset, guint64 len)
{
    return log->window && offset >= log->window_offset &&
           offset + len <= log->window_offset + g_bytes_get_size(log->window);
}

/* The range lies within the file. @out is valid until the next call. */
static gboolean peek(XtHudiLog *log, guint64 offset, gsize len, XtView *out, GError **error)
{
    if (!in_window(log, offset, len)) {
        g_clear_pointer(&log->window, g_bytes_unref);
        log->window_offset = offset;
        log->window = xt_input_read(log->input, offset, MIN(MAX(len, WINDOW_SIZE), log->size - offset), error);
        if (!log->window)
            return FALSE;
    }
    *out = xt_view_slice(xt_view_of_bytes(log->window), offset - log->window_offset, len);
    return TRUE;
}

/* Sets @end to the end of the block at @offset, or to 0 if it is not whole by Hudi's test: its two sizes agree, and
 * the file's end or another block follows. */
static gboolean find_end(XtHudiLog *log, guint64 offset, guint64 *end, GError **error)
{
    guint64 left = log->size - offset, body;
    XtView bytes;

    *end = 0;
    if (left < PREFIX_SIZE)
        return TRUE;
    if (!peek(log, offset, PREFIX_SIZE, &bytes, error))
        return FALSE;
    body = xt_load_be(bytes.data + MAGIC_SIZE, 8);
    if (!xt_view_has_prefix(bytes, MAGIC) || body < SMALLEST_BODY || body > left - PREFIX_SIZE)
        return TRUE;
    left -= PREFIX_SIZE + body;
    if (!peek(log, offset + PREFIX_SIZE + body - 8, 8 + MIN(left, MAGIC_SIZE), &bytes, error))
        return FALSE;
    if (xt_load_be(bytes.data, 8) == body + MAGIC_SIZE &&
        (left < MAGIC_SIZE || memcmp(bytes.data + 8, MAGIC, MAGIC_SIZE) == 0))
        *end = offset + PREFIX_SIZE + body;
    return TRUE;
}

static gboolean skip_damage(XtHudiLog *log, GError **error)
{
    guint64 offset = log->next + 1;

    while (log->size - offset >= MAGIC_SIZE) {
        const guint8 *found;
        XtView bytes;

        if (!peek(log, offset, MAGIC_SIZE, &bytes, error))
            return FALSE;
        bytes.len = log->window_offset + g_bytes_get_size(log->window) - offset;
        if ((found = memmem(bytes.data, bytes.len, MAGIC, MAGIC_SIZE))) {
            log->next = offset + (guint64)(found - bytes.data);
            return TRUE;
        }
        offset += bytes.len - MAGIC_SIZE + 1;
    }
    log->next = log->size;
    return TRUE;
}

typedef struct {
    XtHudiLog *log;
    guint64 at, end;
} Body;

static gboolean take(Body *body, guint64 len, XtView *out, GError **error)
{
    if (len > body->end - body->at || len > XT_MAX_BLOCK_BYTES)
        return xt_fail(error, XT_ERROR_CORRUPT, "%s: the value at byte %" G_GUINT64_FORMAT " runs past its block",
                       body->log->location, body->at);
    body->at += len;
    return peek(body->log, body->at - len, len, out, error);
}

static gboolean take_number(Body *body, gsize width, guint64 *out, GError **error)
{
    XtView bytes = { 0 };

    if (!take(body, width, &bytes, error))
        return FALSE;
    *out = xt_load_be(bytes.data, width);
    return TRUE;
}

static gboolean read_header(Body *body, XtHudiBlock *block, GError **error)
{
    guint64 count;

    if (!take_number(body, 4, &count, error))
        return FALSE;
    for (guint64 i = 0; i < count; i++) {
        guint64 key, len;
        XtView text = { 0 };

        if (!take_number(body, 4, &key, error) || !take_number(body, 4, &len, error) || !take(body, len, &text, error))
            return FALSE;
        if (key < XT_HUDI_HEADER_COUNT && !block->header[key].data)
            block->header[key] = xt_arena_copy(&body->log->headers, text);
    }
    return TRUE;
}

static gboolean read_body(Body *body, XtHudiBlock *block, GError **error)
{
    guint64 version, type;

    if (!take_number(body, 4, &version, error) || !take_number(body, 4, &type, error))
        return FALSE;
    if (version != LOG_VERSION || type >= XT_HUDI_BLOCK_END)
        return xt_fail(error, XT_ERROR_REFUSED,
                       "%s: the block at byte %" G_GUINT64_FORMAT " has the unknown version %u or type %u",
                       body->log->location, block->offset, (guint)version, (guint)type);
    block->type = (XtHudiBlockType)type;
    if (!read_header(body, block, error) || !take_number(body, 8, &block->content_size, error))
        return FALSE;
    block->content_offset = body->at;
    if (block->content_size > body->end - body->at)
        return xt_fail(error, XT_ERROR_CORRUPT, "%s: the content at byte %" G_GUINT64_FORMAT " runs past its block",
                       body->log->location, body->at);
    return TRUE;
}

gboolean xt_hudi_log_next(XtHudiLog *log, XtHudiBlock *block, GError **error)
{
    Body body = { .log = log, .at = log->next + PREFIX_SIZE };

    xt_arena_clear(&log->headers);
    *block = (XtHudiBlock){ .type = XT_HUDI_BLOCK_END, .offset = log->next };
    if (log->next == log->size)
        return TRUE;
    if (!find_end(log, log->next, &body.end, error))
        return FALSE;
    if (body.end == 0) {
        block->type = XT_HUDI_BLOCK_CORRUPT;
        return skip_damage(log, error);
    }
    log->next = body.end;
    return read_body(&body, block, error);
}

GBytes *xt_hudi_log_content(XtHudiLog *log, const XtHudiBlock *block, GError **error)
{
    if (block->content_size > XT_MAX_DOCUMENT_BYTES) {
        xt_fail(error, XT_ERROR_CORRUPT, "%s: the block at byte %" G_GUINT64_FORMAT " " XT_PAST_DOCUMENT, log->location,
                block->offset);
        return NULL;
    }
    if (in_window(log, block->content_offset, block->content_size))
        return g_bytes_new_from_bytes(log->window, block->content_offset - log->window_offset, block->content_size);
    return xt_input_read(log->input, block->content_offset, block->content_size, error);
}

static guint64 body_size(const XtHudiBlock *block, guint64 content_size)
{
    guint64 size = SMALLEST_BODY + content_size;

    for (guint key = 0; key < XT_HUDI_HEADER_COUNT; key++)
        size += block->header[key].data ? 8 + block->header[key].len : 0;
    return size;
}

void xt_hudi_log_put_head(XtBuffer *out, const XtHudiBlock *block, guint64 content_size)
{
    guint count = 0;

    for (guint key = 0; key < XT_HUDI_HEADER_COUNT; key++)
        count += block->header[key].data != NULL;
    xt_buffer_put_text(out, MAGIC);
    xt_buffer_put_be(out, body_size(block, content_size), 8);
    xt_buffer_put_be(out, LOG_VERSION, 4);
    xt_buffer_put_be(out, block->type, 4);
    xt_buffer_put_be(out, count, 4);
    for (guint key = 0; key < XT_HUDI_HEADER_COUNT; key++) {
        if (!block->header[key].data)
            continue;
        xt_buffer_put_be(out, key, 4);
        xt_buffer_put_be(out, block->header[key].len, 4);
        xt_buffer_put_view(out, block->header[key]);
    }
    xt_buffer_put_be(out, content_size, 8);
}

void xt_hudi_log_put_tail(XtBuffer *out, const XtHudiBlock *block, guint64 content_size)
{
    xt_buffer_put_be(out, 0, 4); /* an empty footer */
    xt_buffer_put_be(out, body_size(block, content_size) + MAGIC_SIZE, 8);
}
