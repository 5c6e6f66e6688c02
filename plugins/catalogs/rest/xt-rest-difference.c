#include "xt-rest-difference.h"

#include "xt-catalog.h"
#include "xt-json-build.h"
#include "xt-rest-shapes.h"

/* The names of the properties that came from the target. Only these go when the target drops them. */
#define COPIED_KEY XT_CATALOG_KEY_PREFIX "copied"
#define METADATA_PATH_KEY "write.metadata.path"
#define NONE (-1)

typedef struct {
    JsonObject *have, *want;
    JsonArray *requirements, *updates;
    JsonArray *schemas; /* the catalog's, with those that the updates so far add */
    gint64 format;      /* the same for its format version */
} Difference;

static JsonObject *add_update(const Difference *self, const char *action)
{
    JsonObject *update = xt_json_add_object(self->updates);

    xt_json_set_text(update, "action", action);
    return update;
}

static gboolean refuse(const char *cause, GError **error)
{
    return xt_fail(error, XT_ERROR_REFUSED, "no commit leads from the catalog's table to the target, since %s", cause);
}

/* ---- Requirements ---- */

static void require(const Difference *self, const char *type, const char *name, const char *member)
{
    JsonObject *requirement;

    if (!xt_json_get(self->have, member))
        return;
    requirement = xt_json_add_object(self->requirements);
    xt_json_set_text(requirement, "type", type);
    json_object_set_member(requirement, name, json_object_dup_member(self->have, member));
}

static gint64 ref_snapshot(JsonObject *metadata, const char *name)
{
    gint64 fallback = strcmp(name, "main") == 0 ? xt_json_get_int64(metadata, "current-snapshot-id", NONE) : NONE;

    return xt_json_get_int64(xt_json_get_object(xt_json_get_object(metadata, "refs"), name), "snapshot-id", fallback);
}

static void require_ref(const Difference *self, const char *name)
{
    JsonObject *requirement = xt_json_add_object(self->requirements);

    xt_json_set_text(requirement, "type", "assert-ref-snapshot-id");
    xt_json_set_text(requirement, "ref", name);
    if (ref_snapshot(self->have, name) == NONE)
        json_object_set_null_member(requirement, "snapshot-id");
    else
        json_object_set_int_member(requirement, "snapshot-id", ref_snapshot(self->have, name));
}

/* Each of a sync's commits has its own snapshot, so the main branch alone tells whether a racer came first. */
static void add_requirements(const Difference *self)
{
    require(self, "assert-table-uuid", "uuid", "table-uuid");
    require_ref(self, "main");
    require(self, "assert-current-schema-id", "current-schema-id", "current-schema-id");
    require(self, "assert-last-assigned-field-id", "last-assigned-field-id", "last-column-id");
    require(self, "assert-default-spec-id", "default-spec-id", "default-spec-id");
    require(self, "assert-last-assigned-partition-id", "last-assigned-partition-id", "last-partition-id");
}

/* ---- Schemas and specs ---- */

/* A catalog numbers schemas itself. Returns: its id for the target's schema @id, which is added if need be; or NONE. */
static gint64 place_schema(const Difference *self, gint64 id)
{
    JsonObject *schema = xt_rest_find(xt_json_get_array(self->want, "schemas"), "schema-id", id);
    JsonObject *current =
        xt_rest_find(self->schemas, "schema-id", xt_json_get_int64(self->have, "current-schema-id", 0));
    JsonObject *update, *copy;

    if (!schema)
        return NONE;
    if (current && xt_rest_same_schema(current, schema))
        return xt_json_get_int64(current, "schema-id", 0);
    for (guint i = 0; i < xt_json_length(self->schemas); i++)
        if (xt_rest_same_schema(xt_rest_object_at(self->schemas, i), schema))
            return xt_json_get_int64(xt_rest_object_at(self->schemas, i), "schema-id", 0);
    copy = xt_json_copy_object(schema);
    json_object_set_int_member(copy, "schema-id", xt_rest_next_id(self->schemas, "schema-id"));
    json_array_add_object_element(self->schemas, copy);
    update = add_update(self, "add-schema");
    json_object_set_object_member(update, "schema", json_object_ref(copy));
    json_object_set_int_member(
        update, "last-column-id",
        MAX(xt_json_get_int64(self->have, "last-column-id", 0), xt_json_get_int64(self->want, "last-column-id", 0)));
    return xt_json_get_int64(copy, "schema-id", 0);
}

static void set_schema(const Difference *self)
{
    gint64 id = place_schema(self, xt_json_get_int64(self->want, "current-schema-id", 0));

    if (id != xt_json_get_int64(self->have, "current-schema-id", 0))
        json_object_set_int_member(add_update(self, "set-current-schema"), "schema-id", id);
}

