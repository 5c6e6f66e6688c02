#include "xt-paimon-rules.h"

#define DEFAULT_COMPACTION_TRIGGER "5"

static gboolean check_features(const XtPaimonSchema *schema, GError **error)
{
    static const char *const branch_options[] = { "scan.fallback-branch", "scan.primary-branch",
                                                  "scan.fallback-snapshot-branch", "scan.fallback-delta-branch" };
    const char *type = xt_paimon_schema_option(schema, "type", "table");

    if (schema->unsupported)
        return xt_fail(error, XT_ERROR_REFUSED, "the column %s, which the targets lack; drop it or convert it",
                       schema->unsupported);
    if (g_ascii_strcasecmp(type, "table") != 0 && g_ascii_strcasecmp(type, "materialized-table") != 0)
        return xt_fail(error, XT_ERROR_REFUSED,
                       "a Paimon table of type %s has no snapshots to read; a folder of Parquet files can be synced "
                       "with --sourceformat PARQUET",
                       type);
    if (xt_paimon_schema_flag(schema, "data-evolution.enabled"))
        return xt_fail(error, XT_ERROR_REFUSED,
                       "with data-evolution.enabled, the columns of one row lie in several files; copy the table to "
                       "one without that option");
    for (gsize i = 0; i < G_N_ELEMENTS(branch_options); i++) {
        if (*xt_paimon_schema_option(schema, branch_options[i], ""))
            return xt_fail(error, XT_ERROR_REFUSED,
                           "with %s, readers take some partitions from another branch; unset that option",
                           branch_options[i]);
    }
    return TRUE;
}

static gboolean read_sequence(XtPaimonRules *rules, const XtPaimonSchema *schema, GError **error)
{
    g_auto(GStrv) names = g_strsplit(xt_paimon_schema_option(schema, "sequence.field", ""), ",", -1);
    const char *order = xt_paimon_schema_option(schema, "sequence.field.sort-order", "");

    rules->descending = g_ascii_strcasecmp(order, "descending") == 0;
    for (char **name = names; *name; name++) {
        XtField *field = g_hash_table_lookup(schema->by_name, g_strstrip(*name));

        if (!field || field->column < 0)
            return xt_fail(error, XT_ERROR_REFUSED, "sequence.field names %s, which is no primitive column; change it",
                           *name);
        g_ptr_array_add(rules->sequence, field);
    }
    return TRUE;
}

static gboolean ignores_retractions(const XtPaimonSchema *schema)
{
    static const char *const keys[] = { "ignore-delete", "first-row.ignore-delete", "deduplicate.ignore-delete",
                                        "partial-update.ignore-delete" };

    for (gsize i = 0; i < G_N_ELEMENTS(keys); i++) {
        if (xt_paimon_schema_option(schema, keys[i], NULL))
            return xt_paimon_schema_flag(schema, keys[i]);
    }
    return FALSE;
}

static gint64 top_level(const XtPaimonSchema *schema)
{
    const char *levels = xt_paimon_schema_option(schema, "num-levels", NULL);
    const char *trigger =
        xt_paimon_schema_option(schema, "num-sorted-run.compaction-trigger", DEFAULT_COMPACTION_TRIGGER);
    gint64 number = g_ascii_strtoll(levels ? levels : trigger, NULL, 10);

    return levels ? MAX(number, 1) - 1 : number;
}

