#include "xt-json-build.h"

#include "xt-json-tree.h"

JsonObject *xt_json_copy_object(JsonObject *object)
{
    JsonObject *copy = json_object_new();
    g_autoptr(GList) names = object ? json_object_get_members(object) : NULL;

    for (const GList *name = names; name; name = name->next)
        json_object_set_member(copy, name->data, json_object_dup_member(object, name->data));
    return copy;
}

JsonArray *xt_json_set_array(JsonObject *json, const char *name)
{
    JsonArray *array = json_array_new();

    json_object_set_array_member(json, name, array);
    return array;
}

JsonObject *xt_json_add_object(JsonArray *array)
{
    JsonObject *object = json_object_new();

    json_array_add_object_element(array, object);
    return object;
}

JsonObject *xt_json_open_object(JsonObject *json, const char *name)
{
    JsonObject *copy = xt_json_copy_object(xt_json_get_object(json, name));

    json_object_set_object_member(json, name, copy);
    return copy;
}

void xt_json_remove(JsonObject *json, const char *name)
{
    if (json_object_has_member(json, name))
        json_object_remove_member(json, name);
}

void xt_json_set_text(JsonObject *json, const char *name, const char *text)
{
    if (text)
        json_object_set_string_member(json, name, text);
    else
        xt_json_remove(json, name);
}

void xt_json_set_texts(JsonObject *json, const char *name, const char *const *texts)
{
    JsonArray *array = xt_json_set_array(json, name);

    for (; *texts; texts++)
        json_array_add_string_element(array, *texts);
}
