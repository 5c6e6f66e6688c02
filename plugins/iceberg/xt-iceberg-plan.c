#include "xt-iceberg-plan.h"

#include "xt-describe.h"
#include "xt-iceberg-ids.h"
#include "xt-iceberg-schema.h"
#include "xt-iceberg-target.h"

static gboolean fail_unfit(GError **error)
{
    return xt_fail(error, XT_ERROR_REPLAN, "the Iceberg table's schema or partitioning is not the source's");
}

static gboolean choose_format(XtIcebergPlan *plan, XtJob *job, const XtIcebergMetadata *metadata, GError **error)
{
    const char *option = xt_job_option(job, "iceberg-version");
    gint32 existing = metadata ? metadata->format : 0;

    if (option && strcmp(option, "2") != 0 && strcmp(option, "3") != 0)
        return xt_fail(error, XT_ERROR_USAGE, "--iceberg-version must be 2 or 3, not \"%s\"", option);
    plan->format = MAX(existing, option ? option[0] - '0' : 2);
    if (option && existing > option[0] - '0')
        return xt_fail(error, XT_ERROR_REFUSED,
                       "the Iceberg table has format version %d, which cannot be lowered; leave out --iceberg-version, "
                       "or delete the table's metadata folder",
                       existing);
    return TRUE;
}

/* ---- The schema ---- */

static GArray *find_keys(const XtSchema *schema, const XtTable *table)
{
    GArray *keys = g_array_new(FALSE, FALSE, sizeof(gint32));

    for (guint i = 0; i < table->keys->len; i++) {
        const XtField *field = schema->fields[((const XtField *)table->keys->pdata[i])->index];

        if (field->column < 0 || xt_type_holds(&field->type) == XT_HOLDS_REAL ||
            !xt_iceberg_field_is_always_there(field))
            return g_array_set_size(keys, 0);
        g_array_append_val(keys, field->id);
    }
    return keys;
}

static GArray *parse_keys(JsonObject *schema)
{
    JsonArray *list = xt_json_get_array(schema, "identifier-field-ids");
    GArray *keys = g_array_new(FALSE, FALSE, sizeof(gint32));
    gint64 id;

    for (guint i = 0; xt_json_node_int64(xt_json_element(list, i), &id); i++)
        g_array_append_vals(keys, &(gint32){ (gint32)id }, 1);
    return keys;
}

/* Uses a schema that the table has if one is equal. */
static void name_schema(XtIcebergPlan *plan, const XtIcebergIds *ids, const XtIcebergMetadata *metadata)
{
    g_autoptr(GArray) keys = find_keys(plan->schema, ids->commit->table);
    g_autofree char *wanted = xt_iceberg_schema_print(plan->schema, 0, keys);

    plan->schema_is_new = TRUE;
    for (guint i = 0; plan->schema_is_new && i < ids->past_schemas->len; i++) {
        JsonObject *json = xt_iceberg_object_at(metadata->schemas, i);
        gint32 id = (gint32)CLAMP(xt_json_get_int64(json, "schema-id", 0), 0, G_MAXINT32 - 1);
        g_autoptr(GArray) past_keys = parse_keys(json);
        g_autofree char *past = xt_iceberg_schema_print(ids->past_schemas->pdata[i], 0, past_keys);

        plan->schema_is_new = strcmp(past, wanted) != 0;
        plan->schema_id = plan->schema_is_new ? MAX(plan->schema_id, id + 1) : id;
    }
    plan->schema_json = xt_iceberg_schema_print(plan->schema, plan->schema_id, keys);
}

