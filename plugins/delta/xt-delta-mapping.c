#include "xt-delta-mapping.h"

/* Formats keep the ids near the top for hidden columns. Leaving those alone also leaves room to count upward. */
#define HIGHEST_ID (G_MAXINT32 / 2)

typedef struct {
    XtDeltaMapping *mapping;
    XtJob *job;
    const XtSchema *schema;
    const XtSurvey *survey;
    const XtDeltaPartitioning *partitioning;
    /* From the key of a name, or of an id, to the field that files hold under it; to the root if that is no single
     * field, as after a swap or a drop. */
    GHashTable *names, *ids;
    GHashTable *taken_ids;
} Choice;

static void choice_clear(Choice *choice)
{
    g_hash_table_unref(choice->names);
    g_hash_table_unref(choice->ids);
    g_hash_table_unref(choice->taken_ids);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Choice, choice_clear)

static gboolean is_member(const XtField *field)
{
    return field->parent->type.kind == XT_TYPE_STRUCT;
}

/* Whether readers look for it in the files. */
static gboolean is_read(const Choice *choice, const XtField *field)
{
    return is_member(field) && !xt_delta_partitioning_has(choice->partitioning, field);
}

/* Spark ignores case. */
static char *name_key(const XtField *parent, const char *name)
{
    g_autofree char *folded = g_utf8_validate(name, -1, NULL) ? g_utf8_strdown(name, -1) : g_ascii_strdown(name, -1);

    return g_strdup_printf("%p/%s", (gconstpointer)parent, folded);
}

static char *id_key(const XtField *parent, gint32 id)
{
    return g_strdup_printf("%p/%d", (gconstpointer)parent, id);
}

/* Takes @key. */
static void claim(const Choice *choice, GHashTable *claims, char *key, const XtField *field)
{
    const XtField *holder = g_hash_table_lookup(claims, key);

    g_hash_table_insert(claims, key, (gpointer)(field && (!holder || holder == field) ? field : choice->schema->root));
}

static gboolean is_free_for(GHashTable *claims, char *owned_key, const XtField *field)
{
    g_autofree char *key = owned_key;
    const XtField *holder = g_hash_table_lookup(claims, key);

    return !holder || holder == field;
}

static gboolean name_is_free(const Choice *choice, const XtField *field, const char *name)
{
    return is_free_for(choice->names, name_key(field->parent, name), field);
}

static void note_claims(Choice *choice, const XtStoredField *stored, const XtField *field)
{
    for (guint i = 0; i < stored->child_count; i++) {
        const XtStoredField *child = &stored->children[i];

        if (field->type.kind == XT_TYPE_STRUCT) {
            claim(choice, choice->names, name_key(field, child->name), child->field);
            if (child->id != XT_NO_ID)
                claim(choice, choice->ids, id_key(field, child->id), child->field);
        }
        if (child->field)
            note_claims(choice, child, child->field);
    }
}

/* Returns: the one name that finds @field and nothing else in every file, or NULL. A field that no file holds yet gets
 * the name that files are likely to use. */
static const char *plain_name(const Choice *choice, const XtField *field)
{
    const GPtrArray *names = choice->survey->fields[field->index].names;
    const char *name = names->len ? names->pdata[0] : field->name;

    return names->len <= 1 && name_is_free(choice, field, name) ? name : NULL;
}

static gboolean names_suffice(const Choice *choice, const XtField *field)
{
    return !is_read(choice, field) || choice->survey->fields[field->index].names->len == 0 || plain_name(choice, field);
}

static gboolean differs_only_in_case(const Choice *choice, const XtField *field)
{
    const GPtrArray *names = choice->survey->fields[field->index].names;

    for (guint i = 0; i < names->len; i++) {
        if (g_ascii_strcasecmp(names->pdata[i], field->name) != 0)
            return FALSE;
    }
    return name_is_free(choice, field, field->name);
}

/* Returns: the one id that finds @field and nothing else in every file, or XT_NO_ID. */
static gint32 stored_id(const Choice *choice, const XtField *field)
{
    gint32 id = XT_NO_ID;

    for (guint i = 0; i < choice->survey->layout_count; i++) {
        const XtStoredField *stored = choice->survey->layouts[i]->of_field[field->index];

        if (stored && (stored->id < 0 || (id != XT_NO_ID && stored->id != id)))
            return XT_NO_ID;
        id = stored ? stored->id : id;
    }
    return is_free_for(choice->ids, id_key(field->parent, id), field) ? id : XT_NO_ID;
}

