#include "xt-json-tree.h"

#include "xt-decimal.h"
#include "xt-number.h"
#include "xt-numeral.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"
/* Starts a string node that holds a number's text. Neither byte occurs in UTF-8. */
#define NUMBER_MARK "\xff\xfe"
/* Less text than this is cheap to build, whatever it holds. */
#define SURVEYED_BYTES ((gsize)2 << 20)

/* Returns: a C string, valid until @scratch is used again. */
static const char *to_c_string(XtJsonReader *reader, XtView text, XtBuffer *scratch)
{
    const guint8 *nul;

    if (reader->lone_surrogate)
        xt_json_reader_fail(reader, XT_ERROR_REFUSED,
                            "the JSON string before byte %zu holds half a surrogate pair, which UTF-8 cannot; "
                            "correct that name or value",
                            (gsize)(reader->at - reader->start));
    scratch->len = 0;
    while ((nul = memchr(text.data, '\0', text.len))) {
        xt_buffer_put_view(scratch, xt_take(&text, (gsize)(nul - text.data)));
        xt_buffer_put_text(scratch, XT_JSON_NUL);
        xt_take(&text, 1);
    }
    xt_buffer_put_view(scratch, text);
    return xt_buffer_text(scratch);
}

/* Whether @text is no integer, and printing its double would give the same value. */
static gboolean fits_double(XtView text, XtBuffer *scratch, double *value)
{
    XtView rest = text;

    xt_take_sign(&rest);
    xt_take_digits(&rest);
    if (rest.len == 0 || !xt_number_parse_double(text, value))
        return FALSE;
    scratch->len = 0;
    xt_number_put_double(scratch, *value);
    return xt_numeral_equal(text, xt_buffer_view(scratch));
}

static JsonNode *build_number(XtView text, XtBuffer *scratch)
{
    gint64 integer;
    double real;

    if (xt_number_parse_int64(text, &integer))
        return json_node_init_int(json_node_alloc(), integer);
    if (fits_double(text, scratch, &real))
        return json_node_init_double(json_node_alloc(), real);
    scratch->len = 0;
    xt_buffer_put_text(scratch, NUMBER_MARK);
    xt_buffer_put_view(scratch, text);
    return json_node_init_string(json_node_alloc(), xt_buffer_text(scratch));
}

static JsonNode *build_node(XtJsonReader *reader, XtBuffer *scratch);

static JsonNode *build_object(XtJsonReader *reader, XtBuffer *scratch)
{
    g_autoptr(JsonObject) object = json_object_new();
    XtView key;

    xt_json_enter_object(reader);
    while (xt_json_next_key(reader, &key)) {
        g_autofree char *name = g_strdup(to_c_string(reader, key, scratch));

        json_object_set_member(object, name, build_node(reader, scratch));
    }
    return json_node_init_object(json_node_alloc(), object);
}

static JsonNode *build_array(XtJsonReader *reader, XtBuffer *scratch)
{
    g_autoptr(JsonArray) array = json_array_new();

    xt_json_enter_array(reader);
    while (xt_json_next_element(reader))
        json_array_add_element(array, build_node(reader, scratch));
    return json_node_init_array(json_node_alloc(), array);
}

/* Returns: some node even after an error. The reader bounds the recursion. */
static JsonNode *build_node(XtJsonReader *reader, XtBuffer *scratch)
{
    switch (xt_json_peek(reader)) {
    case XT_JSON_OBJECT:
        return build_object(reader, scratch);
    case XT_JSON_ARRAY:
        return build_array(reader, scratch);
    case XT_JSON_STRING:
        return json_node_init_string(json_node_alloc(), to_c_string(reader, xt_json_read_string(reader), scratch));
    case XT_JSON_NUMBER:
        return build_number(xt_json_read_number(reader), scratch);
    case XT_JSON_BOOL:
        return json_node_init_boolean(json_node_alloc(), xt_json_read_bool(reader));
    default:
        xt_json_take_null(reader);
        return json_node_init_null(json_node_alloc());
    }
}

