#include "xt-hudi-plan.h"
#include "xt-hudi-avro.h"
#include "xt-hudi-check.h"

#define EARLIEST_MS G_GINT64_CONSTANT(86400000)
#define LATEST_LEAD_MS G_GINT64_CONSTANT(86400000) /* how far a source's clock may be ahead of ours */

XtHudiPlan *xt_hudi_plan_new(const XtCommit *commit)
{
    XtHudiPlan *plan = g_new0(XtHudiPlan, 1);

    plan->commit = commit;
    plan->head = commit->target->data;
    g_mutex_init(&plan->lock);
    return plan;
}

void xt_hudi_plan_free(XtHudiPlan *plan)
{
    if (!plan)
        return;
    xt_hudi_change_free(plan->change);
    xt_hudi_columns_free(plan->columns);
    xt_hudi_layout_free(plan->layout);
    xt_hudi_notes_free(plan->notes);
    g_free(plan->schema);
    g_free(plan->time);
    g_mutex_clear(&plan->lock);
    g_free(plan);
}

char *xt_hudi_plan_time_before(const XtHudiPlan *plan, gint64 offset)
{
    XtBuffer out = { 0 };

    xt_hudi_time_put(&out, plan->time_ms - offset);
    return xt_buffer_steal_text(&out);
}

/* The source commit's own time, as XTable has it, so that a query as of some time means the same in both tables. */
static void choose_time(XtHudiPlan *plan)
{
    gint64 wanted = CLAMP(plan->commit->snapshot->time_ms, EARLIEST_MS, g_get_real_time() / 1000 + LATEST_LEAD_MS);

    plan->time_ms = MAX(wanted, plan->head->last_ms + XT_HUDI_FILLER_OFFSET + 1);
    plan->time = xt_hudi_plan_time_before(plan, 0);
}

static char *describe_partitioning(const XtSpec *spec)
{
    XtBuffer out = { 0 };

    for (guint i = 0; i < spec->count; i++) {
        const XtPartitionField *field = &spec->fields[i];

        xt_buffer_printf(&out, "%s%s:%s", i ? "," : "", field->source->path, xt_transform_name(field->transform));
        if (field->width)
            xt_buffer_printf(&out, ":%d", field->width);
    }
    return xt_buffer_steal_text(&out);
}

static gboolean same_fields(const XtHudiLayout *a, const XtHudiLayout *b)
{
    g_autofree char *a_fields = xt_hudi_layout_print(a), *b_fields = xt_hudi_layout_print(b);

    return g_str_equal(a_fields, b_fields) && (a->hive_style == b->hive_style || a->fields->len == 0);
}

/* Whether the new schema, with the made-up columns of @layout, has the partition fields of @old. */
static gboolean has_fields(const XtHudiPlan *plan, const XtHudiLayout *layout, const XtHudiLayout *old)
{
    for (guint i = 0; i < old->fields->len; i++) {
        const char *name = old->fields->pdata[i];

        if (xt_hudi_is_folder_column(name) ? !xt_names_contain(layout->fields, name)
                                           : !xt_field_child(plan->commit->table->schema->root, xt_view_of(name)))
            return FALSE;
    }
    return TRUE;
}

static gboolean refuse_misfit(const XtHudiLayout *old, GError **error)
{
    g_autofree char *fields = xt_hudi_layout_print(old);

    return xt_fail(error, XT_ERROR_REFUSED,
                   "the data files' folders no longer fit the Hudi target, which has %s%s, and Hudi cannot change that "
                   "in a commit; pass --force to rebuild the target without its history",
                   *fields ? "the partition fields " : "all its files in the root", fields);
}

