/* xt-json-tree.h: small documents (table metadata, schemas) as json-glib trees. Build and change a tree with
 * json-glib, but parse, read values and print it here: JsonParser and JsonGenerator alter some values silently.
 *
 * Two things that a JsonNode cannot hold are kept in a form of our own, and are printed as they were read:
 * - An integer past 64 bits, or a decimal that no double prints as, is a marked string node. The functions here see
 *   a number, so ask xt_json_node_kind() rather than json_node_get_value_type().
 * - NUL in a key or string is XT_JSON_NUL. xt_json_node_put_text() and xt-json-writer.h turn it back.
 *
 * Every accessor takes NULL for its node, object or array, and what it returns is borrowed from the tree. */
#pragma once
#include <json-glib/json-glib.h>

#include "xt-json-reader.h"
#include "xt-json-writer.h"

/* Skips a byte order mark. Of members with one name the last wins. Half a surrogate pair is XT_ERROR_REFUSED.
 * Returns: (transfer full): the root, or NULL with @error set. The caller adds the file's name. */
JsonNode *xt_json_parse(XtView text, GError **error);
/* The same for a document that must be an object. Returns: (transfer full) */
JsonObject *xt_json_parse_object(XtView text, GError **error);
/* The next value of a larger document. Returns: (transfer full): NULL if the reader has an error. */
JsonNode *xt_json_read_node(XtJsonReader *reader);

/* Members keep their order. NULL is written as null. */
void xt_json_write_node(XtJsonWriter *writer, JsonNode *node);
void xt_json_write_object(XtJsonWriter *writer, JsonObject *object);
/* Returns: (transfer full): compact JSON. */
char *xt_json_print(JsonNode *node);

/* A node's value: NULL or FALSE if it is of another kind. */
XtJsonKind xt_json_node_kind(JsonNode *node);
const char *xt_json_node_string(JsonNode *node);
JsonObject *xt_json_node_object(JsonNode *node);
JsonArray *xt_json_node_array(JsonNode *node);
XT_CHECKED gboolean xt_json_node_int64(JsonNode *node, gint64 *out);
/* Appends a string's own bytes, or the JSON of any other value, which for a number has its exact value. */
void xt_json_node_put_text(XtBuffer *out, JsonNode *node);

/* Optional members: @fallback or NULL if the member is missing, null or of another kind. */
JsonNode *xt_json_get(JsonObject *object, const char *name);
const char *xt_json_get_string(JsonObject *object, const char *name, const char *fallback);
gint64 xt_json_get_int64(JsonObject *object, const char *name, gint64 fallback);
gboolean xt_json_get_bool(JsonObject *object, const char *name, gboolean fallback);
JsonObject *xt_json_get_object(JsonObject *object, const char *name);
JsonArray *xt_json_get_array(JsonObject *object, const char *name);

/* Required members: NULL or FALSE with an XT_ERROR_CORRUPT that names the member. Where a member may be absent but a
 * wrong kind must not pass for absence, ask xt_json_get() first and then require it. */
const char *xt_json_require_string(JsonObject *object, const char *name, GError **error);
JsonObject *xt_json_require_object(JsonObject *object, const char *name, GError **error);
JsonArray *xt_json_require_array(JsonObject *object, const char *name, GError **error);
XT_CHECKED gboolean xt_json_require_int64(JsonObject *object, const char *name, gint64 *out, GError **error);
XT_CHECKED gboolean xt_json_require_int32(JsonObject *object, const char *name, gint32 *out, GError **error);

/* 0 for NULL, so a loop over an optional array needs no check. */
guint xt_json_length(JsonArray *array);
/* NULL past the end. */
JsonNode *xt_json_element(JsonArray *array, guint index);
/* Required elements: NULL or FALSE with an XT_ERROR_CORRUPT that gives the index. */
const char *xt_json_string_at(JsonArray *array, guint index, GError **error);
JsonObject *xt_json_object_at(JsonArray *array, guint index, GError **error);
