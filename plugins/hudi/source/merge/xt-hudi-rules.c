#include "xt-hudi-rules.h"

#include "xt-hudi-schema.h"

#define PAYLOAD_PACKAGE "org.apache.hudi.common.model."
#define OVERWRITE_PAYLOAD PAYLOAD_PACKAGE "OverwriteWithLatestAvroPayload"
#define FIRST_VERSION_WITH_POSITIONS 8
#define FIRST_VERSION_WITHOUT_PAYLOADS 9

typedef struct {
    const char *class;
    XtHudiStage stage;
    gboolean fills_logs_in_0x;
} Payload;

static const Payload payloads[] = {
    { OVERWRITE_PAYLOAD, { 0 }, FALSE },
    { PAYLOAD_PACKAGE "DefaultHoodieRecordPayload", { .ordered = TRUE }, FALSE },
    { PAYLOAD_PACKAGE "EventTimeAvroPayload", { .ordered = TRUE }, FALSE },
    { PAYLOAD_PACKAGE "PartialUpdateAvroPayload", { .ordered = TRUE, .fills_nulls = TRUE }, TRUE },
    { PAYLOAD_PACKAGE "OverwriteNonDefaultsWithLatestAvroPayload", { .fills_nulls = TRUE }, FALSE },
};

/* Event time, commit time, and "as the payload says". */
static const char *const known_strategies[] = {
    "eeb8d96f-b1e4-49fd-bbf8-28ac514178e5",
    "ce9acb64-bde0-424c-9b91-f6ebba25356d",
    "00000000-0000-0000-0000-000000000000",
    NULL,
};

static gboolean check_settings(const XtHudiConfig *config, GError **error)
{
    const char *old = xt_hudi_config_get(config, "hoodie.compaction.record.merger.strategy", known_strategies[0]);
    const char *strategy = xt_hudi_config_get(config, "hoodie.record.merge.strategy.id", old);
    GHashTableIter iter;
    gpointer key;

    if (!g_strv_contains(known_strategies, strategy))
        return xt_fail(error, XT_ERROR_REFUSED, "only the table's own record merger (strategy %s) can merge its logs",
                       strategy);
    for (g_hash_table_iter_init(&iter, config->values); g_hash_table_iter_next(&iter, &key, NULL);) {
        if (g_str_has_prefix(key, "hoodie.record.merge.property."))
            return xt_fail(error, XT_ERROR_REFUSED, "merging logs with %s is not supported", (const char *)key);
    }
    return TRUE;
}

static gboolean follow_mode(XtHudiRules *rules, const XtHudiConfig *config, const char *mode, GError **error)
{
    const char *partial = xt_hudi_config_get(config, "hoodie.table.partial.update.mode", "NONE");

    rules->base.ordered = g_ascii_strcasecmp(mode, "EVENT_TIME_ORDERING") == 0;
    rules->base.fills_nulls = g_ascii_strcasecmp(partial, "IGNORE_DEFAULTS") == 0;
    rules->logs = rules->base;
    if (!rules->base.ordered && g_ascii_strcasecmp(mode, "COMMIT_TIME_ORDERING") != 0)
        return xt_fail(error, XT_ERROR_REFUSED, "merging logs in mode %s is not supported", mode);
    if (!rules->base.fills_nulls && g_ascii_strcasecmp(partial, "NONE") != 0)
        return xt_fail(error, XT_ERROR_REFUSED, "merging logs in partial update mode %s is not supported", partial);
    return TRUE;
}

/* Hudi 0.x and 1.x read the same logs of a version 6 table differently, so this follows the one that made it. */
static gboolean follow_payload(XtHudiRules *rules, const XtHudiConfig *config, const char *class, GError **error)
{
    gboolean is_0x = config->layout < 2 && !xt_hudi_config_get(config, "hoodie.timeline.history.path", NULL);

    for (gsize i = 0; i < G_N_ELEMENTS(payloads); i++) {
        if (!g_str_equal(class, payloads[i].class))
            continue;
        rules->base = rules->logs = payloads[i].stage;
        rules->takes_newer_meta = TRUE;
        if (is_0x) {
            rules->logs = (XtHudiStage){ .ordered = TRUE, .fills_nulls = payloads[i].fills_logs_in_0x };
            rules->delete_order = XT_HUDI_DELETE_YIELDS_ONCE;
        } else if (rules->base.fills_nulls) {
            rules->delete_order = XT_HUDI_DELETE_HAS_NO_ORDER;
        }
        return TRUE;
    }
    return xt_fail(error, XT_ERROR_REFUSED, "only the table's payload class %s can merge its logs", class);
}

