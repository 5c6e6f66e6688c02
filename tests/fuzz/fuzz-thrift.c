/* Both protocols: a compact struct is skipped, and a binary message is read, written and read again. */
#include "xt-fuzz.h"
#include "xt-thrift-binary.h"
#include "xt-thrift.h"

static gboolean skip_compact(XtView input, gsize *len)
{
    XtThriftReader reader = { .cursor = xt_cursor(input) };
    g_autoptr(GError) error = NULL;

    xt_thrift_skip(&reader, XT_THRIFT_STRUCT);
    *len = reader.cursor.pos;
    return passed(xt_thrift_check(&reader, "it", &error), &error);
}

static gboolean read_bytes(gpointer cursor, guint8 *out, gsize len, GError **error)
{
    XtView bytes;

    if (!xt_cursor_take(cursor, len, &bytes, error))
        return FALSE;
    memcpy(out, bytes.data, len);
    return TRUE;
}

static void check_binary(XtView input)
{
    XtCursor cursor = xt_cursor(input);
    g_autoptr(GError) error = NULL;
    g_autoptr(XtWire) holder = xt_wire_new();
    g_auto(XtBuffer) out = { 0 };
    XtWireHeader header;
    g_autoptr(XtWire) body = xt_wire_read_message(read_bytes, &cursor, &header, &error);
    const gsize start = 12; /* of the body, after the version, an empty method and the sequence number */

    if (!passed(body, &error))
        return;
    xt_wire_write_message(&out, header, "", xt_wire_put_copy(holder, 1, body));
    require(out.len <= cursor.pos);
    require(memcmp(out.data + start, input.data + cursor.pos - (out.len - start), out.len - start) == 0);
}

void xt_fuzz_run(XtView input)
{
    gsize len, shorter;

    if (skip_compact(input, &len))
        require(!skip_compact(xt_view_slice(input, 0, len - 1), &shorter));
    check_binary(input);
}