/* Adds the values in the next one to @values, and stops past their limit. Every schema in JSON has arrays named
 * "fields". Returns: how many elements those have in the largest schema within. */
static gsize survey(XtJsonReader *reader, gboolean is_fields, gsize *values)
{
    const XtJsonKind kind = xt_json_peek(reader);
    gsize fields = 0, within;
    XtView key;

    ++*values;
    if (kind == XT_JSON_OBJECT) {
        for (xt_json_enter_object(reader); *values <= XT_MAX_JSON_VALUES && xt_json_next_key(reader, &key);) {
            within = survey(reader, xt_view_is(key, "fields"), values);
            fields = MAX(fields, within);
        }
    } else if (kind == XT_JSON_ARRAY) {
        for (xt_json_enter_array(reader); *values <= XT_MAX_JSON_VALUES && xt_json_next_element(reader);) {
            within = survey(reader, FALSE, values);
            fields = is_fields ? fields + 1 + within : MAX(fields, within);
        }
    }
    return fields;
}

/* Before the tree is built, so that a refusal takes no memory and little time. */
static void check_limits(XtJsonReader *reader)
{
    const XtView rest = xt_view(reader->at, (gsize)(reader->end - reader->at));
    g_auto(XtJsonReader) ahead = { 0 };
    gsize values = 0;

    if (rest.len < SURVEYED_BYTES)
        return;
    xt_json_reader_start(&ahead, rest, XT_JSON_STRICT);
    if (survey(&ahead, FALSE, &values) > XT_MAX_FIELDS)
        xt_json_reader_fail(reader, XT_ERROR_CORRUPT, "a schema " XT_PAST_FIELDS);
    else if (values > XT_MAX_JSON_VALUES)
        xt_json_reader_fail(reader, XT_ERROR_CORRUPT, "the JSON " XT_PAST_JSON_VALUES);
}

JsonNode *xt_json_read_node(XtJsonReader *reader)
{
    g_auto(XtBuffer) scratch = { 0 };
    g_autoptr(JsonNode) node = NULL;

    check_limits(reader);
    node = build_node(reader, &scratch);
    return xt_json_reader_check(reader, NULL) ? g_steal_pointer(&node) : NULL;
}

JsonNode *xt_json_parse(XtView text, GError **error)
{
    g_auto(XtJsonReader) reader = { 0 };
    g_autoptr(JsonNode) root = NULL;

    if (xt_view_has_prefix(text, BYTE_ORDER_MARK))
        xt_take(&text, strlen(BYTE_ORDER_MARK));
    xt_json_reader_start(&reader, text, XT_JSON_STRICT);
    root = xt_json_read_node(&reader);
    return xt_json_reader_finish(&reader, error) ? g_steal_pointer(&root) : NULL;
}

JsonObject *xt_json_parse_object(XtView text, GError **error)
{
    g_autoptr(JsonNode) root = xt_json_parse(text, error);

    if (xt_json_node_object(root))
        return json_node_dup_object(root);
    if (root)
        xt_fail(error, XT_ERROR_CORRUPT, "the JSON document is %s, not an object",
                xt_json_kind_name(xt_json_node_kind(root)));
    return NULL;
}

static gboolean holds(JsonNode *node, GType type)
{
    return node && JSON_NODE_HOLDS_VALUE(node) && json_node_get_value_type(node) == type;
}

/* Returns: the text of a number that json-glib cannot hold, or NULL for any other node. */
static const char *marked_number(JsonNode *node)
{
    const char *text = holds(node, G_TYPE_STRING) ? json_node_get_string(node) : NULL;

    return text && strncmp(text, NUMBER_MARK, strlen(NUMBER_MARK)) == 0 ? text + strlen(NUMBER_MARK) : NULL;
}

