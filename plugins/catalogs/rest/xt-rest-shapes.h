/* xt-rest-shapes.h: whether parts of two tables' metadata are the same, however their writers spell them. */
#pragma once
#include "xt-json-tree.h"

/* Returns: the element of @array at @index, or NULL if that is no object. */
static inline JsonObject *xt_rest_object_at(JsonArray *array, guint index)
{
    return xt_json_node_object(xt_json_element(array, index));
}

/* Returns: (transfer none): the object in @array whose member @key is @id, or NULL. */
JsonObject *xt_rest_find(JsonArray *array, const char *key, gint64 id);
/* Returns: one more than the highest @key in @array, which is the id that a catalog gives next. */
gint64 xt_rest_next_id(JsonArray *array, const char *key);

/* Their own ids do not count. */
gboolean xt_rest_same_schema(JsonObject *a, JsonObject *b);
/* Readers go by the ids of partition fields, but a catalog tells specs apart by their names. */
gboolean xt_rest_same_spec(JsonObject *a, JsonObject *b, const char *field_key);
