#include "xt-iceberg-head.h"

#include "xt-number.h"

#define HINT "metadata/version-hint.text"
#define MAX_VERSION_DIGITS 15
#define MAX_NAMED_RIVALS 8
/* A hint that is further behind than this is left for a listing. */
#define MAX_HINT_STEPS 8

static const char *const suffixes[] = { ".metadata.json", ".gz.metadata.json", ".metadata.json.gz" };

gboolean xt_iceberg_head_is_metadata_name(XtView name)
{
    return xt_view_has_suffix(name, ".metadata.json") || xt_view_has_suffix(name, ".metadata.json.gz");
}

gint64 xt_iceberg_head_version_of(const char *name)
{
    const char *digits = name + (name[0] == 'v');
    gsize count = strspn(digits, "0123456789");
    gint64 version;

    if (!xt_iceberg_head_is_metadata_name(xt_view_of(name)) || count > MAX_VERSION_DIGITS ||
        !xt_number_parse_int64(xt_view(digits, count), &version))
        return -1;
    /* "v3.metadata.json" or "00003-UUID.metadata.json", but not the "UUID.metadata.json" of an unfinished commit. */
    if (name[0] == 'v')
        return digits[count] == '.' || digits[count] == '-' ? version : -1;
    return digits[count] == '-' && !(count == 8 && strcspn(name, ".") == 36) ? version : -1;
}

gboolean xt_iceberg_head_look(XtJob *job, const char *root, gint64 version, char **file, GError **error)
{
    *file = NULL;
    for (gsize i = 0; i < G_N_ELEMENTS(suffixes) && !*file; i++) {
        g_autofree char *location = xt_location_join(root, "metadata/v%" G_GINT64_FORMAT "%s", version, suffixes[i]);
        gboolean exists;

        if (!xt_io_file_exists(job, location, &exists, error))
            return FALSE;
        if (exists)
            *file = g_steal_pointer(&location);
    }
    return TRUE;
}

/* Leaves @head empty unless the hint leads to the newest version. */
static gboolean follow_hint(XtJob *job, const char *root, const char *hint, XtIcebergHead *head, GError **error)
{
    gint64 first;

    if (strlen(hint) > MAX_VERSION_DIGITS || !xt_number_parse_between(xt_view_of(hint), 0, G_MAXINT64, &first))
        return TRUE;
    for (gint64 version = first; version <= first + MAX_HINT_STEPS; version++) {
        char *file;

        if (!xt_iceberg_head_look(job, root, version, &file, error))
            return FALSE;
        if (!file)
            return TRUE;
        g_free(head->file);
        *head = (XtIcebergHead){ .file = file, .version = version, .hint_is_right = version == first };
    }
    xt_iceberg_head_clear(head);
    return TRUE;
}

static gboolean refuse_rivals(const char *folder, const GPtrArray *rivals, GError **error)
{
    g_autoptr(GString) names = g_string_new(NULL);

    for (guint i = 0; i < MIN(rivals->len, MAX_NAMED_RIVALS); i++)
        g_string_append_printf(names, "%s%s", i ? ", " : "", ((const XtEntry *)rivals->pdata[i])->name);
    return xt_fail(error, XT_ERROR_REFUSED,
                   "%s: several metadata files could be current (%s%s); ask the table's catalog, and pass that file "
                   "as --basepath",
                   folder, names->str, rivals->len > MAX_NAMED_RIVALS ? ", and more" : "");
}

/* Returns: (transfer full): the names in the metadata log. @oldest: (inout): the lowest version among them. */
static GHashTable *list_ancestors(const XtIcebergMetadata *metadata, gint64 *oldest)
{
    GHashTable *names = g_hash_table_new(g_str_hash, g_str_equal);
    JsonArray *log = xt_json_get_array(metadata->json, "metadata-log");

    for (guint i = 0; i < xt_json_length(log); i++) {
        const char *file = xt_json_get_string(xt_iceberg_object_at(log, i), "metadata-file", "-");
        const char *name = xt_location_name(xt_view_of(file)).text;

        g_hash_table_add(names, (gpointer)name);
        *oldest = MIN(*oldest, xt_iceberg_head_version_of(name));
    }
    return names;
}

