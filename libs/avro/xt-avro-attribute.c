/* A schema's JSON as linked attributes. json-glib would lose the digits of a default, and is not for shared use. */
#include "xt-avro-private.h"
#include "xt-json-reader.h"
#include "xt-number.h"

static XtAvroAttribute *read_attribute(XtJsonReader *json, XtArena *arena);

static const XtAvroAttribute *read_children(XtJsonReader *json, gboolean is_object, XtArena *arena)
{
    const XtAvroAttribute *first = NULL, **link = &first;
    XtView key = { 0 };

    (is_object ? xt_json_enter_object : xt_json_enter_array)(json);
    while (is_object ? xt_json_next_key(json, &key) : xt_json_next_element(json)) {
        XtAvroAttribute *child = read_attribute(json, arena);

        if (is_object)
            child->name = xt_arena_copy(arena, key).text;
        *link = child;
        link = &child->next;
        if (arena->size > XT_MAX_BLOCK_BYTES)
            xt_json_reader_fail(json, XT_ERROR_CORRUPT, "it holds too many values");
    }
    return first;
}

static XtAvroAttribute *read_attribute(XtJsonReader *json, XtArena *arena)
{
    XtAvroAttribute *attribute = xt_arena_new0(arena, XtAvroAttribute, 1);
    XtJsonKind kind = xt_json_peek(json);
    const guint8 *start = json->at; /* xt_json_read_raw() would scan a value once for each level above it */

    if (kind == XT_JSON_OBJECT || kind == XT_JSON_ARRAY)
        attribute->children = read_children(json, kind == XT_JSON_OBJECT, arena);
    else if (kind == XT_JSON_STRING)
        attribute->string = xt_arena_copy(arena, xt_json_read_string(json));
    else
        xt_json_skip(json);
    attribute->json = xt_view(start, (gsize)(json->at - start));
    return attribute;
}

const XtAvroAttribute *xt_avro_attribute_parse(XtView text, XtArena *arena, GError **error)
{
    g_auto(XtJsonReader) json = { 0 };
    const XtAvroAttribute *root;

    /* Python's writers print a default of NaN bare. */
    xt_json_reader_start(&json, text, XT_JSON_ALLOW_NON_FINITE);
    root = read_attribute(&json, arena);
    return xt_json_reader_finish(&json, error) ? root : NULL;
}

const XtAvroAttribute *xt_avro_attribute(const XtAvroAttribute *list, const char *name)
{
    const XtAvroAttribute *found = NULL;

    /* The last of two wins, as in Java and Python. */
    for (; list; list = list->next) {
        if (g_strcmp0(list->name, name) == 0)
            found = list;
    }
    return found;
}

const char *xt_avro_attribute_text(const XtAvroAttribute *list, const char *name)
{
    const XtAvroAttribute *attribute = xt_avro_attribute(list, name);

    return attribute ? attribute->string.text : NULL;
}

static XtView unquoted(const XtAvroAttribute *attribute)
{
    if (!attribute)
        return xt_view_of("");
    return attribute->string.text ? attribute->string : attribute->json;
}

gint64 xt_avro_attribute_long(const XtAvroAttribute *list, const char *name, gint64 fallback)
{
    gint64 value;

    return xt_number_parse_int64(unquoted(xt_avro_attribute(list, name)), &value) ? value : fallback;
}

gboolean xt_avro_attribute_boolean(const XtAvroAttribute *list, const char *name, gboolean fallback)
{
    XtView text = unquoted(xt_avro_attribute(list, name));

    return xt_view_is(text, "true") || (!xt_view_is(text, "false") && fallback);
}
