/* Each round loads the entry first and opens the target second, so the target is at least as new as whatever the entry
 * shows. The catalog takes the change only while the entry is as it was loaded. So no race moves a table backwards. */
#include "xt-publish.h"

#include "xt-job-private.h"
#include "xt-open.h"
#include "xt-partitions.h"
#include "xt-pin.h"
#include "xt-properties.h"
#include "xt-random.h"

#define MAX_ROUNDS 100
#define MAX_LOST_ANSWERS 3
#define LONGEST_PAUSE_US 200000
/* Of the rest of the entry as we wrote it, since catalogs respell columns. */
#define DIGEST_KEY XT_CATALOG_KEY_PREFIX "digest"
/* Of the target's version whose partitions the catalog has. It is written last, so a failed run is made up for. */
#define PARTITIONS_KEY XT_CATALOG_KEY_PREFIX "partitions"

typedef struct {
    const XtPublication *publication;
    XtCatalog *catalog;
    const XtCatalogOps *ops;
    char *holder;
    XtCatalogEntry *loaded, *wanted;
    gboolean replaces; /* @loaded has to go */
    XtTarget *target;  /* NULL for a source */
    XtSource *table;
    XtSnapshot *snapshot;
} Round;

static void round_clear(Round *round)
{
    xt_catalog_entry_free(round->loaded);
    xt_catalog_entry_free(round->wanted);
    xt_snapshot_unload(round->snapshot);
    xt_source_close(round->table);
    xt_target_close(round->target);
    g_free(round->holder);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Round, round_clear)

static gboolean load_entry(Round *round, GError **error)
{
    g_clear_pointer(&round->loaded, xt_catalog_entry_free);
    return round->ops->load(round->catalog, &round->publication->name, &round->loaded, error);
}

static gboolean check_owner(Round *round, GError **error)
{
    const XtPublication *publication = round->publication;
    g_auto(XtLocated) located = { 0 };
    gboolean is_known = xt_entry_locate(round->loaded, &located, NULL) && located.root;

    if (is_known && located.format == publication->format && xt_location_equal(located.root, publication->root))
        return TRUE;
    if (is_known && located.format == publication->source_format &&
        xt_location_equal(located.root, publication->source_root))
        return xt_fail(error, XT_ERROR_REFUSED,
                       "that is the source's own entry; choose another name with --register-as");
    round->replaces = TRUE;
    return publication->force ||
           xt_fail(error, XT_ERROR_REFUSED,
                   "that name belongs to another table%s%s; choose another with --register-as, or pass --force to "
                   "replace the entry, which deletes no file",
                   is_known ? ", in " : "", is_known ? located.root : "");
}

static XtTarget *open_target(const Round *round, GError **error)
{
    const XtPublication *publication = round->publication;
    const XtTarget settings = { .job = round->catalog->job,
                                .root = publication->root,
                                .source_format = publication->source_format->format };

    return xt_target_open(publication->format, &settings, error);
}

static XtSource *open_table(const Round *round, GError **error)
{
    const XtPublication *publication = round->publication;
    const XtSource settings = { .job = round->catalog->job, .location = publication->root };

    return publication->source_site ? xt_site_open_source(publication->source_site, error)
                                    : xt_source_open(publication->format, &settings, error);
}

static gboolean load_table(Round *round, GError **error)
{
    return (round->publication->source_site || (round->target = open_target(round, error))) &&
           (round->table = open_table(round, error)) &&
           (round->snapshot = xt_snapshot_load(round->table, round->table->token, error));
}

static void put_columns(XtBuffer *text, const GPtrArray *columns)
{
    for (guint i = 0; i < columns->len; i++) {
        const XtCatalogColumn *column = columns->pdata[i];

        xt_buffer_printf(text, "%s\n%s\n%s\n%" G_GUINT64_FORMAT "\n", column->name, column->type,
                         column->comment ? column->comment : "",
                         column->parameters ? xt_properties_digest(column->parameters).low : 0);
    }
    xt_buffer_put_byte(text, '\n');
}

static char *digest_of(const XtCatalogEntry *entry)
{
    const char *const texts[] = { entry->location, entry->input_format, entry->output_format, entry->serde };
    g_auto(XtBuffer) text = { 0 };

    for (gsize i = 0; i < G_N_ELEMENTS(texts); i++)
        xt_buffer_printf(&text, "%s\n", texts[i] ? texts[i] : "");
    put_columns(&text, entry->columns);
    put_columns(&text, entry->partition_keys);
    xt_buffer_printf(&text, "%" G_GUINT64_FORMAT, xt_properties_digest(entry->serde_parameters).low);
    return xt_digest_text(xt_digest(xt_buffer_view(&text)));
}