static gboolean try_id(Choice *choice, const XtField *field, gint32 id)
{
    if (id < 0 || id > HIGHEST_ID || !is_free_for(choice->ids, id_key(field->parent, id), field) ||
        !g_hash_table_add(choice->taken_ids, GINT_TO_POINTER(id)))
        return FALSE;
    choice->mapping->fields[field->index].id = id;
    choice->mapping->max_id = MAX(choice->mapping->max_id, id);
    return TRUE;
}

/* Returns: whether readers can find every field by these ids. */
static gboolean take_stored_ids(Choice *choice)
{
    gboolean suffice = TRUE;

    for (guint i = 0; i < choice->survey->layout_count; i++)
        suffice &= choice->survey->layouts[i]->has_ids != FALSE;
    for (guint i = 0; i < choice->schema->field_count; i++) {
        const XtField *field = choice->schema->fields[i];

        choice->mapping->fields[i].id = XT_NO_ID;
        if (is_member(field) && !try_id(choice, field, stored_id(choice, field)) && is_read(choice, field) &&
            choice->survey->fields[i].names->len > 0)
            suffice = FALSE;
    }
    return suffice;
}

static const XtField *namesake(const XtSchema *schema, const XtField *field)
{
    const XtField *parent = field->depth == 1 ? schema->root : namesake(schema, field->parent);

    return parent ? xt_field_child(parent, xt_view_of(field->name)) : NULL;
}

static void take_other_ids(Choice *choice, const XtDeltaTable *old)
{
    XtDeltaMapping *mapping = choice->mapping;

    for (guint i = 0; i < choice->schema->field_count; i++) {
        const XtField *field = choice->schema->fields[i], *before;

        if (is_member(field) && mapping->fields[i].id == XT_NO_ID && !try_id(choice, field, field->id) && old &&
            old->mode != XT_DELTA_MODE_NONE && (before = namesake(old->schema, field)))
            try_id(choice, field, before->id);
    }
    for (guint i = 0; i < choice->schema->field_count; i++) {
        const XtField *field = choice->schema->fields[i];

        while (is_member(field) && mapping->fields[i].id == XT_NO_ID) {
            if (is_free_for(choice->ids, id_key(field->parent, ++mapping->max_id), field))
                mapping->fields[i].id = mapping->max_id;
        }
    }
}

/* It follows from the id, so it stays the same from sync to sync. */
static const char *fresh_name(const Choice *choice, const XtField *field)
{
    g_auto(XtBuffer) name = { 0 };

    xt_buffer_printf(&name, "col-xt-%d", choice->mapping->fields[field->index].id);
    while (!is_free_for(choice->names, name_key(field->parent, xt_buffer_text(&name)), NULL))
        xt_buffer_put_byte(&name, '_');
    return xt_arena_copy(&choice->mapping->arena, xt_buffer_view(&name)).text;
}

/* Readers push filters down, and match the members of a list's elements, by physical name even in mode `id`. One that
 * no file uses leaves them only the ids. */
static void hide_collections_around(const Choice *choice, const XtField *field)
{
    for (field = field->parent; field->parent; field = field->parent) {
        if (field->type.kind != XT_TYPE_STRUCT && is_member(field))
            choice->mapping->fields[field->index].physical_name = fresh_name(choice, field);
    }
}

static void name_read_fields(const Choice *choice)
{
    XtDeltaMapping *mapping = choice->mapping;

    for (guint i = 0; i < choice->schema->field_count; i++) {
        const XtField *field = choice->schema->fields[i];
        const char *name = is_read(choice, field) ? plain_name(choice, field) : field->name;

        if (!name && mapping->mode != XT_DELTA_MODE_ID && choice->survey->fields[i].names->len > 0)
            name = field->name; /* the stored ones differ from it only in case */
        mapping->fields[i].physical_name = name ? name : fresh_name(choice, field);
        if (!name && mapping->mode == XT_DELTA_MODE_ID)
            hide_collections_around(choice, field);
    }
}

