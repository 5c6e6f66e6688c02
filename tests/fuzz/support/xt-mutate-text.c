#include "xt-avro-private.h"
#include "xt-json-writer.h"
#include "xt-mutate.h"
#include "xt-number.h"
#include "xt-parts.h"
#include "xt-utf8.h"

static GStrv dictionary;

/* Before the sandbox empties the environment. The file has libFuzzer's form, without escapes. */
__attribute__((constructor)) static void read_dictionary(void)
{
    const char *path = g_getenv("XT_FUZZ_DICTIONARY");
    g_autoptr(GMappedFile) file = path ? g_mapped_file_new(path, FALSE, NULL) : NULL;

    dictionary = xt_lines(file ? xt_view(g_mapped_file_get_contents(file), g_mapped_file_get_length(file))
                               : xt_view_of("\"null\""));
}

static XtView any_dictionary_word(void)
{
    XtView line = xt_view_of(dictionary[xt_dice(g_strv_length(dictionary))]);

    return line.len >= 2 ? xt_view_slice(line, 1, line.len - 2) : line;
}

/* ---- Words ---- */

static gboolean is_digit(guint8 byte)
{
    return g_ascii_isdigit(byte);
}

static gboolean is_in_word(guint8 byte)
{
    return g_ascii_isalnum(byte) || byte == '_' || byte == '-' || byte == '.';
}

static gboolean is_in_line(guint8 byte)
{
    return byte != '\n';
}

/* Returns: some longest run of bytes that @belong, which may be empty. */
static XtView any_run(XtView text, gboolean (*belongs)(guint8 byte))
{
    gsize start = xt_dice(text.len), end;

    while (start < text.len && !belongs(text.data[start]))
        start++;
    for (end = start; end < text.len && belongs(text.data[end]);)
        end++;
    while (start > 0 && belongs(text.data[start - 1]))
        start--;
    return xt_view_slice(text, start, end - start);
}

static void mutate_word(XtBuffer *out, XtView text)
{
    gsize way = xt_dice(8);
    XtView piece = any_run(text, way < 3 ? is_digit : way == 7 ? is_in_line : is_in_word);
    g_auto(XtBuffer) with = { 0 };
    gint64 number;

    if (way < 3 && xt_number_parse_int64(piece, &number))
        xt_buffer_printf(&with, "%0*" G_GINT64_FORMAT, way ? 1 : (int)piece.len, xt_mutate_number(number));
    else if (way == 3 || way == 4)
        xt_buffer_put_view(&with, any_dictionary_word());
    else if (way == 5 || way == 7)
        xt_buffer_put_view(&with, any_run(text, way == 7 ? is_in_line : is_in_word));
    else
        xt_mutate_bytes(&with, piece);
    xt_splice(out, text, piece, xt_buffer_view(&with));
}

/* ---- JSON ---- */

/* The Avro library has a tree of JSON that knows where each value lies. */
typedef XtAvroAttribute Value;

static void list_values(const Value *value, GPtrArray *values)
{
    for (; value; value = value->next) {
        g_ptr_array_add(values, (gpointer)value);
        list_values(value->children, values);
    }
}

static const Value *any_value(const GPtrArray *values)
{
    return values->pdata[xt_dice(values->len)];
}

static void put_some_value(XtBuffer *out, const GPtrArray *values)
{
    static const char *const plain[] = { "null",  "true", "false", "0",  "-1",    "1.5",
                                         "1e400", "\"\"", "[]",    "{}", "[null]" };
    gsize way = xt_dice(3);

    if (way == 0)
        xt_buffer_put_text(out, xt_dice_pick(plain));
    else if (way == 1)
        xt_json_quote(out, any_dictionary_word());
    else
        xt_buffer_put_view(out, any_value(values)->json);
}

static void put_item(XtBuffer *out, gsize start, const Value *item)
{
    if (out->len > start + 1)
        xt_buffer_put_byte(out, ',');
    if (item->name) {
        xt_json_quote(out, xt_view_of(item->name));
        xt_buffer_put_byte(out, ':');
    }
    xt_buffer_put_view(out, item->json);
}

/* Drops an item, repeats one, or adds one. */
static void mutate_container(XtBuffer *out, const Value *container, const GPtrArray *values)
{
    gboolean is_object = container->json.text[0] == '{';
    g_autofree char *name = is_object ? xt_view_dup(any_dictionary_word()) : NULL;
    gsize start = out->len, count = 0, way = xt_dice(3), chosen;
    g_auto(XtBuffer) added = { 0 };

    for (const Value *item = container->children; item; item = item->next)
        count++;
    chosen = xt_dice(count);
    xt_buffer_put_byte(out, is_object ? '{' : '[');
    for (const Value *item = container->children; item; item = item->next) {
        for (gsize copies = chosen-- == 0 ? way : 1; copies > 0; copies--)
            put_item(out, start, item);
    }
    if (way == 1) {
        put_some_value(&added, values);
        put_item(out, start, &(Value){ name, xt_buffer_view(&added) });
    }
    xt_buffer_put_byte(out, is_object ? '}' : ']');
}

static gboolean mutate_json(XtBuffer *out, XtView text, XtView json)
{
    g_autoptr(GPtrArray) values = g_ptr_array_new();
    g_auto(XtBuffer) with = { 0 }, inner = { 0 };
    g_auto(XtArena) arena = { 0 };
    const Value *value;
    gint64 number;

    list_values(xt_avro_attribute_parse(json, &arena, NULL), values);
    if (values->len == 0)
        return FALSE;
    value = any_value(values);
    /* One string may hold a whole schema. */
    for (guint tries = 0; tries < 4; tries++) {
        const Value *other = any_value(values);

        value = xt_view_has_prefix(other->string, "{") ? other : value;
    }
    if (xt_dice(4) == 0) {
        put_some_value(&with, values);
    } else if (value->string.text) {
        xt_mutate_text(&inner, value->string);
        xt_json_quote(&with, xt_buffer_view(&inner));
    } else if (xt_number_parse_int64(value->json, &number)) {
        xt_number_put_int64(&with, xt_mutate_number(number));
    } else if (value->json.text[0] == '{' || value->json.text[0] == '[') {
        mutate_container(&with, value, values);
    } else {
        xt_buffer_put_text(&with, xt_view_is(value->json, "true") ? "false" : "true");
    }
    xt_splice(out, text, value->json, xt_buffer_view(&with));
    return TRUE;
}

void xt_mutate_text(XtBuffer *out, XtView text)
{
    gsize start = out->len;

    if (text.len == 0) {
        xt_buffer_put_view(out, any_dictionary_word());
    } else if (!xt_utf8_is_valid(text) || memchr(text.data, 0, text.len)) {
        xt_mutate_bytes(out, text);
        if (xt_dice(4) > 0 && out->len - start > text.len)
            out->len = start + text.len;
    } else if (xt_dice(8) == 0 || (text.text[0] != '[' && !memchr(text.data, '{', text.len)) ||
               !(mutate_json(out, text, text) || mutate_json(out, text, any_run(text, is_in_line)))) {
        mutate_word(out, text);
    }
}
