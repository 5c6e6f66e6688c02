#include "xt-delta-plan.h"

#include "xt-delta-limits.h"
#include "xt-delta-mapping.h"
#include "xt-delta-protocol.h"
#include "xt-delta-target.h"
#include "xt-json-build.h"
#include "xt-number.h"
#include "xt-random.h"

typedef struct {
    const XtSurvey *survey;
    const XtDeltaPartitioning *partitioning;
    XtDeltaMapping *mapping;
    XtJsonWriter json;
    gboolean has_zoneless;
} SchemaWriter;

/* A reader may rely on it, so the files must bear it out. */
static gboolean is_required(const SchemaWriter *writer, const XtField *field)
{
    guint32 doubts = xt_delta_partitioning_has(writer->partitioning, field) ? XT_STORED_OPTIONAL
                                                                            : XT_STORED_OPTIONAL | XT_STORED_ABSENT;

    return field->required && !(writer->survey->fields[field->index].traits & doubts);
}

static void write_primitive(SchemaWriter *writer, const XtType *type)
{
    g_autofree char *name = xt_delta_type_name(type);

    writer->has_zoneless |= type->kind == XT_TYPE_TIMESTAMP && !type->zoned;
    xt_json_write_string(&writer->json, name);
}

static void begin_member(SchemaWriter *writer, const char *name)
{
    xt_json_begin_object(&writer->json);
    xt_json_member_string(&writer->json, "name", name);
    xt_json_write_key(&writer->json, "type");
}

static void end_member(SchemaWriter *writer, const XtField *field, gboolean required, XtDeltaMapped mapped)
{
    XtJsonWriter *json = &writer->json;

    xt_json_member_bool(json, "nullable", !required);
    xt_json_member_object(json, "metadata");
    if (field && field->comment)
        xt_json_member_string(json, "comment", field->comment);
    if (field && field->type.kind == XT_TYPE_UUID)
        xt_json_member_string(json, "xtableLogicalType", "uuid");
    if (writer->mapping->mode != XT_DELTA_MODE_NONE) {
        xt_json_member_int64(json, XT_DELTA_ID_KEY, mapped.id);
        xt_json_member_string(json, XT_DELTA_PHYSICAL_NAME_KEY, mapped.physical_name);
    }
    xt_json_end_object(json);
    xt_json_end_object(json);
}

/* They lose XTable's generation expression. Spark evaluates it in its session's zone while the values are UTC, and then
 * skips files that match. */
static void write_added_columns(SchemaWriter *writer)
{
    const GArray *columns = writer->partitioning->columns;

    for (guint i = 0; i < columns->len; i++) {
        const XtDeltaPartition *partition = &g_array_index(columns, XtDeltaPartition, i);
        XtType type = xt_delta_partition_added_type(partition->transform);

        if (partition->transform == XT_TRANSFORM_IDENTITY)
            continue;
        begin_member(writer, partition->name);
        write_primitive(writer, &type);
        end_member(writer, NULL, FALSE, (XtDeltaMapped){ partition->name, ++writer->mapping->max_id });
    }
}

static void write_type(SchemaWriter *writer, const XtField *field);

static void write_members(SchemaWriter *writer, const XtField *parent)
{
    xt_json_member_array(&writer->json, "fields");
    for (guint i = 0; i < parent->child_count; i++) {
        const XtField *field = parent->children[i];

        begin_member(writer, field->name);
        write_type(writer, field);
        end_member(writer, field, is_required(writer, field), writer->mapping->fields[field->index]);
    }
    if (!parent->parent)
        write_added_columns(writer);
    xt_json_end_array(&writer->json);
}

