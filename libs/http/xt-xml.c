#include "xt-xml.h"

#include "xt-buffer.h"

#define MAX_DEPTH 32
#define MAX_ELEMENTS 1000000

typedef struct {
    XtArena *arena;
    XtXml *open[MAX_DEPTH + 1];       /* [0] stands for the document */
    XtXml *last_child[MAX_DEPTH + 1]; /* of each of them */
    guint depth, elements;
    XtBuffer text;
} Builder;

static const char *keep(Builder *builder, const char *text)
{
    return xt_arena_copy(builder->arena, xt_view_of(text)).text;
}

static void start_element(GMarkupParseContext *parser, const char *name, const char **names, const char **values,
                          gpointer data, GError **error)
{
    Builder *builder = data;
    gsize count = g_strv_length((char **)names);
    const char **attributes;
    XtXml *element;

    if (builder->depth == MAX_DEPTH || ++builder->elements > MAX_ELEMENTS) {
        xt_fail(error, XT_ERROR_CORRUPT, "its XML is nested too deep, or has too many elements");
        return;
    }
    attributes = xt_arena_new0(builder->arena, const char *, 2 * count + 1);
    for (gsize i = 0; i < count; i++) {
        attributes[2 * i] = keep(builder, names[i]);
        attributes[2 * i + 1] = keep(builder, values[i]);
    }
    element = xt_arena_new0(builder->arena, XtXml, 1);
    *element = (XtXml){ keep(builder, name), "", attributes };
    if (builder->last_child[builder->depth])
        builder->last_child[builder->depth]->next = element;
    else
        builder->open[builder->depth]->first_child = element;
    builder->last_child[builder->depth++] = element;
    builder->open[builder->depth] = element;
    builder->last_child[builder->depth] = NULL;
    builder->text.len = 0;
}

static void read_text(GMarkupParseContext *parser, const char *text, gsize len, gpointer data, GError **error)
{
    xt_buffer_put(&((Builder *)data)->text, text, len);
}

static void end_element(GMarkupParseContext *parser, const char *name, gpointer data, GError **error)
{
    Builder *builder = data;
    XtXml *element = builder->open[builder->depth--];

    if (!element->first_child)
        element->text = keep(builder, xt_buffer_text(&builder->text));
}

const XtXml *xt_xml_parse(XtArena *arena, XtView text, GError **error)
{
    static const GMarkupParser handlers = { start_element, end_element, read_text };
    XtXml document = { 0 };
    Builder builder = { arena, { &document } };
    g_autoptr(GMarkupParseContext) parser =
        g_markup_parse_context_new(&handlers, G_MARKUP_TREAT_CDATA_AS_TEXT, &builder, NULL);
    g_autoptr(GError) failure = NULL;

    if (xt_view_has_prefix(text, "\xef\xbb\xbf"))
        text = xt_view_slice(text, 3, text.len - 3);
    if (g_markup_parse_context_parse(parser, text.len ? text.text : "", (gssize)text.len, &failure))
        g_markup_parse_context_end_parse(parser, &failure);
    xt_buffer_clear(&builder.text);
    if (!failure && document.first_child)
        return document.first_child;
    xt_fail(error, XT_ERROR_CORRUPT, "%s",
            failure && failure->domain == XT_ERROR ? failure->message : "it is not well-formed XML");
    return NULL;
}

static const XtXml *first_named(const XtXml *element, XtView name)
{
    while (element && !xt_view_is(name, element->name))
        element = element->next;
    return element;
}

const XtXml *xt_xml_find(const XtXml *element, const char *path)
{
    while (element && *path) {
        gsize len = strcspn(path, "/");

        element = first_named(element->first_child, xt_view(path, len));
        path += len + (path[len] == '/');
    }
    return element;
}

const char *xt_xml_text(const XtXml *element, const char *path)
{
    const XtXml *found = xt_xml_find(element, path);

    return found ? found->text : NULL;
}

const char *xt_xml_attribute(const XtXml *element, const char *name)
{
    for (gsize i = 0; element && element->attributes[i]; i += 2)
        if (strcmp(element->attributes[i], name) == 0)
            return element->attributes[i + 1];
    return NULL;
}

const XtXml *xt_xml_next(const XtXml *element)
{
    return element ? first_named(element->next, xt_view_of(element->name)) : NULL;
}
