#include "xt-rest-shapes.h"

JsonObject *xt_rest_find(JsonArray *array, const char *key, gint64 id)
{
    for (guint i = 0; i < xt_json_length(array); i++)
        if (xt_rest_object_at(array, i) && xt_json_get_int64(xt_rest_object_at(array, i), key, 0) == id)
            return xt_rest_object_at(array, i);
    return NULL;
}

gint64 xt_rest_next_id(JsonArray *array, const char *key)
{
    gint64 highest = -1;

    for (guint i = 0; i < xt_json_length(array); i++)
        highest = MAX(highest, xt_json_get_int64(xt_rest_object_at(array, i), key, 0));
    return MIN(highest, G_MAXINT32) + 1;
}

/* A missing member is like a null one. */
static gboolean same_member(JsonObject *a, JsonObject *b, const char *name)
{
    g_autofree char *left = xt_json_print(xt_json_get(a, name)), *right = xt_json_print(xt_json_get(b, name));

    return strcmp(left, right) == 0;
}

/* "decimal(9, 2)" is "decimal(9,2)". */
static gboolean same_primitive(const char *a, const char *b)
{
    for (;; a++, b++) {
        a += strspn(a, " ");
        b += strspn(b, " ");
        if (*a != *b || !*a)
            return *a == *b;
    }
}

static gboolean same_type(JsonNode *a, JsonNode *b);

/* Of a struct's field, or of a nested type. */
static gboolean same_parts(JsonObject *a, JsonObject *b)
{
    static const char *const values[] = { "id",       "name",           "required",
                                          "doc",      "element-id",     "key-id",
                                          "value-id", "value-required", "element-required" };
    static const char *const types[] = { "type", "element", "key", "value" };
    JsonArray *left = xt_json_get_array(a, "fields"), *right = xt_json_get_array(b, "fields");
    gboolean same = xt_json_length(left) == xt_json_length(right);

    for (gsize i = 0; same && i < G_N_ELEMENTS(values); i++)
        same = same_member(a, b, values[i]);
    for (gsize i = 0; same && i < G_N_ELEMENTS(types); i++)
        same = same_type(xt_json_get(a, types[i]), xt_json_get(b, types[i]));
    for (guint i = 0; same && i < xt_json_length(left); i++)
        same = same_parts(xt_rest_object_at(left, i), xt_rest_object_at(right, i));
    return same;
}

static gboolean same_type(JsonNode *a, JsonNode *b)
{
    if (xt_json_node_object(a) && xt_json_node_object(b))
        return same_parts(xt_json_node_object(a), xt_json_node_object(b));
    if (xt_json_node_string(a) && xt_json_node_string(b))
        return same_primitive(xt_json_node_string(a), xt_json_node_string(b));
    return !a && !b;
}

static gboolean holds(JsonArray *ids, JsonNode *id)
{
    for (guint i = 0; i < xt_json_length(ids); i++)
        if (json_node_equal(xt_json_element(ids, i), id))
            return TRUE;
    return FALSE;
}

gboolean xt_rest_same_schema(JsonObject *a, JsonObject *b)
{
    JsonArray *left = xt_json_get_array(a, "identifier-field-ids"),
              *right = xt_json_get_array(b, "identifier-field-ids");
    gboolean same = xt_json_length(left) == xt_json_length(right);

    for (guint i = 0; same && i < xt_json_length(left); i++)
        same = holds(right, xt_json_element(left, i));
    return same && same_parts(a, b);
}

gboolean xt_rest_same_spec(JsonObject *a, JsonObject *b, const char *field_key)
{
    JsonArray *left = xt_json_get_array(a, "fields"), *right = xt_json_get_array(b, "fields");
    gboolean same = xt_json_length(left) == xt_json_length(right);

    for (guint i = 0; same && i < xt_json_length(left); i++) {
        JsonObject *one = xt_rest_object_at(left, i), *other = xt_rest_object_at(right, i);

        same = same_member(one, other, "source-id") && same_member(one, other, "transform") &&
               same_member(one, other, field_key);
    }
    return same;
}
