#include "xt-json-lines.h"

#include "xt-escape.h"
#include "xt-json-reader.h"
#include "xt-json-writer.h"
#include "xt-utf8.h"

#define WAITING_BYTES ((gsize)64 << 10)
#define WAITING_TIME (100 * G_TIME_SPAN_MILLISECOND)
#define LINE_WIDTH 100
#define INDENT 2

/* JSON has escaped the ASCII controls but for DEL. What else a terminal fears can only stand inside a string. */
static void put_harmless(XtBuffer *out, XtView json)
{
    gsize copied = 0;

    for (gsize at = 0, len; at < json.len; at += MAX(len, 1)) {
        gunichar character;

        len = json.data[at] < 0x7f ? 0 : xt_utf8_decode(xt_view_slice(json, at, json.len - at), &character);
        if (len == 0 || !xt_escape_steers_terminal(character))
            continue;
        xt_buffer_put(out, json.data + copied, at - copied);
        xt_buffer_printf(out, "\\u%04x", character);
        copied = at + len;
    }
    xt_buffer_put(out, json.data + copied, json.len - copied);
}

/* What fits on a line stays on one, and so does a list of numbers. */
static void put_indented(XtBuffer *out, XtView json, int indent)
{
    gboolean is_object = xt_view_has_prefix(json, "{");
    gboolean is_nested = xt_view_has_prefix(json, "[") && json.len > 1 && strchr("{[\"", json.text[1]);
    g_auto(XtJsonReader) reader = { 0 };
    const char *separator = "";
    XtView key;

    if (json.len + (gsize)indent <= LINE_WIDTH || !(is_object || is_nested)) {
        xt_buffer_put_view(out, json);
        return;
    }
    xt_json_reader_start(&reader, json, XT_JSON_STRICT);
    (is_object ? xt_json_enter_object : xt_json_enter_array)(&reader);
    xt_buffer_put_byte(out, json.data[0]);
    for (; is_object ? xt_json_next_key(&reader, &key) : xt_json_next_element(&reader); separator = ",") {
        xt_buffer_printf(out, "%s\n%*s", separator, indent + INDENT, "");
        if (is_object) {
            xt_json_quote(out, key);
            xt_buffer_put_text(out, ": ");
        }
        put_indented(out, xt_json_read_raw(&reader), indent + INDENT);
    }
    xt_buffer_printf(out, "\n%*s%c", indent, "", is_object ? '}' : ']');
}

static void flush(XtJsonLines *lines)
{
    xt_console_write(lines->console, xt_buffer_view(&lines->waiting));
    lines->waiting.len = 0;
    lines->due = g_get_monotonic_time() + WAITING_TIME;
}

void xt_json_lines_add(XtJsonLines *lines, XtView json)
{
    g_auto(XtBuffer) indented = { 0 };

    if (lines->indents) {
        put_indented(&indented, json, 0);
        json = xt_buffer_view(&indented);
    }
    put_harmless(&lines->waiting, json);
    xt_buffer_put_byte(&lines->waiting, '\n');
    if (lines->waiting.len >= WAITING_BYTES || g_get_monotonic_time() >= lines->due)
        flush(lines);
}

void xt_json_lines_clear(XtJsonLines *lines)
{
    flush(lines);
    xt_buffer_clear(&lines->waiting);
}

void xt_json_lines_print_run(XtConsole *console, const char *key, const char *outcome, const char *error,
                             const GPtrArray *tables)
{
    g_auto(XtJsonLines) lines = { console };
    g_auto(XtBuffer) out = { 0 };
    XtJsonWriter json = xt_json_writer(&out);

    xt_json_begin_object(&json);
    xt_json_member_string(&json, key, outcome);
    xt_json_member_string(&json, "error", error);
    xt_json_member_array(&json, "tables");
    for (guint i = 0; i < tables->len; i++)
        if (tables->pdata[i])
            xt_json_write_raw(&json, xt_view_of(tables->pdata[i]));
    xt_json_end_array(&json);
    xt_json_end_object(&json);
    xt_json_lines_add(&lines, xt_buffer_view(&out));
}