static gboolean find_stages(XtHudiRules *rules, const XtHudiConfig *config, GError **error)
{
    const char *mode = xt_hudi_config_get(config, "hoodie.record.merge.mode", NULL);
    const char *class = xt_hudi_config_get(config, "hoodie.compaction.payload.class", NULL);

    if (mode && (!class || (config->version >= FIRST_VERSION_WITHOUT_PAYLOADS && !g_str_equal(mode, "CUSTOM"))))
        return follow_mode(rules, config, mode, error);
    return follow_payload(rules, config, class ? class : OVERWRITE_PAYLOAD, error);
}

static gboolean find_key(XtHudiRules *rules, const XtHudiConfig *config, GError **error)
{
    const char *name = config->meta_fields ? XT_HUDI_RECORD_KEY_COLUMN
                                           : xt_hudi_config_get(config, "hoodie.table.recordkey.fields", "");
    XtField *key = xt_schema_find_path(rules->schema, name);

    if (!key || key->column < 0 ||
        (key->type.kind != XT_TYPE_STRING && key->type.kind != XT_TYPE_INT && key->type.kind != XT_TYPE_LONG))
        return xt_fail(error, XT_ERROR_REFUSED,
                       "without meta columns, logs are merged only by one string or integer key, which \"%s\" is not",
                       name);
    g_ptr_array_add(rules->columns, key);
    return TRUE;
}

/* Hudi 0.x compares only values of one Java class, and decodes these types differently in rows and in deletes. */
static gboolean orders_deletes_in_0x(const XtType *type)
{
    return type->kind != XT_TYPE_STRING && type->kind != XT_TYPE_DECIMAL && type->kind != XT_TYPE_DATE;
}

static gboolean find_ordering(XtHudiRules *rules, const XtHudiConfig *config, GError **error)
{
    gboolean is_plural = xt_hudi_config_get(config, "hoodie.table.ordering.fields", NULL) != NULL;
    g_auto(GStrv) names =
        xt_hudi_config_list(config, is_plural ? "hoodie.table.ordering.fields" : "hoodie.table.precombine.field");

    for (gsize i = 0; rules->logs.ordered && names[i]; i++) {
        XtField *field = xt_schema_find_path(rules->schema, names[i]);

        if (field && field->column < 0)
            return xt_fail(error, XT_ERROR_REFUSED, "the ordering column \"%s\" has no order", names[i]);
        if (!field)
            continue;
        g_ptr_array_add(rules->columns, field);
        if (rules->delete_order == XT_HUDI_DELETE_YIELDS_ONCE && !orders_deletes_in_0x(&field->type))
            rules->delete_order = XT_HUDI_DELETE_HAS_NO_ORDER;
    }
    return TRUE;
}

static gboolean find_special_columns(XtHudiRules *rules, const XtAvroType *avro, GError **error)
{
    const XtField *root = rules->schema->root, *flag = xt_field_child(root, xt_view_of("_hoodie_is_deleted"));

    rules->delete_flag = flag && flag->type.kind == XT_TYPE_BOOLEAN ? flag : NULL;
    for (guint i = 0; i < root->child_count; i++) {
        const XtAvroField *stored = xt_avro_find_field(avro, root->children[i]->name);

        if (stored && stored->default_value && !xt_view_is(stored->default_value->json, "null"))
            g_ptr_array_add(rules->defaulted, root->children[i]);
    }
    if (rules->base.fills_nulls && rules->defaulted->len > 0)
        return xt_fail(error, XT_ERROR_REFUSED, "partial updates of \"%s\", which has a default, are not supported",
                       ((const XtField *)rules->defaulted->pdata[0])->name);
    return TRUE;
}