/* `plan->layout` is the best one so far. Keeps the table's own instead where that will do. */
static gboolean weigh_old_layout(XtHudiPlan *plan, const GPtrArray *needed, GError **error)
{
    const XtCommit *commit = plan->commit;
    const XtHudiNotes *notes = plan->head->notes;
    g_autoptr(XtHudiLayout) old = xt_hudi_layout_read(plan->head->config);
    g_autofree char *partitioning = describe_partitioning(commit->table->spec);
    gboolean restarts = commit->source_recreated || (notes && !g_str_equal(notes->source_partitioning, partitioning));
    gboolean is_empty = notes && notes->files == 0;
    gboolean fits = xt_hudi_layout_fits(old, &plan->shape, needed) && has_fields(plan, old, old);

    if (fits && (same_fields(old, plan->layout) || !(commit->source_recreated || (is_empty && plan->shape.files)))) {
        plan->adapted = xt_hudi_layout_adapt(old, &plan->shape);
        xt_hudi_layout_free(plan->layout);
        plan->layout = g_steal_pointer(&old);
        plan->course = notes ? XT_HUDI_CONTINUE : XT_HUDI_ADOPT;
    } else if (is_empty && has_fields(plan, plan->layout, old)) {
        plan->course = XT_HUDI_RELAY;
    } else if (!notes) {
        xt_job_warn(commit->target->job,
                    "the partition fields of XTable's Hudi table do not fit the data folders, so it "
                    "is rebuilt without its history, and XTable cannot continue it");
    } else if (!is_empty && !restarts && !commit->force) {
        return refuse_misfit(old, error);
    } else if (!is_empty) {
        xt_job_warn(commit->target->job, "the Hudi target needs other partition fields, so it is rebuilt without its "
                                         "history");
    }
    return TRUE;
}

/* Folders such as `city=New%20York` give the right values, but not to a reader that spells the name itself. */
static gboolean accept_spelling(XtHudiPlan *plan, const GPtrArray *needed, GError *refusal, GError **error)
{
    plan->shape.misspelled = 0;
    if (!(plan->layout = xt_hudi_layout_choose(&plan->shape, plan->commit->table, needed, NULL))) {
        g_propagate_error(error, refusal);
        return FALSE;
    }
    g_error_free(refusal);
    return xt_job_risk(
        plan->commit->target->job, "folder-spelling", error,
        "only folder names hold the partition values, and some are not spelled as Hudi spells them, so an "
        "equality on them finds no rows unless every reader sets "
        "hoodie.datasource.read.file.index.listing.partition-path-prefix.analysis.enabled=false");
}

static gboolean choose_layout(XtHudiPlan *plan, GError **error)
{
    const XtCommit *commit = plan->commit;
    g_autoptr(GPtrArray) needed = xt_hudi_layout_find_needed(commit->table, commit->survey);
    GError *refusal = NULL;

    plan->course = XT_HUDI_ANEW;
    plan->layout = xt_hudi_layout_choose(&plan->shape, commit->table, needed, &refusal);
    if (!plan->layout && !accept_spelling(plan, needed, refusal, error))
        return FALSE;
    return commit->rebuild || commit->target->owner != XT_OWNER_SYNC || weigh_old_layout(plan, needed, error);
}

static XtSchema *read_old_schema(const XtHudiPlan *plan, GError **error)
{
    const char *text = xt_hudi_commit_extra(plan->head->commit, XT_HUDI_SCHEMA_KEY);
    g_autoptr(XtAvroSchema) avro = xt_avro_schema_parse(xt_view_of(text), error);

    return avro ? xt_hudi_schema_from_avro(xt_avro_schema_root(avro), error) : NULL;
}

/* Whether the files listed so far surely have only nulls in the new top-level @field. */
static gboolean is_new_to_files(const XtHudiPlan *plan, const XtField *field)
{
    g_autofree char *name = g_ascii_strdown(field->name, -1);

    return !xt_names_contain(plan->notes->ignored, name) && xt_spec_find_identity(plan->commit->table->spec, field) < 0;
}