/* Without a survey, the choices of the last commit stand. */
static gboolean keep_schema(XtIcebergPlan *plan, const XtSchema *source, const XtIcebergMetadata *metadata,
                            GError **error)
{
    JsonObject *json = xt_iceberg_metadata_schema(metadata, metadata->schema_id);
    g_autoptr(GArray) keys = parse_keys(json);

    if (!(plan->schema = xt_iceberg_schema_parse(json, TRUE, NULL)) || !xt_schema_seal(plan->schema, NULL) ||
        plan->schema->field_count != source->field_count)
        return fail_unfit(error);
    for (guint i = 0; i < source->field_count; i++) {
        const XtField *field = plan->schema->fields[i];
        XtType type = xt_iceberg_type_of(&source->fields[i]->type);

        if (strcmp(field->path, source->fields[i]->path) != 0 || !xt_type_equal(&field->type, &type))
            return fail_unfit(error);
    }
    plan->schema_id = metadata->schema_id;
    plan->schema_json = xt_iceberg_schema_print(plan->schema, plan->schema_id, keys);
    plan->last_column_id = (gint32)xt_json_get_int64(metadata->json, "last-column-id", 0);
    plan->has_source_ids = xt_iceberg_metadata_property(metadata, XT_ICEBERG_SOURCE_IDS_KEY) != NULL;
    return TRUE;
}

/* ---- Partitioning ---- */

static gboolean is_time(XtTransform transform)
{
    return transform >= XT_TRANSFORM_YEAR && transform <= XT_TRANSFORM_HOUR;
}

/* Iceberg allows one time transform on a column, and no field twice. */
static gboolean is_redundant(const XtSpec *spec, guint position)
{
    const XtPartitionField *field = &spec->fields[position];

    for (guint i = 0; i < spec->count; i++) {
        const XtPartitionField *other = &spec->fields[i];

        if (other->source == field->source &&
            (other->transform == field->transform
                 ? other->width == field->width && i < position
                 : is_time(field->transform) && is_time(other->transform) && other->transform > field->transform))
            return TRUE;
    }
    return FALSE;
}

static gboolean same_partition(const XtIcebergPartition *a, const XtIcebergPartition *b)
{
    return a->source && a->source == b->source && a->transform == b->transform && a->width == b->width;
}

static gboolean same_spec(const XtIcebergSpec *a, const XtIcebergSpec *b)
{
    for (guint i = 0; a->count == b->count && i < a->count; i++)
        if (!same_partition(&a->fields[i], &b->fields[i]))
            return FALSE;
    return a->count == b->count;
}

static const XtIcebergPartition *find_partition(const GPtrArray *specs, const XtIcebergPartition *wanted)
{
    for (guint i = 0; i < specs->len; i++) {
        const XtIcebergSpec *spec = specs->pdata[i];

        for (guint n = 0; n < spec->count; n++)
            if (same_partition(&spec->fields[n], wanted))
                return &spec->fields[n];
    }
    return NULL;
}

static gboolean is_name_taken(const XtIcebergPlan *plan, const XtIcebergSpec *spec, guint position, const char *name)
{
    for (guint i = 0; i < position; i++)
        if (strcmp(spec->fields[i].name, name) == 0)
            return TRUE;
    return xt_schema_find_path(plan->schema, name) != NULL;
}

/* An identity field is named as its column is, and no other field may be named as any column is. */
static void name_fields(const XtIcebergPlan *plan, XtIcebergSpec *spec)
{
    for (guint i = 0; i < spec->count; i++) {
        XtIcebergPartition *field = &spec->fields[i];
        const char *ending = field->transform == XT_TRANSFORM_TRUNCATE ? "trunc" : xt_transform_name(field->transform);

        if (field->transform == XT_TRANSFORM_IDENTITY) {
            g_free(field->name);
            field->name = g_strdup(field->source->path);
            continue;
        }
        for (guint n = 1; !field->name || is_name_taken(plan, spec, i, field->name); n++) {
            g_free(field->name);
            field->name = n == 1 ? g_strdup_printf("%s_%s", field->source->path, ending)
                                 : g_strdup_printf("%s_%s_%u", field->source->path, ending, n);
        }
    }
}

/* @next_id: (inout) */
static void add_spec(XtIcebergPlan *plan, XtIcebergSpec *spec, gint32 *next_id)
{
    spec->id = (*next_id)++;
    for (guint i = 0; i < spec->count; i++) {
        const XtIcebergPartition *known = find_partition(plan->specs, &spec->fields[i]);

        spec->fields[i].id = known ? known->id : ++plan->last_partition_id;
        spec->fields[i].name = known ? g_strdup(known->name) : NULL;
    }
    name_fields(plan, spec);
    g_ptr_array_add(plan->specs, spec);
}

