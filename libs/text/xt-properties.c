#include "xt-properties.h"

#include "xt-buffer.h"

#define MAX_SUBSTITUTIONS 20 /* in one value, as in Hadoop */
#define MAX_VALUE_BYTES ((gsize)1 << 20)
#define MAX_XML_DEPTH 32

static guint hash_key(gconstpointer key)
{
    guint hash = 5381;

    for (const char *c = key; *c; c++)
        hash = hash * 33 + (guchar)g_ascii_tolower(*c);
    return hash;
}

static gboolean keys_equal(gconstpointer a, gconstpointer b)
{
    return g_ascii_strcasecmp(a, b) == 0;
}

GHashTable *xt_properties_new(void)
{
    return g_hash_table_new_full(hash_key, keys_equal, g_free, g_free);
}

void xt_properties_set(GHashTable *properties, const char *key, const char *value)
{
    g_hash_table_insert(properties, g_strdup(key), g_strdup(value));
}

void xt_properties_set_all(GHashTable *properties, GHashTable *more)
{
    GHashTableIter iter;
    gpointer key, value;

    g_hash_table_iter_init(&iter, more);
    while (g_hash_table_iter_next(&iter, &key, &value))
        xt_properties_set(properties, key, value);
}

const char *xt_properties_find(GHashTable *properties, const char *key, ...)
{
    const char *value = NULL;
    va_list keys;

    va_start(keys, key);
    for (; key && !(value && *value); key = va_arg(keys, const char *))
        value = g_hash_table_lookup(properties, key);
    va_end(keys);
    return value && *value ? value : NULL;
}

XtDigest xt_properties_digest(GHashTable *properties)
{
    g_autoptr(GList) keys = g_list_sort(g_hash_table_get_keys(properties), (GCompareFunc)g_ascii_strcasecmp);
    g_auto(XtBuffer) text = { 0 };

    for (GList *key = keys; key; key = key->next) {
        const char *value = g_hash_table_lookup(properties, key->data);

        xt_buffer_put(&text, key->data, strlen(key->data) + 1);
        xt_buffer_put_text(&text, value ? value : "");
        xt_buffer_put_byte(&text, 0);
    }
    return xt_digest(xt_buffer_view(&text));
}

typedef struct {
    GHashTable *found;
    XtBuffer name, value;
    guint depth;
} Reader;

static gboolean is_field_of_property(GMarkupParseContext *parser, const char *field)
{
    const GSList *stack = g_markup_parse_context_get_element_stack(parser);

    return stack && stack->next && strcmp(stack->data, field) == 0 && strcmp(stack->next->data, "property") == 0;
}

static void start_element(GMarkupParseContext *parser, const char *element, const char **names, const char **values,
                          gpointer data, GError **error)
{
    Reader *reader = data;

    if (reader->depth++ == 0 && strcmp(element, "configuration") != 0) {
        xt_fail(error, XT_ERROR_USAGE, "its outermost element is not <configuration>");
    } else if (reader->depth > MAX_XML_DEPTH) {
        xt_fail(error, XT_ERROR_USAGE, "it is nested more than %d deep", MAX_XML_DEPTH);
    } else if (g_str_has_suffix(element, ":include")) {
        xt_fail(error, XT_ERROR_USAGE, "includes are not read; put the included properties in this file");
    } else if (strcmp(element, "property") == 0) {
        reader->name.len = reader->value.len = 0;
        for (gsize i = 0; names[i]; i++)
            if (strcmp(names[i], "name") == 0 || strcmp(names[i], "value") == 0)
                xt_buffer_put_text(*names[i] == 'n' ? &reader->name : &reader->value, values[i]);
    }
}

static void read_text(GMarkupParseContext *parser, const char *text, gsize len, gpointer data, GError **error)
{
    Reader *reader = data;

    if (is_field_of_property(parser, "name"))
        xt_buffer_put(&reader->name, text, len);
    else if (is_field_of_property(parser, "value"))
        xt_buffer_put(&reader->value, text, len);
}

static char *trimmed(XtBuffer *text)
{
    return g_strstrip(g_strdup(xt_buffer_text(text)));
}

static void end_element(GMarkupParseContext *parser, const char *element, gpointer data, GError **error)
{
    Reader *reader = data;

    reader->depth--;
    if (strcmp(element, "property") == 0 && reader->name.len > 0)
        g_hash_table_insert(reader->found, trimmed(&reader->name), trimmed(&reader->value));
}

/* Returns: (transfer full): what ${@name} stands for, or NULL. */
static char *look_up(GHashTable *found, char *name)
{
    char *fallback = strstr(name, ":-");
    const char *value;

    if (!g_str_has_prefix(name, "env."))
        return g_strdup(g_hash_table_lookup(found, name));
    if (fallback)
        *fallback = '\0';
    value = g_getenv(name + strlen("env."));
    return g_strdup(fallback && (!value || !*value) ? fallback + 2 : value);
}

/* As in Hadoop, a name that stands for nothing stays as it is. */
static char *substitute(GHashTable *found, const char *value)
{
    GString *text = g_string_new(value);
    gsize from = 0;

    for (guint done = 0; done < MAX_SUBSTITUTIONS && text->len <= MAX_VALUE_BYTES; done++) {
        const char *start = strstr(text->str + from, "${"), *end = start ? strchr(start, '}') : NULL;
        g_autofree char *name = end ? g_strndup(start + 2, (gsize)(end - start - 2)) : NULL;
        g_autofree char *meaning = name ? look_up(found, name) : NULL;
        gssize at = end ? start - text->str : 0;

        if (!end)
            break;
        if (meaning)
            g_string_insert(g_string_erase(text, at, end + 1 - start), at, meaning);
        else
            from = (gsize)(end - text->str);
    }
    return g_string_free(text, FALSE);
}

gboolean xt_properties_read_hadoop(GHashTable *properties, XtView xml, GError **error)
{
    static const GMarkupParser handlers = { start_element, end_element, read_text };
    g_autoptr(GHashTable) found = xt_properties_new();
    Reader reader = { found };
    g_autoptr(GMarkupParseContext) parser =
        g_markup_parse_context_new(&handlers, G_MARKUP_TREAT_CDATA_AS_TEXT, &reader, NULL);
    g_autoptr(GError) failure = NULL;
    GHashTableIter iter;
    gpointer key, value;
    int line = 0;

    if (xt_view_has_prefix(xml, "\xef\xbb\xbf"))
        xml = xt_view_slice(xml, 3, xml.len - 3);
    if (g_markup_parse_context_parse(parser, xml.len ? xml.text : "", (gssize)xml.len, &failure))
        g_markup_parse_context_end_parse(parser, &failure);
    xt_buffer_clear(&reader.name);
    xt_buffer_clear(&reader.value);
    if (failure) {
        /* The parser's own message quotes the text, which may be part of a secret. */
        g_markup_parse_context_get_position(parser, &line, NULL);
        return xt_fail(error, XT_ERROR_USAGE, "line %d: %s", line,
                       failure->domain == XT_ERROR
                           ? failure->message
                           : "it is not well-formed XML in UTF-8; write & and < as &amp; and &lt;");
    }
    g_hash_table_iter_init(&iter, found);
    while (g_hash_table_iter_next(&iter, &key, &value))
        g_hash_table_insert(properties, g_strdup(key), substitute(found, value));
    return TRUE;
}
