#include "xt-hudi-evolution.h"

#include "xt-json-tree.h"
#include "xt-location.h"
#include "xt-number.h"

#define HISTORY_SUFFIX ".schemacommit"

typedef struct {
    gint64 since; /* the time of the commit that brought it, as a number */
    XtSchema *schema;
} Stage;

struct XtHudiEvolution {
    GArray *stages;        /* oldest first; the last is the version's own */
    GHashTable *by_commit; /* the stage (an XtSchema) that an active commit names, by its time */
};

/* ---- Internal schemas ---- */

/* Only dropped columns keep the type that is read here: the others take theirs from the Avro schema. */
static XtType parse_primitive(const char *name)
{
    static const struct {
        const char *prefix;
        XtType type;
    } types[] = {
        { "boolean", { .kind = XT_TYPE_BOOLEAN } },
        { "int", { .kind = XT_TYPE_INT } },
        { "long", { .kind = XT_TYPE_LONG } },
        { "float", { .kind = XT_TYPE_FLOAT } },
        { "double", { .kind = XT_TYPE_DOUBLE } },
        { "date", { .kind = XT_TYPE_DATE } },
        { "timestamp", { .kind = XT_TYPE_TIMESTAMP, .zoned = TRUE } },
        { "local_timestamp", { .kind = XT_TYPE_TIMESTAMP } },
        { "string", { .kind = XT_TYPE_STRING } },
    };
    const char *digits = strchr(name, '('), *comma = strchr(name, ',');

    for (gsize i = 0; i < G_N_ELEMENTS(types); i++) {
        if (g_str_has_prefix(name, types[i].prefix))
            return types[i].type;
    }
    if (g_str_has_prefix(name, "decimal") && digits && comma) {
        gint64 precision = g_ascii_strtoll(digits + 1, NULL, 10), scale = g_ascii_strtoll(comma + 1, NULL, 10);

        if (precision > 0 && precision <= XT_MAX_DECIMAL_DIGITS && scale >= 0 && scale <= precision)
            return (XtType){ .kind = XT_TYPE_DECIMAL, .precision = (gint32)precision, .scale = (gint32)scale };
    }
    return (XtType){ .kind = XT_TYPE_BINARY };
}

static gboolean add_members(XtField *parent, JsonObject *record, guint depth, GError **error);

/* @holder has the field's id under @id_key, and its type under @type_key. */
static gboolean add_field(XtField *parent, const char *name, JsonObject *holder, const char *id_key,
                          const char *type_key, guint depth, GError **error)
{
    JsonObject *nested = xt_json_get_object(holder, type_key);
    const char *kind = xt_json_get_string(nested, "type", "");
    XtField *field = xt_field_add(parent, name, parse_primitive(xt_json_get_string(holder, type_key, "")));

    if (!xt_json_require_int32(holder, id_key, &field->id, error))
        return FALSE;
    if (field->id < 0 || field->id == G_MAXINT32 || depth > XT_MAX_SCHEMA_DEPTH)
        return xt_fail(error, XT_ERROR_CORRUPT, "column \"%s\" lies too deep, or its id is out of range", name);
    /* Hudi counts from 0, which some readers reject. From 1, the ids are those that a target gave before. */
    field->id++;
    if (!nested)
        return TRUE;
    if (g_str_equal(kind, "array")) {
        field->type.kind = XT_TYPE_LIST;
        return add_field(field, "element", nested, "element_id", "element", depth + 1, error);
    }
    if (g_str_equal(kind, "map")) {
        field->type.kind = XT_TYPE_MAP;
        return add_field(field, "key", nested, "key_id", "key", depth + 1, error) &&
               add_field(field, "value", nested, "value_id", "value", depth + 1, error);
    }
    field->type.kind = XT_TYPE_STRUCT;
    return add_members(field, nested, depth + 1, error);
}

static gboolean add_members(XtField *parent, JsonObject *record, guint depth, GError **error)
{
    JsonArray *members = xt_json_require_array(record, "fields", error);

    for (guint i = 0; i < xt_json_length(members); i++) {
        JsonObject *member = xt_json_object_at(members, i, error);
        const char *name = member ? xt_json_require_string(member, "name", error) : NULL;

        if (!name || !add_field(parent, name, member, "id", "type", depth, error))
            return FALSE;
    }
    return members != NULL;
}

static gboolean add_stage(XtHudiEvolution *evolution, JsonObject *record, GError **error)
{
    Stage stage = { .since = xt_json_get_int64(record, "version_id", 0), .schema = xt_schema_new() };

    g_array_append_val(evolution->stages, stage);
    return add_members(stage.schema->root, record, 1, error) && xt_schema_seal(stage.schema, error);
}

/* ---- The history ---- */

static gint compare_stages(gconstpointer first, gconstpointer second)
{
    const Stage *a = first, *b = second;

    return (a->since > b->since) - (a->since < b->since);
}

static gboolean add_older_stages(XtHudiEvolution *evolution, XtView content, gint64 before, GError **error)
{
    g_autoptr(JsonObject) history = xt_json_parse_object(content, error);
    JsonArray *schemas = history ? xt_json_require_array(history, "schemas", error) : NULL;

    for (guint i = 0; i < xt_json_length(schemas); i++) {
        JsonObject *record = xt_json_object_at(schemas, i, error);

        if (!record || (xt_json_get_int64(record, "version_id", 0) < before && !add_stage(evolution, record, error)))
            return FALSE;
    }
    return schemas != NULL;
}