static void write_type(SchemaWriter *writer, const XtField *field)
{
    XtJsonWriter *json = &writer->json;

    if (xt_type_holds(&field->type) != XT_HOLDS_CHILDREN) {
        XtType type = field->type;

        type.zoned |= xt_delta_limits_needs_zone(writer->survey, writer->partitioning, field);
        write_primitive(writer, &type);
        return;
    }
    xt_json_begin_object(json);
    if (field->type.kind == XT_TYPE_STRUCT) {
        xt_json_member_string(json, "type", "struct");
        write_members(writer, field);
    } else if (field->type.kind == XT_TYPE_LIST) {
        xt_json_member_string(json, "type", "array");
        xt_json_write_key(json, "elementType");
        write_type(writer, field->children[0]);
        xt_json_member_bool(json, "containsNull", !is_required(writer, field->children[0]));
    } else {
        xt_json_member_string(json, "type", "map");
        xt_json_write_key(json, "keyType");
        write_type(writer, field->children[0]);
        xt_json_write_key(json, "valueType");
        write_type(writer, field->children[1]);
        xt_json_member_bool(json, "valueContainsNull", !is_required(writer, field->children[1]));
    }
    xt_json_end_object(json);
}

static void set_property(const XtDeltaHead *head, const char *name, const char *value)
{
    xt_json_set_text(xt_json_get_object(head->metadata, "configuration"), name, value);
}

/* Returns: (transfer full): a copy of @object (nullable) that shares its members' values. */
static JsonObject *copy_object(JsonObject *object)
{
    JsonObject *copy = json_object_new();
    JsonObjectIter iter;
    const char *name;
    JsonNode *node;

    if (!object)
        return copy;
    json_object_iter_init_ordered(&iter, object);
    while (json_object_iter_next_ordered(&iter, &name, &node)) {
        if (xt_json_node_kind(node) != XT_JSON_NULL)
            json_object_set_member(copy, name, json_node_copy(node));
    }
    return copy;
}

static JsonObject *first_metadata(const XtCommit *commit)
{
    g_autofree char *id = xt_random_uuid();
    JsonObject *metadata = json_object_new(), *format = json_object_new();

    json_object_set_string_member(format, "provider", "parquet");
    json_object_set_object_member(format, "options", json_object_new());
    json_object_set_string_member(metadata, "id", id);
    json_object_set_string_member(metadata, "name", commit->table_name);
    json_object_set_object_member(metadata, "format", format);
    json_object_set_int_member(metadata, "createdTime", g_get_real_time() / 1000);
    return metadata;
}

void xt_delta_plan_require(XtJob *job, XtDeltaHead *head, const char *feature)
{
    if (xt_delta_head_property(head, XT_DELTA_INHERITED_KEY) && !xt_delta_protocol_has(head->protocol, feature) &&
        !g_str_equal(feature, XT_DELTA_TIMESTAMP_NTZ))
        xt_job_warn(job, "the Delta table now uses %s, so XTable can no longer continue it", feature);
    xt_delta_protocol_require(&head->protocol, feature);
}

static void set_shape(const XtCommit *commit, const XtDeltaPartitioning *partitioning, XtDeltaMapping *mapping,
                      XtDeltaHead *head)
{
    g_auto(XtBuffer) text = { 0 };
    SchemaWriter writer = { commit->survey, partitioning, mapping, xt_json_writer(&text) };
    JsonArray *columns = json_array_new();

    write_type(&writer, commit->table->schema->root);
    for (guint i = 0; i < partitioning->columns->len; i++)
        json_array_add_string_element(columns, g_array_index(partitioning->columns, XtDeltaPartition, i).name);
    json_object_set_string_member(head->metadata, "schemaString", xt_buffer_text(&text));
    json_object_set_array_member(head->metadata, "partitionColumns", columns);
    /* A comment that someone gave the target stays, unless the source has one. */
    if (commit->table->comment || xt_delta_head_property(head, XT_DELTA_COMMENT_KEY))
        xt_json_set_text(head->metadata, "description", commit->table->comment);
    set_property(head, XT_DELTA_COMMENT_KEY, commit->table->comment ? "true" : NULL);
    set_property(head, XT_DELTA_PROBE_KEY, partitioning->must_probe ? "true" : NULL);
    if (mapping->mode != XT_DELTA_MODE_NONE) {
        g_autofree char *max_id = g_strdup_printf("%d", mapping->max_id);

        set_property(head, XT_DELTA_MODE_KEY, xt_delta_mode_name(mapping->mode));
        set_property(head, XT_DELTA_MAX_ID_KEY, max_id);
        xt_delta_plan_require(commit->target->job, head, XT_DELTA_COLUMN_MAPPING);
    } else {
        set_property(head, XT_DELTA_MODE_KEY, NULL);
    }
    if (writer.has_zoneless)
        xt_delta_plan_require(commit->target->job, head, XT_DELTA_TIMESTAMP_NTZ);
}

