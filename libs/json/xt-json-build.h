/* xt-json-build.h: making trees, and changing them without touching those that they share values with. */
#pragma once
#include <json-glib/json-glib.h>

/* Returns: (transfer full): an object that shares the values of @object, which may be NULL. */
JsonObject *xt_json_copy_object(JsonObject *object);
/* These three return (transfer none) what they have added. */
JsonArray *xt_json_set_array(JsonObject *json, const char *name);
JsonObject *xt_json_add_object(JsonArray *array);
/* A copy of the member @name in its place, or an empty object if there is none. */
JsonObject *xt_json_open_object(JsonObject *json, const char *name);
/* A missing member is no error. */
void xt_json_remove(JsonObject *json, const char *name);
/* NULL removes it. */
void xt_json_set_text(JsonObject *json, const char *name, const char *text);
/* @texts ends with NULL. */
void xt_json_set_texts(JsonObject *json, const char *name, const char *const *texts);
