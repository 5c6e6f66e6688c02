#include "xt-delta-partition.h"

#include "xt-calendar.h"
#include "xt-delta-stats.h"
#include "xt-escape.h"
#include "xt-number.h"
#include "xt-utf8.h"

#define ADDED_PREFIX "xtable_partition_col_"
#define FIRST_YEAR 1970
#define MONTHS_PER_YEAR 12
#define HOURS_PER_DAY 24

typedef struct {
    XtDeltaPartitioning *partitioning;
    const XtTable *table;
    const XtSurvey *survey;
    const atomic_bool *spoiled;
} Choice;

gboolean xt_delta_partition_bind(const XtSchema *schema, const char *name, XtDeltaPartition *partition)
{
    *partition = (XtDeltaPartition){ name, xt_field_child(schema->root, xt_view_of(name)), XT_TRANSFORM_IDENTITY };
    if (partition->source || !g_str_has_prefix(name, ADDED_PREFIX))
        return partition->source && partition->source->column >= 0;
    name += strlen(ADDED_PREFIX);
    for (XtTransform transform = XT_TRANSFORM_YEAR; transform <= XT_TRANSFORM_BUCKET; transform++) {
        gsize len = strlen(xt_transform_name(transform));

        if (g_ascii_strncasecmp(name, xt_transform_name(transform), len) != 0 || name[len] != '_')
            continue;
        for (guint i = 0; i < schema->column_count && !partition->source; i++) {
            if (g_str_equal(schema->columns[i]->name, name + len + 1))
                partition->source = schema->columns[i];
        }
        partition->transform = transform;
    }
    return partition->source != NULL;
}

XtType xt_delta_partition_added_type(XtTransform transform)
{
    if (transform == XT_TRANSFORM_MONTH || transform == XT_TRANSFORM_HOUR)
        return (XtType){ XT_TYPE_STRING };
    return (XtType){ transform == XT_TRANSFORM_DAY ? XT_TYPE_DATE : XT_TYPE_INT };
}

static gint position_in(const XtSpec *spec, const XtDeltaPartition *partition)
{
    for (guint i = 0; spec && i < spec->count; i++) {
        if (spec->fields[i].source == partition->source && spec->fields[i].transform == partition->transform)
            return (gint)i;
    }
    return -1;
}

/* Readers take the empty string for null, and some Hive's name for null too. They disagree on how bytes are spelled. */
static gboolean can_hold(const XtType *type, const XtNullable *value)
{
    if (value->is_null)
        return TRUE;
    if (type->kind == XT_TYPE_DATE || type->kind == XT_TYPE_TIMESTAMP)
        return xt_delta_time_is_portable(type, value->value.integer);
    if (type->kind == XT_TYPE_STRING)
        return value->value.bytes.len > 0 && xt_utf8_is_valid(value->value.bytes) &&
               !xt_view_is(value->value.bytes, XT_HIVE_DEFAULT_PARTITION);
    return xt_type_holds(type) != XT_HOLDS_BYTES;
}

static void put_added(XtTransform transform, gint64 value, XtBuffer *out)
{
    if (transform == XT_TRANSFORM_MONTH) {
        xt_buffer_printf(out, "%04d-%02d", (int)(FIRST_YEAR + xt_floor_div(value, MONTHS_PER_YEAR)),
                         (int)xt_floor_mod(value, MONTHS_PER_YEAR) + 1);
    } else if (transform == XT_TRANSFORM_HOUR) {
        xt_calendar_put_date(out, (gint32)xt_floor_div(value, HOURS_PER_DAY));
        xt_buffer_printf(out, "-%02d", (int)xt_floor_mod(value, HOURS_PER_DAY));
    } else if (transform == XT_TRANSFORM_DAY) {
        xt_calendar_put_date(out, (gint32)value);
    } else {
        xt_number_put_int64(out, transform == XT_TRANSFORM_YEAR ? FIRST_YEAR + value : value);
    }
}

gboolean xt_delta_partition_put(const XtDeltaPartition *partition, const XtFile *file, XtBuffer *out)
{
    const XtType *type = &partition->source->type;
    gint position = position_in(file->spec, partition);
    const XtNullable *value = position < 0 ? NULL : &file->partition[position];

    if (!value || value->is_null)
        return value != NULL;
    if (partition->transform != XT_TRANSFORM_IDENTITY)
        put_added(partition->transform, value->value.integer, out);
    else if (!can_hold(type, value))
        return FALSE;
    else if (type->kind == XT_TYPE_TIMESTAMP) /* without the Z, Spark would read an instant in its session's zone */
        xt_calendar_put_timestamp(out, value->value.integer, type->zoned ? 'T' : ' ', 6, type->zoned);
    else
        xt_value_format(type, &value->value, out);
    return TRUE;
}

void xt_delta_partitioning_observe(const XtFile *file, atomic_bool *spoiled)
{
    for (guint i = 0; i < file->spec->count; i++) {
        const XtPartitionField *field = &file->spec->fields[i];

        if (field->transform == XT_TRANSFORM_IDENTITY && !can_hold(&field->type, &file->partition[i]))
            spoiled[field->source->column] = TRUE;
    }
}

