#include "xt-parquet-input.h"

static GBytes *read_bytes(gpointer data, guint64 offset, gsize length, GError **error)
{
    return g_bytes_new_from_bytes(data, (gsize)offset, length);
}

XtParquetInput xt_parquet_input_of_bytes(GBytes *bytes)
{
    return (XtParquetInput){ .size = g_bytes_get_size(bytes), .read = read_bytes, .data = bytes };
}

GBytes *xt_parquet_input_read(const XtParquetInput *input, guint64 offset, gsize length, GError **error)
{
    if (offset <= input->size && length <= input->size - offset) {
        g_autoptr(GBytes) bytes = input->read(input->data, offset, length, error);

        if (!bytes)
            return NULL;
        if (g_bytes_get_size(bytes) == length)
            return g_steal_pointer(&bytes);
    }
    xt_fail(error, XT_ERROR_CORRUPT,
            "the file is cut short: it should have %" G_GUINT64_FORMAT
            " bytes, but lacks the %zu at byte %" G_GUINT64_FORMAT,
            input->size, length, offset);
    return NULL;
}
