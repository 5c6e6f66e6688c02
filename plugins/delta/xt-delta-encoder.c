#include "xt-delta-encoder.h"

#include "xt-delta-partition.h"
#include "xt-delta-path.h"
#include "xt-delta-plan.h"
#include "xt-delta-stats.h"
#include "xt-delta-vector.h"

struct XtDeltaEncoder {
    const XtCommit *commit;
    XtDeltaTable *table;
    XtDeltaPartitioning partitioning;
    XtView *stats_keys; /* by the index of a source's field */
    XtArena arena;
};

static XtView encode_key(XtArena *arena, XtView name)
{
    g_auto(XtBuffer) text = { 0 };
    XtJsonWriter json = xt_json_writer(&text);

    xt_json_begin_embedded(&json);
    text.len = 0;
    xt_json_write_key_view(&json, name);
    return xt_arena_copy(arena, xt_buffer_view(&text));
}

/* The target's schema lists the source's fields in order, and then any columns that XTable added. */
static gboolean bind_fields(XtDeltaEncoder *encoder, const XtField *source, const XtField *target)
{
    if (target->child_count < source->child_count)
        return FALSE;
    for (guint i = 0; i < source->child_count; i++) {
        const XtField *from = source->children[i], *to = target->children[i];

        if (!g_str_equal(from->name, to->name) ||
            (from->type.kind == XT_TYPE_STRUCT && !bind_fields(encoder, from, to)))
            return FALSE;
        if (!xt_delta_partitioning_has(&encoder->partitioning, from) && from->type.zoned == to->type.zoned)
            encoder->stats_keys[from->index] =
                encode_key(&encoder->arena, encoder->table->fields[to->index].physical_name);
    }
    return TRUE;
}

static gboolean bind(XtDeltaEncoder *encoder, const XtSchema *schema)
{
    const XtSpec *spec = encoder->table->spec;

    for (guint i = 0; i < spec->count; i++) {
        XtDeltaPartition partition;

        if (!xt_delta_partition_bind(schema, spec->fields[i].source->name, &partition))
            return FALSE;
        g_array_append_val(encoder->partitioning.columns, partition);
    }
    return bind_fields(encoder, schema->root, encoder->table->schema->root);
}

XtDeltaEncoder *xt_delta_encoder_new(const XtCommit *commit, const XtDeltaHead *head, GError **error)
{
    g_autoptr(XtDeltaEncoder) encoder = g_new0(XtDeltaEncoder, 1);

    encoder->commit = commit;
    encoder->partitioning.columns = g_array_new(FALSE, FALSE, sizeof(XtDeltaPartition));
    encoder->partitioning.must_probe = xt_delta_head_property(head, XT_DELTA_PROBE_KEY) != NULL;
    encoder->stats_keys = g_new0(XtView, commit->table->schema->field_count);
    if (!(encoder->table = xt_delta_table_new(head->metadata, error)))
        return NULL;
    if (!bind(encoder, commit->table->schema)) {
        xt_fail(error, XT_ERROR_REPLAN, "the Delta table has other columns than the source");
        return NULL;
    }
    return g_steal_pointer(&encoder);
}

static gboolean describe_partition(const XtDeltaEncoder *encoder, const XtFile *file, XtDeltaScratch *scratch,
                                   XtDeltaAction *action)
{
    const GArray *columns = encoder->partitioning.columns;
    XtDeltaPair *pairs = xt_arena_new0(&scratch->arena, XtDeltaPair, columns->len);

    for (guint i = 0; i < columns->len; i++) {
        scratch->text.len = 0;
        if (!xt_delta_partition_put(&g_array_index(columns, XtDeltaPartition, i), file, &scratch->text))
            return FALSE;
        pairs[i].key = xt_delta_table_partition_key(encoder->table, i);
        pairs[i].value = xt_arena_copy(&scratch->arena, xt_buffer_view(&scratch->text));
    }
    action->partition = pairs;
    action->partition_count = columns->len;
    return TRUE;
}

static const XtField *find_stored(const XtField *root, const XtField *field)
{
    const XtField *parent = field->depth == 1 ? root : find_stored(root, field->parent);
    const GPtrArray *aliases[] = { field->stored_names, field->former_names };

    for (guint i = 0; parent && i < parent->child_count; i++) {
        const XtField *child = parent->children[i];

        if (g_str_equal(child->name, field->name) || xt_names_contain(aliases[0], child->name) ||
            xt_names_contain(aliases[1], child->name))
            return child;
    }
    return NULL;
}

/* The source gives a file's rows its identity partition values, whether or not the file holds those columns. */
static gboolean check_holds_columns(const XtDeltaEncoder *encoder, const XtFile *file, GError **error)
{
    g_autoptr(XtFooter) footer = NULL;
    g_autoptr(XtSchema) stored = NULL;

    for (guint i = 0; i < file->spec->count; i++) {
        const XtField *column = file->spec->fields[i].source;

        if (file->spec->fields[i].transform != XT_TRANSFORM_IDENTITY || file->partition[i].is_null ||
            xt_delta_partitioning_has(&encoder->partitioning, column))
            continue;
        if (!stored && (!(footer = xt_footer_read(encoder->commit->target->job, file->path.text, file->size, error)) ||
                        !(stored = xt_footer_schema(footer, error))))
            return FALSE;
        if (!find_stored(stored->root, column))
            return xt_fail(error, XT_ERROR_REFUSED,
                           "%s lacks the column %s, and Delta cannot be partitioned by it, because other files are "
                           "not; rewrite the files under one partitioning",
                           file->path.text, column->path);
    }
    return TRUE;
}

gboolean xt_delta_encoder_describe(const XtDeltaEncoder *encoder, const XtFile *file, gboolean is_remove,
                                   XtDeltaScratch *scratch, XtDeltaAction *action, GError **error)
{
    const XtTarget *target = encoder->commit->target;

    *action = (XtDeltaAction){ .is_remove = is_remove, .size = file->size, .location = file->path };
    scratch->text.len = 0;
    xt_delta_path_spell(&scratch->text, target->root, file->path);
    action->path = xt_arena_copy(&scratch->arena, xt_buffer_view(&scratch->text));
    action->has_partition = describe_partition(encoder, file, scratch, action);
    if (!is_remove && (!action->has_partition || file->format != XT_FORMAT_PARQUET))
        return xt_fail(error, XT_ERROR_REPLAN, "%s does not fit the Delta table's partition columns or file format",
                       file->path.text);
    if (!is_remove && encoder->partitioning.must_probe && !check_holds_columns(encoder, file, error))
        return FALSE;
    return !file->mask ||
           xt_delta_vector_write(target, action->path, file->mask, !is_remove, &scratch->arena, &action->vector, error);
}

void xt_delta_encoder_write_stats(const XtDeltaEncoder *encoder, const XtFile *file, XtDeltaScratch *scratch,
                                  XtJsonWriter *json)
{
    xt_json_write_key(json, "stats");
    xt_json_begin_embedded(json);
    xt_delta_stats_write(encoder->commit->table->schema, encoder->stats_keys, file, json, &scratch->text);
    xt_json_end_embedded(json);
}

void xt_delta_encoder_free(XtDeltaEncoder *encoder)
{
    if (!encoder)
        return;
    xt_delta_partitioning_clear(&encoder->partitioning);
    xt_delta_table_free(encoder->table);
    g_free(encoder->stats_keys);
    xt_arena_clear(&encoder->arena);
    g_free(encoder);
}

void xt_delta_scratch_clear(XtDeltaScratch *scratch)
{
    xt_arena_clear(&scratch->arena);
    xt_buffer_clear(&scratch->text);
}