/* A partition column keeps its own name, which DuckDB needs, unless a column that is read has that one. */
static gboolean name_partition_column(const Choice *choice, const XtField *field, GError **error)
{
    XtDeltaMapped *mapped = choice->mapping->fields;
    const XtField *root = choice->schema->root;

    for (guint i = 0; i < root->child_count; i++) {
        const XtField *other = root->children[i];

        if (other == field || g_ascii_strcasecmp(mapped[other->index].physical_name, field->name) != 0)
            continue;
        mapped[field->index].physical_name = fresh_name(choice, field);
        return xt_job_reader_limit(choice->job, XT_READER_DUCKDB, error,
                                   "reads the renamed partition column %s of the Delta table as null", field->path);
    }
    return TRUE;
}

static gboolean warn_about_ids(const Choice *choice, const XtField *renamed, GError **error)
{
    if (!xt_job_reader_limit(choice->job, XT_READER_DUCKDB, error,
                             "ignores the field ids that the Delta table needs since column %s was renamed or added "
                             "again, and returns nulls; rewriting the source's older files ends that",
                             renamed->path))
        return FALSE;
    for (guint i = 0; i < choice->schema->field_count; i++) {
        const XtField *field = choice->schema->fields[i];

        if (is_read(choice, field) && !name_is_free(choice, field, field->name))
            return xt_job_reader_limit(choice->job, XT_READER_SPARK_3_4, error,
                                       "loses rows when it filters the Delta table on %s, because older files hold "
                                       "another column under that name",
                                       field->path);
    }
    return TRUE;
}

static gboolean choose_mode(Choice *choice, gboolean ids_suffice, GError **error)
{
    for (guint i = 0; i < choice->schema->field_count; i++) {
        const XtField *field = choice->schema->fields[i];

        if (names_suffice(choice, field))
            continue;
        if (ids_suffice) {
            choice->mapping->mode = XT_DELTA_MODE_ID;
            return warn_about_ids(choice, field, error);
        }
        if (!differs_only_in_case(choice, field))
            return xt_fail(error, XT_ERROR_REFUSED,
                           "no one name finds column %s in all data files, and they lack the field ids that Delta "
                           "needs instead; rewrite the files from before its rename",
                           field->path);
        if (!xt_job_reader_limit(choice->job, XT_READER_DUCKDB | XT_READER_DELTA_RS, error,
                                 "may read column %s of the Delta table as null where a file spells it in another case",
                                 field->path))
            return FALSE;
    }
    return TRUE;
}

static gboolean any_name_differs(const Choice *choice)
{
    for (guint i = 0; i < choice->schema->field_count; i++) {
        if (!g_str_equal(choice->mapping->fields[i].physical_name, choice->schema->fields[i]->name))
            return TRUE;
    }
    return FALSE;
}

gboolean xt_delta_mapping_choose(XtDeltaMapping *mapping, const XtCommit *commit, const XtDeltaTable *old,
                                 gint32 old_max_id, const XtDeltaPartitioning *partitioning, GError **error)
{
    const XtSchema *schema = commit->table->schema;
    g_auto(Choice) choice = { mapping,
                              commit->target->job,
                              schema,
                              commit->survey,
                              partitioning,
                              .names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                              .ids = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                              .taken_ids = g_hash_table_new(NULL, NULL) };

    mapping->fields = xt_arena_new0(&mapping->arena, XtDeltaMapped, schema->field_count);
    mapping->max_id = MIN(old_max_id, HIGHEST_ID);
    for (guint i = 0; i < commit->survey->layout_count; i++)
        note_claims(&choice, &commit->survey->layouts[i]->root, schema->root);
    if (!choose_mode(&choice, take_stored_ids(&choice), error))
        return FALSE;
    take_other_ids(&choice, old);
    name_read_fields(&choice);
    for (guint i = 0; i < schema->root->child_count; i++) {
        const XtField *field = schema->root->children[i];

        if (!is_read(&choice, field) && !name_partition_column(&choice, field, error))
            return FALSE;
    }
    /* Engines never turn the mapping off again, so neither do we. */
    if (mapping->mode == XT_DELTA_MODE_NONE && (any_name_differs(&choice) || (old && old->mode != XT_DELTA_MODE_NONE)))
        mapping->mode = XT_DELTA_MODE_NAME;
    return TRUE;
}

void xt_delta_mapping_clear(XtDeltaMapping *mapping)
{
    xt_arena_clear(&mapping->arena);
}
