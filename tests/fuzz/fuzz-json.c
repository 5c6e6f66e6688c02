/* The pull reader, trees and the stream, which must agree; and the vector loops against the portable ones. */
#include "xt-fuzz.h"
#include "xt-json-scan.h"
#include "xt-json-stream.h"
#include "xt-json-tree.h"
#include "xt-json-unquote.h"
#include "xt-utf8.h"

static void check_scanners(XtView input)
{
    g_autofree guint8 *fast = g_malloc(input.len), *portable = g_malloc(input.len);
    gsize plain = xt_json_scan(input.data, input.len, fast), fast_len, portable_len, read;

    require(plain == xt_json_scan_portable(input.data, input.len, portable));
    require(xt_view_equal(xt_view(fast, plain), xt_view(input.data, plain)));
    read = xt_json_unquote(input.data, input.len, fast, &fast_len);
    /* The vector loop may stop earlier. */
    require(xt_json_unquote_portable(input.data, read, portable, &portable_len) == read);
    require(xt_view_equal(xt_view(fast, fast_len), xt_view(portable, portable_len)));
}

/* Keeps each string in @strings, since all must stay valid. */
static void read_value(XtJsonReader *json, GArray *strings)
{
    XtView text;

    switch (xt_json_peek(json)) {
    case XT_JSON_OBJECT:
        for (xt_json_enter_object(json); xt_json_next_nonnull_key(json, &text); read_value(json, strings))
            g_array_append_val(strings, text);
        break;
    case XT_JSON_ARRAY:
        for (xt_json_enter_array(json); xt_json_next_element(json);)
            read_value(json, strings);
        break;
    case XT_JSON_STRING:
        text = xt_json_read_string(json);
        g_array_append_val(strings, text);
        break;
    default:
        xt_fuzz_touch(xt_json_read_raw(json));
    }
}

static gboolean pull(XtView input)
{
    g_autoptr(GArray) strings = g_array_new(FALSE, FALSE, sizeof(XtView));
    g_auto(XtJsonReader) json = { 0 };
    g_autoptr(GError) error = NULL;

    xt_json_reader_start(&json, input, XT_JSON_STRICT);
    read_value(&json, strings);
    for (guint i = 0; i < strings->len; i++)
        require(xt_utf8_is_valid(g_array_index(strings, XtView, i)));
    return passed(xt_json_reader_finish(&json, &error), &error);
}

/* Asks for the wrong kinds, as a caller does on a document of another shape. */
static void pull_blindly(XtView input)
{
    g_auto(XtJsonReader) json = { 0 };
    g_autoptr(GError) error = NULL;
    XtView key;

    xt_json_reader_start(&json, input, XT_JSON_ALLOW_NON_FINITE);
    for (xt_json_enter_object(&json); xt_json_next_key(&json, &key);) {
        if (key.len % 3 == 0) {
            xt_json_read_int64(&json);
        } else if (key.len % 3 == 1) {
            xt_json_enter_array(&json);
            if (xt_json_next_element(&json))
                xt_json_leave(&json);
        }
    }
    passed(xt_json_reader_finish(&json, &error), &error);
}

static void check_tree(XtView input, gboolean is_valid)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(JsonNode) tree = xt_json_parse(input, &error), again = NULL;
    g_autofree char *first = NULL, *second = NULL;

    if (!xt_error_is(error, XT_ERROR_REFUSED) && !xt_view_has_prefix(input, "\xef"))
        require((tree != NULL) == is_valid);
    if (!passed(tree, &error))
        return;
    first = xt_json_print(tree);
    require((again = xt_json_parse(xt_view_of(first), NULL)));
    second = xt_json_print(again);
    require(strcmp(first, second) == 0);
}

/* Any text reads back from a string within an embedded document. */
static void check_writer(XtView input)
{
    g_auto(XtJsonReader) outer = { 0 }, inner = { 0 };
    g_auto(XtBuffer) out = { 0 };
    XtJsonWriter json = xt_json_writer(&out);
    XtView text;

    xt_json_begin_embedded(&json);
    xt_json_write_view(&json, input);
    xt_json_end_embedded(&json);
    xt_json_reader_start(&outer, xt_buffer_view(&out), XT_JSON_STRICT);
    xt_json_reader_start(&inner, xt_json_read_string(&outer), XT_JSON_STRICT);
    text = xt_json_read_string(&inner);
    require(xt_json_reader_finish(&outer, NULL) && xt_json_reader_finish(&inner, NULL));
    require(xt_view_equal(text, input) == xt_utf8_is_valid(input));
}

void xt_fuzz_run(XtView input)
{
    static const char *const embedded[] = { "stats", "schemaString", NULL };
    g_auto(XtJsonStream) stream = { xt_fuzz_take_json };
    g_autoptr(GError) error = NULL;
    gboolean is_valid = passed(xt_json_validate(input, &error), &error);

    check_scanners(input);
    require(pull(input) == is_valid);
    pull_blindly(input);
    check_tree(input, is_valid);
    check_writer(input);
    require(passed(xt_json_stream_copy(&stream, input, embedded, &error), &error) || !is_valid);
}