/* @next_id: (inout): NULL if the table is to get no new spec. */
static void route_spec(XtIcebergPlan *plan, const XtSpec *source, gint32 *next_id)
{
    g_autoptr(XtIcebergSpec) wanted = xt_iceberg_spec_new(0);
    XtIcebergRoute *route = &plan->routes[source->index];

    route->from = g_new(guint, source->count);
    for (guint i = 0; i < source->count; i++) {
        const XtPartitionField *field = &source->fields[i];

        if (is_redundant(source, i))
            continue;
        route->from[wanted->count] = i;
        xt_iceberg_spec_add(wanted, plan->schema->fields[field->source->index], field->transform, field->width);
    }
    while (route->spec_index < plan->specs->len && !same_spec(plan->specs->pdata[route->spec_index], wanted))
        route->spec_index++;
    if (route->spec_index == plan->specs->len && next_id)
        add_spec(plan, g_steal_pointer(&wanted), next_id);
    if (route->spec_index < plan->specs->len)
        route->spec = plan->specs->pdata[route->spec_index];
}

/* @next_id: (out): the lowest spec id that the table has not used. */
static gboolean read_specs(XtIcebergPlan *plan, const XtIcebergMetadata *metadata, gint32 *next_id, GError **error)
{
    gint64 last = XT_ICEBERG_FIRST_PARTITION_ID - 1;

    if (!(plan->specs = xt_iceberg_specs_parse(metadata, plan->schema, error)))
        return FALSE;
    *next_id = 0;
    for (guint i = 0; i < plan->specs->len; i++) {
        const XtIcebergSpec *spec = plan->specs->pdata[i];

        *next_id = MAX(*next_id, MIN(spec->id, G_MAXINT32 / 2) + 1);
        for (guint n = 0; n < spec->count; n++)
            last = MAX(last, spec->fields[n].id);
        /* Readers fail on a table with a spec whose column is gone, even if no file has that spec. */
        plan->starts_over |= !xt_iceberg_spec_is_bound(spec);
    }
    if (metadata)
        last = MAX(last, xt_json_get_int64(metadata->json, "last-partition-id", 0));
    plan->last_partition_id = (gint32)MIN(last, G_MAXINT32 / 2);
    return TRUE;
}

static gboolean is_needed(const XtCommit *commit, const XtSpec *spec)
{
    return commit->survey && (spec == commit->table->spec || commit->survey->spec_in_use[spec->index]);
}

/* Those that are needed again keep their ids, since a REST catalog would not take one spec under two. */
static void drop_unneeded_specs(XtIcebergPlan *plan, const XtCommit *commit)
{
    g_autofree gboolean *stays = g_new0(gboolean, plan->specs->len + 1);

    for (guint i = 0; i < plan->route_count; i++) {
        route_spec(plan, commit->table->specs->pdata[i], NULL);
        stays[plan->routes[i].spec_index] |= is_needed(commit, commit->table->specs->pdata[i]);
        g_free(plan->routes[i].from);
        plan->routes[i] = (XtIcebergRoute){ 0 };
    }
    for (guint i = plan->specs->len; i-- > 0;)
        if (!stays[i])
            g_ptr_array_remove_index(plan->specs, i);
}

static gboolean route_specs(XtIcebergPlan *plan, const XtCommit *commit, gint32 next_id, GError **error)
{
    const XtTable *table = commit->table;

    plan->route_count = table->specs->len;
    plan->routes = g_new0(XtIcebergRoute, plan->route_count);
    if (plan->starts_over)
        drop_unneeded_specs(plan, commit);
    for (guint i = 0; i < plan->specs->len; i++)
        name_fields(plan, plan->specs->pdata[i]);
    for (guint i = 0; i < table->specs->len; i++)
        route_spec(plan, table->specs->pdata[i], is_needed(commit, table->specs->pdata[i]) ? &next_id : NULL);
    if (!plan->routes[table->spec->index].spec)
        return fail_unfit(error);
    plan->spec_id = plan->routes[table->spec->index].spec->id;
    return TRUE;
}