static gint32 max_id_of(const XtDeltaHead *head)
{
    const char *text = xt_delta_head_property(head, XT_DELTA_MAX_ID_KEY);
    gint64 id;

    return text && xt_number_parse_int64(xt_view_of(text), &id) ? (gint32)CLAMP(id, 0, G_MAXINT32) : 0;
}

/* The bounds of a timestamp are written with a zone or without. */
static gboolean have_same_zones(const XtField *before, const XtField *after)
{
    for (guint i = 0; i < after->child_count; i++) {
        const XtField *earlier = xt_field_child(before, xt_view_of(after->children[i]->name));

        if (earlier && !have_same_zones(earlier, after->children[i]))
            return FALSE;
    }
    return before->type.kind != after->type.kind || before->type.zoned == after->type.zoned;
}

/* Old statistics stay true, because a physical name never passes to another field while a file uses it. */
static gboolean entries_still_fit(const XtDeltaTable *old, const XtDeltaHead *head)
{
    g_autoptr(XtDeltaTable) table = xt_delta_table_new(head->metadata, NULL);

    return old && table && xt_delta_table_same_partitioning(old, table) &&
           have_same_zones(old->schema->root, table->schema->root);
}

static gboolean plan_shape(XtCommit *commit, const atomic_bool *spoiled, XtDeltaHead *head, GError **error)
{
    const XtDeltaTarget *target = commit->target->data;
    g_autoptr(XtDeltaTable) old = target->head.metadata ? xt_delta_table_new(target->head.metadata, NULL) : NULL;
    const XtDeltaTable *past = commit->source_recreated ? NULL : old;
    gboolean keeps_partitioning = past && xt_delta_head_property(head, XT_DELTA_INHERITED_KEY);
    g_auto(XtDeltaPartitioning) partitioning = { 0 };
    g_auto(XtDeltaMapping) mapping = { 0 };

    if (!xt_delta_limits_check_table(commit, error) ||
        !xt_delta_partitioning_choose(&partitioning, commit, past, spoiled, keeps_partitioning, error) ||
        !xt_delta_mapping_choose(&mapping, commit, past, max_id_of(head), &partitioning, error) ||
        !xt_delta_limits_check_files(commit, &partitioning, error))
        return FALSE;
    set_shape(commit, &partitioning, &mapping, head);
    if (target->head.metadata && !entries_still_fit(old, head))
        commit->rewrite = TRUE;
    return TRUE;
}

gboolean xt_delta_plan(XtCommit *commit, const atomic_bool *spoiled, XtDeltaHead *head, GError **error)
{
    const XtDeltaTarget *target = commit->target->data;
    const XtDeltaHead *old = &target->head;

    if (old->protocol && !xt_delta_protocol_check_write(old->protocol, error))
        return FALSE;
    if (!commit->survey && !target->is_ours)
        return xt_fail(error, XT_ERROR_REPLAN, "the Delta table was last written by another tool");
    head->protocol = old->protocol ? json_object_ref(old->protocol) : xt_delta_protocol_new();
    head->metadata = old->metadata ? copy_object(old->metadata) : first_metadata(commit);
    json_object_set_object_member(head->metadata, "configuration",
                                  copy_object(xt_json_get_object(old->metadata, "configuration")));
    set_property(head, XT_WATERMARK_KEY, commit->watermark);
    set_property(head, XT_STATE_KEY, commit->state);
    if (target->is_xtables)
        set_property(head, XT_DELTA_INHERITED_KEY, "true");
    return !commit->survey || plan_shape(commit, spoiled, head, error);
}