XtJsonKind xt_json_node_kind(JsonNode *node)
{
    if (!node)
        return XT_JSON_NONE;
    if (JSON_NODE_HOLDS_OBJECT(node))
        return XT_JSON_OBJECT;
    if (JSON_NODE_HOLDS_ARRAY(node))
        return XT_JSON_ARRAY;
    if (holds(node, G_TYPE_INT64) || holds(node, G_TYPE_DOUBLE) || marked_number(node))
        return XT_JSON_NUMBER;
    if (holds(node, G_TYPE_STRING) && json_node_get_string(node))
        return XT_JSON_STRING;
    return holds(node, G_TYPE_BOOLEAN) ? XT_JSON_BOOL : XT_JSON_NULL;
}

const char *xt_json_node_string(JsonNode *node)
{
    return holds(node, G_TYPE_STRING) && !marked_number(node) ? json_node_get_string(node) : NULL;
}

JsonObject *xt_json_node_object(JsonNode *node)
{
    return node && JSON_NODE_HOLDS_OBJECT(node) ? json_node_get_object(node) : NULL;
}

JsonArray *xt_json_node_array(JsonNode *node)
{
    return node && JSON_NODE_HOLDS_ARRAY(node) ? json_node_get_array(node) : NULL;
}

gboolean xt_json_node_int64(JsonNode *node, gint64 *out)
{
    g_auto(XtBuffer) text = { 0 };

    if (holds(node, G_TYPE_INT64)) {
        *out = json_node_get_int(node);
        return TRUE;
    }
    if (xt_json_node_kind(node) != XT_JSON_NUMBER)
        return FALSE;
    xt_json_node_put_text(&text, node);
    return xt_decimal_parse_whole(xt_buffer_view(&text), out);
}

static gboolean node_bool(JsonNode *node, gboolean *out)
{
    if (!holds(node, G_TYPE_BOOLEAN))
        return FALSE;
    *out = json_node_get_boolean(node);
    return TRUE;
}

void xt_json_node_put_text(XtBuffer *out, JsonNode *node)
{
    XtJsonWriter writer = xt_json_writer(out);
    const char *text = xt_json_node_string(node), *nul;

    if (!text) {
        xt_json_write_node(&writer, node);
        return;
    }
    for (; (nul = strstr(text, XT_JSON_NUL)); text = nul + strlen(XT_JSON_NUL)) {
        xt_buffer_put(out, text, (gsize)(nul - text));
        xt_buffer_put_byte(out, '\0');
    }
    xt_buffer_put_text(out, text);
}

static void write_member(JsonObject *object, const char *name, JsonNode *value, gpointer writer)
{
    xt_json_write_key(writer, name);
    xt_json_write_node(writer, value);
}

void xt_json_write_object(XtJsonWriter *writer, JsonObject *object)
{
    if (!object) {
        xt_json_write_null(writer);
        return;
    }
    xt_json_begin_object(writer);
    json_object_foreach_member(object, write_member, writer);
    xt_json_end_object(writer);
}

static void write_array(XtJsonWriter *writer, JsonArray *array)
{
    xt_json_begin_array(writer);
    for (guint i = 0; i < xt_json_length(array); i++)
        xt_json_write_node(writer, xt_json_element(array, i));
    xt_json_end_array(writer);
}

void xt_json_write_node(XtJsonWriter *writer, JsonNode *node)
{
    const char *number = marked_number(node);

    if (number)
        xt_json_write_raw(writer, xt_view_of(number));
    else if (holds(node, G_TYPE_STRING))
        xt_json_write_string(writer, json_node_get_string(node));
    else if (holds(node, G_TYPE_INT64))
        xt_json_write_int64(writer, json_node_get_int(node));
    else if (holds(node, G_TYPE_DOUBLE))
        xt_json_write_double(writer, json_node_get_double(node));
    else if (holds(node, G_TYPE_BOOLEAN))
        xt_json_write_bool(writer, json_node_get_boolean(node));
    else if (xt_json_node_array(node))
        write_array(writer, json_node_get_array(node));
    else
        xt_json_write_object(writer, xt_json_node_object(node));
}