static gboolean have_same_columns(const GPtrArray *a, const GPtrArray *b, gboolean with_types)
{
    for (guint i = 0; i < MIN(a->len, b->len); i++) {
        const XtCatalogColumn *left = a->pdata[i], *right = b->pdata[i];
        g_autofree char *left_name = g_utf8_casefold(left->name, -1), *right_name = g_utf8_casefold(right->name, -1);

        if (strcmp(left_name, right_name) != 0 || (with_types && g_ascii_strcasecmp(left->type, right->type) != 0))
            return FALSE;
    }
    return a->len == b->len;
}

/* People describe columns in the catalog, where the source says nothing of them. */
static void keep_comments(const GPtrArray *loaded, GPtrArray *wanted)
{
    g_autoptr(GHashTable) comments = xt_properties_new();

    for (guint i = 0; i < loaded->len; i++) {
        const XtCatalogColumn *column = loaded->pdata[i];

        xt_properties_set(comments, column->name, column->comment);
    }
    for (guint i = 0; i < wanted->len; i++) {
        XtCatalogColumn *column = wanted->pdata[i];

        if (!column->comment)
            column->comment = g_strdup(g_hash_table_lookup(comments, column->name));
    }
}

/* Takes @failure. A refusal to change the loaded entry stands, unless the entry may be replaced. */
static gboolean resort_to_replacing(Round *round, GError *failure, GError **error)
{
    g_autoptr(GError) cause = failure;

    if (!round->loaded || round->replaces || !xt_error_is(cause, XT_ERROR_REFUSED)) {
        g_propagate_error(error, g_steal_pointer(&cause));
        return FALSE;
    }
    round->replaces = TRUE;
    return round->publication->force ||
           xt_fail(error, XT_ERROR_REFUSED, "%s; pass --force to replace the entry", cause->message);
}

static gboolean describe(Round *round, GError **error)
{
    const XtPublication *publication = round->publication;
    const XtCatalogEntry *current = round->replaces ? NULL : round->loaded;
    GError *failure = NULL;

    xt_catalog_entry_free(round->wanted);
    round->wanted = xt_catalog_entry_new();
    if (publication->format->cataloging.describe(round->snapshot, &publication->name, current, round->wanted,
                                                 &failure)) {
        xt_properties_set(round->wanted->parameters, XT_CATALOG_ROOT_KEY, publication->root);
        g_hash_table_insert(round->wanted->parameters, g_strdup(DIGEST_KEY), digest_of(round->wanted));
        /* No catalog lets partition keys change. */
        round->replaces |= current && !have_same_columns(current->partition_keys, round->wanted->partition_keys, TRUE);
        if (current)
            keep_comments(current->columns, round->wanted->columns);
        return TRUE;
    }
    return resort_to_replacing(round, failure, error) && describe(round, error);
}

static gboolean check_current(Round *round, gboolean *is_current, GError **error)
{
    GError *failure = NULL;
    GHashTableIter iter;
    gpointer key, value;

    *is_current = round->loaded && !round->replaces;
    if (!*is_current)
        return TRUE;
    if (round->ops->is_current) {
        if (round->ops->is_current(round->catalog, round->loaded, round->wanted, is_current, &failure))
            return TRUE;
        *is_current = FALSE;
        return resort_to_replacing(round, failure, error) && describe(round, error);
    }
    *is_current = have_same_columns(round->loaded->columns, round->wanted->columns, FALSE);
    g_hash_table_iter_init(&iter, round->wanted->parameters);
    while (g_hash_table_iter_next(&iter, &key, &value))
        *is_current &= g_strcmp0(g_hash_table_lookup(round->loaded->parameters, key), value) == 0;
    return TRUE;
}

static gboolean pin(const Round *round, gboolean only_first, GError **error)
{
    return !round->target || !round->publication->format->cataloging.pins_version ||
           xt_pin_write(round->target, round->holder, only_first, error);
}

static gboolean write_entry(Round *round, GError **error)
{
    const XtTableName *name = &round->publication->name;
    GError *failure = NULL;

    if (!pin(round, TRUE, error))
        return FALSE;
    if (round->loaded && !round->replaces) {
        /* A catalog that keeps its own form of an entry may refuse the way to a new one, yet take that as a whole. */
        if (round->ops->update(round->catalog, name, round->loaded, round->wanted,
                               round->ops->is_current ? &failure : error))
            return TRUE;
        if (!failure || !resort_to_replacing(round, failure, error) || !describe(round, error))
            return FALSE;
    }
    return (!round->loaded || round->ops->drop(round->catalog, name, round->loaded, error)) &&
           round->ops->create(round->catalog, name, round->wanted, error);
}