/* The statistics of the files that stay must go on covering every column, in its type. */
static gboolean follow_schema(XtHudiPlan *plan, XtCommit *commit, GError **error)
{
    g_autoptr(XtHudiLayout) old_layout = xt_hudi_layout_read(plan->head->config);
    g_autoptr(XtSchema) old = read_old_schema(plan, error);

    if (!old)
        return FALSE;
    commit->rewrite = commit->rewrite || plan->layout->as_decimal != old_layout->as_decimal;
    for (guint i = 0; i < plan->columns->count; i++) {
        XtHudiColumn *column = &plan->columns->items[i];
        const XtField *before = xt_field_child(old->root, xt_view_of(column->name));

        if (!column->field || column->field->depth > 1)
            continue;
        column->added = !before;
        if (before ? xt_hudi_bound_kind(&before->type) != xt_hudi_bound_kind(&column->field->type)
                   : !is_new_to_files(plan, column->field))
            commit->rewrite = TRUE;
    }
    for (guint i = 0; i < old->root->child_count; i++) {
        const char *name = old->root->children[i]->name;

        if (!xt_hudi_is_folder_column(name) && !xt_field_child(commit->table->schema->root, xt_view_of(name)))
            xt_hudi_notes_set(&plan->notes->narrowed, plan->time);
    }
    return TRUE;
}

static void note_survey(XtHudiPlan *plan)
{
    const XtSurvey *survey = plan->commit->survey;
    g_autofree char *partitioning = describe_partitioning(plan->commit->table->spec);
    g_autofree char *fields = xt_hudi_layout_print(plan->layout);

    xt_hudi_notes_set(&plan->notes->source_partitioning, partitioning);
    xt_hudi_notes_set(&plan->notes->layout, fields);
    g_ptr_array_set_size(plan->notes->ignored, 0);
    for (guint i = 0; i < survey->layout_count; i++) {
        const XtStoredField *root = &survey->layouts[i]->root;

        for (guint c = 0; c < root->child_count; c++) {
            g_autofree char *name = g_ascii_strdown(root->children[c].name, -1);

            if (!root->children[c].field)
                xt_names_add(plan->notes->ignored, name);
        }
    }
}

static gboolean start(XtHudiPlan *plan, GError **error)
{
    plan->notes = plan->course == XT_HUDI_ANEW || plan->course == XT_HUDI_ADOPT
                      ? xt_hudi_notes_new()
                      : xt_hudi_notes_parse(xt_hudi_commit_extra(plan->head->commit, XT_HUDI_NOTES_KEY), error);
    plan->columns = xt_hudi_columns_new(plan->commit->table->schema, plan->layout);
    plan->change = xt_hudi_change_new(plan->commit->target->root, plan->columns);
    return plan->notes != NULL;
}

gboolean xt_hudi_plan_decide(XtHudiPlan *plan, XtCommit *commit, GError **error)
{
    const XtHudiHead *head = plan->head;

    choose_time(plan);
    if (!commit->survey) {
        if (!head->notes || head->notes->files == 0 || commit->rebuild)
            return xt_fail(error, XT_ERROR_REPLAN, "the Hudi target's layout is still open");
        plan->layout = xt_hudi_layout_read(head->config);
        plan->schema = g_strdup(xt_hudi_commit_extra(head->commit, XT_HUDI_SCHEMA_KEY));
        return start(plan, error);
    }
    if (!xt_hudi_check_columns(commit, error) || !choose_layout(plan, error) ||
        !xt_hudi_check_layout(commit, plan->layout, &plan->shape, error) || !start(plan, error))
        return FALSE;
    plan->schema = xt_hudi_avro_print(commit->table->schema, commit->survey, plan->layout);
    commit->rewrite = commit->rewrite || plan->course == XT_HUDI_ANEW;
    if (plan->course == XT_HUDI_CONTINUE && !follow_schema(plan, commit, error))
        return FALSE;
    if (commit->rewrite)
        g_ptr_array_set_size(plan->notes->unindexed, 0);
    note_survey(plan);
    return TRUE;
}