static gboolean read_key_options(XtPaimonRules *rules, const XtPaimonSchema *schema, gboolean read_optimized,
                                 GError **error)
{
    rules->engine_name = xt_paimon_schema_option(schema, "merge-engine", "deduplicate");
    rules->engine = g_ascii_strcasecmp(rules->engine_name, "deduplicate") == 0 ? XT_PAIMON_KEEP_LAST
                    : g_ascii_strcasecmp(rules->engine_name, "first-row") == 0 ? XT_PAIMON_KEEP_FIRST
                                                                               : XT_PAIMON_COMBINE;
    rules->ignores_retractions = ignores_retractions(schema);
    rules->orders_by_snapshot = xt_paimon_schema_flag(schema, "sequence.snapshot-ordering");
    rules->reads_postponed = !read_optimized && xt_paimon_schema_flag(schema, "postpone.merge-on-read");
    if (read_optimized)
        rules->lowest_level = rules->highest_level = top_level(schema);
    else if (rules->has_vectors)
        rules->lowest_level = !xt_paimon_schema_flag(schema, "deletion-vectors.merge-on-read");
    else
        rules->lowest_level = rules->engine == XT_PAIMON_KEEP_FIRST;
    /* Where readers skip a level, it is a compaction that shows them new rows. */
    rules->compaction_keeps_rows = rules->lowest_level == 0 &&
                                   !xt_paimon_schema_option(schema, "record-level.expire-time", NULL) &&
                                   !g_str_equal(xt_paimon_schema_option(schema, "bucket", ""), "-2");
    return read_sequence(rules, schema, error);
}

static XtDigest digest_of(const XtPaimonRules *rules, const XtPaimonSchema *schema)
{
    static const char *const path_options[] = { "partition.default-name", "partition.legacy-name",
                                                "data-file.path-directory", "index-file-in-data-file-dir" };
    g_auto(XtBuffer) text = { 0 };

    xt_buffer_printf(&text, "%d %d %d %d %d %d %" G_GINT64_FORMAT " %" G_GINT64_FORMAT, rules->engine,
                     rules->has_vectors, rules->ignores_retractions, rules->orders_by_snapshot, rules->reads_postponed,
                     rules->descending, rules->lowest_level, rules->highest_level);
    for (guint i = 0; i < rules->sequence->len; i++)
        xt_buffer_printf(&text, " s%d", ((const XtField *)rules->sequence->pdata[i])->id);
    for (guint i = 0; i < schema->primary_key.count; i++)
        xt_buffer_printf(&text, " k%d", schema->primary_key.fields[i]->id);
    for (guint i = 0; i < schema->partition.count; i++)
        xt_buffer_printf(&text, " p%s", schema->partition.fields[i]->name);
    for (gsize i = 0; i < G_N_ELEMENTS(path_options); i++)
        xt_buffer_printf(&text, "\n%s", xt_paimon_schema_option(schema, path_options[i], ""));
    return xt_digest(xt_buffer_view(&text));
}

XtPaimonRules *xt_paimon_rules_new(const XtPaimonSchema *schema, gboolean read_optimized, GError **error)
{
    g_autoptr(XtPaimonRules) rules = g_new0(XtPaimonRules, 1);

    rules->sequence = g_ptr_array_new();
    rules->has_vectors = xt_paimon_schema_flag(schema, "deletion-vectors.enabled");
    rules->highest_level = G_MAXINT64;
    rules->compaction_keeps_rows = TRUE;
    if (!check_features(schema, error) ||
        (schema->primary_key.count && !read_key_options(rules, schema, read_optimized, error)))
        return NULL;
    rules->digest = digest_of(rules, schema);
    return g_steal_pointer(&rules);
}

gboolean xt_paimon_rules_check_defaults(XtJob *job, const XtPaimonSchema *schema, GError **error)
{
    for (guint i = 0; i < schema->fields->root->child_count; i++) {
        const XtField *field = schema->fields->root->children[i];
        g_autofree char *key = g_strdup_printf("fields.%s.default-value", field->name);

        if (!field->required && xt_paimon_schema_option(schema, key, NULL) &&
            !xt_job_risk(job, "default-values", error,
                         "with the option %s, Paimon reads the column's nulls as that value, and the targets do not",
                         key))
            return FALSE;
    }
    return TRUE;
}

void xt_paimon_rules_free(XtPaimonRules *rules)
{
    g_ptr_array_unref(rules->sequence);
    g_free(rules);
}