/* A table that was made again, or registered at an older version, has a lower number and a later time. */
static gboolean add_later_rivals(XtJob *job, const char *folder, const XtListing *listing, GPtrArray *rivals,
                                 GError **error)
{
    const XtEntry *top = rivals->pdata[0];
    g_autofree char *location = xt_location_join(folder, "%s", top->name);
    g_autoptr(XtIcebergMetadata) metadata = xt_iceberg_metadata_read(job, location, error);
    g_autoptr(GHashTable) ancestors = NULL;
    gint64 oldest = xt_iceberg_head_version_of(top->name);

    if (!metadata)
        return FALSE;
    ancestors = list_ancestors(metadata, &oldest);
    for (gsize i = 0; i < listing->count; i++) {
        const XtEntry *entry = &listing->entries[i];
        gint64 version = xt_iceberg_head_version_of(entry->name);
        g_autofree char *other_location = NULL;
        g_autoptr(XtIcebergMetadata) other = NULL;
        g_autoptr(GError) failure = NULL;

        if (entry == top || version < 0 || g_hash_table_contains(ancestors, entry->name) ||
            (version < oldest && entry->modified_ns < top->modified_ns))
            continue;
        other_location = xt_location_join(folder, "%s", entry->name);
        other = xt_iceberg_metadata_read(job, other_location, &failure);
        if (other && other->updated_ms > metadata->updated_ms)
            g_ptr_array_add(rivals, (gpointer)entry);
        if (!other && !xt_error_is(failure, XT_ERROR_NOT_FOUND) && !xt_error_is(failure, XT_ERROR_CORRUPT)) {
            g_propagate_error(error, g_steal_pointer(&failure));
            return FALSE;
        }
    }
    return TRUE;
}

/* Some writers put a file's name into the hint, with or without its suffix. */
static gboolean hint_names(const char *hint, const char *name)
{
    return hint[0] && g_str_has_prefix(name, hint) && (name[strlen(hint)] == '\0' || name[strlen(hint)] == '.');
}

static gboolean is_of_catalog(const XtEntry *entry)
{
    return strchr(entry->name, '-') != NULL;
}

/* A catalog in which we publish a table may write its own copies of our versions beside them, under any numbers.
 * @own: (out): whether the folder has such files, and the highest of the others is ours. */
static gboolean find_own_versions(XtJob *job, const char *folder, const XtListing *listing, gboolean *own,
                                  GError **error)
{
    g_autofree char *location = NULL;
    g_autoptr(GBytes) content = NULL;
    g_autoptr(XtIcebergMetadata) metadata = NULL;
    const XtEntry *top = NULL;
    gboolean has_copies = FALSE;

    for (gsize i = 0; i < listing->count; i++) {
        const XtEntry *entry = &listing->entries[i];
        gint64 version = entry->is_folder ? -1 : xt_iceberg_head_version_of(entry->name);

        if (version >= 0 && is_of_catalog(entry))
            has_copies = TRUE;
        else if (version > (top ? xt_iceberg_head_version_of(top->name) : -1))
            top = entry;
    }
    *own = FALSE;
    if (!has_copies || !top)
        return TRUE;
    location = xt_location_join(folder, "%s", top->name);
    if (!xt_io_read_hint(job, location, &content, error))
        return FALSE;
    metadata = content ? xt_iceberg_metadata_parse(location, xt_view_of_bytes(content), NULL) : NULL;
    *own = xt_iceberg_metadata_property(metadata, XT_STATE_KEY) != NULL;
    return TRUE;
}

/* Returns: the highest version, or -1. Adds the files that have it to @rivals. */
static gint64 find_highest(const XtListing *listing, gboolean only_own, GPtrArray *rivals)
{
    gint64 highest = -1;

    for (gsize i = 0; i < listing->count; i++) {
        gint64 version = xt_iceberg_head_version_of(listing->entries[i].name);

        if (version < 0 || version < highest || listing->entries[i].is_folder ||
            (only_own && is_of_catalog(&listing->entries[i])))
            continue;
        if (version > highest)
            g_ptr_array_set_size(rivals, 0);
        g_ptr_array_add(rivals, &listing->entries[i]);
        highest = version;
    }
    return highest;
}

