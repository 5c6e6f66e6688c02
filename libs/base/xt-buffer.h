/* xt-buffer.h: growing bytes with inline appends. Start from `g_auto(XtBuffer) out = { 0 };`. */
#pragma once
#include "xt-error.h"
#include "xt-view.h"

typedef struct {
    union {
        guint8 *data;
        char *text;
    };
    gsize len; /* may be lowered to drop bytes, or raised over bytes written after xt_buffer_reserve() */
    gsize capacity;
} XtBuffer;

XT_API void xt_buffer_grow(XtBuffer *buffer, gsize extra);
XT_API void xt_buffer_printf(XtBuffer *buffer, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* Both leave the buffer empty. Returns: (transfer full) */
XT_API GBytes *xt_buffer_steal_bytes(XtBuffer *buffer);
XT_API char *xt_buffer_steal_text(XtBuffer *buffer);
/* Frees the memory; the buffer may be used again. */
XT_API void xt_buffer_clear(XtBuffer *buffer);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(XtBuffer, xt_buffer_clear)

/* Returns: room for @extra bytes after the content, never NULL. The length stays as it is. */
static inline guint8 *xt_buffer_reserve(XtBuffer *buffer, gsize extra)
{
    if (G_UNLIKELY(buffer->capacity - buffer->len <= extra))
        xt_buffer_grow(buffer, extra);
    return buffer->data + buffer->len;
}

static inline void xt_buffer_put(XtBuffer *buffer, const void *data, gsize len)
{
    if (len == 0)
        return;
    memcpy(xt_buffer_reserve(buffer, len), data, len);
    buffer->len += len;
}

static inline void xt_buffer_put_view(XtBuffer *buffer, XtView view)
{
    xt_buffer_put(buffer, view.data, view.len);
}

static inline void xt_buffer_put_text(XtBuffer *buffer, const char *text)
{
    xt_buffer_put(buffer, text, strlen(text));
}

static inline void xt_buffer_put_byte(XtBuffer *buffer, guint8 byte)
{
    *xt_buffer_reserve(buffer, 1) = byte;
    buffer->len++;
}

/* The low @width bytes of @value, 1 to 8. */
static inline void xt_buffer_put_le(XtBuffer *buffer, guint64 value, gsize width)
{
    value = GUINT64_TO_LE(value);
    xt_buffer_put(buffer, &value, width);
}

static inline void xt_buffer_put_be(XtBuffer *buffer, guint64 value, gsize width)
{
    value = GUINT64_TO_BE(value);
    xt_buffer_put(buffer, (const guint8 *)&value + sizeof value - width, width);
}

/* Seven bits a byte, lowest first, as in Avro, Thrift and protobuf. */
static inline void xt_buffer_put_varint(XtBuffer *buffer, guint64 value)
{
    guint8 *out = xt_buffer_reserve(buffer, 10);

    for (; value >= 0x80; value >>= 7)
        *out++ = (guint8)(value | 0x80);
    *out++ = (guint8)value;
    buffer->len = (gsize)(out - buffer->data);
}

static inline void xt_buffer_put_zigzag(XtBuffer *buffer, gint64 value)
{
    xt_buffer_put_varint(buffer, ((guint64)value << 1) ^ (value < 0 ? G_MAXUINT64 : 0));
}

/* Valid until the next append. */
static inline XtView xt_buffer_view(const XtBuffer *buffer)
{
    return xt_view(buffer->data, buffer->len);
}

/* The content followed by a NUL that is not counted. Valid until the next append. */
static inline const char *xt_buffer_text(XtBuffer *buffer)
{
    *xt_buffer_reserve(buffer, 1) = '\0';
    return buffer->text;
}