XtHudiRules *xt_hudi_rules_new(const XtHudiConfig *config, const XtSchema *schema, const XtAvroType *avro,
                               GError **error)
{
    g_autoptr(XtHudiRules) rules = g_new0(XtHudiRules, 1);

    rules->schema = schema;
    rules->by_position = config->version >= FIRST_VERSION_WITH_POSITIONS;
    rules->columns = g_ptr_array_new();
    rules->defaulted = g_ptr_array_new();
    if (!check_settings(config, error) || !find_stages(rules, config, error) || !find_key(rules, config, error) ||
        !find_ordering(rules, config, error) || !find_special_columns(rules, avro, error))
        return NULL;
    return g_steal_pointer(&rules);
}

void xt_hudi_rules_free(XtHudiRules *rules)
{
    if (!rules)
        return;
    g_ptr_array_unref(rules->columns);
    g_ptr_array_unref(rules->defaulted);
    g_free(rules);
}

XtView xt_hudi_rules_key(const XtHudiRules *rules, const XtValue *value, XtBuffer *scratch)
{
    const XtField *key = rules->columns->pdata[0];

    if (key->type.kind == XT_TYPE_STRING)
        return value->bytes;
    scratch->len = 0;
    xt_value_format(&key->type, value, scratch);
    return xt_buffer_view(scratch);
}

static gboolean ignores_order(const XtHudiRules *rules, const XtHudiStage *stage, const XtHudiRecord *older,
                              const XtHudiRecord *newer)
{
    if (!stage->ordered || !older->ordering || !newer->ordering)
        return TRUE;
    if (rules->delete_order == XT_HUDI_DELETE_KEEPS_ORDER)
        return FALSE;
    return stage == &rules->base ? !newer->cells : !older->cells;
}

gboolean xt_hudi_rules_decide(const XtHudiRules *rules, const XtHudiStage *stage, const XtHudiRecord *older,
                              const XtHudiRecord *newer, gboolean *newer_wins, GError **error)
{
    guint count = ignores_order(rules, stage, older, newer) ? 0 : xt_hudi_rules_ordering_count(rules);
    int order = 0;

    for (guint i = 0; i < count && order == 0 && older->ordering[i].state == XT_HUDI_CELL_SET; i++) {
        const XtField *column = rules->columns->pdata[i + 1];

        if (newer->ordering[i].state != XT_HUDI_CELL_SET)
            return xt_fail(error, XT_ERROR_REFUSED, "a log's row has no value in the ordering column \"%s\"",
                           column->path);
        order = xt_value_compare(&column->type, &newer->ordering[i].value, &older->ordering[i].value);
    }
    /* A delete that holds whatever the order is not weakened by another. */
    *newer_wins = order >= 0 && (older->ordering || newer->cells);
    return TRUE;
}

gboolean xt_hudi_rules_mix(const XtHudiStage *stage, const XtHudiRecord *older, const XtHudiRecord *newer,
                           gboolean newer_wins)
{
    return !older->deleted && !newer->deleted && (stage->fills_nulls || (newer_wins ? newer : older)->partial);
}

static gboolean is_meta_column(const XtField *root, guint position)
{
    return position < XT_HUDI_META_COLUMN_COUNT &&
           g_str_equal(root->children[position]->name, xt_hudi_meta_columns[position]);
}

XtHudiRecord xt_hudi_rules_combine(const XtHudiRules *rules, const XtHudiStage *stage, const XtHudiRecord *older,
                                   const XtHudiRecord *newer, gboolean newer_wins)
{
    const XtHudiRecord *loser = newer_wins ? older : newer;
    XtHudiRecord winner = newer_wins ? *newer : *older;
    const XtField *root = rules->schema->root;

    if (!xt_hudi_rules_mix(stage, older, newer, newer_wins))
        return winner;
    for (guint i = 0; i < root->child_count; i++) {
        XtHudiCell *cell = &winner.cells[i];

        if (stage->fills_nulls && rules->takes_newer_meta && is_meta_column(root, i) &&
            newer->cells[i].state == XT_HUDI_CELL_SET)
            *cell = newer->cells[i];
        else if (cell->state == XT_HUDI_CELL_ABSENT || (stage->fills_nulls && cell->state == XT_HUDI_CELL_NULL))
            *cell = loser->cells[i];
    }
    winner.partial &= loser->partial;
    return winner;
}