static gboolean find_by_listing(XtJob *job, const char *root, const char *hint, XtIcebergHead *head, GError **error)
{
    g_autofree char *folder = xt_location_join(root, "metadata");
    g_autoptr(XtListing) listing = xt_io_list(job, folder, NULL, XT_LIST_DETAILS, error);
    g_autoptr(GPtrArray) rivals = g_ptr_array_new();
    const XtEntry *top = NULL;
    gboolean only_own;

    if (!listing || !find_own_versions(job, folder, listing, &only_own, error))
        return FALSE;
    head->version = find_highest(listing, only_own, rivals);
    if (rivals->len == 0)
        return TRUE;
    for (guint i = 0; i < rivals->len; i++)
        if (hint_names(hint, ((const XtEntry *)rivals->pdata[i])->name))
            top = rivals->pdata[i];
    head->hint_is_right = top != NULL;
    top = top ? top : rivals->pdata[0];
    head->of_catalog = is_of_catalog(top);
    if (!head->hint_is_right && head->of_catalog && rivals->len == 1 &&
        !add_later_rivals(job, folder, listing, rivals, error))
        return FALSE;
    if (!head->hint_is_right && rivals->len > 1)
        return refuse_rivals(folder, rivals, error);
    head->file = xt_location_join(folder, "%s", top->name);
    return TRUE;
}

gboolean xt_iceberg_head_find(XtJob *job, const char *root, XtIcebergHead *head, GError **error)
{
    g_autofree char *location = xt_location_join(root, HINT), *folder = xt_location_join(root, "metadata");
    g_autoptr(GBytes) content = NULL;
    g_autofree char *text = NULL;
    g_autofree char *hint = NULL;

    if (!xt_io_read_hint(job, location, &content, error))
        return FALSE;
    if (content)
        xt_io_expect(job, folder);
    text = content ? xt_view_dup(xt_view_of_bytes(content)) : g_strdup("");
    hint = g_strstrip(g_strdup(text));
    if (!follow_hint(job, root, hint, head, error))
        return FALSE;
    /* Not every reader strips white space. */
    head->hint_is_right = head->hint_is_right && strcmp(hint, text) == 0;
    return head->file || find_by_listing(job, root, hint, head, error);
}

void xt_iceberg_head_clear(XtIcebergHead *head)
{
    g_free(head->file);
    *head = (XtIcebergHead){ 0 };
}

gboolean xt_iceberg_head_write_hint(XtJob *job, const char *root, gint64 version, GError **error)
{
    g_autofree char *location = xt_location_join(root, HINT);

    for (;; version++) {
        g_autofree char *text = g_strdup_printf("%" G_GINT64_FORMAT, version);
        g_autofree char *next = NULL;

        if (!xt_io_write(job, location, xt_view_of(text), XT_WRITE_REPLACE, error) ||
            !xt_iceberg_head_look(job, root, version + 1, &next, error))
            return FALSE;
        if (!next)
            return TRUE;
    }
}

gboolean xt_iceberg_head_publish(XtJob *job, const char *root, gint64 version, JsonObject *metadata, GError **error)
{
    g_autofree char *location = xt_location_join(root, "metadata/v%" G_GINT64_FORMAT "%s", version, suffixes[0]);
    g_auto(XtBuffer) text = { 0 };
    XtJsonWriter json = xt_json_writer(&text);
    g_autoptr(GError) failure = NULL;

    xt_json_write_object(&json, metadata);
    if (!xt_io_write(job, location, xt_buffer_view(&text), XT_WRITE_CREATE, error))
        return FALSE;
    if (!xt_iceberg_head_write_hint(job, root, version, &failure))
        xt_job_warn(job, "readers that trust the version hint see the previous version until the next sync: %s",
                    failure->message);
    return TRUE;
}