/* It numbers specs too, but manifests name them, so each must get the very id that it has in the target. */
static gboolean set_specs(const Difference *self, GError **error)
{
    JsonArray *had = xt_json_get_array(self->have, "partition-specs");
    JsonArray *wanted = xt_json_get_array(self->want, "partition-specs");
    gint64 next_id = xt_rest_next_id(had, "spec-id"), default_id = xt_json_get_int64(self->want, "default-spec-id", 0);

    for (guint i = 0; i < xt_json_length(wanted); i++) {
        JsonObject *spec = xt_rest_object_at(wanted, i);
        gint64 id = xt_json_get_int64(spec, "spec-id", 0);
        JsonObject *known = xt_rest_find(had, "spec-id", id);
        gboolean fits = spec && (known ? xt_rest_same_spec(known, spec, "field-id") : id == next_id++);

        for (guint n = 0; fits && !known && n < xt_json_length(had); n++)
            fits = !xt_rest_same_spec(xt_rest_object_at(had, n), spec, "name");
        if (!fits)
            return refuse("the catalog would number its partition specs differently", error);
        if (!known)
            json_object_set_object_member(add_update(self, "add-spec"), "spec", json_object_ref(spec));
    }
    if (default_id != xt_json_get_int64(self->have, "default-spec-id", 0))
        json_object_set_int_member(add_update(self, "set-default-spec"), "spec-id", default_id);
    return TRUE;
}

/* ---- Snapshots ---- */

static void raise_format(Difference *self)
{
    gint64 format = xt_json_get_int64(self->want, "format-version", 0);

    if (format > self->format)
        json_object_set_int_member(add_update(self, "upgrade-format-version"), "format-version", format);
    self->format = format;
}

/* Returns: (transfer full): the ids in @member of @metadata, as the names of an object's members. */
static JsonObject *index_ids(JsonObject *metadata, const char *member, const char *key)
{
    JsonArray *array = xt_json_get_array(metadata, member);
    JsonObject *index = json_object_new();

    for (guint i = 0; i < xt_json_length(array); i++) {
        g_autofree char *id = xt_json_print(xt_json_get(xt_rest_object_at(array, i), key));

        json_object_set_null_member(index, id);
    }
    return index;
}

static gboolean is_indexed(JsonObject *index, gint64 id)
{
    g_autofree char *text = g_strdup_printf("%" G_GINT64_FORMAT, id);

    return json_object_has_member(index, text);
}

static gboolean add_snapshots(Difference *self, GError **error)
{
    JsonArray *wanted = xt_json_get_array(self->want, "snapshots");
    g_autoptr(JsonObject) had = index_ids(self->have, "snapshots", "snapshot-id");
    gint64 last = xt_json_get_int64(self->have, "last-sequence-number", 0);

    for (guint i = 0; i < xt_json_length(wanted); i++) {
        JsonObject *snapshot = xt_rest_object_at(wanted, i), *copy;
        gint64 id = xt_json_get_int64(snapshot, "snapshot-id", NONE);
        gboolean is_late = xt_json_get_int64(snapshot, "sequence-number", 0) <= last;
        gint64 schema_id;

        if (is_indexed(had, id) || (is_late && id != ref_snapshot(self->want, "main")))
            continue;
        if (is_late)
            return refuse("the catalog has given the sequence number of its newest snapshot to another", error);
        /* Snapshots from before format 3 have no row ids, and must come before it here too. */
        if (self->format < 2 || xt_json_get(snapshot, "first-row-id"))
            raise_format(self);
        copy = xt_json_copy_object(snapshot);
        if ((schema_id = place_schema(self, xt_json_get_int64(snapshot, "schema-id", NONE))) != NONE)
            json_object_set_int_member(copy, "schema-id", schema_id);
        json_object_set_object_member(add_update(self, "add-snapshot"), "snapshot", copy);
    }
    raise_format(self);
    return TRUE;
}

static void set_ref(JsonObject *refs, const char *name, JsonNode *ref, gpointer data)
{
    const Difference *self = data;
    JsonObject *update;

    if (ref_snapshot(self->have, name) == ref_snapshot(self->want, name))
        return;
    if (strcmp(name, "main") != 0)
        require_ref(self, name);
    update = xt_json_copy_object(xt_json_node_object(ref));
    xt_json_set_text(update, "action", "set-snapshot-ref");
    xt_json_set_text(update, "ref-name", name);
    json_array_add_object_element(self->updates, update);
}

static void remove_ref(JsonObject *refs, const char *name, JsonNode *ref, gpointer data)
{
    const Difference *self = data;

    if (ref_snapshot(self->want, name) != NONE)
        return;
    require_ref(self, name);
    xt_json_set_text(add_update(self, "remove-snapshot-ref"), "ref-name", name);
}

static void for_each_member(JsonObject *metadata, const char *member, JsonObjectForeach func, gpointer data)
{
    if (xt_json_get_object(metadata, member))
        json_object_foreach_member(xt_json_get_object(metadata, member), func, data);
}

/* One update each, since servers before Iceberg 1.9 take no more. */
static void remove_unwanted(const Difference *self, const char *member, const char *key, const char *action,
                            const char *list)
{
    JsonArray *had = xt_json_get_array(self->have, member);
    g_autoptr(JsonObject) wanted = index_ids(self->want, member, key);

    for (guint i = 0; i < xt_json_length(had); i++) {
        gint64 id = xt_json_get_int64(xt_rest_object_at(had, i), key, NONE);

        if (!is_indexed(wanted, id))
            json_array_add_int_element(xt_json_set_array(add_update(self, action), list), id);
    }
}