static gboolean check_unmoved(const Round *round, GError **error)
{
    XtSource *now = open_table(round, error);
    gboolean unmoved = now && (strcmp(now->token, round->table->token) == 0 ||
                               xt_fail(error, XT_ERROR_CONFLICT, "the table has a new commit"));

    xt_source_close(now);
    return unmoved;
}

/* @in_doubt: (inout): an earlier round has changed partitions, perhaps undoing a racer's newer ones. */
static gboolean publish_partitions(Round *round, gboolean was_written, gboolean *in_doubt, GError **error)
{
    const XtPublication *publication = round->publication;
    g_autofree char *mark = xt_digest_text(xt_digest(xt_view_of(round->table->token)));

    if (round->wanted->partition_keys->len == 0 || !round->ops->list_partitions)
        return TRUE;
    if (was_written && !load_entry(round, error))
        return FALSE;
    if (!round->loaded)
        return xt_fail(error, XT_ERROR_CONFLICT, "the entry was dropped");
    if (!*in_doubt && g_strcmp0(g_hash_table_lookup(round->loaded->parameters, PARTITIONS_KEY), mark) == 0)
        return TRUE;
    publication->result->status = XT_STATUS_SYNCED;
    if (publication->dry_run)
        return TRUE;
    *in_doubt = TRUE;
    xt_properties_set(round->wanted->parameters, PARTITIONS_KEY, mark);
    return xt_partitions_reconcile(publication->link, &publication->name, round->loaded, round->snapshot,
                                   publication->result, error) &&
           check_unmoved(round, error) &&
           round->ops->update(round->catalog, &publication->name, round->loaded, round->wanted, error);
}

static gboolean run_round(const XtPublication *publication, gboolean *in_doubt, GError **error)
{
    g_autofree char *name = xt_name_print(&publication->name);
    g_auto(Round) round = { publication, &publication->link->catalog, publication->link->ops,
                            g_strconcat(name, " in ", publication->link->catalog.uri, NULL) };
    gboolean is_current;

    if (!load_entry(&round, error) || (round.loaded && !check_owner(&round, error)) || !load_table(&round, error) ||
        !describe(&round, error) || !check_current(&round, &is_current, error))
        return FALSE;
    if (!is_current)
        publication->result->status = XT_STATUS_SYNCED;
    if (publication->dry_run)
        return !is_current || publish_partitions(&round, FALSE, in_doubt, error);
    return (is_current || write_entry(&round, error)) && pin(&round, FALSE, error) &&
           publish_partitions(&round, !is_current, in_doubt, error);
}

/* A warehouse has no entries: a table is in it by its place alone. */
static gboolean check_place(const XtPublication *publication, GError **error)
{
    g_autofree char *folder = xt_link_folder(publication->link, &publication->name, error);

    return folder && (xt_location_equal(folder, publication->root) ||
                      xt_fail(error, XT_ERROR_REFUSED,
                              "a warehouse finds that table only in %s, and the target is in %s; pass that folder as "
                              "--targetpath",
                              folder, publication->root));
}

gboolean xt_publish(const XtPublication *publication, GError **error)
{
    gboolean in_doubt = FALSE;
    guint lost_answers = 0;

    if (!publication->link->ops)
        return check_place(publication, error);
    if (!xt_link_open(publication->link, error))
        return FALSE;
    for (guint round = 1;; round++) {
        g_autoptr(GError) failure = NULL;

        if (run_round(publication, &in_doubt, &failure))
            return TRUE;
        lost_answers += xt_error_is(failure, XT_ERROR_OUTCOME_UNKNOWN);
        if (round == MAX_ROUNDS || lost_answers == MAX_LOST_ANSWERS ||
            !(xt_error_is(failure, XT_ERROR_CONFLICT) || xt_error_is(failure, XT_ERROR_OUTCOME_UNKNOWN))) {
            g_propagate_error(error, g_steal_pointer(&failure));
            return FALSE;
        }
        xt_job_detail(publication->link->catalog.job, "publishing again: %s", failure->message);
        g_usleep((gulong)(xt_random_fraction() * MIN(round * 10000, LONGEST_PAUSE_US)));
    }
}