char *xt_json_print(JsonNode *node)
{
    XtBuffer out = { 0 };
    XtJsonWriter writer = xt_json_writer(&out);

    xt_json_write_node(&writer, node);
    return xt_buffer_steal_text(&out);
}

JsonNode *xt_json_get(JsonObject *object, const char *name)
{
    JsonNode *node = object ? json_object_get_member(object, name) : NULL;

    return node && !JSON_NODE_HOLDS_NULL(node) ? node : NULL;
}

const char *xt_json_get_string(JsonObject *object, const char *name, const char *fallback)
{
    const char *text = xt_json_node_string(xt_json_get(object, name));

    return text ? text : fallback;
}

gint64 xt_json_get_int64(JsonObject *object, const char *name, gint64 fallback)
{
    gint64 value;

    return xt_json_node_int64(xt_json_get(object, name), &value) ? value : fallback;
}

gboolean xt_json_get_bool(JsonObject *object, const char *name, gboolean fallback)
{
    gboolean value;

    return node_bool(xt_json_get(object, name), &value) ? value : fallback;
}

JsonObject *xt_json_get_object(JsonObject *object, const char *name)
{
    return xt_json_node_object(xt_json_get(object, name));
}

JsonArray *xt_json_get_array(JsonObject *object, const char *name)
{
    return xt_json_node_array(xt_json_get(object, name));
}

static gboolean fail_member(JsonObject *object, const char *name, const char *wanted, GError **error)
{
    if (!xt_json_get(object, name))
        return xt_fail(error, XT_ERROR_CORRUPT, "\"%s\" is missing", name);
    return xt_fail(error, XT_ERROR_CORRUPT, "\"%s\" is not %s", name, wanted);
}

const char *xt_json_require_string(JsonObject *object, const char *name, GError **error)
{
    const char *text = xt_json_get_string(object, name, NULL);

    if (!text)
        fail_member(object, name, "a string", error);
    return text;
}

JsonObject *xt_json_require_object(JsonObject *object, const char *name, GError **error)
{
    JsonObject *member = xt_json_get_object(object, name);

    if (!member)
        fail_member(object, name, "an object", error);
    return member;
}

JsonArray *xt_json_require_array(JsonObject *object, const char *name, GError **error)
{
    JsonArray *member = xt_json_get_array(object, name);

    if (!member)
        fail_member(object, name, "an array", error);
    return member;
}

gboolean xt_json_require_int64(JsonObject *object, const char *name, gint64 *out, GError **error)
{
    return xt_json_node_int64(xt_json_get(object, name), out) || fail_member(object, name, "a 64-bit integer", error);
}

gboolean xt_json_require_int32(JsonObject *object, const char *name, gint32 *out, GError **error)
{
    gint64 value = xt_json_get_int64(object, name, G_MAXINT64);

    if (value < G_MININT32 || value > G_MAXINT32)
        return fail_member(object, name, "a 32-bit integer", error);
    *out = (gint32)value;
    return TRUE;
}

guint xt_json_length(JsonArray *array)
{
    return array ? json_array_get_length(array) : 0;
}

JsonNode *xt_json_element(JsonArray *array, guint index)
{
    return index < xt_json_length(array) ? json_array_get_element(array, index) : NULL;
}

static gboolean fail_element(JsonArray *array, guint index, const char *wanted, GError **error)
{
    if (!xt_json_element(array, index))
        return xt_fail(error, XT_ERROR_CORRUPT, "element %u is missing", index);
    return xt_fail(error, XT_ERROR_CORRUPT, "element %u is not %s", index, wanted);
}

const char *xt_json_string_at(JsonArray *array, guint index, GError **error)
{
    const char *text = xt_json_node_string(xt_json_element(array, index));

    if (!text)
        fail_element(array, index, "a string", error);
    return text;
}

JsonObject *xt_json_object_at(JsonArray *array, guint index, GError **error)
{
    JsonObject *element = xt_json_node_object(xt_json_element(array, index));

    if (!element)
        fail_element(array, index, "an object", error);
    return element;
}