/* ---- Properties ---- */

static void copy_own_parameter(gpointer key, gpointer value, gpointer properties)
{
    if (g_str_has_prefix(key, XT_CATALOG_KEY_PREFIX))
        xt_json_set_text(properties, key, value);
}

/* Returns: (transfer full) */
static JsonObject *gather_properties(const Difference *self, GHashTable *parameters)
{
    JsonObject *properties = xt_json_copy_object(xt_json_get_object(self->want, "properties"));
    g_autoptr(GList) keys = json_object_get_members(properties);
    g_auto(XtBuffer) copied = { 0 };
    XtJsonWriter json = xt_json_writer(&copied);
    /* In metadata/, Delta's VACUUM would delete the catalog's current file once the table has rested. */
    g_autofree char *folder =
        g_strconcat(xt_json_get_string(self->want, "location", ""), "/" XT_SIDE_FOLDER "/iceberg/catalog", NULL);

    xt_json_begin_array(&json);
    for (const GList *key = keys; key; key = key->next)
        xt_json_write_string(&json, key->data);
    xt_json_end_array(&json);
    xt_json_set_text(properties, COPIED_KEY, xt_buffer_text(&copied));
    if (!xt_json_get(properties, METADATA_PATH_KEY) &&
        !xt_json_get(xt_json_get_object(self->have, "properties"), METADATA_PATH_KEY))
        xt_json_set_text(properties, METADATA_PATH_KEY, folder);
    g_hash_table_foreach(parameters, copy_own_parameter, properties);
    return properties;
}

static void set_properties(const Difference *self, GHashTable *parameters)
{
    JsonObject *had = xt_json_get_object(self->have, "properties");
    g_autoptr(JsonObject) wanted = gather_properties(self, parameters);
    g_autoptr(JsonObject) changes = json_object_new();
    g_autoptr(JsonArray) removals = json_array_new();
    g_autoptr(GList) keys = json_object_get_members(wanted);
    g_autoptr(JsonNode) copied = xt_json_parse(xt_view_of(xt_json_get_string(had, COPIED_KEY, "[]")), NULL);

    for (const GList *key = keys; key; key = key->next)
        if (g_strcmp0(xt_json_get_string(had, key->data, NULL), xt_json_get_string(wanted, key->data, NULL)) != 0)
            xt_json_set_text(changes, key->data, xt_json_get_string(wanted, key->data, NULL));
    for (guint i = 0; i < xt_json_length(xt_json_node_array(copied)); i++) {
        const char *key = xt_json_node_string(xt_json_element(xt_json_node_array(copied), i));

        if (key && xt_json_get(had, key) && !xt_json_get(wanted, key))
            json_array_add_string_element(removals, key);
    }
    if (json_object_get_size(changes) > 0)
        json_object_set_object_member(add_update(self, "set-properties"), "updates", g_steal_pointer(&changes));
    if (xt_json_length(removals) > 0)
        json_object_set_array_member(add_update(self, "remove-properties"), "removals", g_steal_pointer(&removals));
}

/* ---- The whole ---- */

static gboolean add_updates(Difference *self, GHashTable *parameters, GError **error)
{
    if (g_ascii_strcasecmp(xt_json_get_string(self->have, "table-uuid", ""),
                           xt_json_get_string(self->want, "table-uuid", "")) != 0)
        return refuse("the target was made again under another id", error);
    if (self->format > xt_json_get_int64(self->want, "format-version", 0))
        return refuse("its format version was raised in the catalog", error);
    set_schema(self);
    if (!set_specs(self, error) || !add_snapshots(self, error))
        return FALSE;
    for_each_member(self->want, "refs", set_ref, self);
    for_each_member(self->have, "refs", remove_ref, self);
    remove_unwanted(self, "snapshots", "snapshot-id", "remove-snapshots", "snapshot-ids");
    remove_unwanted(self, "partition-specs", "spec-id", "remove-partition-specs", "spec-ids");
    set_properties(self, parameters);
    return TRUE;
}

JsonObject *xt_rest_difference(JsonObject *have, JsonObject *want, GHashTable *parameters, GError **error)
{
    g_autoptr(JsonObject) request = json_object_new();
    g_autoptr(JsonArray) schemas = json_array_new();
    JsonArray *had = xt_json_get_array(have, "schemas");
    Difference self = { have, want, .schemas = schemas, .format = xt_json_get_int64(have, "format-version", 0) };

    self.requirements = xt_json_set_array(request, "requirements");
    self.updates = xt_json_set_array(request, "updates");
    for (guint i = 0; i < xt_json_length(had); i++)
        json_array_add_element(schemas, json_array_dup_element(had, i));
    add_requirements(&self);
    return add_updates(&self, parameters, error) ? g_steal_pointer(&request) : NULL;
}
