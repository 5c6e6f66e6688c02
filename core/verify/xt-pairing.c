#include "xt-pairing.h"

#include "xt-inspection.h"
#include "xt-stored.h"
#include "xt-wording.h"

#define INT_DIGITS 10
#define LONG_DIGITS 19

struct XtPairing {
    const XtTable *source, *target;
    XtFindings *findings;
    const XtField **partners; /* the target's, by the index of the source's; NULL where it has none */
    XtSnapshot *snapshot;     /* the source's */
    XtInspection *inspection; /* NULL until it is needed */
    const XtSurvey *survey;
};

/* Whether a format that lacks the type @from shows the same values as @to. */
static gboolean stands_for(const XtType *from, const XtType *to)
{
    if (from->kind == XT_TYPE_TIMESTAMP || from->kind == XT_TYPE_TIME) /* a unit is a matter of storage */
        return to->kind == from->kind && to->zoned == from->zoned;
    if (from->kind == XT_TYPE_UUID || from->kind == XT_TYPE_FIXED)
        return xt_type_equal(from, to) || to->kind == XT_TYPE_BINARY ||
               (from->kind == XT_TYPE_UUID && to->kind == XT_TYPE_FIXED && to->length == 16);
    if (from->kind >= XT_TYPE_BYTE && from->kind <= XT_TYPE_LONG && to->kind == XT_TYPE_DECIMAL)
        return to->scale == 0 && to->precision >= (from->kind == XT_TYPE_LONG ? LONG_DIGITS : INT_DIGITS);
    return xt_type_equal(from, to) || xt_type_widens(from, to);
}

static gboolean is_partition_column(const XtTable *table, const XtField *field)
{
    for (guint i = 0; i < table->specs->len; i++)
        if (xt_spec_find_identity(table->specs->pdata[i], field) >= 0)
            return TRUE;
    return FALSE;
}

static gboolean sample_batch(XtBatch *taken, gpointer inspection, GError **error)
{
    g_autoptr(XtBatch) batch = taken;

    return xt_inspection_sample(inspection, batch, error);
}

/* Some formats can read INT96 only as a timestamp with a zone. The files are surveyed as a sync would. */
static gboolean is_stored_as_int96(XtPairing *pairing, const XtField *field)
{
    if (!pairing->inspection) {
        pairing->inspection = xt_inspection_new(pairing->snapshot->source->job, pairing->source, 0);
        if (xt_snapshot_scan(pairing->snapshot, FALSE, 0, sample_batch, pairing->inspection, NULL))
            pairing->survey = xt_inspection_survey(pairing->inspection, NULL);
    }
    return pairing->survey && xt_survey_find(pairing->survey, field, XT_STORED_INT96);
}

static void pair_children(XtPairing *pairing, const XtField *source, const XtField *target);

static void pair_field(XtPairing *pairing, const XtField *source, const XtField *target)
{
    gboolean gains_zone = source->type.kind == XT_TYPE_TIMESTAMP && target->type.kind == XT_TYPE_TIMESTAMP &&
                          target->type.zoned && !source->type.zoned;

    if (!stands_for(&source->type, &target->type) && !(gains_zone && is_stored_as_int96(pairing, source))) {
        g_autofree char *ours = xt_type_describe(&source->type), *theirs = xt_type_describe(&target->type);

        xt_findings_add(pairing->findings, XT_FAULT_SCHEMA, NULL, source->path, "%s is %s, but %s in the source",
                        source->path, theirs, ours);
        return;
    }
    if (target->required && !source->required &&
        !(source->parent->type.kind == XT_TYPE_MAP && source == source->parent->children[0]))
        xt_findings_add(pairing->findings, XT_FAULT_SCHEMA, NULL, source->path,
                        "%s is required, but may be null in the source", source->path);
    pairing->partners[source->index] = target;
    pair_children(pairing, source, target);
}

static void pair_members(XtPairing *pairing, const XtField *source, const XtField *target)
{
    g_autoptr(GHashTable) unpaired = g_hash_table_new(g_str_hash, g_str_equal);

    for (guint i = 0; i < target->child_count; i++)
        g_hash_table_insert(unpaired, target->children[i]->name, target->children[i]);
    for (guint i = 0; i < source->child_count; i++) {
        const XtField *member = source->children[i], *partner = g_hash_table_lookup(unpaired, member->name);

        if (g_hash_table_remove(unpaired, member->name))
            pair_field(pairing, member, partner);
        else
            xt_findings_add(pairing->findings, XT_FAULT_SCHEMA, NULL, member->path, "the source's column %s is missing",
                            member->path);
    }
    for (guint i = 0; i < target->child_count; i++) {
        const XtField *member = target->children[i];

        /* A format may need a column of its own to partition by. */
        if (g_hash_table_contains(unpaired, member->name) && !is_partition_column(pairing->target, member))
            xt_findings_add(pairing->findings, XT_FAULT_SCHEMA, NULL, member->path, "the source has no column %s",
                            member->path);
    }
}

static void pair_children(XtPairing *pairing, const XtField *source, const XtField *target)
{
    if (source->type.kind == XT_TYPE_STRUCT)
        pair_members(pairing, source, target);
    else
        for (guint i = 0; i < source->child_count; i++)
            pair_field(pairing, source->children[i], target->children[i]);
}