/* Whether each live entry has a spec that the source's files still have. */
static gboolean entries_suit(const XtIcebergPlan *plan, const XtSurvey *survey, const GPtrArray *list)
{
    for (guint i = 0; i < list->len; i++) {
        const XtIcebergManifest *manifest = list->pdata[i];
        gboolean suits = xt_iceberg_manifest_live_files(manifest) == 0;

        for (guint n = 0; n < plan->route_count; n++)
            suits |= survey->spec_in_use[n] && plan->routes[n].spec->id == manifest->spec_id;
        if (!suits && survey->file_count > 0)
            return FALSE;
    }
    return TRUE;
}

/* ---- The whole ---- */

/* Format 1 may lack counts that later ones need. */
static gboolean can_continue(const GPtrArray *list)
{
    for (guint i = 0; i < list->len; i++) {
        const XtIcebergManifest *manifest = list->pdata[i];

        for (guint status = 0; status < XT_ICEBERG_STATUS_COUNT; status++)
            if (manifest->files[status] < 0 || manifest->rows[status] < 0)
                return FALSE;
    }
    return TRUE;
}

static gboolean any_without_ids(const XtSurvey *survey)
{
    for (guint i = 0; i < survey->layout_count; i++)
        if (!survey->layouts[i]->has_ids)
            return TRUE;
    return survey->layout_count == 0 || survey->formats != 1U << XT_FORMAT_PARQUET;
}

static gboolean plan_by_survey(XtIcebergPlan *plan, XtCommit *commit, const XtIcebergTarget *target, GError **error)
{
    g_auto(XtIcebergIds) ids = { 0 };
    g_autoptr(XtIcebergMapping) mapping = NULL;
    gint32 next_spec_id;

    if (!xt_iceberg_ids_assign(&ids, commit, target->metadata, error))
        return FALSE;
    plan->schema = xt_schema_ref(ids.schema);
    plan->has_source_ids = ids.has_source_ids;
    plan->starts_over = commit->rebuild || ids.reused || !can_continue(target->list);
    name_schema(plan, &ids, target->metadata);
    if (!read_specs(plan, target->metadata, &next_spec_id, error) || !route_specs(plan, commit, next_spec_id, error) ||
        !(mapping = xt_iceberg_ids_map_names(&ids, !plan->starts_over, error)))
        return FALSE;
    plan->mapping = xt_iceberg_mapping_print(mapping);
    plan->last_column_id = ids.last_id;
    plan->drops_history = plan->starts_over || (ids.displaced && any_without_ids(commit->survey));
    if (plan->starts_over || !entries_suit(plan, commit->survey, target->list))
        commit->rewrite = TRUE;
    return xt_iceberg_limits_check(plan, commit, error);
}

gboolean xt_iceberg_plan_make(XtIcebergPlan *plan, XtCommit *commit, GError **error)
{
    const XtIcebergTarget *target = commit->target->data;
    gint32 next_spec_id;

    if (!choose_format(plan, commit->target->job, target->metadata, error))
        return FALSE;
    if (target->head.of_catalog && !xt_job_publishes(commit->target->job, "ICEBERG"))
        return xt_fail(error, XT_ERROR_REFUSED,
                       "%s belongs to a catalog, which would not learn of a new version; name its entry with --catalog "
                       "and --register-as, or choose another folder with --targetpath",
                       target->head.file);
    if (commit->survey)
        return plan_by_survey(plan, commit, target, error);
    if (!target->metadata || commit->rebuild || commit->target->owner != XT_OWNER_SYNC)
        return fail_unfit(error);
    if (!keep_schema(plan, commit->table->schema, target->metadata, error) ||
        !read_specs(plan, target->metadata, &next_spec_id, error))
        return FALSE;
    return plan->starts_over ? fail_unfit(error) : route_specs(plan, commit, next_spec_id, error);
}

void xt_iceberg_plan_clear(XtIcebergPlan *plan)
{
    for (guint i = 0; i < plan->route_count; i++)
        g_free(plan->routes[i].from);
    g_free(plan->routes);
    g_clear_pointer(&plan->specs, g_ptr_array_unref);
    g_clear_pointer(&plan->schema, xt_schema_unref);
    g_free(plan->schema_json);
    g_free(plan->mapping);
    *plan = (XtIcebergPlan){ 0 };
}
