#include "xt-buffer.h"

void xt_buffer_grow(XtBuffer *buffer, gsize extra)
{
    g_assert(extra < G_MAXSIZE / 4 && buffer->len < G_MAXSIZE / 4);
    buffer->capacity = MAX(MAX(buffer->len + extra + 1, buffer->capacity * 2), 64);
    buffer->data = g_realloc(buffer->data, buffer->capacity);
}

void xt_buffer_printf(XtBuffer *buffer, const char *format, ...)
{
    g_autofree char *text = NULL;
    va_list args;

    va_start(args, format);
    text = g_strdup_vprintf(format, args);
    va_end(args);
    xt_buffer_put_text(buffer, text);
}

GBytes *xt_buffer_steal_bytes(XtBuffer *buffer)
{
    gsize len = buffer->len;

    return g_bytes_new_take(xt_buffer_steal_text(buffer), len);
}

char *xt_buffer_steal_text(XtBuffer *buffer)
{
    char *text = (char *)xt_buffer_text(buffer);

    *buffer = (XtBuffer){ 0 };
    return text;
}

void xt_buffer_clear(XtBuffer *buffer)
{
    g_free(buffer->data);
    *buffer = (XtBuffer){ 0 };
}