XtPairing *xt_pairing_new(XtSnapshot *snapshot, const XtTable *target, XtFindings *findings)
{
    const XtTable *source = snapshot->table;
    XtPairing *pairing = g_new(XtPairing, 1);

    *pairing = (XtPairing){ source, target, findings, g_new0(const XtField *, source->schema->field_count), snapshot };
    pair_children(pairing, source->schema->root, target->schema->root);
    return pairing;
}

void xt_pairing_free(XtPairing *pairing)
{
    g_clear_pointer(&pairing->inspection, xt_inspection_free);
    g_free((gpointer)pairing->partners);
    g_free(pairing);
}

static gboolean are_partners(const XtPairing *pairing, const XtPartitionField *in_source,
                             const XtPartitionField *in_target)
{
    return pairing->partners[in_source->source->index] == in_target->source &&
           in_source->transform == in_target->transform && in_source->width == in_target->width;
}

static gint find_partner(const XtPairing *pairing, const XtPartitionField *in_source, const XtSpec *spec)
{
    for (guint i = 0; i < spec->count; i++)
        if (are_partners(pairing, in_source, &spec->fields[i]))
            return (gint)i;
    return -1;
}

static XtInt128 as_decimal(const XtType *type, const XtValue *value)
{
    return xt_type_holds(type) == XT_HOLDS_DECIMAL ? value->decimal : value->integer;
}

static gboolean are_equal(const XtType *type, const XtNullable *a, const XtType *other_type, const XtNullable *b)
{
    if (a->is_null || b->is_null)
        return a->is_null == b->is_null;
    if (xt_type_holds(type) != xt_type_holds(other_type))
        return as_decimal(type, &a->value) == as_decimal(other_type, &b->value);
    return xt_value_compare(type, &a->value, &b->value) == 0;
}

gboolean xt_pairing_check_partition(const XtPairing *pairing, const XtFile *in_source, const XtFile *in_target)
{
    gboolean agrees = TRUE;

    for (guint i = 0; i < in_source->spec->count; i++) {
        const XtPartitionField *field = &in_source->spec->fields[i];
        gint position = find_partner(pairing, field, in_target->spec);
        g_autofree char *ours = NULL, *theirs = NULL;

        if (position < 0 || are_equal(&field->type, &in_source->partition[i], &in_target->spec->fields[position].type,
                                      &in_target->partition[position]))
            continue;
        ours = xt_wording_partition_field(field, &in_source->partition[i]);
        theirs = xt_wording_partition_field(&in_target->spec->fields[position], &in_target->partition[position]);
        xt_findings_add(pairing->findings, XT_FAULT_PARTITION_VALUE, in_target->path.text, field->source->path,
                        "it is in the partition %s, but in %s in the source", theirs, ours);
        agrees = FALSE;
    }
    return agrees;
}

void xt_pairing_put_shared_partition(const XtPairing *pairing, const XtFile *file, gboolean is_in_target, XtBuffer *out)
{
    const XtSpec *spec = pairing->source->spec;

    for (guint i = 0; i < spec->count; i++) {
        gint shared = find_partner(pairing, &spec->fields[i], pairing->target->spec);

        for (guint k = 0; shared >= 0 && k < file->spec->count; k++) {
            const XtPartitionField *own = &file->spec->fields[k];

            if (is_in_target ? are_partners(pairing, &spec->fields[i], own)
                             : are_partners(pairing, own, &pairing->target->spec->fields[shared])) {
                g_autofree char *text = xt_wording_partition_field(own, &file->partition[k]);

                xt_buffer_printf(out, "%s%s", out->len ? "/" : "", text);
            }
        }
    }
}

static char *describe_origin(const XtStoredField *stored)
{
    return stored ? g_strdup_printf("the file's column \"%s\"", stored->name) : g_strdup("null");
}

static gboolean is_same_column(const XtStoredField *a, const XtStoredField *b)
{
    return a && b ? a->column->leaf == b->column->leaf : a == b;
}

void xt_pairing_check_columns(const XtPairing *pairing, const XtLedgerEntry *in_source, const XtLedgerEntry *in_target)
{
    const XtSchema *schema = pairing->source->schema;

    for (guint i = 0; i < schema->field_count; i++) {
        const XtField *field = schema->fields[i], *partner = pairing->partners[i];
        const XtStoredField *ours = in_source->layout->of_field[i], *theirs;
        g_autofree char *our_origin = NULL, *their_origin = NULL;
        gint position;

        /* A target's partition value is checked against the source's, or against the file. */
        if (!partner || field->child_count > 0 || xt_spec_find_identity(in_target->file.spec, partner) >= 0)
            continue;
        theirs = in_target->layout->of_field[partner->index];
        position = xt_spec_find_identity(in_source->file.spec, field);
        if (position >= 0 && !ours ? theirs || in_source->file.partition[position].is_null || in_source->file.rows == 0
                                   : is_same_column(ours, theirs))
            continue;
        our_origin = position >= 0 && !ours ? g_strdup("its partition's value") : describe_origin(ours);
        their_origin = describe_origin(theirs);
        xt_findings_add(pairing->findings, XT_FAULT_COLUMN_ID, in_target->file.path.text, field->path,
                        "%s reads as %s, but as %s in the source", field->path, their_origin, our_origin);
    }
}