gboolean xt_delta_partitioning_has(const XtDeltaPartitioning *partitioning, const XtField *field)
{
    for (guint i = 0; i < partitioning->columns->len; i++) {
        const XtDeltaPartition *partition = &g_array_index(partitioning->columns, XtDeltaPartition, i);

        if (partition->source == field && partition->transform == XT_TRANSFORM_IDENTITY)
            return TRUE;
    }
    return FALSE;
}

/* A table without files goes by the spec that its next files will have. */
static gboolean is_in_use(const Choice *choice, const XtSpec *spec)
{
    return choice->survey->file_count ? choice->survey->spec_in_use[spec->index] : spec == choice->table->spec;
}

static gboolean every_file_has(const Choice *choice, const XtDeltaPartition *partition)
{
    for (guint i = 0; i < choice->table->specs->len; i++) {
        const XtSpec *spec = choice->table->specs->pdata[i];

        if (is_in_use(choice, spec) && position_in(spec, partition) < 0)
            return FALSE;
    }
    return TRUE;
}

static gboolean some_file_lacks(const Choice *choice, const XtField *field)
{
    for (; field->parent; field = field->parent) {
        if (choice->survey->fields[field->index].traits & XT_STORED_ABSENT)
            return TRUE;
    }
    return FALSE;
}

static gboolean is_possible(const Choice *choice, const XtDeltaPartition *partition)
{
    const XtField *source = partition->source;

    if (partition->transform != XT_TRANSFORM_IDENTITY)
        return every_file_has(choice, partition);
    return every_file_has(choice, partition) && source->depth == 1 && !choice->spoiled[source->column];
}

/* Readers need one column that is in the files. */
static gboolean is_last_stored_column(const Choice *choice, const XtField *field)
{
    const XtField *root = choice->table->schema->root;

    for (guint i = 0; i < root->child_count; i++) {
        if (root->children[i] != field && !xt_delta_partitioning_has(choice->partitioning, root->children[i]))
            return FALSE;
    }
    return TRUE;
}

static gboolean consider(const Choice *choice, const XtField *field, gboolean is_wanted, GError **error)
{
    XtDeltaPartition partition = { field->name, field, XT_TRANSFORM_IDENTITY };
    gboolean is_needed = some_file_lacks(choice, field);

    if (xt_delta_partitioning_has(choice->partitioning, field))
        return TRUE;
    if (is_possible(choice, &partition)) {
        if (is_needed || (is_wanted && !is_last_stored_column(choice, field)))
            g_array_append_val(choice->partitioning->columns, partition);
        return TRUE;
    }
    choice->partitioning->must_probe |= is_needed;
    return !is_needed || !every_file_has(choice, &partition) ||
           xt_fail(error, XT_ERROR_REFUSED,
                   "data files lack the column %s, and Delta cannot be partitioned by it, because %s; "
                   "rewrite the files with the column in them",
                   field->path,
                   field->depth > 1 ? "it is nested"
                                    : "it has a value that the log cannot hold, such as an empty string or bytes");
}

static gboolean consider_spec(const Choice *choice, const XtSpec *spec, gboolean is_wanted, GError **error)
{
    for (guint i = 0; i < spec->count; i++) {
        const XtPartitionField *field = &spec->fields[i];
        XtHolds holds = xt_type_holds(&field->type);
        gboolean suits = holds != XT_HOLDS_REAL && (holds != XT_HOLDS_BYTES || field->type.kind == XT_TYPE_STRING);

        if (field->transform == XT_TRANSFORM_IDENTITY && !consider(choice, field->source, is_wanted && suits, error))
            return FALSE;
    }
    return TRUE;
}

gboolean xt_delta_partitioning_choose(XtDeltaPartitioning *partitioning, const XtCommit *commit,
                                      const XtDeltaTable *old, const atomic_bool *spoiled, gboolean only_needed,
                                      GError **error)
{
    const XtTable *table = commit->table;
    Choice choice = { partitioning, table, commit->survey, spoiled };

    *partitioning = (XtDeltaPartitioning){ .columns = g_array_new(FALSE, FALSE, sizeof(XtDeltaPartition)) };
    for (guint i = 0; old && i < old->spec->count; i++) {
        XtDeltaPartition partition;

        if (xt_delta_partition_bind(table->schema, old->spec->fields[i].source->name, &partition) &&
            is_possible(&choice, &partition))
            g_array_append_val(partitioning->columns, partition);
    }
    if (!consider_spec(&choice, table->spec, !only_needed, error))
        return FALSE;
    for (guint i = 0; i < table->specs->len; i++) {
        if (is_in_use(&choice, table->specs->pdata[i]) && !consider_spec(&choice, table->specs->pdata[i], FALSE, error))
            return FALSE;
    }
    return TRUE;
}

void xt_delta_partitioning_clear(XtDeltaPartitioning *partitioning)
{
    g_clear_pointer(&partitioning->columns, g_array_unref);
}