/* Each commit writes the whole history anew, before it completes. */
static gboolean read_history(XtHudiEvolution *evolution, const XtHudiTable *table, gint64 before, GError **error)
{
    g_autofree char *folder = xt_location_join(table->root, XT_HUDI_FOLDER "/.schema");
    g_autoptr(XtListing) listing = xt_io_list(table->job, folder, NULL, XT_LIST_NAMES, error);

    if (!listing)
        return FALSE;
    for (gsize i = listing->count; i-- > 0;) {
        const char *name = listing->entries[i].name;
        g_autofree char *location = NULL;
        g_autoptr(GBytes) content = NULL;

        if (!g_str_has_suffix(name, HISTORY_SUFFIX) || !g_ascii_isdigit(*name) ||
            !xt_hudi_revision_counts(table->newest, xt_view(name, strcspn(name, "._"))))
            continue;
        location = xt_location_join(folder, "%s", name);
        if (!(content = xt_io_read(table->job, location, error)))
            return FALSE;
        if (add_older_stages(evolution, xt_view_of_bytes(content), before, error))
            return TRUE;
        g_prefix_error(error, "%s: ", location);
        return FALSE;
    }
    return TRUE;
}

static const XtSchema *find_stage(const XtHudiEvolution *evolution, gint64 time)
{
    guint index = evolution->stages->len - 1;

    while (index > 0 && g_array_index(evolution->stages, Stage, index).since > time)
        index--;
    return g_array_index(evolution->stages, Stage, index).schema;
}

/* A compaction or clustering writes in the schema of the time when it runs, not of the time when it was planned. */
static gboolean note_commits(XtHudiEvolution *evolution, XtHudiTable *table, const XtHudiRevision *version,
                             GError **error)
{
    g_autoptr(GPtrArray) instants = xt_hudi_table_list_commits(table, version);

    if (!xt_hudi_table_read_commits(table, instants, error))
        return FALSE;
    for (guint i = 0; i < instants->len; i++) {
        const XtHudiInstant *instant = instants->pdata[i];
        const char *text =
            xt_hudi_commit_extra(xt_hudi_table_commit(table, instant, NULL), XT_HUDI_INTERNAL_SCHEMA_KEY);
        g_autoptr(JsonObject) record = text ? xt_json_parse_object(xt_view_of(text), NULL) : NULL;
        XtView time = xt_view_of(instant->time);

        if (record)
            g_hash_table_insert(evolution->by_commit, g_memdup2(&time, sizeof time),
                                (gpointer)find_stage(evolution, xt_json_get_int64(record, "version_id", 0)));
    }
    return TRUE;
}

/* ---- The table's schema ---- */

static gboolean assign_ids(XtField *parent, const XtField *internal, GError **error)
{
    for (guint i = 0; i < parent->child_count; i++) {
        XtField *field = parent->children[i];
        const XtField *same = xt_field_child(internal, xt_view_of(field->name));

        if (!same)
            return xt_fail(error, XT_ERROR_REFUSED,
                           "column \"%s\" is in the commit's schema but not in its " XT_HUDI_INTERNAL_SCHEMA_KEY
                           "; write to the table with hoodie.schema.on.read.enable=true",
                           field->name);
        field->id = same->id;
        if (!assign_ids(field, same, error))
            return FALSE;
    }
    return TRUE;
}

static void stage_clear(gpointer stage)
{
    xt_schema_unref(((Stage *)stage)->schema);
}

XtHudiEvolution *xt_hudi_evolution_read(XtHudiTable *table, const XtHudiRevision *version, const char *latest,
                                        XtSchema *schema, GError **error)
{
    g_autoptr(XtHudiEvolution) evolution = g_new0(XtHudiEvolution, 1);
    g_autoptr(JsonObject) record = xt_json_parse_object(xt_view_of(latest), error);
    Stage own;

    evolution->stages = g_array_new(FALSE, FALSE, sizeof(Stage));
    evolution->by_commit = g_hash_table_new_full(xt_view_key_hash, xt_view_key_equal, g_free, NULL);
    g_array_set_clear_func(evolution->stages, stage_clear);
    if (!record || !add_stage(evolution, record, error))
        return NULL;
    own = g_array_index(evolution->stages, Stage, 0);
    if (!assign_ids(schema->root, own.schema->root, error) || !read_history(evolution, table, own.since, error))
        return NULL;
    g_array_sort(evolution->stages, compare_stages);
    for (guint i = evolution->stages->len - 1; i-- > 0;)
        xt_field_recall(schema->root, g_array_index(evolution->stages, Stage, i).schema->root);
    return note_commits(evolution, table, version, error) ? g_steal_pointer(&evolution) : NULL;
}

const XtSchema *xt_hudi_evolution_at(const XtHudiEvolution *evolution, XtView time)
{
    const XtSchema *named;
    gint64 number;

    if (!evolution)
        return NULL;
    if ((named = g_hash_table_lookup(evolution->by_commit, &time)))
        return named;
    return find_stage(evolution, xt_number_parse_int64(time, &number) ? number : 0);
}

void xt_hudi_evolution_free(XtHudiEvolution *evolution)
{
    if (!evolution)
        return;
    g_array_unref(evolution->stages);
    g_hash_table_unref(evolution->by_commit);
    g_free(evolution);
}
